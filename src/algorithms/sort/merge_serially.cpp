// Each step of a merge waits for the comparison before it. So this one works from both ends at once, which gives a CPU
// two steps to overlap.
#include "algorithms/sort/merging.hpp"

namespace weft::sorting {

void merge_serially(const Stretch& left, const Stretch& right,
                    FunctionRef<Val<bool>(const Count&, const Count&)> overtakes,
                    FunctionRef<void(const Count&, const Val<bool>&, const Count&, const Count&)> take,
                    FunctionRef<void(const Count&, bool, const Count&)> take_from) {
  Var<std::uint32_t> i = left.begin;
  Var<std::uint32_t> j = right.begin;
  Var<std::uint32_t> i_end = left.end;
  Var<std::uint32_t> j_end = right.end;
  Var<std::uint32_t> front;
  Var<std::uint32_t> back = (left.end - left.begin) + (right.end - right.begin);
  const auto take_first = [&] {
    const Val<bool> from_right = overtakes(j, i);
    take(front++, from_right, i, j);
    i += cast<std::uint32_t>(!from_right);
    j += cast<std::uint32_t>(from_right);
  };
  const auto take_last = [&] {
    const Val<bool> from_left = overtakes(j_end - 1, i_end - 1);
    take(--back, !from_left, i_end - 1, j_end - 1);
    i_end -= cast<std::uint32_t>(from_left);
    j_end -= cast<std::uint32_t>(!from_left);
  };

  // Neither run can end within this many steps, so they need no check.
  const auto safe_steps = [&] { return min(i_end - i, j_end - j) / 2; };
  while_([&] { return safe_steps() != 0; },
         [&] {
           for_(0, safe_steps(), [&](const Count& /*step*/) {
             take_first();
             take_last();
           });
         });
  while_([&] { return (i < i_end) & (j < j_end); }, take_first);
  for_(Count(i), Count(i_end), [&](const Count& index) { take_from(front++, false, index); });
  for_(Count(j), Count(j_end), [&](const Count& index) { take_from(front++, true, index); });
}

}  // namespace weft::sorting
