// Ordinary memory as buffers of the host device, and back, with no copy. A host device has finished a call's work by
// the time that the call returns, so the memory may be used directly between calls.
#pragma once

#include "weft/buffer.hpp"

namespace weft {

/// The `size` elements at `data`, which `owner`, if there is one, keeps alive. Throws InvalidArgument unless the
/// device is a host device.
AnySlice wrap_memory(const Device& device, Type type, void* data, std::size_t size, std::shared_ptr<void> owner = {});
/// Throws InvalidArgument unless the slice is on a host device, and any KernelFault that reading it would.
std::span<std::byte> bytes_in_place(const AnySlice& slice);

/// A buffer that takes over a vector's memory. If this throws, the vector is as it was.
template <class T>
Buffer<T> adopt(const Device& device, std::vector<T>&& elements) {
  const auto owner = std::make_shared<std::vector<T>>();
  const Buffer<T> buffer(wrap_memory(device, type_of<T>(), elements.data(), elements.size(), owner));
  owner->swap(elements);
  return buffer;
}

/// A slice of the caller's memory, which must outlast the slice's use. It is read-only if the elements are const.
template <class T, std::size_t extent>
Slice<T> borrow(const Device& device, std::span<T, extent> elements) {
  return Slice<T>(
      wrap_memory(device, type_of<T>(), const_cast<std::remove_const_t<T>*>(elements.data()), elements.size()));
}
/// The same, for any contiguous range that is not a temporary.
template <class Range>
auto borrow(const Device& device, Range& elements) {
  return weft::borrow(device, std::span(elements));
}

/// The elements themselves. They stay valid while any slice of their buffer lives.
template <class T>
std::span<T> as_span(const Slice<T>& slice) {
  return {reinterpret_cast<T*>(bytes_in_place(slice).data()), slice.size()};
}

}  // namespace weft
