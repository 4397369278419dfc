#include "algorithms/sort/merging.hpp"

namespace weft::sorting {
namespace {

constexpr std::uint32_t searching_threads = 128;

/// One thread's search of another run.
struct Search {
  Count begin;
  Count end;
  Val<bool> is_earlier;     ///< Its elements then come before their equals.
  Var<std::uint32_t> next;  ///< All before this come before the thread's element.
};

void trace_searches(const Move& move, std::uint32_t ways, const Comparison& comparison) {
  const std::array<Column, 2> columns = move.declare();
  const auto run = parameter<Count>();
  const Count size(columns[0].from.length());
  const Count index = Thread().global_id();
  return_if(index >= size);

  const auto key_at = [&](const Count& i) { return comparison.key_of(columns[0].read(i)); };
  const Value key = key_at(index);
  const Count own_way = (index / run) % ways;
  const Count first = ((index / run) - own_way) * run;
  std::vector<Search> searches;
  for (std::uint32_t other = 0; other + 1 < ways; ++other) {
    const Count begin = min(first + ((other + cast<std::uint32_t>(other >= own_way)) * run), size);
    searches.push_back({begin, min(begin + run, size), other < own_way, begin});
  }

  // The searches keep in step, so that their loads overlap.
  Var<std::uint32_t> stride = 1U << (31 - countl_zero(run));
  while_([&] { return stride != 0; },
         [&] {
           for (Search& search : searches) {
             const Count tried = min(search.next + stride, search.end);
             const Value other = key_at(tried - 1);
             const Val<bool> before =
                 weft::select(search.is_earlier, !comparison.less(key, other), comparison.less(other, key));
             search.next = weft::select(before, tried, search.next);
           }
           stride /= 2;
         });

  Var<std::uint32_t> place = first + (index % run);
  for (const Search& search : searches) place += search.next - search.begin;
  for (const Column& column : columns) {
    if (column.is_wanted()) store(column.to, place, column.read(index));
  }
}

}  // namespace

void merge_by_searching(const MergeStep& step, std::uint32_t blocks_in_run, std::uint32_t ways) {
  const std::uint32_t run = blocks_in_run * step.block.size();
  step.order.launch_comparing("sort: merge by searching", {step.move.key(), ways},
                              grid_over(step.move.from.keys, searching_threads, searching_threads),
                              step.move.arguments({run}),
                              [&](const Comparison& comparison) { trace_searches(step.move, ways, comparison); });
}

}  // namespace weft::sorting
