// A sort orders its elements by an unsigned integer, their ordered bits, or else by a user's comparison.
#pragma once

#include "algorithms/group.hpp"
#include "weft/algorithms/sort.hpp"

namespace weft::sorting {

using algorithms::Count;

/// Inside a kernel, gives an element's ordered bits.
using BitsOf = FunctionRef<Value(Value)>;

/// Inside a kernel, gives the part of an element that is compared, and compares two such parts.
struct Comparison {
  BitsOf key_of;
  trace::Less less;
};

class Order {
 public:
  /// Throws InvalidArgument if the key is not a number, or the options do not suit it.
  Order(std::string_view algorithm, Type element, const detail::Ordering& ordering);

  Type element() const { return element_; }
  /// An order by comparison has none.
  bool has_bits() const { return key_ != Type::none; }
  Type compared() const { return has_bits() ? bits() : element_; }
  /// u32 or u64.
  Type bits() const { return key_.size() == 8 ? Type::u64 : Type::u32; }
  /// Those of them that may be set, and how many they are.
  std::uint64_t mask() const { return mask_; }
  std::uint32_t width() const { return width_; }
  /// Whether elements with the same ordered bits are the same in every byte.
  bool has_whole_keys() const { return !function_ && key_.is_integer() && width_ == element_.bits(); }
  bool has_bare_floats() const { return !function_ && key_.is_float(); }

  /// Launches a group kernel, whose `body` declares a parameter for each argument. With the name and this order,
  /// `variant` must stand for all that the body depends on.
  void launch(std::string_view name, std::initializer_list<std::uint64_t> variant, const Grid& grid,
              const std::vector<Argument>& arguments, FunctionRef<void(BitsOf)> body) const;
  void launch_comparing(std::string_view name, std::initializer_list<std::uint64_t> variant, const Grid& grid,
                        const std::vector<Argument>& arguments, FunctionRef<void(const Comparison&)> body) const;

 private:
  Type element_;
  AnyFunction function_;
  Type key_;
  std::uint32_t width_ = 0;
  std::uint64_t flip_ = 0;
  std::uint64_t mask_ = 0;
};

/// Whether a float is -0 or a NaN. Any two floats that differ but have the same ordered bits include such a one.
Val<bool> may_tie(Value real);

/// `bits >> shift`, for either width.
inline Value shifted(Value bits, const Count& shift) {
  return trace::compute(Op::shift_right, bits, trace::convert(untyped(shift), bits.type()));
}

inline Val<bool> is_less(Value a, Value b) { return Val<bool>(trace::compute(Op::less, a, b)); }

}  // namespace weft::sorting
