#include "backend/vulkan/spirv/writer.hpp"

#include <cstring>

namespace weft::vulkan::spirv {
namespace {

void append(Words& section, spv::Op op, const Words& first, const Words& rest = {}) {
  section.push_back(static_cast<Word>(1 + first.size() + rest.size()) << spv::WordCountShift | op);
  section.append_range(first);
  section.append_range(rest);
}

Words text(std::string_view characters) {
  Words words((characters.size() / 4) + 1);
  std::memcpy(words.data(), characters.data(), characters.size());
  return words;
}

}  // namespace

Writer::Writer() : capabilities_{spv::CapabilityShader, spv::CapabilityPhysicalStorageBufferAddresses} {}

void Writer::execution_mode(spv::ExecutionMode mode, const Words& operands) {
  append(modes_, spv::OpExecutionMode, {main_, mode}, operands);
}

void Writer::decorate(Word target, spv::Decoration decoration, const Words& operands) {
  append(decorations_, spv::OpDecorate, {target, decoration}, operands);
}

void Writer::decorate_member(Word structure, Word member, spv::Decoration decoration, Word operand) {
  append(decorations_, spv::OpMemberDecorate, {structure, member, decoration, operand});
}

Word Writer::declare(spv::Op op, Word type, const Words& operands) {
  Words key = operands;
  key.insert(key.end(), {op, type});
  Word& id = declared_[key];
  if (id == 0) {
    id = new_id();
    append(declarations_, op, type == 0 ? Words{id} : Words{type, id}, operands);
  }
  return id;
}

Word Writer::declare_type(spv::Op op, const Words& operands) { return declare(op, 0, operands); }

Word Writer::declare_block(const Words& members) {
  const Word id = new_id();
  append(declarations_, spv::OpTypeStruct, {id}, members);
  decorate(id, spv::DecorationBlock);
  return id;
}

Word Writer::type(Type type) {
  if (type == Type::boolean) return declare_type(spv::OpTypeBool, {});
  if (type.is_aggregate()) return declare_type(spv::OpTypeVector, {this->type(type.part(0)), type.parts()});
  if (type.size() == 1) require(spv::CapabilityInt8);
  if (type.size() == 2) require(type.is_float() ? spv::CapabilityFloat16 : spv::CapabilityInt16);
  if (type.size() == 8) require(type.is_float() ? spv::CapabilityFloat64 : spv::CapabilityInt64);
  return type.is_float() ? declare_type(spv::OpTypeFloat, {type.bits()})
                         : declare_type(spv::OpTypeInt, {type.bits(), 0});
}

Word Writer::constant(Type type, std::uint64_t bits) {
  if (type == Type::boolean)
    return declare(bits != 0 ? spv::OpConstantTrue : spv::OpConstantFalse, this->type(type), {});
  Words words{static_cast<Word>(bits)};
  if (type.size() == 8) words.push_back(static_cast<Word>(bits >> 32));
  return declare(spv::OpConstant, this->type(type), words);
}

Word Writer::null(Type type) { return declare(spv::OpConstantNull, this->type(type), {}); }

Word Writer::variable(spv::StorageClass storage, Word pointee) {
  const bool is_local = storage == spv::StorageClassFunction;
  const Word type = pointer(storage, pointee);
  const Word id = new_id();
  append(is_local ? locals_ : declarations_, spv::OpVariable, {type, id, storage});
  if (!is_local) interface_.push_back(id);
  return id;
}

Word Writer::value(spv::Op op, Word type, const Words& operands) {
  const Word id = new_id();
  append(body_, op, {type, id}, operands);
  return id;
}

Word Writer::glsl(Word instruction, Word type, Words operands) {
  operands.insert(operands.begin(), {glsl_, instruction});
  return value(spv::OpExtInst, type, operands);
}

void Writer::statement(spv::Op op, const Words& operands) { append(body_, op, operands); }

void Writer::start_block(Word label) {
  statement(spv::OpLabel, {label});
  block_ = label;
}

void Writer::end_block(spv::Op op, const Words& operands) {
  if (block_ != 0) statement(op, operands);
  block_ = 0;
}

Words Writer::finish(spv::MemoryModel model) {
  end_block(spv::OpReturn);
  const Word nothing = declare_type(spv::OpTypeVoid, {});
  const Word signature = declare_type(spv::OpTypeFunction, {nothing});

  constexpr Word version_1_5 = 0x00010500;
  Words module{spv::MagicNumber, version_1_5, 0, next_id_, 0};
  const auto add = [&](const Words& section) { module.append_range(section); };
  for (const spv::Capability capability : capabilities_) append(module, spv::OpCapability, {capability});
  for (const std::string_view extension : extensions_) append(module, spv::OpExtension, text(extension));
  append(module, spv::OpExtInstImport, {glsl_}, text("GLSL.std.450"));
  append(module, spv::OpMemoryModel, {spv::AddressingModelPhysicalStorageBuffer64, model});
  const Words name = text("main");
  append(module, spv::OpEntryPoint, {spv::ExecutionModelGLCompute, main_, name[0], name[1]}, interface_);
  add(modes_);
  add(decorations_);
  add(declarations_);
  append(module, spv::OpFunction, {nothing, main_, spv::FunctionControlMaskNone, signature});
  append(module, spv::OpLabel, {entry_block_});
  add(locals_);
  add(body_);
  append(module, spv::OpFunctionEnd, {});
  return module;
}

}  // namespace weft::vulkan::spirv
