// Hashes wide enough to stand for what they hash, in caches in memory and on disk.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

namespace weft::ir {

struct Hash {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  std::string hex() const;
  friend bool operator==(const Hash&, const Hash&) = default;

  struct Fold {
    std::size_t operator()(const Hash& hash) const { return hash.low; }
  };
};

Hash hash_bytes(std::span<const std::byte> bytes);

/// Hashes a sequence of plain values without allocating.
class Hasher {
 public:
  template <class... T>
  Hasher& add(const T&... values) {
    (append(values), ...);
    return *this;
  }
  Hasher& add_text(std::string_view text) { return add(hash_bytes(std::as_bytes(std::span(text)))); }
  Hash finish() const { return hash_bytes(std::span(buffer_).first(used_)); }

 private:
  template <class T>
  void append(const T& value) {
    static_assert(std::has_unique_object_representations_v<T> && sizeof(T) <= 64);
    if (used_ + sizeof(T) > buffer_.size()) {
      const Hash so_far = finish();
      used_ = 0;
      append(so_far);
    }
    std::memcpy(buffer_.data() + used_, &value, sizeof(T));
    used_ += sizeof(T);
  }

  std::array<std::byte, 240> buffer_;
  std::size_t used_ = 0;
};

}  // namespace weft::ir
