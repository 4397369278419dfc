// A merge sort in group memory. It uses no subgroup operation, and compares nothing but the items themselves.
#include "algorithms/sort/columns.hpp"

namespace weft {
namespace sorting {
namespace {

class GroupSort {
 public:
  GroupSort(Place items, const Count& count, std::uint32_t rows, trace::Less less)
      : items_(items), count_(count), rows_(rows), less_(less), first_(Thread().thread_id() * rows) {}

  void trace(Where where) const {
    exchange(sort_own(), where);
    Var<std::uint32_t> run = rows_;
    while_([&] { return run < count_; },
           [&] {
             exchange(merge_own(run), where);
             run *= 2;
           });
  }

 private:
  /// Past the end, the last item stands in.
  Value item(const Count& index) const { return load(items_, min(index, count_ - 1)); }

  /// Swapping only neighbours keeps equal items in order.
  std::vector<Value> sort_own() const {
    std::vector<Value> own(rows_);
    for (std::uint32_t i = 0; i < rows_; ++i) own[i] = item(first_ + i);
    for (std::uint32_t round = 0; round < rows_; ++round) {
      for (std::uint32_t i = round % 2; i + 1 < rows_; i += 2) {
        const Val<bool> swaps = (first_ + i + 1 < count_) & less_(own[i + 1], own[i]);
        const Value lower = algorithms::select(swaps, own[i + 1], own[i]);
        own[i + 1] = algorithms::select(swaps, own[i], own[i + 1]);
        own[i] = lower;
      }
    }
    return own;
  }

  /// How many of the first `taken` items of the merge of [left, right) and [right, end) come from the left.
  Count taken_from_left(const Count& left, const Count& right, const Count& end, const Count& taken) const {
    Var<std::uint32_t> low = taken - min(taken, end - right);
    Var<std::uint32_t> high = min(taken, right - left);
    while_([&] { return low < high; },
           [&] {
             const Count middle = (low + high) / 2;
             const Val<bool> too_many = less_(item(right + taken - 1 - middle), item(left + middle));
             high = weft::select(too_many, middle, high);
             low = weft::select(too_many, low, middle + 1);
           });
    return low;
  }

  /// This thread's part of the merge of two neighbouring runs.
  std::vector<Value> merge_own(const Count& run) const {
    const Count left = min(first_ - (first_ % (2 * run)), count_);
    const Count right = min(left + run, count_);
    const Count end = min(right + run, count_);
    const Count taken = min(first_, count_) - left;
    Var<std::uint32_t> i = left + taken_from_left(left, right, end, taken);
    Var<std::uint32_t> j = right + taken - (i - left);
    Value a = item(i);
    Value b = item(j);
    std::vector<Value> own(rows_);
    for (Value& next : own) {
      const Val<bool> from_right = (j < end) & ((i >= right) | less_(b, a));
      next = algorithms::select(from_right, b, a);
      i += cast<std::uint32_t>(!from_right);
      j += cast<std::uint32_t>(from_right);
      const Value fresh = item(weft::select(from_right, j, i));
      a = algorithms::select(from_right, a, fresh);
      b = algorithms::select(from_right, fresh, b);
    }
    return own;
  }

  void exchange(const std::vector<Value>& own, Where where) const {
    barrier(where);
    for (std::uint32_t i = 0; i < rows_; ++i) if_(first_ + i < count_, [&] { store(items_, first_ + i, own[i]); });
    barrier(where);
  }

  Place items_;
  Count count_;
  std::uint32_t rows_;
  trace::Less less_;
  Count first_;
};

}  // namespace
}  // namespace sorting

void trace::group_sort(Place items, const Val<std::uint32_t>& count, std::uint32_t items_per_thread, Less less,
                       Where where) {
  const sorting::Count room = min(sorting::Count(items.length()), Thread().threads() * items_per_thread);
  weft::check(count <= room, {"group_sort of {} items, where the array and the threads hold {}", where}, count, room);
  barrier(where);
  if_((count > 1) & (count <= room), [&] { sorting::GroupSort(items, count, items_per_thread, less).trace(where); },
      where);
}

}  // namespace weft
