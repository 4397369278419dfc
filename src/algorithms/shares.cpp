#include "algorithms/shares.hpp"

#include <algorithm>

namespace weft::algorithms {
namespace {

using Wide = Val<std::uint64_t>;

/// A thread takes a piece alone up to this length.
constexpr std::uint32_t short_piece = 32;

Count all_shares() { return Thread().groups() * Thread().subgroups(); }

/// The first i below `end` for which `holds(i)` is false, by a subgroup.
Count search(const Count& end, FunctionRef<Val<bool>(const Count&)> holds) {
  const Count lanes = Thread().subgroup_threads();
  Var<std::uint32_t> low = 0;
  Var<std::uint32_t> high = end;
  while_([&] { return low < high; },
         [&] {
           const Count step = ((high - low - 1) / (lanes + 1)) + 1;
           const Count ahead = ((Thread().subgroup_thread_id() + 1) * step) - 1;
           const Count passed = subgroup_reduce(cast<std::uint32_t>(ahead < high - low && holds(low + ahead)));
           low += passed * step;
           high = weft::select(passed == lanes, high, low + min(high - low, step - 1));
         });
  return low;
}

std::uint32_t subgroups_in(const ShareTuning& tuning, const Source& source) {
  return std::max(tuning.step.threads / source.device().info().subgroup_size, 1U);
}

std::uint32_t groups_for(const ShareTuning& tuning, const Source& source) {
  const std::uint32_t group_share = tuning.least_share * subgroups_in(tuning, source);
  return std::min(((std::max(source.capacity(), 1U) - 1) / group_share) + 1, tuning.max_groups);
}

}  // namespace

Grid ShareTuning::grid(const Source& items, const Source& segments) const {
  const std::uint32_t min_groups = segments.counted() != nullptr ? 1 : groups_for(*this, segments);
  return items.grid(step.threads, least_share * subgroups_in(*this, items), min_groups, max_groups);
}

std::size_t ShareTuning::most_shares(const Source& items, const Source& segments) const {
  return std::size_t{std::max(groups_for(*this, items), groups_for(*this, segments))} * subgroups_in(*this, items);
}

ShareTuning tune_shares(const Source& items) {
  const DeviceInfo& device = items.device().info();
  const std::uint32_t units = std::max(device.compute_units, 1U);
  if (device.kind == DeviceKind::host) return {{device.subgroup_size, 2, 1}, 1U << 15, units * 64};
  const std::uint32_t width = row_width(items.streams());
  const std::size_t row_bytes = width * items.type().size();
  const bool is_gpu = device.kind < DeviceKind::host;
  const auto rows = static_cast<std::uint32_t>(std::clamp<std::size_t>(32 / row_bytes, 1, 32 / std::min(width, 32U)));
  return {{std::min(128U, device.limits.threads), is_gpu ? std::min(rows, 8U) : 1, width},
          (is_gpu ? 8 : 64) * device.subgroup_size,
          device.compute_units != 0 ? units * 8 : 2048};
}

Count Segments::begin(const Count& segment) const { return weft::select(segment == 0, 0U, end(max(segment, 1) - 1)); }

Share::Share(const Segments& segments)
    : segments_(segments),
      path_(cast<std::uint64_t>(segments.items) + cast<std::uint64_t>(segments.count)),
      length_((path_ / cast<std::uint64_t>(all_shares())) + 1),
      first_(point_at(number())),
      last_(point_at(number() + 1)) {}

Share::Point Share::point_at(const Count& share) const {
  const Wide steps = min(cast<std::uint64_t>(share) * length_, path_);
  const Count ended = search(segments_.count, [&](const Count& segment) {
    return (steps == path_) | (cast<std::uint64_t>(segments_.end(segment)) + cast<std::uint64_t>(segment) < steps);
  });
  return {ended, cast<std::uint32_t>(min(steps - cast<std::uint64_t>(ended), cast<std::uint64_t>(segments_.items)))};
}

Count Share::share_of(const Count& segment) const {
  const Wide steps = cast<std::uint64_t>(segments_.begin(segment)) + cast<std::uint64_t>(segment);
  return cast<std::uint32_t>(min(steps / length_, cast<std::uint64_t>(number())));
}

void Share::for_each_batch(FunctionRef<void(const Count&, const Piece&, const Val<bool>&)> visit) const {
  const Count lane = Thread().subgroup_thread_id();
  const Count stop = last_.segment + cast<std::uint32_t>(last_.segment < segments_.count);
  for_(first_.segment, stop, Thread().subgroup_threads(), [&](const Count& first) {
    const Count segment = first + min(lane, stop - first - 1);
    const Count end = min(segments_.end(segment), last_.item);
    visit(first, {segment, min(max(segments_.begin(segment), first_.item), end), end}, lane < stop - first);
  });
}

void Share::for_each_item(FunctionRef<void(const Count&, const Count&)> visit) const {
  const Count lanes = Thread().subgroup_threads();
  for_each_batch([&](const Count& first, const Piece& piece, const Val<bool>& /*exists*/) {
    const Count begin = subgroup_broadcast(piece.begin, 0);
    const Count end = subgroup_broadcast(piece.end, lanes - 1);
    // Whole rows, so that stores are aligned.
    for_(begin / lanes, (end / lanes) + cast<std::uint32_t>(end % lanes != 0), [&](const Count& row) {
      const Count item = (row * lanes) + Thread().subgroup_thread_id();
      Var<std::uint32_t> ended;
      for (std::uint32_t step = max_subgroup_size / 2; step != 0; step /= 2) {
        if_(step < lanes,
            [&] { ended += weft::select(subgroup_shuffle(piece.end, ended + (step - 1)) <= item, step, 0); });
      }
      if_(item - begin < end - begin, [&] { visit(first + ended, item); });
    });
  });
}

void Share::for_each_piece(FunctionRef<void(const Piece&)> alone, FunctionRef<void(const Piece&)> together) const {
  const Count lanes = Thread().subgroup_threads();
  const Count lane = Thread().subgroup_thread_id();
  for_each_batch([&](const Count& first, const Piece& piece, const Val<bool>& exists) {
    const auto& [segment, begin, end] = piece;
    Var<bool> waiting = exists & (end - begin > short_piece);
    if_(exists & !waiting, [&] { alone(piece); });
    trace::loop([&] {
      const Count next = first_thread_where(waiting);
      break_if(next == lanes);
      together({first + next, subgroup_broadcast(begin, next), subgroup_broadcast(end, next)});
      waiting = waiting & (lane != next);
    });
  });
}

}  // namespace weft::algorithms
