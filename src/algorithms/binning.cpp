#include "algorithms/binning.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <limits>

#include "algorithms/fold.hpp"
#include "ir/evaluate.hpp"
#include "weft/error.hpp"

namespace weft::algorithms {
namespace {

template <class T>
T host_value(const AnyScalar& scalar) {
  return *static_cast<const T*>(scalar.argument().value);
}

template <class T>
void require_range(T lower, T upper) {
  if (lower < upper && std::isfinite(lower) && std::isfinite(upper)) return;
  throw InvalidArgument(fmt::format("histogram: [{}, {}) is not a finite range with anything in it", lower, upper));
}

/// Gives floor(offset * bins / (last + 1)) for any offset up to `last`, with no division. The ratio is kept to two
/// words after the point and rounded up, so the error is less than the distance from any quotient to the next bin.
template <class Word>
std::function<Value(Value)> exact_scaling(const Val<Word>& last, const Val<Word>& bins) {
  const Val<Word> whole = weft::select(last < bins, bins / (last + 1), 0);
  Var<Word> rest = bins - (whole * (last + 1));
  Var<Word> high;
  Var<Word> low;
  constexpr std::uint32_t bits = 8 * sizeof(Word);
  for_(0, 2 * bits, [&](const Count& /*bit*/) {
    const Val<bool> fits = rest > last - rest;
    rest = (2 * rest) - weft::select(fits, last + 1, 0);
    high = (high << 1) | (low >> (bits - 1));
    low = (low << 1) | cast<Word>(fits);
  });
  const Val<Word> second = low + 1;
  const Val<Word> first = high + cast<Word>(second == 0);
  return [=](Value value) {
    const Val<Word> offset(value);
    const Val<Word> middle = offset * first;
    const Val<bool> carries = middle + mul_high(offset, second) < middle;
    return untyped(cast<std::uint32_t>((offset * whole) + mul_high(offset, first) + cast<Word>(carries)));
  };
}

/// `last` is the greatest offset from `lower` that is in range.
template <class Word>
Binning::Locate locate_integers(const Val<Word>& lower, const Val<Word>& last, const Val<bool>& has_any,
                                const Count& bins, std::optional<std::uint32_t> shift) {
  std::function<Value(Value)> scale = [=](Value offset) {
    return untyped(cast<std::uint32_t>(Val<Word>(offset) >> *shift));
  };
  if (!shift) scale = exact_scaling(last, cast<Word>(bins));
  return [=](Value sample) {
    const Val<Word> offset = Val<Word>(trace::convert(sample, type_of<Word>())) - lower;
    return Element{scale(untyped(offset)), untyped(has_any & (offset <= last))};
  };
}

/// Adding this to a smaller number rounds it, and leaves it as an integer in the low bits.
template <class Real>
constexpr Real all_whole = 1 / std::numeric_limits<Real>::epsilon();

/// The nearest whole number, as a float and as an integer. A small one needs no conversion, which would have to
/// saturate.
template <class Real>
std::pair<Val<Real>, Count> nearest_whole(const Val<Real>& x, bool is_small) {
  if (!is_small) return {rint(x), cast<std::uint32_t>(rint(x))};
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  const Val<Real> sum = x + all_whole<Real>;
  return {sum - all_whole<Real>, cast<std::uint32_t>(bitcast<Bits>(sum) - std::bit_cast<Bits>(all_whole<Real>))};
}

template <class Real>
Binning::Locate locate_floats(const Val<Real>& lower, const Val<Real>& upper, const Count& bins, bool has_few_bins,
                              bool includes_upper) {
  // Scaling extreme bounds keeps their difference finite, times or into any count of bins.
  const Real huge = std::ldexp(Real{1}, std::numeric_limits<Real>::max_exponent / 2);
  const Val<Real> greatest = max(abs(lower), abs(upper));
  const Val<Real> unit = weft::select(greatest > huge, 1 / huge, weft::select(greatest < 1 / huge, Val<Real>(huge), 1));
  const Val<Real> start = lower * unit;
  const Val<Real> width = (upper * unit) - start;
  const Val<Real> count = cast<Real>(bins);
  const Val<Real> scale = count / width;
  return [=](Value sample) {
    const Val<Real> x(trace::convert(sample, type_of<Real>()));
    const Val<Real> distance = (x * unit) - start;
    // The rounded scale may put a sample that lies on an edge in the wrong bin, so compare it with the nearest edge.
    const auto [edge, above] = nearest_whole<Real>(distance * scale, has_few_bins);
    const Count bin = weft::select((distance * count < edge * width) & (above != 0), above - 1, above);
    const Val<bool> inside = (x >= lower) & (includes_upper ? x <= upper : x < upper) & !isnan(x);
    return Element{untyped(min(bin, bins - 1)), untyped(inside)};
  };
}

}  // namespace

Binning::Binning(Type sample, std::uint32_t bins, AnyScalar lower, AnyScalar upper, bool includes_upper)
    : sample_(sample), lower_(std::move(lower)), upper_(std::move(upper)), includes_upper_(includes_upper) {
  if (sample.is_integer()) {
    choose_for_integers(bins);
    return;
  }
  if (!sample.is_float()) throw InvalidArgument(fmt::format("histogram: {} is not a number", sample.name()));
  word_ = sample == Type::f64 ? Type::f64 : Type::f32;
  has_few_bins_ = static_cast<float>(bins) <= all_whole<float> / 2;
  const bool on_host = !lower_.on_device() && !upper_.on_device();
  // A device may have no doubles.
  for (AnyScalar* bound : {&lower_, &upper_}) {
    if (bound->on_device() || word_ == Type::f64) continue;
    const auto rounded = static_cast<float>(host_value<double>(*bound));
    *bound = {Type::f32, &rounded};
  }
  if (on_host && word_ == Type::f64) require_range(host_value<double>(lower_), host_value<double>(upper_));
  if (on_host && word_ == Type::f32) require_range(host_value<float>(lower_), host_value<float>(upper_));
}

void Binning::choose_for_integers(std::uint32_t bins) {
  // Offsets that wrap in 32 bits are distinct if the samples and the range lie within one 32-bit type.
  const std::int64_t least = sample_.is_signed() ? INT32_MIN : 0;
  const auto is_narrow = [&](const AnyScalar& bound) {
    if (bound.on_device()) return true;
    return host_value<std::int64_t>(bound) >= least && host_value<std::int64_t>(bound) <= least + (1LL << 32);
  };
  word_ = sample_.size() <= 4 && is_narrow(lower_) && is_narrow(upper_) ? Type::u32 : Type::u64;
  if (lower_.on_device() || upper_.on_device()) return;

  const auto lower = host_value<std::uint64_t>(lower_);
  const auto upper = host_value<std::uint64_t>(upper_);
  if (sample_ == Type::u64) {
    require_range(lower, upper);
  } else {
    require_range(host_value<std::int64_t>(lower_), host_value<std::int64_t>(upper_));
  }
  const std::uint64_t range = upper - lower;
  const auto shift = static_cast<std::uint32_t>(std::countr_zero(range / bins));
  if (range % bins == 0 && std::has_single_bit(range / bins) && shift < word_.bits()) shift_ = shift;
  covers_type_ = shift_ && !sample_.is_signed() && lower == 0 && upper - 1 == ir::highest_integer(sample_);
}

std::uint64_t Binning::key() const {
  return key_of({word_.hash(), lower_.type().hash(), upper_.type().hash(), shift_.value_or(UINT32_MAX), includes_upper_,
                 covers_type_, has_few_bins_});
}

void Binning::append_to(std::vector<Argument>& arguments) const {
  arguments.push_back(lower_.argument());
  arguments.push_back(upper_.argument());
}

Binning::Locate Binning::declare(const Count& bins) const {
  const Value lower = trace::parameter(ParameterKind::value, lower_.type()).load();
  const Value upper = trace::parameter(ParameterKind::value, upper_.type()).load();
  return sample_.is_float() ? for_floats(lower, upper, bins) : for_integers(lower, upper, bins);
}

Binning::Locate Binning::for_integers(Value lower, Value upper, const Count& bins) const {
  if (covers_type_) {
    return [this](Value sample) { return Element{untyped(Count(trace::convert(sample, Type::u32)) >> *shift_)}; };
  }
  const Type wide = Type::integer(8, sample_ != Type::u64);
  const Val<bool> has_any(trace::compute(includes_upper_ ? Op::less_equal : Op::less, trace::convert(lower, wide),
                                         trace::convert(upper, wide)));
  const Val<std::uint64_t> first(trace::convert(lower, Type::u64));
  const Val<std::uint64_t> last =
      Val<std::uint64_t>(trace::convert(upper, Type::u64)) - first - (includes_upper_ ? 0 : 1);
  if (word_ == Type::u64) return locate_integers(first, last, has_any, bins, shift_);
  return locate_integers(cast<std::uint32_t>(first), cast<std::uint32_t>(last), has_any, bins, shift_);
}

Binning::Locate Binning::for_floats(Value lower, Value upper, const Count& bins) const {
  lower = trace::convert(lower, word_);
  upper = trace::convert(upper, word_);
  if (word_ == Type::f64) return locate_floats(Val<double>(lower), Val<double>(upper), bins, true, includes_upper_);
  return locate_floats(Val<float>(lower), Val<float>(upper), bins, has_few_bins_, includes_upper_);
}

}  // namespace weft::algorithms
