#include "wgsl/check/uniformity.hpp"

#include <algorithm>
#include <utility>

#include "wgsl/check/flow_graph.hpp"
#include "wgsl/operations/builtin_values.hpp"
#include "wgsl/operations/operation.hpp"

namespace weft::wgsl {
namespace {

using Node = FlowGraph::Node;
using Nodes = std::vector<Node>;

/// A node that must be uniform.
struct Need {
  Node node;
  const Expression* builtin;         ///< The call that asks for it.
  const Expression* call = nullptr;  ///< The call in this function that leads there.
  bool is_of_argument = false;       ///< Rather than of the flow.

  Severity severity() const { return builtin->severity; }
};

/// A function in terms of its inputs.
struct Summary {
  std::vector<Need> needs;
  Nodes result;
  std::vector<Nodes> written;  ///< By parameter: what it points to afterwards; empty if that has not changed.
};

class Analysis {
 public:
  Analysis(Module& module, ir::Spread scope)
      : module_(module), scope_(scope), held_(module.symbols.size()), pointers_(held_), is_partial_(held_.size()) {}

  void function(const Symbol& symbol) {
    graph_ = FlowGraph(symbol.members.size());
    needs_.clear();
    result_ = graph_.add();
    for (std::size_t i = 0; i < symbol.members.size(); ++i) {
      const Symbol& parameter = *symbol.members[i];
      pointers_[parameter.number] = FlowGraph::parameter(i);
      held_[parameter.number] = parameter.root != nullptr ? FlowGraph::contents(i) : FlowGraph::parameter(i);
    }
    for (const auto& [parameter, input] : symbol.inputs) {
      if (builtin_value_of(*input).spread > scope_) held_[parameter->number] = FlowGraph::varying;
    }
    Meeting end = meeting(*symbol.body, true);
    end_ = &end;
    statement(*symbol.body, FlowGraph::start);
    if ((symbol.body->behavior & goes_on) != 0) arrive(end);

    Summary& summary = summaries_[&symbol];
    check_needs(summary);
    const auto inputs_of = [&](Node node) {
      graph_.forget();
      module_.source.spend(symbol.name, graph_.size() / 4);
      return graph_.search(node);
    };
    summary.result = inputs_of(result_);
    for (const Symbol* parameter : symbol.members) {
      const auto found = std::ranges::find(end, parameter->number, &Meeting::value_type::first);
      summary.written.push_back(found == end.end() ? Nodes() : inputs_of(found->second));
    }
  }

 private:
  /// Where paths meet: a node for each variable that may differ between them, by its number.
  using Meeting = std::vector<std::pair<std::uint32_t, Node>>;

  Meeting meeting(const Statement& node, bool only_parameters = false) {
    Meeting variables;
    module_.source.spend(node.span, node.end_write - node.first_write);
    for (std::size_t i = node.first_write; i < node.end_write; ++i) {
      const Symbol& root = *module_.local_writes[i];
      if (!only_parameters || root.kind == Symbol::parameter) variables.emplace_back(root.number, 0);
    }
    std::ranges::sort(variables);
    variables.erase(std::unique(variables.begin(), variables.end()), variables.end());
    for (auto& variable : variables) variable.second = graph_.add();
    return variables;
  }
  void arrive(const Meeting& at) {
    module_.source.spend(where_, at.size());
    for (const auto& [variable, node] : at) graph_.link(node, held_[variable]);
  }
  void go_on_from(const Meeting& at) {
    for (const auto& [variable, node] : at) held_[variable] = node;
  }

  /// Gives the flow after it.
  Node statement(const Statement& node, Node flow) {
    where_ = node.span;
    switch (node.kind) {
      case Statement::block:
        for (const Statement* inner : node.list) {
          flow = statement(*inner, flow);
          if ((inner->behavior & goes_on) == 0) break;
        }
        return flow;
      case Statement::clause: return statement(*node.body, flow);
      case Statement::declaration: declare(*node.symbol, flow); return flow;
      case Statement::assignment:
      case Statement::increment:
      case Statement::call: assign(node, flow); return flow;
      case Statement::if_: return branches(node, std::array{node.body, node.second}, flow);
      case Statement::switch_: return branches(node, node.list, flow);
      case Statement::loop:
      case Statement::for_loop: return loop(node, flow);
      case Statement::continue_: arrive(*continue_); return flow;
      case Statement::return_:
        if (node.value != nullptr) graph_.link(result_, value(*node.value, flow));
        arrive(*end_);
        return flow;
      default:
        if (node.value != nullptr) flow = graph_.branch(value(*node.value, flow), *node.value);
        arrive(*break_);
        return flow;
    }
  }

  void declare(const Symbol& symbol, Node flow) {
    if (symbol.kind != Symbol::let && symbol.kind != Symbol::variable) return;
    const Node given = symbol.initializer != nullptr ? value(*symbol.initializer, flow) : flow;
    (symbol.type->kind == Type::pointer ? pointers_ : held_)[symbol.number] = given;
    is_partial_[symbol.number] = symbol.type->kind == Type::pointer && !is_whole(*symbol.initializer);
  }

  bool is_whole(const Expression& view) const {
    if (view.kind == Expression::name) return !is_partial_[view.symbol->number];
    return (view.kind == Expression::address || view.kind == Expression::dereference) && is_whole(*view.operands[0]);
  }

  void assign(const Statement& node, Node flow) {
    if (node.target != nullptr) assigned_ = view(*node.target, flow);
    const Node given = value(*node.value, flow);
    if (node.target == nullptr || !node.target->root->is_in_function_memory()) return;
    Node& held = held_[node.target->root->number];
    held = graph_.join(graph_.join(assigned_, given), is_whole(*node.target) ? FlowGraph::uniform : held);
  }

  Node branches(const Statement& node, std::span<Statement* const> sides, Node flow) {
    const Node inside = graph_.branch(value(*node.value, flow), *node.value);
    const Meeting after = meeting(node);
    Meeting before = after;
    for (auto& [variable, held] : before) held = held_[variable];
    const Meeting* outer = std::exchange(break_, node.kind == Statement::switch_ ? &after : break_);
    Node end = FlowGraph::uniform;
    for (const Statement* side : sides) {
      go_on_from(before);
      end = graph_.join(end, side != nullptr ? statement(*side, inside) : inside);
      if (side == nullptr || (side->behavior & goes_on) != 0) arrive(after);
    }
    break_ = outer;
    go_on_from(after);
    return node.behavior == goes_on ? flow : end;
  }

  Node loop(const Statement& node, Node flow) {
    const Meeting top = meeting(node);
    const Meeting step = meeting(node);
    const Meeting after = meeting(node);
    const auto outer = std::pair(std::exchange(break_, &after), std::exchange(continue_, &step));
    arrive(top);
    go_on_from(top);
    const Node each_time = graph_.add(flow);
    Node end = statement(*node.body, each_time);
    if ((node.body->behavior & goes_on) != 0) arrive(step);
    if (repeats(node)) {
      go_on_from(step);
      if (node.second != nullptr) end = statement(*node.second, end);
      arrive(top);
      graph_.link(each_time, end);
    }
    std::tie(break_, continue_) = outer;
    go_on_from(after);
    return (node.behavior & returns) != 0 ? graph_.join(each_time, end) : flow;
  }

  /// Of which memory a reference or a pointer is to.
  Node view(Expression& node, Node flow) {
    switch (node.kind) {
      case Expression::assigned: return assigned_;
      case Expression::name: return node.view != nullptr ? flow : graph_.join(flow, pointers_[node.symbol->number]);
      case Expression::index: {
        const Node base = view(*node.operands[0], flow);
        return graph_.join(base, value(*node.operands[1], flow));
      }
      default: return view(*node.operands[0], flow);
    }
  }

  /// Of what is in the memory that a reference or a pointer is to.
  Node contents(Expression& node) {
    const Symbol& root = *node.root;
    if (root.is_in_function_memory()) return held_[root.number];
    return (root.view != nullptr ? root.view : root.type)->writable ? graph_.cause(node) : FlowGraph::uniform;
  }

  Node value(Expression& node, Node flow) {
    if (node.stage != Stage::run) return flow;
    if (node.type->kind == Type::pointer) return view(node, flow);
    if (node.view != nullptr || (node.kind == Expression::member && is_view(*node.operands[0]))) {
      const Node where = view(node, flow);
      return graph_.join(where, contents(node));
    }
    if (node.kind == Expression::name) {
      const Node held = held_[node.symbol->number];
      return held == FlowGraph::varying ? graph_.cause(node) : graph_.join(flow, held);
    }
    if (node.kind == Expression::logical) {
      return value(*node.operands[1], graph_.branch(value(*node.operands[0], flow), *node.operands[0]));
    }
    if (calls_function(node)) return call(node, flow);
    Node all = flow;
    Node last = flow;
    for (Expression* operand : node.operands) all = graph_.join(all, last = value(*operand, flow));
    return node.operation == nullptr ? all : builtin(node, flow, all, last);
  }

  Node builtin(Expression& node, Node flow, Node arguments, Node last) {
    const Nature nature = node.operation->nature;
    const bool of_groups = scope_ == ir::Spread::group;
    if (nature == Nature::pure || nature == Nature::length) return arguments;
    const bool synchronizes = nature == Nature::barrier || nature == Nature::uniform_load;
    if (of_groups ? synchronizes : nature >= Nature::subgroup_wide) {
      needs_.push_back({flow, &node, &node});
      if (nature == Nature::uniform_load || nature == Nature::subgroup_relative)
        needs_.push_back({last, &node, &node, true});
    }
    if (synchronizes) return arguments;
    return nature == Nature::subgroup_wide && !of_groups ? flow : graph_.cause(node);
  }

  Node call(Expression& node, Node flow) {
    Nodes actual = {FlowGraph::uniform, graph_.cause(node), flow};
    for (Expression* argument : node.operands)
      actual.insert(actual.end(), {value(*argument, flow), FlowGraph::uniform});
    for (std::size_t i = 0; i < node.operands.size(); ++i) {
      if (node.operands[i]->type->kind == Type::pointer) actual[FlowGraph::contents(i)] = contents(*node.operands[i]);
    }
    const auto here = [&](const Nodes& inputs) {
      module_.source.spend(node.word, inputs.size());
      Node all = flow;
      for (const Node input : inputs) all = graph_.join(all, actual[input]);
      return all;
    };
    const Summary& summary = summaries_.at(node.symbol);
    for (const Need& need : summary.needs)
      needs_.push_back({actual[need.node], need.builtin, &node, need.is_of_argument});
    for (std::size_t i = 0; i < node.operands.size(); ++i) {
      if (summary.written[i].empty()) continue;
      Node& held = held_[node.operands[i]->root->number];
      held = graph_.join(here(summary.written[i]), is_whole(*node.operands[i]) ? FlowGraph::uniform : held);
    }
    return here(summary.result);
  }

  void check_needs(Summary& summary) {
    for (const Severity severity : {Severity::error, Severity::warning, Severity::info}) {
      for (const Need& need : needs_) {
        if (need.severity() != severity) continue;
        for (const Node input : graph_.search(need.node)) {
          if (input == FlowGraph::varying) {
            report(need);
          } else {
            summary.needs.push_back({input, need.builtin, nullptr, need.is_of_argument});
          }
        }
      }
    }
    if (scope_ == ir::Spread::group) graph_.mark_conditions();
  }

  void report(const Need& need) {
    Source& source = module_.source;
    const auto [condition, culprit] = graph_.blame();
    std::vector<std::string> notes;
    if (need.call != need.builtin)
      notes.push_back(source.describe(need.call->word, "note", "it is reached by this call"));
    if (condition != nullptr)
      notes.push_back(source.describe(condition->span, "note", "threads may part on this condition"));
    if (culprit != nullptr) notes.push_back(source.describe(culprit->span, "note", "this may differ between threads"));
    const std::string message = fmt::format("'{}' must be called by all threads of the {} together{}",
                                            need.builtin->word, scope_ == ir::Spread::group ? "workgroup" : "subgroup",
                                            need.is_of_argument ? ", with a uniform argument" : "");
    source.report(need.severity(), need.builtin->word, message, notes);
  }

  Module& module_;
  ir::Spread scope_;
  std::unordered_map<const Symbol*, Summary> summaries_;
  Nodes held_;                    // By symbol: its value; for function memory, its contents now.
  Nodes pointers_;                // By symbol: which memory it points to.
  std::vector<bool> is_partial_;  // By symbol: it points to a part of a variable.

  FlowGraph graph_{0};
  std::vector<Need> needs_;
  Node result_ = 0;
  Node assigned_ = 0;
  Span where_;
  const Meeting* break_ = nullptr;
  const Meeting* continue_ = nullptr;
  const Meeting* end_ = nullptr;
};

}  // namespace

void check_uniformity(Module& module) {
  for (const ir::Spread scope : {ir::Spread::group, ir::Spread::subgroup}) {
    if (!(scope == ir::Spread::group ? module.has_barriers : module.has_subgroup_calls)) continue;
    Analysis analysis(module, scope);
    for (const Symbol* global : module.globals) {
      if (global->kind == Symbol::function && global->is_checked()) analysis.function(*global);
    }
  }
}

}  // namespace weft::wgsl
