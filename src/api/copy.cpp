// fill, copy and cast.
#include <fmt/format.h>

#include <bit>
#include <numeric>

#include "api/kernel_cache.hpp"
#include "runtime/transfer.hpp"
#include "weft/error.hpp"

namespace weft {
namespace {

void require_same_length(std::string_view action, const AnySlice& from, const AnySlice& to) {
  if (!from.is_counted() && !to.is_counted() && from.size() != to.size())
    throw InvalidArgument(fmt::format("cannot {} {} elements to {}", action, from.size(), to.size()));
}

/// Through a bounded piece of host memory.
void copy_between_devices(const AnySlice& from, const AnySlice& to) {
  constexpr std::size_t piece_bytes = std::size_t{64} << 20;
  const AnySlice source = from.slice(0, from.size()).bitcast(Type::u8);
  const AnySlice target = to.slice(0, from.size()).bitcast(Type::u8);
  std::vector<std::byte> piece;
  for (std::size_t done = 0; done < source.size(); done += piece.size()) {
    piece.resize(std::min(piece_bytes, source.size() - done));
    source.slice(done, piece.size()).read_bytes(piece);
    target.slice(done, piece.size()).write_bytes(piece);
  }
}

/// The same bytes as plain integers, so that padding is written too.
Type as_integers(Type type) {
  const Type unit = Type::integer(std::min<std::size_t>(type.alignment(), 4), false);
  return Type::array_of(unit, static_cast<std::uint32_t>(type.size() / unit.size()));
}

/// A driver's copy engine starts with no compilation, but moves a fraction of what kernels do.
void copy_within_device(const AnySlice& from, const AnySlice& to) {
  constexpr std::size_t most_for_copy_engine = std::size_t{1} << 20;
  const std::size_t bytes = from.capacity_bytes();
  const bool is_counted = from.is_counted() || to.is_counted();
  const Type unit = is_counted ? as_integers(from.type())
                               : Type::integer(std::gcd(from.byte_offset() | to.byte_offset() | bytes, 4U), false);
  if (!is_counted && (bytes <= most_for_copy_engine || bytes / unit.size() > INT32_MAX)) {
    runtime::copy_bytes(from, to);
    return;
  }
  const AnyKernel& kernel = cached_kernel(KernelKind::item, "copy", {unit.hash()}, [&] {
    const Value element = trace::parameter(ParameterKind::item, unit).load();
    trace::parameter(ParameterKind::item, unit, true).store(element);
  });
  kernel.launch({}, {from.bitcast(unit), to.bitcast(unit)});
}

bool has_shape_of(Type a, Type b) {
  if (a.is_scalar() || b.is_scalar()) return a.is_scalar() && b.is_scalar();
  return a.kind() == Type::array && b.kind() == Type::array && a.parts() == b.parts() &&
         has_shape_of(a.part(0), b.part(0));
}

}  // namespace

void fill_bytes(const AnySlice& slice, const void* value) {
  const std::size_t size = slice.require(slice.type(), true).type().size();
  const auto* bytes = static_cast<const unsigned char*>(value);
  std::array<unsigned char, 4> word{};
  bool repeats = !slice.is_counted() && slice.byte_offset() % 4 == 0 && slice.size_bytes() % 4 == 0 && size != 0;
  for (std::size_t i = 0; repeats && i < size * 4; ++i) {
    if (i < 4) word[i] = bytes[i % size];
    repeats = word[i % 4] == bytes[i % size];
  }
  if (repeats) {
    runtime::fill_words(slice, std::bit_cast<std::uint32_t>(word));
    return;
  }
  const Type type = as_integers(slice.type());
  const AnyKernel& kernel = cached_kernel(KernelKind::item, "fill", {type.hash()}, [&] {
    const Value element = trace::parameter(ParameterKind::value, type).load();
    trace::parameter(ParameterKind::item, type, true).store(element);
  });
  kernel.launch({}, {Argument(type, value), slice.bitcast(type)});
}

void copy(const AnySlice& from, const AnySlice& to) {
  to.require(from.type(), true);
  require_same_length("copy", from, to);
  if (from.device() != to.device()) {
    copy_between_devices(from, to);
  } else if (!runtime::addresses_of(from).overlaps(runtime::addresses_of(to))) {
    copy_within_device(from, to);
  } else if (runtime::addresses_of(from) != runtime::addresses_of(to)) {
    throw InvalidArgument(fmt::format("cannot copy {} bytes from byte {} to byte {} of one buffer: the two overlap",
                                      from.size_bytes(), from.byte_offset(), to.byte_offset()));
  }
}

void cast(const AnySlice& from, const AnySlice& to) {
  if (from.type() == to.type()) {
    copy(from, to);
    return;
  }
  if (!has_shape_of(from.type(), to.type())) {
    throw InvalidArgument(fmt::format("cannot cast {} to {}", from.type().name(), to.type().name()));
  }
  require_same_length("cast", from, to);
  const AnyKernel& kernel = cached_kernel(KernelKind::item, "cast", {from.type().hash(), to.type().hash()}, [&] {
    Type scalar = to.type();
    while (scalar.is_aggregate()) scalar = scalar.part(0);
    const Value element = trace::parameter(ParameterKind::item, from.type()).load();
    trace::parameter(ParameterKind::item, to.type(), true).store(trace::convert(element, scalar));
  });
  kernel.launch({}, {from, to});
}

AnyBuffer cast(const AnySlice& from, Type to) {
  AnyBuffer result = AnyBuffer::uninitialized(from.device(), to, from.capacity()).with_length_of(from);
  cast(from, result);
  return result;
}

}  // namespace weft
