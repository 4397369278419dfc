#include "weft/host.hpp"

#include <fmt/format.h>

#include <bit>

#include "runtime/transfer.hpp"
#include "weft/error.hpp"

namespace weft {
namespace {

void require_host(const runtime::Context& context, std::string_view instead) {
  if (context.backend->is_immediate()) return;
  throw InvalidArgument(
      fmt::format("{} does not work in ordinary memory, as a host device does; {}", context.info().id, instead));
}

}  // namespace

AnySlice wrap_memory(const Device& device, Type type, void* data, std::size_t size, std::shared_ptr<void> owner) {
  require_host(*device.context(), "copy the elements to a Buffer");
  const auto address = std::bit_cast<std::size_t>(data);
  if (type.size() == 0 || address % type.alignment() != 0 || (data == nullptr && size != 0)) {
    throw InvalidArgument(fmt::format("there cannot be {} elements of {} at address {}", size, type.name(), data));
  }
  // With addresses as offsets, slices of ordinary memory overlap, and are aligned, just when their memory is.
  return {owner ? std::make_shared<runtime::Allocation>(device.context(), runtime::address_space, std::move(owner))
                : device.context()->foreign_memory(runtime::address_space),
          address, type, size};
}

std::span<std::byte> bytes_in_place(const AnySlice& slice) {
  require_host(runtime::context_of(slice), "read the slice with to_vector");
  runtime::finish_for_reading(slice);
  return {std::bit_cast<std::byte*>(runtime::location_of(slice).address()), slice.size_bytes()};
}

}  // namespace weft
