#include <fmt/format.h>

#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "ir/bytes.hpp"
#include "ir/passes/locations.hpp"
#include "ir/passes/passes.hpp"
#include "ir/rewriter.hpp"

namespace weft::ir {
namespace {

/// Copying a value of more scalars than this at once would take the compilers minutes.
constexpr std::size_t max_scalars_in_value = 1 << 14;

/// By variable, the computed aggregate that it holds, if nothing changes it after its declaration.
std::unordered_map<Id, Id> find_fixed_variables(const Module& module) {
  std::unordered_map<Id, Id> fixed;
  Id previous = 0;
  walk(module, root_block, [&](Id id, const Node& node) {
    const Id before = std::exchange(previous, id);
    if (node.code != Code::store) return;
    const Id root = root_of(module, node.operands[0]);
    if (module[root].code != Code::variable) return;
    const bool initializes =
        node.operands[0] == root && before == root && module.operand(node, 1).code != Code::constant;
    const auto [entry, is_first] = fixed.try_emplace(root, node.operands[1]);
    if (!is_first || !initializes) entry->second = 0;
  });
  std::erase_if(fixed, [](const auto& entry) { return entry.second == 0; });
  return fixed;
}

class Scalarize : public Rewriter {
 public:
  Scalarize(const Module& module, const Variant& variant, const Target& target)
      : Rewriter(module), variant_(variant), target_(target), locations_(b) {
    for (const Node& node : module.nodes) {
      if (node.code == Code::element) indexed_.insert(root_of(module, node.operands[0]));
    }
    for (const auto& [variable, value] : find_fixed_variables(module)) {
      if (!indexed_.contains(variable)) continue;
      table_of_[variable] = value;
      tables_[value] = {};
    }
  }

 private:
  Id rewrite(Id id, const Node& node) override {
    switch (node.code) {
      case Code::parameter: return define(id, parameter(id, node));
      case Code::variable:
        if (table_of_.contains(id)) return 0;
        return define(id, indexed_.contains(id) || node.type.scalars() > max_scalars_in_value
                              ? locations_.in_arrays(Code::local_array, node.type, node.type, 1)
                              : locations_.in_variables(node.type));
      case Code::shared: return define(id, shared(node));
      case Code::member: return define(id, locations_.member(place(node), static_cast<std::uint32_t>(node.value)));
      case Code::element: return define(id, element(node));
      case Code::length: return place(node).length;
      case Code::load: return early_.contains(id) ? map(id) : define(id, load(node));
      case Code::loop: load_values_early(node); return copy(node);
      case Code::store: store(node); return 0;
      case Code::atomic: return atomic(node);
      case Code::compose: return define(id, scalars_of(node.operands));
      case Code::extract: return define(id, extract(node));
      case Code::print:
      case Code::fault: return send(node);
      default: return copy(node);
    }
  }

  Id define(Id id, const Location& location) {
    places_[id] = location;
    return 0;
  }

  Id define(Id id, std::vector<Id> scalars) {
    if (in[id].type.is_scalar()) return scalars[0];
    if (const auto table = tables_.find(id); table != tables_.end()) {
      table->second = locations_.in_arrays(Code::local_array, in[id].type, in[id].type, 1);
      locations_.store(table->second, scalars);
    }
    aggregates_[id] = std::move(scalars);
    return 0;
  }

  const Location& place(const Node& node) const { return places_.at(node.operands[0]); }

  /// Who a fault blames. `write_reports` adds the group.
  Expr culprit() { return b.builtin(in.per_item ? Builtin::item_id : Builtin::thread_index); }

  Location parameter(Id id, const Node& node) {
    const auto number = static_cast<std::uint32_t>(node.value);
    const Parameter& parameter = in.parameters[number];
    const Binding& binding = variant_.bindings[number];
    Location location{.kind = Location::buffer, .type = node.type, .guard = b.truth(true), .parameter = number};
    // Arguments cannot be indexed by a value that differs between threads, so such a value goes through memory.
    if (parameter.kind == ParameterKind::value && !binding.on_device && !indexed_.contains(id)) {
      location.kind = Location::argument;
      return location;
    }
    location.memory[0] = b.add({.code = Code::buffer,
                                .operands = {b.argument(Input::address, number)},
                                .value = binding.alias,
                                .access = {.size = binding.alignment}});
    location.index[0] = parameter.kind == ParameterKind::item ? b.builtin(Builtin::item_id) : b.u32(0);
    location.stride = static_cast<std::uint32_t>(parameter.type.size());
    if (parameter.kind == ParameterKind::global) location.length = b.argument(Input::length, number);
    if (binding.counted) location.length = min(location.length, read_launch_word(b, b.argument(Input::count, number)));
    return location;
  }

  Location shared(const Node& node) {
    Location location =
        locations_.in_arrays(Code::shared_array, node.type, node.type.part(0), in.operand(node, 0).value);
    location.length = operand(node, 0);
    return location;
  }

  Location element(const Node& node) {
    const Location& array = place(node);
    Expr index = operand(node, 1);
    if (index.type().size() < 4) index = convert(index, Type::integer(4, index.type().is_signed()));
    Location element = locations_.element(array, convert(index, Type::u32));
    const Bounds bounds = node.bounds == Bounds::unchecked && target_.check_everything ? Bounds::fault : node.bounds;
    if (bounds == Bounds::unchecked) return element;

    const Expr length = array.type.parts() != 0 ? b.u32(array.type.parts()) : array.length;
    const std::uint32_t message =
        b.add_message(fmt::format("index {{}} is out of range for {}, of length {{}}", describe(node)),
                      {Type::integer(8, index.type().is_signed()), Type::u32});
    element.guard = element.guard & b.add({.code = Code::in_bounds,
                                           .type = Type::boolean,
                                           .operands = {index, length, culprit(), b.truth(true)},
                                           .value = message,
                                           .bounds = bounds});
    return element;
  }

  std::string describe(const Node& element) const {
    const Node& array = in.operand(element, 0);
    if (array.code == Code::parameter) return fmt::format("argument {}", array.value + 1);
    return array.code == Code::shared ? "a Shared" : "an array";
  }

  void require_small(Type type) const {
    if (type.scalars() <= max_scalars_in_value) return;
    b.fail(fmt::format("a value of {} is too large to copy: it has {} scalars, and the limit is {}", type.name(),
                       type.scalars(), max_scalars_in_value));
  }

  std::vector<Id> load(const Node& node) {
    require_small(node.type);
    std::vector<Id> scalars;
    locations_.load(place(node), scalars);
    return scalars;
  }

  /// Defines a place now, if it is a fixed part of a value parameter that is in memory.
  bool define_if_fixed(Id id) {
    const Node& node = in[id];
    if (node.code == Code::parameter) {
      return in.parameters[node.value].kind == ParameterKind::value && places_.contains(id) &&
             places_.at(id).kind == Location::buffer;
    }
    if (node.code != Code::member || !define_if_fixed(node.operands[0])) return false;
    rewrite(id, node);
    return true;
  }

  /// A driver cannot tell that these never change and are always safe to read, so it would read them on every turn.
  void load_values_early(const Node& loop) {
    for (const BlockId block : loop.blocks) {
      walk(in, block, [&](Id id, const Node& node) {
        if (node.code != Code::load || early_.contains(id) || !define_if_fixed(node.operands[0])) return;
        bind(id, define(id, load(node)));
        early_.insert(id);
      });
    }
  }

  void store(const Node& node) {
    const Node& value = in.operand(node, 1);
    if (table_of_.contains(node.operands[0])) {
      define(node.operands[0], tables_.at(node.operands[1]));
    } else if (value.code == Code::constant && value.type.is_aggregate()) {
      locations_.store_zeros(place(node));
    } else {
      locations_.store(place(node), scalars_of(std::span(node.operands).subspan(1)));
    }
  }

  Id atomic(const Node& node) {
    Node update = locations_.access(Code::update, place(node));
    update.type = node.type;
    update.atomic = node.atomic;
    update.order = node.order;
    for (std::size_t i = 1; i < node.operands.size(); ++i) update.operands.push_back(operand(node, i));
    return b.add(std::move(update));
  }

  void append_zeros(Type type, std::vector<Id>& scalars) {
    if (type.is_scalar()) scalars.push_back(b.constant(type, 0));
    for (std::uint32_t i = 0; i < type.parts(); ++i) append_zeros(type.part(i), scalars);
  }

  std::vector<Id> scalars_of(std::span<const Id> values) {
    std::vector<Id> scalars;
    for (const Id id : values) {
      require_small(in[id].type);
      if (in[id].type.is_scalar()) {
        scalars.push_back(map(id));
      } else if (in[id].code == Code::constant) {
        append_zeros(in[id].type, scalars);
      } else {
        scalars.append_range(aggregates_.at(id));
      }
    }
    return scalars;
  }

  std::vector<Id> extract(const Node& node) const {
    const Type whole = in.operand(node, 0).type;
    std::size_t first = whole.kind() == Type::array ? node.value * node.type.scalars() : 0;
    for (std::uint32_t i = 0; whole.kind() == Type::structure && i < node.value; ++i) first += whole.part(i).scalars();
    const auto part = std::span(aggregates_.at(node.operands[0])).subspan(first, node.type.scalars());
    return {part.begin(), part.end()};
  }

  /// From here on a message's values are words, and a fault has its culprit before them.
  Id send(const Node& node) {
    Node words{.code = node.code, .operands = {operand(node, 0)}};
    if (node.code == Code::fault) words.operands.push_back(culprit());
    for (const Id scalar : scalars_of(std::span(node.operands).subspan(1))) {
      const Expr word = to_word(b[scalar]);
      words.operands.push_back(low_word(word));
      if (word.type() == Type::u64) words.operands.push_back(high_word(word));
    }
    return b.add(std::move(words));
  }

  const Variant& variant_;
  const Target& target_;
  Locations locations_;
  std::unordered_set<Id> indexed_;  // Roots of the places that are indexed at run time.
  std::unordered_set<Id> early_;    // Loads that were made before their loop.
  // Indexing a value copies it to a variable. All such copies share one array, filled where the value is made.
  std::unordered_map<Id, Id> table_of_;
  std::unordered_map<Id, Location> tables_;
  std::unordered_map<Id, Location> places_;
  std::unordered_map<Id, std::vector<Id>> aggregates_;
};

}  // namespace

Module scalarize(const Module& module, const Variant& variant, const Target& target) {
  return Scalarize(module, variant, target).run();
}

}  // namespace weft::ir
