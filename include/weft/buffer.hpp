// Typed device memory.
#pragma once

#include <concepts>
#include <initializer_list>
#include <iterator>

#include "weft/any_buffer.hpp"

namespace weft {

template <class T>
class Buffer;
template <class T>
class Scalar;

namespace detail {

/// Fills a new vector through `read(span of bytes)`.
template <class T, class Read>
std::vector<T> read_vector(std::size_t size, const Read& read) {
  if constexpr (std::is_same_v<T, bool>) {
    const std::vector<std::uint8_t> bytes = read_vector<std::uint8_t>(size, read);
    return {bytes.begin(), bytes.end()};
  } else {
    std::vector<T> elements(size);
    read(std::as_writable_bytes(std::span(elements)));
    return elements;
  }
}

}  // namespace detail

/// What `read_async` gives.
template <class T>
class Readback {
 public:
  explicit Readback(AnyReadback untyped) : untyped_(std::move(untyped)) {}
  /// Whether `get` would return without waiting.
  bool ready() const { return untyped_.ready(); }
  void read(std::span<T> destination) const { untyped_.read_bytes(std::as_writable_bytes(destination)); }
  std::vector<T> get() const {
    return detail::read_vector<T>(untyped_.size_bytes() / sizeof(T), [&](auto bytes) { untyped_.read_bytes(bytes); });
  }

 private:
  AnyReadback untyped_;
};

/// A range of elements in a buffer, whose memory it keeps alive. Copies refer to the same elements.
/// `Slice<const T>` is read-only.
template <class T>
class Slice {
 public:
  using Element = std::remove_const_t<T>;

  /// Belongs to no device, and can only be assigned to.
  Slice() = default;
  explicit Slice(const AnySlice& untyped) : untyped_(untyped.require(type_of<T>(), !std::is_const_v<T>)) {
    if constexpr (std::is_const_v<T>) untyped_ = untyped_.read_only();
  }
  template <class U>
    requires std::is_same_v<const U, T>
  Slice(const Slice<U>& writable) : untyped_(writable.untyped().read_only()) {}

  Device device() const { return untyped_.device(); }
  /// Waits if the slice is counted, where `capacity` never does.
  std::size_t size() const { return untyped_.size(); }
  std::size_t capacity() const { return untyped_.capacity(); }
  std::size_t size_bytes() const { return untyped_.size_bytes(); }
  bool empty() const { return untyped_.empty(); }

  Slice slice(std::size_t offset, std::size_t length) const { return Slice(untyped_.slice(offset, length)); }
  /// A counted slice stays counted, with this capacity.
  Slice first(std::size_t length) const { return Slice(untyped_.first(length)); }
  /// A counted slice: its length is whatever the word holds when work on it runs, up to the capacity.
  Slice first(const Slice<const std::uint32_t>& count) const { return Slice(untyped_.first(count.untyped())); }
  template <std::same_as<std::uint32_t> Word>
  Slice first(const Scalar<Word>& count) const {
    return first(count.slice());
  }
  /// The first elements, as many as `other` has, whether that is counted or not.
  Slice with_length_of(const AnySlice& other) const { return Slice(untyped_.with_length_of(other)); }
  bool is_counted() const { return untyped_.is_counted(); }
  /// The word that counts a counted slice.
  Slice<std::uint32_t> count() const { return Slice<std::uint32_t>(untyped_.count()); }
  /// All of the capacity.
  Slice uncounted() const { return Slice(untyped_.uncounted()); }
  /// The same bytes as Us, whose size and alignment they must suit.
  template <class U>
  auto bitcast() const {
    return Slice<std::conditional_t<std::is_const_v<T>, const U, U>>(untyped_.bitcast(type_of<U>()));
  }

  /// Reading waits for the work queued so far. The spans must have this slice's length.
  std::vector<Element> to_vector() const {
    return detail::read_vector<Element>(size(), [&](auto bytes) { untyped_.read_bytes(bytes); });
  }
  void read(std::span<Element> destination) const { untyped_.read_bytes(std::as_writable_bytes(destination)); }
  Readback<Element> read_async() const { return Readback<Element>(untyped_.read_bytes_async()); }
  /// The source may be changed as soon as this returns.
  void write(std::span<const Element> source) const
    requires(!std::is_const_v<T>)
  {
    untyped_.write_bytes(std::as_bytes(source));
  }

  /// A new buffer with the same contents, on this device or another.
  Buffer<Element> clone() const { return Buffer<Element>(untyped_.clone()); }
  Buffer<Element> to(const Device& device) const { return Buffer<Element>(untyped_.to(device)); }

  const AnySlice& untyped() const { return untyped_; }
  operator const AnySlice&() const { return untyped_; }

 private:
  AnySlice untyped_;
};

template <class T>
void fill(const Slice<T>& slice, const std::type_identity_t<T>& value) {
  static_assert(!std::is_const_v<T>, "weft: a Slice<const T> is read-only");
  fill_bytes(slice, &value);
}

/// A slice of the whole of some new memory, which goes back to the device's pool with its last slice.
template <class T>
class Buffer : public Slice<T> {
 public:
  Buffer() = default;
  explicit Buffer(const AnySlice& whole) : Slice<T>(whole) {}
  /// A copy of any contiguous range.
  Buffer(const Device& device, std::span<const T> elements) : Buffer(uninitialized(device, elements.size())) {
    this->write(elements);
  }
  Buffer(const Device& device, std::initializer_list<T> elements)
      : Buffer(device, std::span(elements.begin(), elements.size())) {}

  static Buffer uninitialized(const Device& device, std::size_t size) {
    return Buffer(AnyBuffer::uninitialized(device, type_of<T>(), size));
  }
  static Buffer zeros(const Device& device, std::size_t size) {
    return Buffer(AnyBuffer::zeros(device, type_of<T>(), size));
  }
  static Buffer filled(const Device& device, std::size_t size, const T& value) {
    Buffer buffer = uninitialized(device, size);
    fill(buffer, value);
    return buffer;
  }
};

template <class Range>
Buffer(const Device&, const Range& range) -> Buffer<std::remove_cvref_t<decltype(*std::data(range))>>;

/// A new buffer of the scalars converted as `cast` does in a kernel.
template <class To, class From>
Buffer<To> cast(const Slice<From>& from) {
  return Buffer<To>(cast(from.untyped(), type_of<To>()));
}

/// One value on the device. A kernel takes it wherever it takes a `Val<T>`, with no wait.
template <class T>
class Scalar {
 public:
  Scalar() = default;
  explicit Scalar(const Device& device, const T& value = {}) : slice_(Buffer<T>(device, std::span(&value, 1))) {}
  /// The first element of a slice.
  explicit Scalar(const Slice<T>& slice) : slice_(slice.first(1)) {}

  /// Waits for the work queued so far.
  T get() const {
    T value;
    slice_.read(std::span(&value, 1));
    return value;
  }
  void set(const T& value) const { slice_.write(std::span(&value, 1)); }
  const Slice<T>& slice() const { return slice_; }

 private:
  Slice<T> slice_;
};

}  // namespace weft
