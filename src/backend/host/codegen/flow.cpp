#include "backend/host/codegen/flow.hpp"

#include <algorithm>
#include <utility>

#include "backend/host/codegen/across_lanes.hpp"
#include "backend/host/codegen/atomics.hpp"
#include "backend/host/codegen/compute.hpp"
#include "backend/host/codegen/memory.hpp"

namespace weft::host {
namespace {

using ir::Code;
using ir::Id;

/// A branch of up to this many nodes is emitted twice, to have a version for when all lanes take it.
constexpr std::size_t max_doubled_nodes = 200;
/// A branch of up to this many nodes that touches no memory is run rather than tested for.
constexpr std::size_t max_untested_nodes = 12;

class Flow {
 public:
  Flow(Subgroup& subgroup, FunctionRef<void()> suspend)
      : s_(subgroup),
        e_(subgroup.e),
        module_(subgroup.module),
        suspend_(suspend),
        bundles_(find_bundles(module_, s_.plan)),
        finished_(e_.label()),
        returned_(empty_mask_slot()) {}

  void run() {
    emit_region(ir::root_block, finished_);
    e_.jump_and_enter(finished_);
  }

 private:
  struct Loop {
    Label step;
    Label exit;
    Ref continued;  ///< A slot for the lanes that wait at the step.
  };

  const Parting& parting(Id id) const { return s_.plan.analysis.partings[id]; }
  Ref no_lanes() const { return zero(s_.mask_type()); }
  Ref lanes_in(Ref slot) { return e_.load(s_.mask_type(), slot); }
  void add_active_lanes(Ref slot) { e_.store(e_.binary(LLVMOr, lanes_in(slot), s_.mask()), slot); }

  Ref empty_mask_slot() {
    Ref slot = e_.slot(s_.mask_type());
    e_.store(no_lanes(), slot);
    return slot;
  }

  std::size_t size_of(ir::BlockId block) const {
    const std::vector<Id>& nodes = module_.blocks[block];
    return nodes.empty() ? 0 : s_.plan.lifetimes.block_end[block] - s_.plan.lifetimes.start[nodes[0]];
  }

  /// Emits a block that jumps to `if_empty` once it has no active lanes.
  void emit_region(ir::BlockId block, Label if_empty) {
    Label outer = std::exchange(if_empty_, if_empty);
    emit_block(block);
    if_empty_ = outer;
  }

  void emit_block(ir::BlockId block) {
    for (const Id id : module_.blocks[block]) {
      if (!is_ambient(module_[id])) emit(id, module_[id]);
      if (!parting(id).loses_lanes) continue;
      s_.assume_full(false);
      e_.require(e_.any(s_.mask()), if_empty_);
    }
  }

  void emit(Id id, const ir::Node& node) {
    switch (node.code) {
      case Code::compute: s_.define(id, emit_compute(s_, id)); break;
      case Code::buffer: s_.define(id, e_.cast(LLVMIntToPtr, s_.held(node.operands[0]), e_.pointer())); break;
      case Code::variable: s_.declare(id); break;
      case Code::load: s_.define(id, s_.load(node.operands[0])); break;
      case Code::store: s_.store(node.operands[0], node.operands[1], parting(id).masked); break;
      case Code::read:
      case Code::write:
        if (!bundles_[id].empty()) emit_bundle(s_, bundles_[id]);
        break;
      case Code::update: emit_update(s_, id); break;
      case Code::if_: emit_if(id, node); break;
      case Code::loop: emit_loop(id, node); break;
      case Code::break_:
      case Code::continue_:
      case Code::return_: emit_jump(id, node.code); break;
      case Code::barrier: emit_barrier(id, node); break;
      default: s_.define(id, emit_subgroup_operation(s_, node));
    }
  }

  void emit_barrier(Id id, const ir::Node& node) {
    if (joins_group(node) && s_.plan.scratch.cut) {
      suspend_();
      e_.store(no_lanes(), returned_);
    } else {
      s_.observe(id);
    }
  }

  void emit_if(Id id, const ir::Node& node) {
    const bool full = s_.full();
    const auto taken = [&](std::size_t side) {
      return [&, side] {
        s_.assume_full(full);
        emit_block(node.blocks[side]);
      };
    };
    if (!parting(id).masked) {
      e_.if_(s_.held(node.operands[0]), taken(0), taken(1));
    } else if (full && deserves_doubling(node.blocks[0]) && !parting(id).loses_lanes) {
      e_.if_(holds_in_all_lanes(s_, node.operands[0]), taken(0), [&] {
        s_.assume_full(true);
        emit_masked_if(id, node);
      });
    } else {
      emit_masked_if(id, node);
    }
    s_.assume_full(full);
  }

  bool deserves_doubling(ir::BlockId block) const {
    return !s_.plan.observed && size_of(block) <= max_doubled_nodes &&
           std::ranges::any_of(module_.blocks[block], [&](Id id) {
             const ir::Node& node = module_[id];
             return ir::is_access(node.code) && s_.shape(node.operands[ir::index_operand]).stride != 0;
           });
  }

  void emit_masked_if(Id id, const ir::Node& node) {
    Ref before = s_.mask();
    Ref condition = s_.vector(node.operands[0]);
    Ref after_then = emit_masked(node.blocks[0], e_.both(before, condition));
    Ref after_else = emit_masked(node.blocks[1], e_.both(before, e_.invert(condition)));
    s_.set_mask(parting(id).loses_lanes ? e_.binary(LLVMOr, after_then, after_else) : before);
  }

  /// Gives the lanes that reach the end of the block.
  Ref emit_masked(ir::BlockId block, Ref mask) {
    if (size_of(block) == 0) return mask;
    Label end = e_.label();
    s_.set_mask(mask);
    const bool needs_a_lane =
        size_of(block) > max_untested_nodes || !std::ranges::all_of(module_.blocks[block], [&](Id id) {
          const Code code = module_[id].code;
          return code == Code::compute || code == Code::load || code == Code::store || ir::is_jump(code);
        });
    if (needs_a_lane) e_.require(e_.any(mask), end);
    emit_region(block, end);
    e_.jump_and_enter(end);
    s_.assume_full(false);
    return s_.mask();
  }

  void emit_loop(Id id, const ir::Node& node) {
    const Parting& lanes = parting(id);
    const bool masked = lanes.breaks || lanes.continues || lanes.loses_lanes;
    Ref before = s_.mask();
    const bool stays_full = s_.full() && !masked;
    Label body = e_.label();
    e_.jump_and_enter(body);
    const Loop loop{e_.label(), e_.label(), lanes.continues ? empty_mask_slot() : nullptr};
    const Loop* outer = std::exchange(loop_, &loop);

    s_.assume_full(stays_full);
    emit_region(node.blocks[0], lanes.continues ? loop.step : loop.exit);
    e_.jump_and_enter(loop.step);
    s_.assume_full(stays_full);
    if (lanes.continues) {
      add_active_lanes(loop.continued);
      s_.set_mask(lanes_in(loop.continued));
      e_.require(e_.any(s_.mask()), loop.exit);
    }
    emit_region(node.blocks[1], loop.exit);
    e_.jump(body);

    e_.enter(loop.exit);
    s_.assume_full(stays_full);
    if (masked) s_.set_mask(lanes.loses_lanes ? e_.both(before, e_.invert(lanes_in(returned_))) : before);
    loop_ = outer;
  }

  void emit_jump(Id id, Code code) {
    if (parting(id).masked) {
      if (code != Code::break_) add_active_lanes(code == Code::return_ ? returned_ : loop_->continued);
      s_.set_mask(no_lanes());
      e_.jump(if_empty_);
    } else if (code == Code::return_) {
      e_.jump(finished_);
    } else {
      e_.jump(code == Code::break_ ? loop_->exit : loop_->step);
    }
    e_.enter(e_.label());
  }

  Subgroup& s_;
  Emitter& e_;
  const ir::Module& module_;
  FunctionRef<void()> suspend_;
  std::vector<Bundle> bundles_;
  Label finished_;
  Ref returned_;  // A slot for the lanes that have returned while others went on.
  Label if_empty_ = nullptr;
  const Loop* loop_ = nullptr;
};

}  // namespace

void emit_kernel(Subgroup& s, FunctionRef<void()> suspend) { Flow(s, suspend).run(); }

}  // namespace weft::host
