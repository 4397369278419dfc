// Segments that a user's offsets describe.
#pragma once

#include "algorithms/shares.hpp"

namespace weft::algorithms {

/// Inside the kernel that is being traced.
class Offsets {
 public:
  /// Declares the parameters of the source. It raises a KernelFault if there are items, but no segments.
  Offsets(const Source& offsets, const Count& items)
      : reader_(offsets), segments_{max(reader_.length(), 1) - 1, items, [this](const Count& i) { return at(i + 1); }} {
    check((segments_.count != 0) | (items == 0) | (Thread().global_id() != 0), "there are {} values, but no segments",
          items);
  }
  Offsets(const Offsets&) = delete;
  Offsets& operator=(const Offsets&) = delete;

  const Segments& segments() const { return segments_; }
  Count at(const Count& index) const { return Count(reader_.read(index).value); }

  /// Whether the segment's offsets are as they must be.
  Val<bool> is_right(const Count& segment) const {
    const Count begin = at(segment);
    const Count end = at(segment + 1);
    const Val<bool> starts_well = (segment != 0) | (begin == 0);
    const Val<bool> ends_well = (segment + 1 != segments_.count) | (end == segments_.items);
    return (begin <= end) & starts_well & ends_well;
  }

  /// Raises a KernelFault unless they are.
  void check_segment(const Count& segment) const {
    check(is_right(segment), "offsets must rise from 0 to the {} values, but segment {} of {} is from {} to {}",
          segments_.items, segment, segments_.count, at(segment), at(segment + 1));
  }

 private:
  Reader reader_;
  Segments segments_;
};

}  // namespace weft::algorithms
