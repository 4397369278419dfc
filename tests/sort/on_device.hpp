// Keys that the device makes and checks, which takes milliseconds where the host takes seconds. The sweep uses them
// too.
#pragma once

#include <string_view>

#include "api/kernel_cache.hpp"
#include "weft/algorithms/sort.hpp"
#include "weft/kernel.hpp"
#include "weft/language.hpp"

namespace weft::test::on_device {

using Bits = Val<std::uint64_t>;
using Index = Val<std::uint32_t>;

inline constexpr std::array<std::string_view, 9> spreads{"uniform", "normal", "sorted",    "reversed", "equal",
                                                         "few",     "Zipf",   "clustered", "repeated"};

inline Bits scrambled(const Bits& seed) {
  Var<std::uint64_t> bits = seed + 1;
  for (int round = 0; round < 3; ++round) bits = (bits ^ (bits >> 29)) * 0xbf58'476d'1ce4'e5b9U;
  return bits ^ (bits >> 32);
}

/// In the order of `spreads`. A narrower key is the top of this one.
inline std::array<Bits, spreads.size()> keys_at(const Bits& i, const Bits& size) {
  const Bits random = scrambled(i);
  const Bits rising = (i * (~std::uint64_t{0} / size)) / 2;
  Var<std::uint64_t> bell;
  for (int part = 0; part < 8; ++part) bell += scrambled(random + part) >> 3;
  const Bits rank = cast<std::uint64_t>(exp2(cast<float>(random >> 40) * (24 * 0x1p-24F)));
  return {random,
          bell,
          rising,
          ~rising,
          scrambled(std::uint64_t{0}),
          scrambled(random % 16),
          scrambled(rank),
          scrambled(random % 1024) ^ (scrambled(random) >> 20),
          scrambled(mul_high(random, (size / 256) + 1))};
}

inline Type unsigned_type(const AnySlice& keys) { return Type::integer(keys.type().size(), false); }

/// Each value, if there are any, is its key's index.
inline void make_input(const detail::Keyed& input, std::uint32_t spread) {
  const Type type = unsigned_type(input.keys);
  const AnyKernel& make_keys = cached_kernel(KernelKind::item, "make keys", {type.hash()}, [&] {
    const auto chosen = parameter<Index>();
    const Place key = trace::parameter(ParameterKind::item, type, true);
    const ItemIndex index;
    const auto keys = keys_at(cast<std::uint64_t>(index.item_id()), cast<std::uint64_t>(index.items()));
    for (std::uint32_t i = 0; i < keys.size(); ++i) {
      if_(chosen == i, [&] { key.store(trace::convert(untyped(keys[i] >> (64 - type.bits())), type)); });
    }
  });
  make_keys.launch({}, {spread, input.keys.bitcast(type)});
  static const Kernel number = [](ItemIndex index, Item<std::uint32_t> value) { value = index.item_id(); };
  if (input.values.type() != Type::none) number(input.values.as<std::uint32_t>());
}

/// A number that rises along the sorted keys, from the bits of one.
inline Bits place_of(const Bits& bits, Type type, const Val<bool>& descending) {
  const std::uint64_t sign = std::uint64_t{1} << (type.bits() - 1);
  const Bits magnitude = bits & (sign - 1);
  Var<std::uint64_t> place = type.is_signed() && type.is_integer() ? bits ^ sign : bits;
  if (type.is_float()) place = (std::uint64_t{1} << 63) + weft::select(bits >= sign, 0 - magnitude, magnitude);
  if_(descending, [&] { place = ~place; });
  const int fraction_bits = type == Type::f64 ? 52 : type == Type::f32 ? 23 : type == Type::f16 ? 10 : 7;
  if (type.is_float())
    if_(magnitude > (sign - 1) >> fraction_bits << fraction_bits, [&] { place = ~std::uint64_t{0}; });
  return place;
}

/// Whether the output is in order, equal keys by their values, and is the input's elements by a sum of their hashes.
inline bool is_stably_sorted(const detail::Keyed& input, const detail::Keyed& output, bool descending = false) {
  const Type type = input.keys.type();
  const Type raw = unsigned_type(input.keys);
  const AnyKernel& verify = cached_kernel(KernelKind::group, "verify", {type.hash()}, [&] {
    struct Side {
      Place keys;
      Global<const std::uint32_t> values = parameter<Global<const std::uint32_t>>();

      Bits key(const Index& i) const { return Bits(trace::convert(keys.element(untyped(i)).load(), Type::u64)); }
      Index value(const Index& i) const {
        Var<std::uint32_t> found;
        if_(values.size() != 0, [&] { found = values[i]; });
        return found;
      }
      Index hash(const Index& i) const {
        return cast<std::uint32_t>(scrambled(scrambled(key(i)) + cast<std::uint64_t>(value(i))));
      }
    };
    const Side given{trace::parameter(ParameterKind::global, raw)};
    const Side sorted{trace::parameter(ParameterKind::global, raw)};
    const Val<bool> falling = parameter<Index>() != 0;
    const auto wrong = parameter<Global<std::uint32_t>>();
    Var<std::uint32_t> falls, imbalance;
    for_(Thread().global_id(), Index(given.keys.length()), Thread().global_threads(), [&](const Index& i) {
      const Index before = max(i, 1) - 1;
      const Bits here = place_of(sorted.key(i), type, falling);
      const Bits earlier = place_of(sorted.key(before), type, falling);
      falls |=
          cast<std::uint32_t>(weft::select(here == earlier, sorted.value(i) < sorted.value(before), here < earlier));
      imbalance += given.hash(i) - sorted.hash(i);
    });
    if_(falls != 0, [&] { atomic_store(wrong[0], 1); });
    atomic_add(wrong[1], imbalance);
  });
  const auto wrong = Buffer<std::uint32_t>::zeros(input.keys.device(), 2);
  const AnySlice no_values = AnyBuffer::zeros(wrong.device(), Type::u32, 0);
  const bool has_values = input.values.type() != Type::none;
  verify.launch({.global_threads = {{std::min<std::size_t>(input.keys.capacity(), 1 << 18), 1, 1}, 1}},
                {input.keys.bitcast(raw), has_values ? input.values : no_values, output.keys.bitcast(raw),
                 has_values ? output.values : no_values, descending ? 1U : 0U, wrong});
  return wrong.to_vector() == std::vector{0U, 0U};
}

}  // namespace weft::test::on_device
