#include "backend/host/codegen/entry.hpp"

#include "backend/host/call.hpp"
#include "backend/host/codegen/flow.hpp"

namespace weft::host {
namespace {

using ir::Code;

/// The states of a subgroup of a cut group. Those in between are the numbers of the barriers.
constexpr std::uint32_t not_started = 0;
constexpr std::uint32_t finished = ~std::uint32_t{0};

class EntryEmitter {
 public:
  EntryEmitter(LLVMModuleRef target, const ir::Module& module, const Plan& plan)
      : e_(target, entry_name), module_(module), plan_(plan), word_(e_.integer(32)) {}

  void emit() {
    load_launch();
    e_.repeat(call_field(e_, word_, offsetof(Call, count)), [&](Ref nth) {
      group_x_ = e_.binary(LLVMAdd, first_group_[0], nth);
      if (plan_.scratch.cut) {
        emit_cut_group();
      } else {
        for_each_subgroup([](Subgroup& s, Ref) { emit_kernel(s, [] {}); });
      }
    });
    WEFT_LLVM(BuildRetVoid)(e_.builder());
  }

 private:
  /// Loaded once, as LLVM cannot tell that the kernel's writes leave all this alone.
  void load_launch() {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      groups_[axis] = call_field(e_, word_, offsetof(Call, groups) + (4 * axis));
      first_group_[axis] = call_field(e_, word_, offsetof(Call, first) + (4 * axis));
    }
    Ref block = call_field(e_, e_.pointer(), offsetof(Call, arguments));
    arguments_.resize(module_.nodes.size());
    ir::walk(module_, ir::root_block, [&](ir::Id id, const ir::Node& node) {
      if (node.code == Code::argument) arguments_[id] = e_.load(e_.scalar(node.type), past(block, node.access.offset));
    });
  }

  Ref past(Ref address, std::uint64_t bytes) { return e_.offset(address, constant(e_.integer(64), bytes)); }

  Ref builtin(const ir::Node& node, Ref subgroup) {
    switch (node.builtin) {
      case Builtin::group_id: return node.value == 0 ? group_x_ : first_group_[node.value];
      case Builtin::groups: return groups_[node.value];
      case Builtin::thread_index: return e_.binary(LLVMMul, subgroup, plan_.lanes);
      case Builtin::subgroup_id: return subgroup;
      default: return e_.u32(0);
    }
  }

  void define_ambient_nodes(Subgroup& s, Ref subgroup, Ref frame) {
    ir::walk(module_, ir::root_block, [&](ir::Id id, const ir::Node& node) {
      const std::uint64_t offset = plan_.scratch.offsets[id].value_or(0);
      if (node.code == Code::argument) s.define(id, arguments_[id]);
      if (node.code == Code::builtin) s.define(id, builtin(node, subgroup));
      if (node.code == Code::shared_array) s.define(id, past(e_.parameter(1), offset));
      if (node.code == Code::local_array) s.define(id, past(frame, offset));
    });
  }

  /// The last subgroup may have more lanes than threads.
  Ref lanes_with_threads(Ref subgroup) {
    LLVMTypeRef type = vector_of(word_, plan_.lanes);
    if (module_.layout.threads % plan_.lanes == 0) return ones(vector_of(e_.integer(1), plan_.lanes));
    Ref left = e_.binary(LLVMSub, e_.u32(module_.layout.threads), e_.binary(LLVMMul, subgroup, plan_.lanes));
    return e_.compare(LLVMIntULT, Emitter::ramp(type, 1), e_.splat(left, plan_.lanes));
  }

  /// Calls `body(subgroup, frame)` in a loop.
  void for_each_subgroup(FunctionRef<void(Subgroup&, Ref)> body) {
    e_.repeat(e_.u32(plan_.subgroups), [&](Ref turn) {
      Ref subgroup = turn;
      if (plan_.observed) {
        subgroup = e_.call(call_field(e_, e_.pointer(), offsetof(Call, take_turn)), word_,
                           {call_field(e_, e_.pointer(), offsetof(Call, observer)), turn});
      }
      Ref frame = past(e_.parameter(1), plan_.scratch.shared_bytes);
      if (plan_.scratch.cut) frame = e_.offset(frame, subgroup, plan_.scratch.frame_bytes);
      Subgroup s(e_, module_, plan_, frame);
      define_ambient_nodes(s, subgroup, frame);
      s.set_mask(lanes_with_threads(subgroup));
      body(s, frame);
    });
  }

  /// Goes round the subgroups for as long as any of them stops at a barrier.
  void emit_cut_group() {
    LLVMTypeRef flag = e_.integer(1);
    Ref any_stopped = e_.slot(flag);
    e_.store(zero(flag), any_stopped);
    Label round = e_.label();
    e_.jump_and_enter(round);
    Ref resuming = e_.load(flag, any_stopped);
    e_.store(zero(flag), any_stopped);
    for_each_subgroup([&](Subgroup& s, Ref frame) { emit_resumable(s, frame, resuming, any_stopped); });
    e_.require(e_.invert(e_.load(flag, any_stopped)), round);
  }

  void emit_resumable(Subgroup& s, Ref frame, Ref resuming, Ref any_stopped) {
    Label next_subgroup = e_.label();
    Ref state = e_.select(resuming, e_.load(word_, frame), e_.u32(not_started));
    Ref dispatch = WEFT_LLVM(BuildSwitch)(e_.builder(), state, next_subgroup, 4);
    std::uint32_t states = not_started;
    const auto start_state = [&] {
      e_.enter(e_.label());
      WEFT_LLVM(AddCase)(dispatch, e_.u32(states++), e_.current());
    };
    start_state();
    emit_kernel(s, [&] {
      e_.store(e_.u32(states), frame);
      e_.store(ones(e_.integer(1)), any_stopped);
      e_.jump(next_subgroup);
      start_state();
    });
    e_.store(e_.u32(finished), frame);
    e_.jump_and_enter(next_subgroup);
  }

  Emitter e_;
  const ir::Module& module_;
  const Plan& plan_;
  LLVMTypeRef word_;
  std::array<Ref, 3> groups_ = {};
  std::array<Ref, 3> first_group_ = {};
  Ref group_x_ = nullptr;
  std::vector<Ref> arguments_;  // By node.
};

}  // namespace

void emit_entry(LLVMModuleRef target, const ir::Module& module, const Plan& plan) {
  EntryEmitter(target, module, plan).emit();
}

}  // namespace weft::host
