// Which of a histogram's even bins a sample falls in.
#pragma once

#include <functional>
#include <optional>

#include "algorithms/group.hpp"
#include "api/source.hpp"

namespace weft::algorithms {

class Binning {
 public:
  /// Throws InvalidArgument if the host can tell that the range is empty or not finite.
  Binning(Type sample, std::uint32_t bins, AnyScalar lower, AnyScalar upper, bool includes_upper);

  std::uint64_t key() const;
  /// The arguments refer to this object.
  void append_to(std::vector<Argument>& arguments) const;

  /// Gives a sample's bin, which is kept if the sample is in range.
  using Locate = std::function<Element(Value sample)>;
  /// Declares the parameters, and works out what all samples need.
  Locate declare(const Count& bins) const;

 private:
  void choose_for_integers(std::uint32_t bins);
  Locate for_integers(Value lower, Value upper, const Count& bins) const;
  Locate for_floats(Value lower, Value upper, const Count& bins) const;

  Type sample_;
  AnyScalar lower_;
  AnyScalar upper_;
  bool includes_upper_;
  Type word_;                           ///< That the arithmetic is done in.
  std::optional<std::uint32_t> shift_;  ///< If the host knows that a bin holds 2^shift integers.
  bool has_few_bins_ = false;           ///< So few that a float's sum can round to one.
  bool covers_type_ = false;            ///< The range is exactly that of an unsigned sample.
};

}  // namespace weft::algorithms
