// fmod, by long division of the significands.
#include "ir/math/floats.hpp"
#include "ir/math/functions.hpp"

namespace weft::ir::math {
namespace {

/// The fields of a float, with a denormal given the exponent of the smallest normal number.
struct Fields {
  Expr exponent, significand;
};

Fields fields_of(Expr x) {
  const Format format(x);
  const Expr exponent = max(magnitude_bits(x) >> format.fraction_bits, 1);
  return {exponent, magnitude_bits(x) - ((exponent - 1) << format.fraction_bits)};
}

}  // namespace

Expr fmod(Expr x, Expr y) {
  Builder& b = *x.builder;
  const Format format(x);
  const Fields dividend = fields_of(x);
  const Fields divisor = fields_of(y);
  const Expr is_smaller = magnitude_bits(x) < magnitude_bits(y);

  const Expr remainder = b.variable_holding(dividend.significand);
  const Expr places = b.variable_holding(select(is_smaller, 0, dividend.exponent - divisor.exponent));
  b.inside(b.add_loop(), 0, [&] {
    const Expr left = b.load(places);
    const Expr step = min(left, format.width - format.digits);
    b.store(remainder, (b.load(remainder) << step) % divisor.significand);
    b.store(places, left - step);
    b.jump_if(equal(left, step), Code::break_);
  });

  const Expr unit = convert(convert(divisor.exponent, Type::i32) - (format.bias + format.fraction_bits), x.type());
  const Expr result = times_sign(scale(convert(b.load(remainder), x.type()), unit), x);
  return select(is_infinite(x) | equal(divisor.significand, 0), not_a_number, select(is_smaller, x, result));
}

}  // namespace weft::ir::math
