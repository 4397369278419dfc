#include "image/parts.hpp"

#include <numeric>

namespace weft::image {
namespace {

Value to_sample(const Val<float>& value, Type type, bool in_range) {
  if (type.is_float()) return trace::convert(untyped(value), type);
  const auto highest = static_cast<float>((1U << type.bits()) - 1);
  const Val<float> bounded = in_range ? value : clamp(value, 0.F, highest);
  // Floats from 2^23 up are whole, so the sum rounds to nearest and holds the result in its low bits.
  // GPUs add several times faster than they convert.
  return trace::convert(untyped(bitcast<std::uint32_t>(bounded + 0x1p23F)), type);
}

template <class Change>
Floats change_colours(const Floats& pixels, std::uint32_t channels, const Change& change) {
  Floats changed;
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    const std::size_t alpha = i - (i % channels) + channels - 1;
    changed.push_back(i == alpha ? pixels[i] : change(pixels[i], pixels[alpha]));
  }
  return changed;
}

}  // namespace

Uint fold(const Int& position, const Uint& size, const Uint& border) {
  const auto is = [&](Border kind) { return border == static_cast<std::uint32_t>(kind); };
  // All but `clamp` repeat: a period shows the axis forwards, then counts down from `turn`, if it lasts that long.
  const Uint turn = (2 * size) - select(is(Border::mirror), 2U, 1U);
  const Uint period = select(is(Border::wrap), size, select(is(Border::mirror), max(turn, 1), 2 * size));
  const Val<bool> before = position < 0;
  const Uint remainder = cast<std::uint32_t>(select(before, ~position, position)) % period;
  const Uint phase = select(before, period - 1 - remainder, remainder);
  const Uint nearest = min(cast<std::uint32_t>(max(position, 0)), size - 1);
  return select(is(Border::clamp), nearest, select(phase < size, phase, turn - phase));
}

Uint fold_column(const Uint& column, std::uint32_t halo, std::uint32_t channels, const Uint& width,
                 const Uint& border) {
  const Uint shifted = column + (halo * channels);  // By whole pixels, so that none is negative.
  const Int pixel = cast<std::int32_t>((shifted / channels) - halo);
  return (fold(pixel, width, border) * channels) + (shifted % channels);
}

Floats symmetric_taps(std::uint32_t radius) {
  const Value weights = trace::parameter(ParameterKind::value, Type::array_of(Type::f32, radius + 1)).load();
  Floats taps;
  for (std::uint32_t i = 0; i <= 2 * radius; ++i)
    taps.emplace_back(weights.part(std::max(i, radius) - std::min(i, radius)));
  return taps;
}

Floats weigh_by_alpha(const Floats& pixels, std::uint32_t channels) {
  return change_colours(pixels, channels, [](auto colour, auto alpha) { return colour * alpha; });
}

Floats divide_by_alpha(const Floats& pixels, std::uint32_t channels) {
  return change_colours(pixels, channels,
                        [](auto colour, auto alpha) { return select(alpha == 0, 0.F, colour / alpha); });
}

Layout Layout::of(const Image& image, std::uint32_t run) {
  return {image.type().kind(), static_cast<std::uint32_t>(std::gcd(image.pitch(), std::size_t{run}))};
}

Rows::Rows(const Layout& layout, bool writable)
    : type_(layout.type),
      samples_(trace::parameter(ParameterKind::global, type_, writable)),
      pitch_(parameter<Uint>() * layout.unit) {}

void Rows::store_run(const Uint& row, const Uint& column, const Uint& end, const Floats& values, bool in_range) const {
  const auto count = static_cast<std::uint32_t>(values.size());
  std::vector<Value> samples;
  for (const Val<float>& value : values) samples.push_back(to_sample(value, type_, in_range));
  const Uint first = index(row, column);
  const auto store = [&](std::uint32_t i) { samples_.element(untyped(first + i)).store(samples[i]); };

  if (count == 1) {
    if_(column < end, [&] { store(0); });
    return;
  }
  if_(column + count <= end, [&] {
    for (std::uint32_t i = 0; i < count; ++i) store(i);
  }).else_([&] {
    for (std::uint32_t i = 0; i + 1 < count; ++i) if_(column + i < end, [&] { store(i); });
  });
}

}  // namespace weft::image
