#include "ir/validate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ir/uniformity.hpp"
#include "weft/error.hpp"

namespace weft::ir {
namespace {

/// The part of the innermost loop that a block is in.
enum class InLoop : std::uint8_t { no, body, step };

class Validator {
 public:
  Validator(const Module& module, Form form) : module_(module), form_(form), visible_(module.nodes.size()) {
    if (form == Form::source) uniformity_ = analyze_uniformity(module);
  }

  void check_block(BlockId block, InLoop in_loop) {
    const std::vector<Id>& ids = module_.blocks[block];
    for (const Id id : ids) {
      const Node& node = module_[id];
      check_structure(node, in_loop, id == ids.back());
      if (form_ == Form::source) {
        check_source(id, node, in_loop);
      } else {
        check_machine(node);
      }
      if (has_blocks(node.code)) {
        check_block(node.blocks[0], node.code == Code::loop ? InLoop::body : in_loop);
        check_block(node.blocks[1], node.code == Code::loop ? InLoop::step : in_loop);
      }
      visible_[id] = true;
    }
    for (const Id id : ids) visible_[id] = false;
  }

 private:
  void require(bool holds, const Node& node, std::string_view rule) const {
    if (!holds) throw_compile_error(module_, node.site, rule);
  }

  void check_structure(const Node& node, InLoop in_loop, bool is_last) const {
    for (const Id operand : node.operands) {
      const bool is_constant = operand != 0 && module_[operand].code == Code::constant;
      require(is_constant || visible_[operand], node, "a value is used outside its block");
    }
    const std::string problem = type_error(module_, node);
    require(problem.empty(), node, problem);
    const Form form = traits(node.code).form;
    if (form != Form::both && form != form_) {
      throw_compile_error(module_, node.site, fmt::format("{} does not belong in this form", traits(node.code).name));
    }
    if (!is_jump(node.code)) return;
    require(is_last, node, "a jump does not end its block");
    require(in_loop != InLoop::step, node, "a jump leaves the step of a loop");
    require(node.code == Code::return_ || in_loop == InLoop::body, node,
            node.code == Code::break_ ? "break_ is outside any loop" : "continue_ is outside any loop");
  }

  void check_source(Id id, const Node& node, InLoop in_loop) const {
    const bool cooperates = node.code == Code::barrier || node.code == Code::shared || is_subgroup_operation(node.code);
    require(!module_.per_item || !cooperates, node,
            "an item kernel has no groups or subgroups; take a weft::Thread and Globals to use them");
    if (node.code == Code::barrier) {
      check_reached_together(id, node.scope, "a barrier");
    } else if (node.code == Code::shared) {
      require(is_known_before_launch(node.operands[0]), node,
              "the length of a Shared must be made of Spec values, host numbers and threads()");
      if (node.value != 0 && in_loop != InLoop::no)
        check_reached_together(id, Scope::group, "a zeroed Shared in a loop");
    }
  }

  void check_reached_together(Id id, Scope scope, std::string_view what) const {
    const Flow flow = uniformity_.flow[id];
    if (flow.spread <= (scope == Scope::group ? Spread::group : Spread::subgroup)) return;
    throw_compile_error(module_, module_[id].site,
                        fmt::format("{} must be reached by all threads of the {} together, but they may part at {}; "
                                    "group_broadcast makes a value uniform",
                                    what, scope == Scope::group ? "group" : "subgroup",
                                    module_.sites[module_[flow.cause].site].text()));
  }

  bool is_known_before_launch(Id id) const {
    const Node& node = module_[id];
    if (node.code == Code::builtin)
      return node.builtin == Builtin::threads || node.builtin == Builtin::subgroup_threads;
    if (node.code == Code::constant || node.code == Code::spec) return true;
    return node.code == Code::compute &&
           std::ranges::all_of(node.operands, [&](Id operand) { return is_known_before_launch(operand); });
  }

  void check_machine(const Node& node) const {
    const bool is_wide = node.code == Code::read || node.code == Code::compose;
    const bool is_narrow = node.type.is_scalar() && node.type != Type::boolean && node.type.size() < 4;
    require(!is_narrow && (is_wide || !node.type.is_aggregate()), node, "a type is left that back ends do not have");
  }

  const Module& module_;
  Form form_;
  std::vector<bool> visible_;
  Uniformity uniformity_;
};

}  // namespace

void validate(const Module& module, Form form) { Validator(module, form).check_block(root_block, InLoop::no); }

void throw_compile_error(const Interface& kernel, std::uint32_t site, std::string_view message) {
  throw CompileError(fmt::format("{}: in kernel {}: {}", kernel.sites[site].text(), kernel.name, message));
}

}  // namespace weft::ir
