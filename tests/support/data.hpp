// Seeded inputs, and comparisons whose failures are short enough to read.
#pragma once

#include <gtest/gtest.h>

#include <cstring>
#include <random>
#include <vector>

#include "weft/buffer.hpp"

namespace weft::test {

/// Every bit is random, so for floats use `random_reals`.
template <class T>
std::vector<T> random_bits(std::size_t size, std::uint64_t seed = 1) {
  std::mt19937_64 engine(seed);
  std::vector<std::uint64_t> words((size * sizeof(T) / 8) + 1);
  for (std::uint64_t& word : words) word = engine();
  std::vector<T> values(size);
  if (size != 0) std::memcpy(static_cast<void*>(values.data()), words.data(), size * sizeof(T));
  return values;
}

template <class T>
std::vector<T> random_reals(std::size_t size, double low, double high, std::uint64_t seed = 1) {
  std::mt19937_64 engine(seed);
  std::uniform_real_distribution<double> distribution(low, high);
  std::vector<T> values(size);
  for (T& value : values) value = static_cast<T>(distribution(engine));
  return values;
}

/// Compares byte for byte, and shows the first element that differs.
template <class T>
testing::AssertionResult same_bytes(const std::vector<T>& found, const std::vector<T>& wanted) {
  if (found.size() != wanted.size())
    return testing::AssertionFailure() << found.size() << " elements, not " << wanted.size();
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (std::memcmp(static_cast<const void*>(&found[i]), static_cast<const void*>(&wanted[i]), sizeof(T)) == 0)
      continue;
    return testing::AssertionFailure() << "element " << i << " of " << found.size() << " is "
                                       << testing::PrintToString(found[i]) << ", not "
                                       << testing::PrintToString(wanted[i]);
  }
  return testing::AssertionSuccess();
}

/// Elements on the device, `offset` elements into a buffer whose other bytes must never change.
template <class T>
class Guarded {
 public:
  Guarded(const Device& device, const std::vector<T>& values, std::size_t offset)
      : before_(random_bits<std::uint8_t>((offset + values.size() + 64) * sizeof(T), 77)),
        bytes_(device, before_),
        slice_(bytes_.template bitcast<T>().slice(offset, values.size())),
        begin_(offset * sizeof(T)) {
    slice_.write(values);
  }

  const Slice<T>& slice() const { return slice_; }

  /// Also fails the test if a guard has changed.
  std::vector<T> to_vector() const {
    std::vector<std::uint8_t> after = bytes_.to_vector();
    std::memcpy(&after[begin_], &before_[begin_], slice_.size_bytes());
    EXPECT_TRUE(same_bytes(after, before_)) << "memory outside the slice has changed";
    return slice_.to_vector();
  }

 private:
  std::vector<std::uint8_t> before_;
  Buffer<std::uint8_t> bytes_;
  Slice<T> slice_;
  std::size_t begin_;
};

}  // namespace weft::test
