// Walks the module: control flow, variables, and what the launch provides.
#include "backend/vulkan/spirv/generate.hpp"

#include <utility>

#include "backend/vulkan/spirv/accesses.hpp"
#include "backend/vulkan/spirv/operations.hpp"

namespace weft::vulkan::spirv {
namespace {

using ir::Code;
using ir::Node;

class Generator {
 public:
  Generator(const ir::Module& module, const SpirvFeatures& features)
      : module_(module),
        accesses_(w_, module, features, [this](ir::Id id) { return id_of(id); }),
        ids_(module.nodes.size()),
        reduces_under_branches_(features.reduces_under_branches) {
    set_modes(features);
    declare_arguments();
  }

  Words run() {
    block(ir::root_block);
    return w_.finish(accesses_.model());
  }

 private:
  void set_modes(const SpirvFeatures& features) {
    w_.execution_mode(spv::ExecutionModeLocalSize, {module_.layout.threads, 1, 1});
    if (features.subgroups_reconverge && module_.layout.subgroup_size != 0) {
      w_.require_extension("SPV_KHR_subgroup_uniform_control_flow");
      w_.execution_mode(spv::ExecutionModeSubgroupUniformControlFlowKHR, {});
    }
    const auto uses = [&](const auto& matches) { return ir::contains(module_, ir::root_block, matches); };
    for (const Type type : {Type::f32, Type::f64}) {
      const bool can = type == Type::f32 ? features.preserve_special_f32 : features.preserve_special_f64;
      if (!can || module_.fast_math || !uses([&](const Node& node) { return node.type == type; })) continue;
      w_.require(spv::CapabilitySignedZeroInfNanPreserve);
      w_.execution_mode(spv::ExecutionModeSignedZeroInfNanPreserve, {type.bits()});
    }
    if (uses([](const Node& node) { return node.op == Op::pack_f16 || node.op == Op::unpack_f16; })) {
      w_.require(spv::CapabilityRoundingModeRTE);
      w_.require(spv::CapabilityDenormPreserve);
      w_.require(spv::CapabilitySignedZeroInfNanPreserve);
      for (const auto mode : {spv::ExecutionModeRoundingModeRTE, spv::ExecutionModeDenormPreserve,
                              spv::ExecutionModeSignedZeroInfNanPreserve}) {
        w_.execution_mode(mode, {16});
      }
    }
  }

  void declare_arguments() {
    std::map<std::uint64_t, Type> by_offset;
    ir::walk(module_, ir::root_block, [&](ir::Id, const Node& node) {
      if (node.code == Code::argument) by_offset[node.access.offset] = node.type;
    });
    if (by_offset.empty()) return;
    Words types;
    for (const auto& [offset, type] : by_offset) {
      argument_members_[offset] = static_cast<Word>(types.size());
      types.push_back(w_.type(type));
    }
    const Word structure = w_.declare_block(types);
    for (const auto& [offset, member] : argument_members_) {
      w_.decorate_member(structure, member, spv::DecorationOffset, static_cast<Word>(offset));
    }
    arguments_ = w_.variable(spv::StorageClassPushConstant, structure);
  }

  void block(ir::BlockId block) {
    for (const ir::Id id : module_.blocks[block]) {
      const Node& node = module_[id];
      Words operands;
      for (const ir::Id operand : node.operands) operands.push_back(id_of(operand));
      ids_[id] = translate(id, node, operands);
    }
  }

  Word id_of(ir::Id id) {
    const Node& node = module_[id];
    if (node.code != Code::constant) return ids_[id];
    return node.type.is_scalar() ? w_.constant(node.type, node.value) : w_.null(node.type);
  }

  Word translate(ir::Id id, const Node& node, const Words& operands) {
    switch (node.code) {
      case Code::compute: return compute(w_, module_, node, operands);
      case Code::compose: return w_.value(spv::OpCompositeConstruct, w_.type(node.type), operands);
      case Code::extract:
        return w_.value(spv::OpCompositeExtract, w_.type(node.type), {operands[0], static_cast<Word>(node.value)});
      case Code::builtin: return builtin(node);
      case Code::argument: return argument(node);
      case Code::uniform:
      case Code::buffer: return operands[0];
      case Code::variable: return w_.variable(spv::StorageClassFunction, w_.type(node.type));
      case Code::local_array:
      case Code::shared_array: return accesses_.declare_array(id);
      case Code::load: return w_.value(spv::OpLoad, w_.type(node.type), operands);
      case Code::read:
      case Code::write:
      case Code::update: return guarded_access(node, operands);
      case Code::store: w_.statement(spv::OpStore, operands); break;
      case Code::barrier: accesses_.barrier(node.scope); break;
      case Code::if_: branch(node, operands[0]); break;
      case Code::loop: loop(node); break;
      case Code::break_: w_.end_block(spv::OpBranch, {loop_.after}); break;
      case Code::continue_: w_.end_block(spv::OpBranch, {loop_.step}); break;
      case Code::return_:
        w_.end_block(spv::OpReturn);
        may_have_returned_ = true;
        break;
      default: return must_scan(node) ? reduce_by_scan(w_, node, operands) : subgroup_operation(w_, node, operands);
    }
    return 0;
  }

  bool must_scan(const Node& node) const {
    if (reduces_under_branches_ || node.code != Code::collective || node.collective != Collective::reduce) return false;
    return node.type.is_integer() && (node.parent != ir::root_block || may_have_returned_);
  }

  Word builtin(const Node& node) {
    spv::BuiltIn which = spv::BuiltInLocalInvocationIndex;
    if (node.builtin == Builtin::group_id) which = spv::BuiltInWorkgroupId;
    if (node.builtin == Builtin::groups) which = spv::BuiltInNumWorkgroups;
    if (node.builtin == Builtin::subgroup_id) which = spv::BuiltInSubgroupId;
    if (node.builtin == Builtin::subgroup_thread_id) which = spv::BuiltInSubgroupLocalInvocationId;
    if (node.builtin >= Builtin::subgroup_id) w_.require(spv::CapabilityGroupNonUniform);
    const bool has_axes = node.builtin <= Builtin::groups;
    const Word type = w_.type(has_axes ? Type::array_of(Type::u32, 3) : Type::u32);
    Word& input = inputs_[which];
    if (input == 0) {
      input = w_.variable(spv::StorageClassInput, type);
      w_.decorate(input, spv::DecorationBuiltIn, {which});
    }
    const Word loaded = w_.value(spv::OpLoad, type, {input});
    return has_axes ? w_.value(spv::OpCompositeExtract, w_.type(Type::u32), {loaded, static_cast<Word>(node.value)})
                    : loaded;
  }

  Word argument(const Node& node) {
    const Word type = w_.type(node.type);
    const Word member = w_.u32(argument_members_.at(node.access.offset));
    return w_.value(
        spv::OpLoad, type,
        {w_.value(spv::OpAccessChain, w_.pointer(spv::StorageClassPushConstant, type), {arguments_, member})});
  }

  void split(Word condition, Word then, Word otherwise, Word merge) {
    w_.statement(spv::OpSelectionMerge, {merge, spv::SelectionControlMaskNone});
    w_.end_block(spv::OpBranchConditional, {condition, then, otherwise});
  }

  void fill_block(Word label, ir::BlockId contents, Word next) {
    w_.start_block(label);
    block(contents);
    w_.end_block(spv::OpBranch, {next});
  }

  Word guarded_access(const Node& node, const Words& operands) {
    const Word address = accesses_.address(node, operands);
    const Node& guard = module_.operand(node, ir::guard_operand);
    if (guard.code == Code::constant && guard.value != 0) return accesses_.access(node, operands, address);
    const Word before = w_.block();
    const Word taken = w_.new_id();
    const Word merge = w_.new_id();
    split(operands[ir::guard_operand], taken, merge, merge);
    w_.start_block(taken);
    const Word value = accesses_.access(node, operands, address);
    w_.end_block(spv::OpBranch, {merge});
    w_.start_block(merge);
    return value == 0 ? 0 : w_.value(spv::OpPhi, w_.type(node.type), {value, taken, w_.null(node.type), before});
  }

  void branch(const Node& node, Word condition) {
    const Word then = w_.new_id();
    const Word merge = w_.new_id();
    const Word otherwise = module_.blocks[node.blocks[1]].empty() ? merge : w_.new_id();
    split(condition, then, otherwise, merge);
    fill_block(then, node.blocks[0], merge);
    if (otherwise != merge) fill_block(otherwise, node.blocks[1], merge);
    w_.start_block(merge);
  }

  void loop(const Node& node) {
    const Word header = w_.new_id();
    const Word body = w_.new_id();
    const LoopLabels outer = std::exchange(loop_, {w_.new_id(), w_.new_id()});
    w_.end_block(spv::OpBranch, {header});
    w_.start_block(header);
    w_.statement(spv::OpLoopMerge, {loop_.after, loop_.step, spv::LoopControlMaskNone});
    w_.end_block(spv::OpBranch, {body});
    fill_block(body, node.blocks[0], loop_.step);
    fill_block(loop_.step, node.blocks[1], header);
    w_.start_block(loop_.after);
    loop_ = outer;
  }

  struct LoopLabels {
    Word step = 0;
    Word after = 0;
  };

  const ir::Module& module_;
  Writer w_;
  Accesses accesses_;
  Words ids_;  // By node.
  bool reduces_under_branches_;
  bool may_have_returned_ = false;
  std::map<spv::BuiltIn, Word> inputs_;
  Word arguments_ = 0;
  std::map<std::uint64_t, Word> argument_members_;  // By offset.
  LoopLabels loop_;
};

}  // namespace

std::vector<std::uint32_t> generate(const ir::Module& module, const SpirvFeatures& features) {
  return Generator(module, features).run();
}

}  // namespace weft::vulkan::spirv
