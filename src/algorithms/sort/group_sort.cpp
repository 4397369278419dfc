// A merge sort in group memory. It uses no subgroup operation, and compares nothing but the items themselves.
#include "algorithms/sort/group_sort.hpp"

namespace weft {
namespace sorting {
namespace {

class GroupSort {
 public:
  GroupSort(const Cells& items, const Count& count, std::uint32_t rows, trace::Less less)
      : items_(items), count_(count), rows_(rows), less_(less), first_(Thread().thread_id() * rows) {}

  void sort(Where where) const {
    exchange(sort_own(), where);
    Var<std::uint32_t> run = rows_;
    while_([&] { return run < count_; },
           [&] {
             const Count left = min(first_ - (first_ % (2 * run)), count_);
             const Count right = min(left + run, count_);
             exchange(merge_own(left, right, min(right + run, count_)), where);
             run *= 2;
           });
  }

  void merge(const Count& middle) const { exchange(merge_own(0, middle, count_), Where::current()); }

 private:
  /// Past the end, the last item stands in.
  Value item(const Count& index) const { return items_.get(min(index, count_ - 1)); }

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

  /// This thread's part of the merge of two neighbouring runs.
  std::vector<Value> merge_own(const Count& left, const Count& right, const Count& end) const {
    const Count taken = min(first_, count_) - left;
    Var<std::uint32_t> i = left + taken_from_left(items_.get, less_, left, right, end, taken);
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
    for (std::uint32_t i = 0; i < rows_; ++i) if_(first_ + i < count_, [&] { items_.put(first_ + i, own[i]); });
    barrier(where);
  }

  const Cells& items_;
  Count count_;
  std::uint32_t rows_;
  trace::Less less_;
  Count first_;
};

}  // namespace

void merge_sort_in_group(const Cells& items, const Count& count, std::uint32_t rows, trace::Less less, Where where) {
  GroupSort(items, count, rows, less).sort(where);
}

void merge_in_group(const Cells& items, const Count& middle, const Count& count, std::uint32_t rows, trace::Less less) {
  GroupSort(items, count, rows, less).merge(middle);
}

Count taken_from_left(FunctionRef<Value(const Count&)> item, trace::Less less, const Count& left, const Count& right,
                      const Count& end, const Count& taken) {
  return first_where(taken - min(taken, end - right), min(taken, right - left),
                     [&](const Count& lefts) { return less(item(right + (taken - 1 - lefts)), item(left + lefts)); });
}

}  // namespace sorting

void trace::group_sort(Place items, const Val<std::uint32_t>& count, std::uint32_t items_per_thread, Less less,
                       Where where) {
  const sorting::Count room = min(sorting::Count(items.length()), Thread().threads() * items_per_thread);
  weft::check(count <= room, {"group_sort of {} items, where the array and the threads hold {}", where}, count, room);
  barrier(where);
  if_((count > 1) & (count <= room),
      [&] { sorting::merge_sort_in_group(sorting::cells_in(items), count, items_per_thread, less, where); }, where);
}

}  // namespace weft
