// The public functions, which check their arguments before anything runs.
#include <fmt/format.h>

#include "algorithms/sort/sort.hpp"
#include "weft/error.hpp"

namespace weft {
namespace sorting {
namespace {

/// An argument of a call. Each column's input and output may be one slice.
struct Role {
  std::string_view name;
  const AnySlice& slice;
  std::uint32_t column;
  bool is_output;
  Type type;
};

template <class... T>
[[noreturn]] void refuse(std::string_view algorithm, fmt::format_string<T...> format, T&&... values) {
  throw InvalidArgument(fmt::format("{}: {}", algorithm, fmt::format(format, std::forward<T>(values)...)));
}

bool overlap(const AnySlice& a, const AnySlice& b) {
  return &a.allocation() == &b.allocation() && a.byte_offset() < b.byte_offset() + b.capacity_bytes() &&
         b.byte_offset() < a.byte_offset() + a.capacity_bytes();
}

void check_against_keys(std::string_view algorithm, const Role& role, const AnySlice& keys) {
  const AnySlice& slice = role.slice;
  if (!is_given(slice)) refuse(algorithm, "the {} have no buffer", role.name);
  if (slice.type() != role.type) {
    refuse(algorithm, "the {} are {}, where {} is needed", role.name, slice.type().name(), role.type.name());
  }
  if (slice.device() != keys.device()) refuse(algorithm, "the {} are on another device than the keys", role.name);
  if (slice.is_counted() && !(keys.is_counted() && is_same(slice.count(), keys.count()))) {
    refuse(algorithm, "the {} have a count that is not that of the keys", role.name);
  }
  if (!role.is_output) return;
  if (!slice.writable()) refuse(algorithm, "the {} are read-only", role.name);
  if (keys.is_counted() && overlap(slice, keys.count())) {
    refuse(algorithm, "the count of the keys lies among the {}, which are written", role.name);
  }
}

void check_capacity(std::string_view algorithm, const Role& role, const Role& model, bool may_be_shorter) {
  if (role.slice.capacity() == model.slice.capacity()) return;
  if (may_be_shorter && role.slice.capacity() < model.slice.capacity()) return;
  refuse(algorithm, "there are {} {}, but {} {}", model.slice.capacity(), model.name, role.slice.capacity(), role.name);
}

/// What a call writes: all of the sorted order, or as much as its outputs hold.
enum class Part : std::uint8_t { whole, first };

/// The keys come first, and the outputs last.
void check(std::string_view algorithm, std::initializer_list<Role> roles, Part part = Part::whole) {
  const AnySlice& keys = roles.begin()->slice;
  if (keys.capacity() > UINT32_MAX) refuse(algorithm, "{} keys are past the limit of {}", keys.capacity(), UINT32_MAX);
  for (const Role* role = roles.begin(); role != roles.end(); ++role) {
    check_against_keys(algorithm, *role, keys);
    if (role == roles.begin()) continue;
    check_capacity(algorithm, *role, role[-1], part == Part::first && role->is_output && !role[-1].is_output);
    for (const Role* earlier = roles.begin(); earlier != role; ++earlier) {
      const bool in_place =
          part == Part::whole && earlier->column == role->column && is_same(earlier->slice, role->slice);
      if ((role->is_output || earlier->is_output) && !in_place && overlap(earlier->slice, role->slice)) {
        refuse(algorithm, "the {} overlap the {}", role->name, earlier->name);
      }
    }
  }
}

void run(std::string_view algorithm, const Move& move, const AnyFunction& key, const SortOptions& options) {
  const Order order(algorithm, move.from.keys.type(), key, options);
  sort(order, move, tune(order, move));
}

void run(std::string_view algorithm, const Move& move, const TopKOptions& options) {
  const Order order(algorithm, move.from.keys.type(), {}, {.descending = !options.smallest});
  sort_first(order, move, std::max(move.to.keys.capacity(), move.to.values.capacity()));
}

}  // namespace
}  // namespace sorting

void detail::sort(const AnySlice& items, const AnySlice& sorted, const AnyFunction& key, const SortOptions& options) {
  sorting::check("sort", {{"keys", items, 0, false, items.type()}, {"sorted keys", sorted, 0, true, items.type()}});
  sorting::run("sort", {{items}, {sorted}}, key, options);
}

void detail::argsort(const AnySlice& items, const AnySlice& indices, const AnyFunction& key,
                     const SortOptions& options) {
  sorting::check("argsort", {{"keys", items, 0, false, items.type()}, {"indices", indices, 1, true, Type::u32}});
  sorting::run("argsort", {{items}, {.values = indices}}, key, options);
}

void sort(const AnySlice& keys, const SortOptions& options) { detail::sort(keys, keys, {}, options); }

void sort(const AnySlice& keys, const AnySlice& sorted, const SortOptions& options) {
  detail::sort(keys, sorted, {}, options);
}

void sort_by_key(const AnySlice& keys, const AnySlice& values, const SortOptions& options) {
  sort_by_key(keys, values, keys, values, options);
}

void sort_by_key(const AnySlice& keys, const AnySlice& values, const AnySlice& sorted_keys,
                 const AnySlice& sorted_values, const SortOptions& options) {
  sorting::check("sort_by_key", {{"keys", keys, 0, false, keys.type()},
                                 {"values", values, 1, false, values.type()},
                                 {"sorted keys", sorted_keys, 0, true, keys.type()},
                                 {"sorted values", sorted_values, 1, true, values.type()}});
  sorting::run("sort_by_key", {{keys, values}, {sorted_keys, sorted_values}}, {}, options);
}

void argsort(const AnySlice& keys, const AnySlice& indices, const SortOptions& options) {
  detail::argsort(keys, indices, {}, options);
}

void top_k(const AnySlice& keys, const AnySlice& best, const TopKOptions& options) {
  sorting::check("top_k", {{"keys", keys, 0, false, keys.type()}, {"best keys", best, 0, true, keys.type()}},
                 sorting::Part::first);
  sorting::run("top_k", {{keys}, {best}}, options);
}

void top_k_by_key(const AnySlice& keys, const AnySlice& values, const AnySlice& best_keys, const AnySlice& best_values,
                  const TopKOptions& options) {
  sorting::check("top_k_by_key",
                 {{"keys", keys, 0, false, keys.type()},
                  {"values", values, 1, false, values.type()},
                  {"best keys", best_keys, 0, true, keys.type()},
                  {"best values", best_values, 1, true, values.type()}},
                 sorting::Part::first);
  sorting::run("top_k_by_key", {{keys, values}, {best_keys, best_values}}, options);
}

void arg_top_k(const AnySlice& keys, const AnySlice& indices, const TopKOptions& options) {
  sorting::check("arg_top_k", {{"keys", keys, 0, false, keys.type()}, {"indices", indices, 1, true, Type::u32}},
                 sorting::Part::first);
  sorting::run("arg_top_k", {{keys}, {.values = indices}}, options);
}

std::size_t sort_scratch_bytes(const Device& device, std::size_t capacity, Type element, Type value) {
  return sorting::most_scratch_bytes(device.info(), {capacity, element, value, true});
}

std::size_t argsort_scratch_bytes(const Device& device, std::size_t capacity, Type element) {
  return sorting::most_scratch_bytes(device.info(), {capacity, element, Type::u32, false});
}

}  // namespace weft
