// Small vectors and matrices. They are packed like arrays: Vec<float, 3> is 12 bytes, here and on the device.
#pragma once

#include <cstddef>

namespace weft {

template <class T, std::size_t N>
struct Vec;

template <class T>
struct Vec<T, 2> {
  T x, y;
  constexpr auto& operator[](this auto&& self, std::size_t i) { return i == 0 ? self.x : self.y; }
  friend constexpr bool operator==(const Vec&, const Vec&) = default;
};

template <class T>
struct Vec<T, 3> {
  T x, y, z;
  constexpr auto& operator[](this auto&& self, std::size_t i) { return i == 0 ? self.x : (i == 1 ? self.y : self.z); }
  friend constexpr bool operator==(const Vec&, const Vec&) = default;
};

template <class T>
struct Vec<T, 4> {
  T x, y, z, w;
  constexpr auto& operator[](this auto&& self, std::size_t i) {
    return i < 2 ? (i == 0 ? self.x : self.y) : (i == 2 ? self.z : self.w);
  }
  friend constexpr bool operator==(const Vec&, const Vec&) = default;
};

/// Column-major: `m[column][row]`.
template <class T, std::size_t Columns, std::size_t Rows>
struct Mat {
  Vec<T, Rows> columns[Columns];
  constexpr auto& operator[](this auto&& self, std::size_t column) { return self.columns[column]; }
  friend constexpr bool operator==(const Mat&, const Mat&) = default;
};

}  // namespace weft
