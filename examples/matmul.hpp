// Tiled matrix multiplication: c = a * b, all row-major.
// A group makes one 128 x 64 tile of c, staging a and b through group memory. A thread keeps 8 x 8 sums in registers.
#pragma once

#include <array>
#include <cstdint>
#include <weft/weft.hpp>

namespace examples {
namespace matmul_detail {

using weft::Global, weft::Shared, weft::Val, weft::Var;
using Count = Val<std::uint32_t>;

constexpr std::uint32_t tile_rows = 128;
constexpr std::uint32_t tile_columns = 64;
constexpr std::uint32_t tile_depth = 16;
constexpr std::uint32_t threads_x = 8;
constexpr std::uint32_t threads_y = 16;
constexpr std::uint32_t thread_columns = tile_columns / threads_x;
constexpr std::uint32_t thread_rows = tile_rows / threads_y;

struct Matrix {
  Global<const float> values;
  Count rows, columns;
};

/// Copies a block of the matrix into `block`, with zeros where it hangs over the edge.
inline void stage(weft::Thread t, const Matrix& from, const Count& top, const Count& left, std::uint32_t height,
                  std::uint32_t width, const Shared<float>& block) {
  // A native loop runs while the kernel is traced, so it is unrolled.
  for (std::uint32_t first = 0; first < height * width; first += threads_x * threads_y) {
    const Count cell = first + t.thread_id();
    const Count row = top + (cell / width);
    const Count column = left + (cell % width);
    Var<float> value = 0;
    weft::if_(row < from.rows && column < from.columns, [&] { value = from.values[(row * from.columns) + column]; });
    block[cell] = value;
  }
}

inline void kernel(weft::Thread t, Count rows, Count columns, Count depth, Global<const float> a, Global<const float> b,
                   Global<float> c) {
  const auto a_block = Shared<float>::uninitialized(tile_rows * tile_depth);
  const auto b_block = Shared<float>::uninitialized(tile_depth * tile_columns);
  const Count top = t.group_id3().y * tile_rows;
  const Count left = t.group_id3().x * tile_columns;
  const auto row = [&](std::uint32_t i) { return (t.thread_id3().y * thread_rows) + i; };
  // Neighbouring threads take neighbouring runs of four, which keeps them on different banks of group memory.
  const auto column = [&](std::uint32_t j) { return ((t.thread_id3().x + (j / 4 * threads_x)) * 4) + (j % 4); };

  std::array<std::array<Var<float>, thread_columns>, thread_rows> sums;
  weft::for_(0, depth, tile_depth, [&](Count first) {
    stage(t, {a, rows, depth}, top, first, tile_rows, tile_depth, a_block);
    stage(t, {b, depth, columns}, first, left, tile_depth, tile_columns, b_block);
    weft::barrier();
    for (std::uint32_t k = 0; k < tile_depth; ++k) {
      for (std::uint32_t i = 0; i < thread_rows; ++i) {
        const Val<float> factor = a_block[(row(i) * tile_depth) + k];
        for (std::uint32_t j = 0; j < thread_columns; ++j)
          sums[i][j] += factor * b_block[(k * tile_columns) + column(j)];
      }
    }
    weft::barrier();
  });

  for (std::uint32_t i = 0; i < thread_rows; ++i) {
    for (std::uint32_t j = 0; j < thread_columns; ++j) {
      const Count y = top + row(i);
      const Count x = left + column(j);
      weft::if_(y < rows && x < columns, [&] { c[(y * columns) + x] = sums[i][j]; });
    }
  }
}

}  // namespace matmul_detail

/// `a` is rows x depth, `b` is depth x columns, and `c` is rows x columns.
inline void matmul(std::uint32_t rows, std::uint32_t columns, std::uint32_t depth, const weft::Slice<const float>& a,
                   const weft::Slice<const float>& b, const weft::Slice<float>& c) {
  using namespace matmul_detail;
  static const auto multiply = weft::Kernel(kernel, {.name = "matmul"}).with_threads(threads_x, threads_y);
  multiply.with_groups((columns + tile_columns - 1) / tile_columns, (rows + tile_rows - 1) / tile_rows)(rows, columns,
                                                                                                        depth, a, b, c);
}

}  // namespace examples
