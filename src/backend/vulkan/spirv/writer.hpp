// Assembles a SPIR-V module of one function. It knows the format, and nothing of kernels.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <spirv/unified1/spirv.hpp>
#include <string_view>
#include <vector>

#include "weft/type.hpp"

namespace weft::vulkan::spirv {

using Word = std::uint32_t;
using Words = std::vector<Word>;

class Writer {
 public:
  Writer();

  Word new_id() { return next_id_++; }
  void require(spv::Capability capability) { capabilities_.insert(capability); }
  void require_extension(std::string_view name) { extensions_.insert(name); }
  void execution_mode(spv::ExecutionMode mode, const Words& operands);
  void decorate(Word target, spv::Decoration decoration, const Words& operands = {});
  void decorate_member(Word structure, Word member, spv::Decoration decoration, Word operand);

  // Types and constants are declared once each.

  Word declare_type(spv::Op op, const Words& operands);
  /// A struct that is an interface block, and so is like no other.
  Word declare_block(const Words& members);
  /// All integers are declared unsigned, since the operations say how they are read. An array is a vector.
  Word type(Type type);
  Word pointer(spv::StorageClass storage, Word pointee) { return declare_type(spv::OpTypePointer, {storage, pointee}); }
  Word constant(Type type, std::uint64_t bits);
  Word u32(std::uint64_t value) { return constant(Type::u32, value); }
  Word null(Type type);
  Word variable(spv::StorageClass storage, Word pointee);

  // These append to the function.

  Word value(spv::Op op, Word type, const Words& operands);
  Word glsl(Word instruction, Word type, Words operands);
  void statement(spv::Op op, const Words& operands = {});
  void start_block(Word label);
  /// The block being written; 0 after an instruction that ends one.
  Word block() const { return block_; }
  void end_block(spv::Op op, const Words& operands = {});

  Words finish(spv::MemoryModel model);

 private:
  Word declare(spv::Op op, Word type, const Words& operands);

  Word next_id_ = 1;
  Word glsl_ = new_id();
  Word main_ = new_id();
  Word entry_block_ = new_id();
  Word block_ = entry_block_;
  std::set<spv::Capability> capabilities_;
  std::set<std::string_view> extensions_;
  std::map<Words, Word> declared_;
  Words interface_;
  Words modes_;
  Words decorations_;
  Words declarations_;
  Words locals_;
  Words body_;
};

}  // namespace weft::vulkan::spirv
