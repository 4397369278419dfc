// A group sorts the entries of one block, and then moves each column by their tags.
#include "algorithms/sort/group_sort.hpp"
#include "algorithms/sort/merging.hpp"

namespace weft::sorting {
namespace {

/// A tag is the element's index in the block, and above these bits, the index at which its segment starts there.
constexpr std::uint32_t index_bits = 16;

void trace_block_sort(const MergeStep& step, const Comparison& comparison) {
  const std::array<Column, 2> columns = step.move.declare();
  const Place offsets = is_given(step.offsets) ? trace::parameter(ParameterKind::global, Type::u32) : Place();
  const GroupShape& block = step.block;
  const Thread t;
  const Count start = t.group_id() * block.size();
  const Count length(columns[0].from.length());
  return_if(start >= length);

  const Count size = min(length - start, block.size());
  const auto index_of = [&](const Count& tag) { return start + (tag % (1U << index_bits)); };
  const Entries entries(step.order, comparison, [&](const Count& tag) { return columns[0].read(index_of(tag)); });
  const Place cells = trace::shared(entries.type(), untyped(block.size()), false);
  const auto own = [&](std::uint32_t row) { return t.thread_id() + (row * block.threads); };

  std::vector<Count> tags;
  const Count first_segment = offsets.empty() ? Count(0) : segment_at(offsets, start);
  const Count last_segment = offsets.empty() ? Count(0) : segment_at(offsets, start + size - 1);
  for (std::uint32_t row = 0; row < block.rows; ++row) {
    const Count index = min(own(row), size - 1);
    const Count head =
        offsets.empty() ? start : Count(load(offsets, segment_at(offsets, start + index, first_segment, last_segment)));
    tags.push_back(index | ((max(head, start) - start) << index_bits));
  }
  for (std::uint32_t row = 0; row < block.rows; ++row) store(cells, own(row), entries.make(tags[row]));
  barrier();
  // The first operand always lies after the second, so it is never in an earlier segment.
  merge_sort_in_group(cells_in(cells), size, block.rows, [&](Value a, Value b) {
    if (offsets.empty()) return entries.less(a, b);
    return (((entries.tag(a) ^ entries.tag(b)) >> index_bits) == 0) & entries.less(a, b);
  });

  for (const Column& column : columns) {
    if (!column.is_wanted()) continue;
    std::vector<Value> moved(block.rows);
    for (std::uint32_t row = 0; row < block.rows; ++row) {
      moved[row] = column.read(index_of(entries.tag(load(cells, min(own(row), size - 1)))));
    }
    barrier();
    for (std::uint32_t row = 0; row < block.rows; ++row) {
      if_(own(row) < size, [&] { store(column.to, start + own(row), moved[row]); });
    }
  }
}

}  // namespace

void sort_blocks(const MergeStep& step) {
  std::vector<Argument> arguments = step.move.arguments({});
  if (is_given(step.offsets)) arguments.emplace_back(step.offsets);
  step.order.launch_comparing("sort: blocks", {step.block.key(), step.move.key(), step.offsets.type().hash()},
                              grid_over(step.move.from.keys, step.block.threads, step.block.size()), arguments,
                              [&](const Comparison& comparison) { trace_block_sort(step, comparison); });
}

}  // namespace weft::sorting
