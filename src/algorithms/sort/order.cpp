#include "algorithms/sort/order.hpp"

#include <fmt/format.h>

#include "api/kernel_cache.hpp"
#include "ir/hash.hpp"
#include "weft/error.hpp"

namespace weft::sorting {
namespace {

std::uint64_t low_bits(std::uint32_t count) {
  return count == 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

std::uint64_t infinity_bits(Type real) {
  switch (real.kind()) {
    case Type::f16: return 0x7c00;
    case Type::bf16: return 0x7f80;
    case Type::f32: return 0x7f80'0000;
    default: return 0x7ff0'0000'0000'0000;
  }
}

/// Ascending, but for the bits that are set in `flip`. NaNs come last either way.
template <class Bits>
Value ordered_bits(Value key, const Val<Bits>& flip) {
  const Type type = key.type();
  const Value raw = type.is_float() ? trace::bitcast(key, Type::integer(type.size(), false)) : key;
  const Val<Bits> bits(trace::convert(raw, type_of<Bits>()));
  const Bits sign = Bits{1} << (type.bits() - 1);
  if (!type.is_float()) return untyped(bits ^ (flip ^ (type.is_signed() ? sign : 0)));
  // Negating, unlike inverting, makes the two zeros equal, and keeps trailing zero bits the same in every key.
  const Val<Bits> magnitude = bits & (sign - 1);
  const Val<Bits> ascending = weft::select(bits >= sign, sign - magnitude, sign + magnitude);
  return untyped(weft::select(magnitude > static_cast<Bits>(infinity_bits(type)), ~Bits{0}, ascending ^ flip));
}

Value ordered_bits(Value key, Value flip) {
  if (key.type().size() == 8) return ordered_bits(key, Val<std::uint64_t>(flip));
  return ordered_bits(key, Count(trace::convert(flip, Type::u32)));
}

}  // namespace

Val<bool> may_tie(Value real) {
  const Type type = real.type();
  const Val<std::uint64_t> sign = std::uint64_t{1} << (type.bits() - 1);
  const Value bits = trace::bitcast(real, Type::integer(type.size(), false));
  return Val<bool>(trace::compute(Op::is_nan, real)) |
         Val<bool>(trace::compute(Op::equal, bits, trace::convert(untyped(sign), bits.type())));
}

Order::Order(std::string_view algorithm, Type element, const detail::Ordering& ordering)
    : element_(element), function_(ordering.less ? ordering.less : ordering.key) {
  if (ordering.less) return;
  const SortOptions& options = ordering.options;
  key_ = function_ ? function_.result() : element;
  if (!key_.is_scalar()) {
    throw InvalidArgument(fmt::format("{}: a key must be a number, not {}", algorithm, key_.name()));
  }
  const std::uint32_t end = options.end_bit.value_or(key_.bits());
  if (options.begin_bit > end || end > key_.bits()) {
    throw InvalidArgument(fmt::format("{}: bits {} to {} are not a range within the {} bits of {}", algorithm,
                                      options.begin_bit, end, key_.bits(), key_.name()));
  }
  width_ = end - options.begin_bit;
  if (key_.is_float() && width_ != key_.bits()) {
    throw InvalidArgument(fmt::format("{}: a bit range needs integer keys, not {}", algorithm, key_.name()));
  }
  mask_ = low_bits(end) & ~low_bits(options.begin_bit);
  flip_ = options.descending ? mask_ : 0;
}

void Order::launch(std::string_view name, std::initializer_list<std::uint64_t> variant, const Grid& grid,
                   const std::vector<Argument>& arguments, FunctionRef<void(BitsOf)> body) const {
  launch_comparing(name, variant, grid, arguments, [&](const Comparison& comparison) { body(comparison.key_of); });
}

void Order::launch_comparing(std::string_view name, std::initializer_list<std::uint64_t> variant, const Grid& grid,
                             const std::vector<Argument>& arguments, FunctionRef<void(const Comparison&)> body) const {
  ir::Hasher hasher;
  for (const std::uint64_t part : variant) hasher.add(part);
  const AnyKernel& kernel = cached_kernel(
      KernelKind::group, name, {ir::Hash::Fold()(hasher.finish()), element_.hash(), function_.key()}, [&] {
        const Value flip = trace::parameter(ParameterKind::value, Type::u64).load();
        const Value mask = trace::parameter(ParameterKind::value, Type::u64).load();
        const Callable function = function_ ? Callable(function_) : Callable();
        const auto key_of = [&](Value element) {
          if (!has_bits()) return element;
          return trace::compute(Op::bit_and, ordered_bits(function_ ? function(element) : element, flip),
                                trace::convert(mask, bits()));
        };
        body({key_of, [&](Value a, Value b) { return has_bits() ? is_less(a, b) : Val<bool>(function(a, b)); }});
      });
  std::vector<Argument> all;
  all.reserve(arguments.size() + 3);
  all.insert(all.end(), {flip_, mask_});
  function_.append_to(all);
  all.append_range(arguments);
  kernel.launch(grid, all);
}

}  // namespace weft::sorting

namespace weft {

Val<bool> trace::sorts_before(Value a, Value b) {
  const Value ascending = zero(Type::u64);
  return sorting::is_less(sorting::ordered_bits(a, ascending), sorting::ordered_bits(b, ascending));
}

}  // namespace weft
