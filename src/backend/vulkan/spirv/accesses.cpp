#include "backend/vulkan/spirv/accesses.hpp"

#include "ir/builder.hpp"

namespace weft::vulkan::spirv {
namespace {

using ir::Code;
using ir::Node;

Type stored_type(std::uint32_t size) { return size < 4 ? Type::integer(size, false) : ir::word_type(size); }

spv::StorageClass storage_of(const Node& memory) {
  if (memory.code == Code::buffer) return spv::StorageClassPhysicalStorageBuffer;
  return memory.code == Code::shared_array ? spv::StorageClassWorkgroup : spv::StorageClassFunction;
}

spv::Op atomic_instruction(AtomicOp op, Type type) {
  switch (op) {
    case AtomicOp::load: return spv::OpAtomicLoad;
    case AtomicOp::store: return spv::OpAtomicStore;
    case AtomicOp::exchange: return spv::OpAtomicExchange;
    case AtomicOp::compare_exchange: return spv::OpAtomicCompareExchange;
    case AtomicOp::add: return type.is_float() ? spv::OpAtomicFAddEXT : spv::OpAtomicIAdd;
    case AtomicOp::min: return type.is_signed() ? spv::OpAtomicSMin : spv::OpAtomicUMin;
    case AtomicOp::max: return type.is_signed() ? spv::OpAtomicSMax : spv::OpAtomicUMax;
    case AtomicOp::bit_and: return spv::OpAtomicAnd;
    case AtomicOp::bit_or: return spv::OpAtomicOr;
    case AtomicOp::bit_xor: return spv::OpAtomicXor;
  }
  return spv::OpNop;
}

}  // namespace

Accesses::Accesses(Writer& writer, const ir::Module& module, const SpirvFeatures& features,
                   std::function<Word(ir::Id)> id_of)
    : w_(writer), module_(module), id_of_(std::move(id_of)), lockstep_subgroups_(features.lockstep_subgroups) {
  std::map<std::uint64_t, std::set<Code>> uses;  // By the tag of a parameter's buffer.
  bool has_barrier = false;
  bool has_order = false;
  bool has_atomics = false;
  ir::walk(module, ir::root_block, [&](ir::Id, const Node& node) {
    has_barrier = has_barrier || node.code == Code::barrier;
    has_order = has_order || node.order != MemoryOrder::relaxed;
    has_atomics = has_atomics || node.code == Code::update;
    if (!ir::is_access(node.code)) return;
    const Node& memory = module.operand(node, ir::memory_operand);
    if (memory.code != Code::buffer && node.access.size == ir::wide_access_bytes)
      wide_arrays_.insert(node.operands[ir::memory_operand]);
    if (memory.code == Code::buffer && memory.value < module.parameters.size() &&
        module.parameters[memory.value].kind == ParameterKind::global) {
      uses[memory.value].insert(node.code);
    }
  });
  // Keeping accesses coherent has a price, which most kernels need not pay.
  for (const auto& [tag, codes] : uses) {
    if ((has_barrier && codes.size() > 1) || (has_order && module.parameters[tag].writable)) exchanging_.insert(tag);
  }
  vulkan_model_ = features.memory_model && (has_atomics || !exchanging_.empty());
  if (vulkan_model_) w_.require(spv::CapabilityVulkanMemoryModel);
}

Word Accesses::declare_array(ir::Id id) {
  const Node& array = module_[id];
  const bool is_wide = wide_arrays_.contains(id);
  const Word element = w_.type(stored_type(is_wide ? ir::wide_access_bytes : array.access.size));
  const Word length = w_.u32(is_wide ? (array.value + 3) / 4 : array.value);
  return w_.variable(storage_of(array), w_.declare_type(spv::OpTypeArray, {element, length}));
}

/// Appends the vector that a word is in, and its place there. A constant stays apart, for the driver to fold.
void Accesses::split_index(ir::Id index, bool to_word, Words& chain) {
  const Word u32 = w_.type(Type::u32);
  const Node& sum = module_[index];
  Word first = id_of_(index);
  std::int32_t vectors = 0;
  if (sum.code == Code::compute && sum.op == Op::add && module_.operand(sum, 1).code == Code::constant) {
    const auto words = static_cast<std::int32_t>(module_.operand(sum, 1).value);
    vectors = words >> 2;
    first = w_.value(spv::OpIAdd, u32, {id_of_(sum.operands[0]), w_.u32(static_cast<Word>(words & 3))});
  }
  const Word vector = w_.value(spv::OpShiftRightArithmetic, u32, {first, w_.u32(2)});
  chain.push_back(w_.value(spv::OpIAdd, u32, {vector, w_.u32(static_cast<Word>(vectors))}));
  if (to_word) chain.push_back(w_.value(spv::OpBitwiseAnd, u32, {first, w_.u32(3)}));
}

Word Accesses::address(const Node& node, const Words& operands) {
  if (module_.operand(node, ir::memory_operand).code != Code::buffer) return 0;
  const Word u64 = w_.type(Type::u64);
  Word index = operands[ir::index_operand];
  if (module_.operand(node, ir::index_operand).type.size() == 4) index = w_.value(spv::OpUConvert, u64, {index});
  const Word scaled = w_.value(spv::OpIMul, u64, {index, w_.constant(Type::u64, node.access.stride)});
  const Word element = w_.value(spv::OpIAdd, u64, {operands[ir::memory_operand], scaled});
  return node.access.offset == 0 ? element
                                 : w_.value(spv::OpIAdd, u64, {element, w_.constant(Type::u64, node.access.offset)});
}

Word Accesses::pointer(const Node& node, const Words& operands, Word address, Type pointee) {
  const Node& memory = module_.operand(node, ir::memory_operand);
  const Word type = w_.pointer(storage_of(memory), w_.type(pointee));
  if (memory.code != Code::buffer) {
    Words chain{operands[ir::memory_operand], operands[ir::index_operand]};
    if (wide_arrays_.contains(node.operands[ir::memory_operand])) {
      chain.pop_back();
      split_index(node.operands[ir::index_operand], pointee.is_scalar(), chain);
    }
    return w_.value(spv::OpAccessChain, type, chain);
  }

  if (pointee.size() == 1) w_.require(spv::CapabilityStorageBuffer8BitAccess);
  if (pointee.size() == 2) w_.require(spv::CapabilityStorageBuffer16BitAccess);
  return w_.value(spv::OpConvertUToPtr, type, {address});
}

Words Accesses::memory_operands(const Node& node) const {
  const Node& memory = module_.operand(node, ir::memory_operand);
  if (memory.code == Code::shared_array && vulkan_model_) return {spv::MemoryAccessNonPrivatePointerMask};
  if (memory.code != Code::buffer) return {};
  Word flags = spv::MemoryAccessAlignedMask;
  if (exchanging_.contains(memory.value))
    flags |= vulkan_model_ ? spv::MemoryAccessNonPrivatePointerMask : spv::MemoryAccessVolatileMask;
  return {flags, node.access.size};
}

Word Accesses::access(const Node& node, const Words& operands, Word address) {
  if (node.code == Code::update) return update(node, operands, address);
  const Type stored = stored_type(node.access.size);
  const bool is_narrow = node.access.size < 4;
  Words words{pointer(node, operands, address, stored)};
  if (node.code == Code::write) {
    const Word value = operands[ir::value_operand];
    words.push_back(is_narrow ? w_.value(spv::OpUConvert, w_.type(stored), {value}) : value);
  }
  for (const Word word : memory_operands(node)) words.push_back(word);
  if (node.code == Code::write) {
    w_.statement(spv::OpStore, words);
    return 0;
  }
  const Word loaded = w_.value(spv::OpLoad, w_.type(stored), words);
  return is_narrow ? w_.value(spv::OpUConvert, w_.type(Type::u32), {loaded}) : loaded;
}

Word Accesses::semantics(bool acquires, bool releases) const {
  if (!acquires && !releases) return spv::MemorySemanticsMaskNone;
  Word flags = acquires ? spv::MemorySemanticsAcquireMask : spv::MemorySemanticsReleaseMask;
  if (acquires && releases) flags = spv::MemorySemanticsAcquireReleaseMask;
  flags |= spv::MemorySemanticsWorkgroupMemoryMask;
  if (!exchanging_.empty()) flags |= spv::MemorySemanticsUniformMemoryMask;
  if (vulkan_model_ && acquires) flags |= spv::MemorySemanticsMakeVisibleMask;
  if (vulkan_model_ && releases) flags |= spv::MemorySemanticsMakeAvailableMask;
  return flags;
}

Word Accesses::update(const Node& node, const Words& operands, Word address) {
  const Type type = node.atomic == AtomicOp::store ? module_.operand(node, ir::value_operand).type : node.type;
  if (type.size() == 8) w_.require(spv::CapabilityInt64Atomics);
  if (type.is_float()) {
    w_.require(spv::CapabilityAtomicFloat32AddEXT);
    w_.require_extension("SPV_EXT_shader_atomic_float_add");
  }
  const bool acquires = node.order == MemoryOrder::acquire || node.order == MemoryOrder::acquire_release;
  const bool releases = node.order == MemoryOrder::release || node.order == MemoryOrder::acquire_release;
  const bool in_buffer = module_.operand(node, ir::memory_operand).code == Code::buffer;
  const spv::Scope scope = in_buffer ? spv::ScopeDevice : spv::ScopeWorkgroup;
  if (in_buffer && vulkan_model_) w_.require(spv::CapabilityVulkanMemoryModelDeviceScope);

  // Under the Vulkan model a driver may otherwise read a polled word only once.
  const Word once = vulkan_model_ ? Word{spv::MemorySemanticsVolatileMask} : 0;
  Words words{pointer(node, operands, address, type), w_.u32(scope), w_.u32(semantics(acquires, releases) | once)};
  if (node.atomic == AtomicOp::compare_exchange) words.push_back(w_.u32(semantics(acquires, false) | once));
  words.insert(words.end(), operands.begin() + ir::value_operand, operands.end());
  const spv::Op instruction = atomic_instruction(node.atomic, type);
  if (node.atomic != AtomicOp::store) return w_.value(instruction, w_.type(type), words);
  w_.statement(instruction, words);
  return 0;
}

void Accesses::barrier(Scope scope) {
  const Word threads = w_.u32(scope == Scope::group ? spv::ScopeWorkgroup : spv::ScopeSubgroup);
  const Word order = w_.u32(semantics(true, true));
  if (scope == Scope::subgroup && lockstep_subgroups_) {
    w_.statement(spv::OpMemoryBarrier, {threads, order});
  } else {
    w_.statement(spv::OpControlBarrier, {threads, threads, order});
  }
}

}  // namespace weft::vulkan::spirv
