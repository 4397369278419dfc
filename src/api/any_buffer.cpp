#include "weft/any_buffer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/transfer.hpp"
#include "weft/error.hpp"

namespace weft {
namespace {

void require_bytes(std::size_t given, std::size_t needed, std::string_view action) {
  if (given != needed)
    throw InvalidArgument(
        fmt::format("cannot {} a slice of {} bytes with {} bytes of host memory", action, needed, given));
}

}  // namespace

bool AnyReadback::ready() const { return download_->ready(); }

std::size_t AnyReadback::size_bytes() const { return download_->size(); }

void AnyReadback::read_bytes(std::span<std::byte> destination) const {
  require_bytes(destination.size(), size_bytes(), "read");
  download_->raise_faults();
  download_->read(destination);
}

runtime::Allocation& AnySlice::allocation() const {
  if (!allocation_) throw InvalidArgument("this slice has no buffer: it was default-constructed or moved from");
  return *allocation_;
}

Device AnySlice::device() const { return Device(allocation().context); }

AnySlice AnySlice::count() const {
  if (!count_) throw InvalidArgument("the slice has no count on the device; its length is size()");
  return {count_, count_offset_, Type::u32, 1};
}

std::size_t AnySlice::read_count() const {
  std::uint32_t length = 0;
  count().read_bytes(std::as_writable_bytes(std::span(&length, 1)));
  return std::min<std::size_t>(length, size_);
}

AnySlice AnySlice::slice(std::size_t offset, std::size_t length) const {
  const std::size_t whole = size();
  if (offset > whole || length > whole - offset) {
    throw InvalidArgument(fmt::format("a slice of {} elements at {} does not fit in {}", length, offset, whole));
  }
  AnySlice part = uncounted();
  part.byte_offset_ += offset * type_.size();
  part.size_ = length;
  return part;
}

AnySlice AnySlice::first(std::size_t length) const {
  const AnySlice part = uncounted().slice(0, length);
  return is_counted() ? part.first(count()) : part;
}

AnySlice AnySlice::first(const AnySlice& count) const {
  if (is_counted()) throw InvalidArgument("the slice already has a count; take uncounted() first");
  if (count.require(Type::u32, false).capacity() != 1 || count.is_counted()) {
    throw InvalidArgument(fmt::format("a count is one word, not {}", count.capacity()));
  }
  if (count.device() != device()) throw InvalidArgument("the count is on another device than the slice");
  AnySlice counted = *this;
  counted.count_ = count.allocation_;
  counted.count_offset_ = count.byte_offset_;
  return counted;
}

AnySlice AnySlice::with_length_of(const AnySlice& other) const {
  if (!other.is_counted()) return uncounted().first(other.capacity());
  return uncounted().first(std::min(capacity(), other.capacity())).first(other.count());
}

AnySlice AnySlice::uncounted() const {
  AnySlice whole = *this;
  whole.count_ = nullptr;
  return whole;
}

AnySlice AnySlice::read_only() const {
  AnySlice copy = *this;
  copy.writable_ = false;
  return copy;
}

AnySlice AnySlice::bitcast(Type type) const {
  if (is_counted() && type.size() != type_.size()) {
    throw InvalidArgument(
        fmt::format("a counted slice of {} cannot be seen as {}, which has another size", type_.name(), type.name()));
  }
  if (type.size() == 0 || capacity_bytes() % type.size() != 0 || byte_offset_ % type.alignment() != 0) {
    throw InvalidArgument(
        fmt::format("cannot see {} bytes at byte {} of a buffer as {}, which has a size of {} and an alignment of {}",
                    capacity_bytes(), byte_offset_, type.name(), type.size(), type.alignment()));
  }
  AnySlice copy = *this;
  copy.size_ = capacity_bytes() / type.size();
  copy.type_ = type;
  return copy;
}

const AnySlice& AnySlice::require(Type type, bool writable) const {
  if (type != type_) throw InvalidArgument(fmt::format("the slice holds {}, not {}", type_.name(), type.name()));
  if (writable && !writable_) throw InvalidArgument("the slice is read-only");
  return *this;
}

void AnySlice::read_bytes(std::span<std::byte> destination) const {
  require_bytes(destination.size(), size_bytes(), "read");
  runtime::download(*this, destination);
}

void AnySlice::write_bytes(std::span<const std::byte> source) const {
  require(type_, true);
  require_bytes(source.size(), size_bytes(), "write");
  runtime::upload(allocation(), byte_offset_, source);
}

AnyReadback AnySlice::read_bytes_async() const {
  return AnyReadback(std::make_shared<runtime::Download>(*this, 0, size_bytes()));
}

AnySlice AnySlice::to(const Device& device) const {
  const bool stays_counted = is_counted() && device == this->device();
  const AnySlice source = stays_counted ? *this : slice(0, size());
  AnySlice result = AnyBuffer::uninitialized(device, type_, source.capacity());
  if (stays_counted) result = result.first(count().clone());
  copy(source, result);
  return result;
}

AnyBuffer AnyBuffer::uninitialized(const Device& device, Type type, std::size_t size) {
  if (type.size() == 0) throw InvalidArgument(fmt::format("a buffer cannot hold {}, which has no size", type.name()));
  const DeviceInfo& info = device.info();
  if (size > info.limits.allocation_bytes / type.size()) {
    throw OutOfMemory(fmt::format("cannot allocate {} elements of {} on {}, whose largest allocation is {} bytes", size,
                                  type.name(), info.name, info.limits.allocation_bytes));
  }
  return AnySlice(std::make_shared<runtime::Allocation>(device.context(), size * type.size()), 0, type, size);
}

AnyBuffer AnyBuffer::zeros(const Device& device, Type type, std::size_t size) {
  AnyBuffer buffer = uninitialized(device, type, size);
  runtime::fill_words(buffer, 0);
  return buffer;
}

}  // namespace weft
