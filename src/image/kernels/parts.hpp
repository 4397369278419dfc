// The parts that image kernels are made of. All but Layout and Arguments work only while a kernel is being traced.
#pragma once

#include <deque>
#include <vector>

#include "image/kernels/kernels.hpp"
#include "weft/kernel.hpp"
#include "weft/language.hpp"

namespace weft::image {

using Uint = Val<std::uint32_t>;
using Floats = std::vector<Val<float>>;

/// What a kernel is built to assume of an image's memory.
struct Layout {
  /// For a kernel whose runs of samples start at multiples of `run`.
  static Layout of(const Image& image, std::uint32_t run);
  /// For the cache of kernels.
  std::uint64_t key() const { return (std::uint64_t{unit} << 8) | type; }

  Type::Kind type;
  std::uint32_t unit;  ///< Divides both the pitch and the run.
};

/// The arguments of a launch, and what they refer to. Each `add` suits the part below that names it.
class Arguments {
 public:
  Arguments() { list_.reserve(usual_count); }

  void add(std::size_t number);
  void add(const AnySlice& slice);
  void add(std::vector<float> numbers);
  void add(const AnyFunction& function) { function.append_to(list_); }
  void add_rows(const Image& image, const Layout& layout);
  void add_edges(const Filter& filter, const Shape& shape);

  void launch(const AnyKernel& kernel, const Grid& grid) const { kernel.launch(grid, list_); }

 private:
  static constexpr std::size_t usual_count = 32;

  std::vector<Argument> list_;
  std::deque<std::uint32_t> words_;
  std::deque<AnySlice> slices_;
  std::vector<std::vector<float>> arrays_;
};

/// Declares a parameter for so many floats.
Floats float_parameters(std::uint32_t count);

/// An image in a kernel. Making one declares the parameters of `add_rows`.
class Rows {
 public:
  Rows(const Layout& layout, bool writable);

  Type type() const { return type_; }
  /// Columns count samples, not pixels. Nothing is checked.
  Uint index(const Uint& plane, const Uint& row, const Uint& column) const;
  Value load(const Uint& index) const { return samples_.element(untyped(index)).load(); }
  void store(const Uint& index, Value sample) const { samples_.element(untyped(index)).store(sample); }

  /// A run starts at `first`, which is in `column`. These touch only those of its samples that are before the column
  /// `end`, and not before the row.
  Floats load_run(const Uint& first, const Uint& column, const Uint& end, std::uint32_t count) const;
  void store_run(const Uint& first, const Uint& column, const Uint& end, std::span<const Value> samples) const;

  /// Rounds and saturates.
  std::vector<Value> to_samples(const Floats& values, bool within_bytes) const;

 private:
  Type type_;
  Place samples_;
  Uint pitch_;
  Uint plane_rows_ = parameter<Uint>();
};

inline Val<float> to_float(Value sample) { return Val<float>(trace::convert(sample, Type::f32)); }

/// The size of a filter's input, and what lies past it. Making one declares the parameters of `add_edges`.
/// A position that is before the image has wrapped around.
class Edges {
 public:
  /// A pixel has `pixel_columns` columns. `is_near` promises that no position that matters is as far from the image as
  /// that is long, which spares a division.
  Edges(bool fills, bool alpha, std::uint32_t pixel_columns, bool is_near);

  /// The position inside that the border shows. The nearest, if it fills or crops.
  Uint fold_row(const Uint& row) const { return fold(row, height); }
  Uint fold_plane(const Uint& plane) const { return fold(plane, depth); }
  Uint fold_column(const Uint& column) const;
  Val<bool> wraps() const { return border_ == static_cast<std::uint32_t>(Border::wrap); }

  /// The sample, unless the border is a constant and it is not `inside`.
  Val<float> or_fill(const Val<float>& sample, const Val<bool>& inside, const Val<bool>& is_last_channel) const;

  Uint width = parameter<Uint>();
  Uint height = parameter<Uint>();
  Uint depth = parameter<Uint>();
  Uint columns;

 private:
  Uint fold(const Uint& position, const Uint& size) const;

  Uint border_ = parameter<Uint>();
  Floats fill_ = float_parameters(2);
  bool fills_;
  bool alpha_;
  std::uint32_t pixel_columns_;
  bool is_near_;
};

/// `so_far` and `sample` combined, where a sum first multiplies the sample by `weight`. `so_far` may be empty.
Value accumulate(Op op, Value so_far, Value weight, const Val<float>& sample);

}  // namespace weft::image
