// Memory: arrays, reads, writes, atomics and barriers, under the memory model that the kernel needs.
#pragma once

#include <functional>
#include <set>

#include "backend/vulkan/snapshot.hpp"
#include "backend/vulkan/spirv/writer.hpp"

namespace weft::vulkan::spirv {

class Accesses {
 public:
  Accesses(Writer& writer, const ir::Module& module, const SpirvFeatures& features, std::function<Word(ir::Id)> id_of);

  spv::MemoryModel model() const { return vulkan_model_ ? spv::MemoryModelVulkan : spv::MemoryModelGLSL450; }
  Word declare_array(ir::Id id);
  /// These take the operands of a read, write or update already translated. `access` ignores the guard.
  Word address(const ir::Node& node, const Words& operands);
  Word access(const ir::Node& node, const Words& operands, Word address);
  void barrier(Scope scope);

 private:
  void split_index(ir::Id index, bool to_word, Words& chain);
  Word pointer(const ir::Node& node, const Words& operands, Word address, Type pointee);
  Words memory_operands(const ir::Node& node) const;
  Word update(const ir::Node& node, const Words& operands, Word address);
  Word semantics(bool acquires, bool releases) const;

  Writer& w_;
  const ir::Module& module_;
  std::function<Word(ir::Id)> id_of_;
  std::set<ir::Id> wide_arrays_;        // Declared as vectors of four words.
  std::set<std::uint64_t> exchanging_;  // Tags of the buffers through which threads may pass data without atomics.
  bool lockstep_subgroups_;
  bool vulkan_model_ = false;
};

}  // namespace weft::vulkan::spirv
