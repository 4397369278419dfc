#include "image/kernels/parts.hpp"

#include <numeric>

namespace weft::image {
namespace {

/// A whole run takes one branch, so that its accesses can be merged.
void for_each_inside(const Uint& column, const Uint& end, std::uint32_t count, FunctionRef<void(std::uint32_t)> body) {
  if (count == 1) {
    if_(column < end, [&] { body(0); });
    return;
  }
  if_((column < end) & (column + count <= end), [&] {
    for (std::uint32_t i = 0; i < count; ++i) body(i);
  }).else_([&] {
    if_(column + count - 1 < end + count - 1, [&] {
      for (std::uint32_t i = 0; i < count; ++i) if_(column + i < end, [&] { body(i); });
    });
  });
}

}  // namespace

Layout Layout::of(const Image& image, std::uint32_t run) {
  return {image.type().kind(), static_cast<std::uint32_t>(std::gcd(image.pitch(), std::size_t{run}))};
}

void Arguments::add(std::size_t number) { list_.emplace_back(words_.emplace_back(static_cast<std::uint32_t>(number))); }

void Arguments::add(const AnySlice& slice) { list_.emplace_back(slices_.emplace_back(slice)); }

void Arguments::add(std::vector<float> numbers) {
  if (numbers.empty()) return;
  const Type type = Type::array_of(Type::f32, static_cast<std::uint32_t>(numbers.size()));
  list_.emplace_back(type, arrays_.emplace_back(std::move(numbers)).data());
}

void Arguments::add_rows(const Image& image, const Layout& layout) {
  // A layout in words has more samples in each.
  const std::size_t packed = Type(layout.type).size() / image.type().size();
  add(layout.type == image.type().kind() ? image.samples() : image.samples().bitcast(layout.type));
  add(image.pitch() / packed / layout.unit);
  add(image.plane_rows());
}

void Arguments::add_edges(const Filter& filter, const Shape& shape) {
  add(shape.width);
  add(shape.height);
  add(shape.depth);
  add(static_cast<std::size_t>(filter.folds() ? filter.border : Border::clamp));
  add(std::vector{filter.fill[0], filter.fill[1]});
}

Floats float_parameters(std::uint32_t count) {
  Floats numbers;
  if (count == 0) return numbers;
  const Value array = trace::parameter(ParameterKind::value, Type::array_of(Type::f32, count)).load();
  for (std::uint32_t i = 0; i < count; ++i) numbers.emplace_back(array.part(i));
  return numbers;
}

// Multiplying the pitch back shows the compiler that rows are aligned.
Rows::Rows(const Layout& layout, bool writable)
    : type_(layout.type),
      samples_(trace::parameter(ParameterKind::global, type_, writable)),
      pitch_(parameter<Uint>() * layout.unit) {}

Uint Rows::index(const Uint& plane, const Uint& row, const Uint& column) const {
  return (row * pitch_) + ((plane * plane_rows_ * pitch_) + column);
}

Floats Rows::load_run(const Uint& first, const Uint& column, const Uint& end, std::uint32_t count) const {
  std::vector<Var<float>> run(count);
  for_each_inside(column, end, count, [&](std::uint32_t i) { run[i] = to_float(load(first + i)); });
  return {run.begin(), run.end()};
}

void Rows::store_run(const Uint& first, const Uint& column, const Uint& end, std::span<const Value> samples) const {
  const auto count = static_cast<std::uint32_t>(samples.size());
  for_each_inside(column, end, count, [&](std::uint32_t i) { store(first + i, samples[i]); });
}

std::vector<Value> Rows::to_samples(const Floats& values, bool within_bytes) const {
  std::vector<Value> samples;
  for (const Val<float>& value : values) {
    if (type_.is_float()) {
      samples.push_back(trace::convert(untyped(value), type_));
      continue;
    }
    const auto highest = static_cast<float>((1U << type_.bits()) - 1);
    const Val<float> bounded = within_bytes ? value : clamp(value, 0.F, highest);
    // Floats from 2^23 up are whole, so the sum rounds to nearest and holds the result in its low bits.
    // GPUs add several times faster than they convert.
    samples.push_back(trace::convert(untyped(bitcast<std::uint32_t>(bounded + 0x1p23F)), type_));
  }
  return samples;
}

Edges::Edges(bool fills, bool alpha, std::uint32_t pixel_columns, bool is_near)
    : columns(width * pixel_columns), fills_(fills), alpha_(alpha), pixel_columns_(pixel_columns), is_near_(is_near) {}

Uint Edges::fold(const Uint& position, const Uint& size) const {
  const auto is = [&](Border kind) { return border_ == static_cast<std::uint32_t>(kind); };
  const Val<bool> before = cast<std::int32_t>(position) < 0;
  if (is_near_) {
    // On each side it is a straight line.
    const Uint slope = select(is(Border::clamp), 0U, select(is(Border::wrap), 1U, ~0U));
    const Uint at_zero = select(is(Border::wrap), size, select(is(Border::reflect), ~0U, 0U));
    const Uint shown = (slope * position) + select(before, at_zero, ((size - 1) * (1 - slope)) - at_zero);
    return select(position < size, position, min(shown, size - 1));
  }
  // All but `clamp` repeat: a period shows the axis forwards, then counts down from `turn`, if it lasts that long.
  const Uint turn = (2 * size) - select(is(Border::mirror), 2U, 1U);
  const Uint period = select(is(Border::wrap), size, select(is(Border::mirror), max(turn, 1), 2 * size));
  const Uint remainder = select(before, ~position, position) % period;
  const Uint phase = select(before, period - 1 - remainder, remainder);
  const Uint nearest = min(select(before, 0U, position), size - 1);
  return select(is(Border::clamp), nearest, select(phase < size, phase, turn - phase));
}

Uint Edges::fold_column(const Uint& column) const {
  // By whole pixels, and by more than any window, so that none is negative.
  constexpr std::uint32_t shift = 4 * (max_window + 1);
  const Uint shifted = column + (shift * pixel_columns_);
  return (fold((shifted / pixel_columns_) - shift, width) * pixel_columns_) + (shifted % pixel_columns_);
}

Val<float> Edges::or_fill(const Val<float>& sample, const Val<bool>& inside, const Val<bool>& is_last_channel) const {
  if (!fills_) return sample;
  return select(inside, sample, alpha_ ? select(is_last_channel, fill_[1], fill_[0]) : fill_[0]);
}

Value accumulate(Op op, Value so_far, Value weight, const Val<float>& sample) {
  if (op != Op::add) return so_far.empty() ? untyped(sample) : trace::compute(op, so_far, untyped(sample));
  return so_far.empty() ? trace::compute(Op::mul, weight, untyped(sample))
                        : trace::compute(Op::fma, weight, untyped(sample), so_far);
}

}  // namespace weft::image
