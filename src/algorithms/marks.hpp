// Reading a packing's input, and applying its rule.
#pragma once

#include "algorithms/pack.hpp"

namespace weft::algorithms {

struct Marked {
  Value mark;
  Value element;    ///< To be written if it is marked. For the last of a run, that is the first of the next.
  Value companion;  ///< Empty if there are none.
};

class Marker {
 public:
  /// Declares the parameters for the input, then those for the test.
  explicit Marker(const Packing& packing);

  Count length() const { return input_.length(); }
  Value element_at(const Count& index) const { return element_of(input_.read(index).value); }
  /// The indices are below the length, and come in rows of `width` consecutive ones. Only unless the rows are `whole`
  /// may one reach the last index, and then repeat it. That the last item ends a run is left to the caller.
  std::vector<Marked> read(std::span<const Value> indices, std::uint32_t width, bool whole) const;

 private:
  Value element_of(Value item) const { return packing_.has_companions() ? item.part(0) : item; }
  Marked mark(const Element& item) const;
  std::vector<Marked> mark_ends_of_runs(std::span<const Value> indices, std::uint32_t width, bool whole) const;

  const Packing& packing_;
  Reader input_;
  Callable test_;
};

/// `==` on all of their scalars.
Val<bool> all_equal(Value a, Value b);

/// The two side by side. Throws InvalidArgument, naming the algorithm, unless they have positions and one capacity.
Source side_by_side(std::string_view algorithm, const Source& first, std::string_view first_name, const Source& second,
                    std::string_view second_name);

}  // namespace weft::algorithms
