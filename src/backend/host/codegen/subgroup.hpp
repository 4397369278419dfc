// The state of the subgroup that code is being generated for: what stands for each node, and which lanes are active.
// Code runs only while at least one lane is active, unless it touches no memory.
#pragma once

#include "backend/host/codegen/emitter.hpp"
#include "backend/host/plan.hpp"

namespace weft::host {

/// Loads a field of the Call.
Ref call_field(Emitter& e, LLVMTypeRef type, std::size_t offset);

class Subgroup {
 public:
  /// `frame` is the address of the subgroup's own part of the scratch.
  Subgroup(Emitter& emitter, const ir::Module& kernel, const Plan& kernel_plan, Ref frame);

  const Shape& shape(ir::Id id) const { return plan.analysis.shapes[id]; }
  Ref constant_of(Type type, std::uint64_t bits);
  /// A node's value as it is held: the first lane's if it is linear, and otherwise a vector.
  Ref held(ir::Id id);
  /// A node's value in every lane.
  Ref vector(ir::Id id);
  /// A node's value in one lane. Past the last lane, it is some value.
  Ref in_lane(ir::Id id, Ref lane);
  /// Takes the value as a scalar or a vector, however it will be held.
  void define(ir::Id id, Ref value);

  void declare(ir::Id variable);
  Ref load(ir::Id variable);
  /// Inactive lanes keep their value if `masked`.
  void store(ir::Id variable, ir::Id value, bool masked);

  Ref mask();
  /// A mask that is the constant true lets the code that follows do without one.
  void set_mask(Ref mask);
  /// Says where paths meet whether all of them have all lanes active.
  void assume_full(bool full) { full_ = full; }
  bool full() const { return full_; }
  LLVMTypeRef mask_type() const { return vector_of(e.integer(1), plan.lanes); }

  /// Calls the Call's `observe`, if the kernel is observed.
  void observe(ir::Id id, Ref indices = nullptr);

  /// The wide access that a read was shuffled out of, if it always is, and where each lane's word was in it.
  struct Origin {
    Ref span = nullptr;
    std::vector<unsigned> places;
  };

  Emitter& e;
  const ir::Module& module;
  const Plan& plan;
  std::vector<Origin> origins;  ///< By node.

 private:
  LLVMTypeRef held_type(ir::Id id) const;
  /// Where a node that outlives a barrier is kept; null for any other.
  Ref place_in_frame(ir::Id id);
  Ref place_of(ir::Id variable);

  Ref frame_;
  Ref mask_;
  bool full_ = false;
  std::vector<Ref> values_;
};

}  // namespace weft::host
