// What reads, writes and updates have in common: which lanes take part, and where each one's bytes are.
#pragma once

#include "backend/host/codegen/subgroup.hpp"

namespace weft::host {

class Address {
 public:
  Address(Subgroup& subgroup, ir::Id access);

  /// The lanes that are active and pass the guard.
  Ref mask() const { return mask_; }
  /// Of the lane `lane` if its index is `index`. Both are scalars, or both are vectors.
  Ref at(Ref index, Ref lane) const;
  /// A vector, of every lane's.
  Ref of_all_lanes() const;
  /// Calls `body(address, lane)` in a loop over the lanes of the mask. It uses the emitter's first place for spills.
  void for_each_lane(FunctionRef<void(Ref, Ref)> body) const;
  /// Tells the observer of the access, if it is one that the observer follows.
  void report() const;

 private:
  Subgroup& s_;
  ir::Id id_;
  const ir::Node& node_;
  Ref mask_;
};

}  // namespace weft::host
