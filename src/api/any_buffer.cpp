#include "weft/any_buffer.hpp"

#include <fmt/format.h>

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

AnySlice AnySlice::slice(std::size_t offset, std::size_t length) const {
  if (offset > size_ || length > size_ - offset) {
    throw InvalidArgument(fmt::format("a slice of {} elements at {} does not fit in {}", length, offset, size_));
  }
  AnySlice part = *this;
  part.byte_offset_ += offset * type_.size();
  part.size_ = length;
  return part;
}

AnySlice AnySlice::read_only() const {
  AnySlice copy = *this;
  copy.writable_ = false;
  return copy;
}

AnySlice AnySlice::bitcast(Type type) const {
  if (type.size() == 0 || size_bytes() % type.size() != 0 || byte_offset_ % type.alignment() != 0) {
    throw InvalidArgument(
        fmt::format("cannot see {} bytes at byte {} of a buffer as {}, which has a size of {} and an alignment of {}",
                    size_bytes(), byte_offset_, type.name(), type.size(), type.alignment()));
  }
  AnySlice copy = *this;
  copy.size_ = size_bytes() / type.size();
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
  runtime::upload(*allocation().context, allocation().memory, byte_offset_, source);
}

AnyReadback AnySlice::read_bytes_async() const {
  return AnyReadback(std::make_shared<runtime::Download>(*this, 0, size_bytes()));
}

AnySlice AnySlice::to(const Device& device) const {
  AnySlice result = AnyBuffer::uninitialized(device, type_, size_);
  copy(*this, result);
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
