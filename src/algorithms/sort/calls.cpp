// The public functions, which check their arguments before anything runs.
#include "algorithms/sort/arguments.hpp"
#include "algorithms/sort/sort.hpp"

namespace weft {
namespace {

using sorting::Move;
using sorting::Order;
using sorting::Wanted;

Order order_by(std::string_view algorithm, const Move& move, const detail::Ordering& ordering) {
  return {algorithm, move.from.keys.type(), ordering};
}

void run_sort(std::string_view algorithm, const Move& move, Wanted wanted, const detail::Ordering& ordering) {
  check_sort(algorithm, move, wanted);
  const Order order = order_by(algorithm, move, ordering);
  sorting::sort(order, move, tune(order, move));
}

void run_segmented_sort(std::string_view algorithm, const Move& move, Wanted wanted, const AnySlice& offsets,
                        const SortOptions& options) {
  check_sort(algorithm, move, wanted);
  check_offsets(algorithm, move, offsets);
  const Order order = order_by(algorithm, move, {options});
  merge_sort(order, move, tune(order, move).merge, offsets);
}

void run_top_k(std::string_view algorithm, const Move& move, Wanted wanted, const TopKOptions& options) {
  check_sort(algorithm, move, wanted, sorting::Part::first);
  sort_first(order_by(algorithm, move, {{.descending = !options.smallest}}), move,
             std::max(move.to.keys.capacity(), move.to.values.capacity()));
}

AnySlice run_merge(std::string_view algorithm, const Move& move, const sorting::Columns& second, Wanted wanted,
                   const detail::Ordering& ordering) {
  check_merge(algorithm, move, second, wanted);
  return sorting::merge(order_by(algorithm, move, ordering), move, second);
}

}  // namespace

void detail::sort(const AnySlice& items, const AnySlice& sorted, const Ordering& ordering) {
  run_sort("sort", {{items}, {sorted}}, Wanted::keys, ordering);
}

void detail::sort_by_key(const Keyed& from, const Keyed& to, const Ordering& ordering) {
  run_sort("sort_by_key", {from, to}, Wanted::pairs, ordering);
}

void detail::argsort(const AnySlice& items, const AnySlice& indices, const Ordering& ordering) {
  run_sort("argsort", {{items}, {.values = indices}}, Wanted::indices, ordering);
}

AnySlice detail::merge(const AnySlice& first, const AnySlice& second, const AnySlice& merged,
                       const Ordering& ordering) {
  return run_merge("merge", {{first}, {merged}}, {second}, Wanted::keys, ordering);
}

AnySlice detail::merge_by_key(const Keyed& first, const Keyed& second, const Keyed& merged, const Ordering& ordering) {
  return run_merge("merge_by_key", {first, merged}, second, Wanted::pairs, ordering);
}

void sort(const AnySlice& keys, const SortOptions& options) { detail::sort(keys, keys, {options}); }

void sort(const AnySlice& keys, const AnySlice& sorted, const SortOptions& options) {
  detail::sort(keys, sorted, {options});
}

void sort_by_key(const AnySlice& keys, const AnySlice& values, const SortOptions& options) {
  sort_by_key(keys, values, keys, values, options);
}

void sort_by_key(const AnySlice& keys, const AnySlice& values, const AnySlice& sorted_keys,
                 const AnySlice& sorted_values, const SortOptions& options) {
  detail::sort_by_key({keys, values}, {sorted_keys, sorted_values}, {options});
}

void argsort(const AnySlice& keys, const AnySlice& indices, const SortOptions& options) {
  detail::argsort(keys, indices, {options});
}

void segmented_sort(const AnySlice& keys, const AnySlice& offsets, const SortOptions& options) {
  segmented_sort(keys, offsets, keys, options);
}

void segmented_sort(const AnySlice& keys, const AnySlice& offsets, const AnySlice& sorted, const SortOptions& options) {
  run_segmented_sort("segmented_sort", {{keys}, {sorted}}, Wanted::keys, offsets, options);
}

void segmented_sort_by_key(const AnySlice& keys, const AnySlice& values, const AnySlice& offsets,
                           const SortOptions& options) {
  segmented_sort_by_key(keys, values, offsets, keys, values, options);
}

void segmented_sort_by_key(const AnySlice& keys, const AnySlice& values, const AnySlice& offsets,
                           const AnySlice& sorted_keys, const AnySlice& sorted_values, const SortOptions& options) {
  run_segmented_sort("segmented_sort_by_key", {{keys, values}, {sorted_keys, sorted_values}}, Wanted::pairs, offsets,
                     options);
}

AnySlice merge(const AnySlice& first, const AnySlice& second, const AnySlice& merged, const SortOptions& options) {
  return detail::merge(first, second, merged, {options});
}

AnySlice merge_by_key(const AnySlice& first_keys, const AnySlice& first_values, const AnySlice& second_keys,
                      const AnySlice& second_values, const AnySlice& merged_keys, const AnySlice& merged_values,
                      const SortOptions& options) {
  return detail::merge_by_key({first_keys, first_values}, {second_keys, second_values}, {merged_keys, merged_values},
                              {options});
}

void top_k(const AnySlice& keys, const AnySlice& best, const TopKOptions& options) {
  run_top_k("top_k", {{keys}, {best}}, Wanted::keys, options);
}

void top_k_by_key(const AnySlice& keys, const AnySlice& values, const AnySlice& best_keys, const AnySlice& best_values,
                  const TopKOptions& options) {
  run_top_k("top_k_by_key", {{keys, values}, {best_keys, best_values}}, Wanted::pairs, options);
}

void arg_top_k(const AnySlice& keys, const AnySlice& indices, const TopKOptions& options) {
  run_top_k("arg_top_k", {{keys}, {.values = indices}}, Wanted::indices, options);
}

std::size_t sort_scratch_bytes(const Device& device, std::size_t capacity, Type element, Type value) {
  return sorting::most_scratch_bytes(device.info(), {capacity, element, value, true});
}

std::size_t argsort_scratch_bytes(const Device& device, std::size_t capacity, Type element) {
  return sorting::most_scratch_bytes(device.info(), {capacity, element, Type::u32, false});
}

}  // namespace weft
