// Small vectors and matrices. They are packed like arrays: Vec<float, 3> is 12 bytes, here and on the device.
#pragma once

#include <cstddef>

namespace weft {

template <class T, std::size_t N>
struct Vec;

template <class T>
struct Vec<T, 2> {
  T x, y;
  constexpr T& operator[](std::size_t i) { return i == 0 ? x : y; }
  constexpr const T& operator[](std::size_t i) const { return i == 0 ? x : y; }
  friend constexpr bool operator==(const Vec&, const Vec&) = default;
};

template <class T>
struct Vec<T, 3> {
  T x, y, z;
  constexpr T& operator[](std::size_t i) { return i == 0 ? x : (i == 1 ? y : z); }
  constexpr const T& operator[](std::size_t i) const { return i == 0 ? x : (i == 1 ? y : z); }
  friend constexpr bool operator==(const Vec&, const Vec&) = default;
};

template <class T>
struct Vec<T, 4> {
  T x, y, z, w;
  constexpr T& operator[](std::size_t i) { return i < 2 ? (i == 0 ? x : y) : (i == 2 ? z : w); }
  constexpr const T& operator[](std::size_t i) const { return i < 2 ? (i == 0 ? x : y) : (i == 2 ? z : w); }
  friend constexpr bool operator==(const Vec&, const Vec&) = default;
};

/// Column-major: `m[column][row]`.
template <class T, std::size_t Columns, std::size_t Rows>
struct Mat {
  Vec<T, Rows> columns[Columns];
  constexpr Vec<T, Rows>& operator[](std::size_t column) { return columns[column]; }
  constexpr const Vec<T, Rows>& operator[](std::size_t column) const { return columns[column]; }
  friend constexpr bool operator==(const Mat&, const Mat&) = default;
};

}  // namespace weft
