// Device memory whose element type is known only at run time. The typed slices and buffers wrap these.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "weft/device.hpp"
#include "weft/type_of.hpp"

namespace weft {
namespace runtime {
class Allocation;
class Download;
}  // namespace runtime

template <class T>
class Slice;

/// A read that has been queued. It sees the work queued before it, and none after.
class AnyReadback {
 public:
  explicit AnyReadback(std::shared_ptr<runtime::Download> download) : download_(std::move(download)) {}
  bool ready() const;
  std::size_t size_bytes() const;
  /// Waits if it must.
  void read_bytes(std::span<std::byte> destination) const;

 private:
  std::shared_ptr<runtime::Download> download_;
};

/// A range of elements in a buffer, whose memory it keeps alive. Copies refer to the same elements.
class AnySlice {
 public:
  /// Belongs to no device, and can only be assigned to.
  AnySlice() = default;

  Device device() const;
  Type type() const { return type_; }
  /// These three wait if the slice is counted.
  std::size_t size() const { return count_ ? read_count() : size_; }
  std::size_t size_bytes() const { return size() * type_.size(); }
  bool empty() const { return size() == 0; }
  /// The most that `size` can be.
  std::size_t capacity() const { return size_; }
  std::size_t capacity_bytes() const { return size_ * type_.size(); }
  bool writable() const { return writable_; }

  AnySlice slice(std::size_t offset, std::size_t length) const;
  /// A counted slice stays counted, with this capacity.
  AnySlice first(std::size_t length) const;
  /// A counted slice: its length is whatever the u32 in `count` holds when work on it runs, up to the capacity.
  AnySlice first(const AnySlice& count) const;
  /// The first elements, as many as `other` has, whether that is counted or not.
  AnySlice with_length_of(const AnySlice& other) const;
  bool is_counted() const { return count_ != nullptr; }
  /// The word that counts a counted slice.
  AnySlice count() const;
  /// All of the capacity.
  AnySlice uncounted() const;
  AnySlice read_only() const;
  /// The same bytes as elements of another type, whose size and alignment they must suit.
  AnySlice bitcast(Type type) const;
  /// Throws InvalidArgument unless the elements are Ts, and writable if T is not const.
  template <class T>
  Slice<T> as() const {
    return Slice<T>(*this);
  }

  /// Waits for the work queued so far. Each of these takes exactly `size_bytes()`.
  void read_bytes(std::span<std::byte> destination) const;
  /// The source may be changed as soon as this returns.
  void write_bytes(std::span<const std::byte> source) const;
  AnyReadback read_bytes_async() const;

  /// A new buffer with the same contents, on this device or another.
  AnySlice clone() const { return to(device()); }
  AnySlice to(const Device& device) const;

  /// Throws InvalidArgument unless the slice is as described.
  const AnySlice& require(Type type, bool writable) const;

  AnySlice(std::shared_ptr<runtime::Allocation> allocation, std::size_t byte_offset, Type type, std::size_t size)
      : allocation_(std::move(allocation)), byte_offset_(byte_offset), size_(size), type_(type) {}
  runtime::Allocation& allocation() const;
  std::size_t byte_offset() const { return byte_offset_; }

 private:
  std::size_t read_count() const;

  std::shared_ptr<runtime::Allocation> allocation_;
  std::shared_ptr<runtime::Allocation> count_;
  std::size_t count_offset_ = 0;
  std::size_t byte_offset_ = 0;
  std::size_t size_ = 0;
  Type type_;
  bool writable_ = true;
};

/// A slice of the whole of some new memory.
class AnyBuffer : public AnySlice {
 public:
  AnyBuffer() = default;
  AnyBuffer(AnySlice whole) : AnySlice(std::move(whole)) {}
  template <class T>
  AnyBuffer(const Slice<T>& whole) : AnySlice(whole.untyped()) {}

  static AnyBuffer uninitialized(const Device& device, Type type, std::size_t size);
  static AnyBuffer zeros(const Device& device, Type type, std::size_t size);
};

/// Sets every element to the object of the slice's type at `value`.
void fill_bytes(const AnySlice& slice, const void* value);
/// The two must have one type and length, and must not partly overlap. They may be on different devices.
void copy(const AnySlice& from, const AnySlice& to);
/// Converts each scalar as `cast` does in a kernel.
void cast(const AnySlice& from, const AnySlice& to);
AnyBuffer cast(const AnySlice& from, Type to);

}  // namespace weft
