// Each subgroup reduces the pieces of segments in its share. A second pass joins those of segments that cross shares.
#include "algorithms/segmented_reduce.hpp"

#include <fmt/format.h>

#include "algorithms/fold.hpp"
#include "algorithms/offsets.hpp"
#include "algorithms/restarting.hpp"
#include "api/kernel_cache.hpp"
#include "weft/algorithms/segments.hpp"
#include "weft/error.hpp"

namespace weft {
namespace algorithms {
namespace {

/// The total of a short stretch, by one thread.
Value total_alone(const Fold& fold, const Count& begin, const Count& end) {
  const Place total = trace::variable(fold.monoid.identity());
  for_(begin, end,
       [&](const Count& i) { total.store(fold.monoid(total.load(), fold.read(std::array{untyped(i)})[0])); });
  return total.load();
}

/// Where some rows lie.
enum class Reach : std::uint8_t { within_stretch, within_input, anywhere };

/// The total of a stretch that is not empty, by a subgroup. It reads whole rows, so that its loads are aligned.
Value total_together(const Fold& fold, const TileShape& step, const Count& begin, const Count& end) {
  const Monoid& op = fold.monoid;
  const Count row_items = Thread().subgroup_threads() * step.width;
  const Place total = trace::variable(op.identity());
  const auto add_rows = [&](const Count& first, std::uint32_t rows, Reach reach) {
    std::vector<Value> indices;
    std::vector<Value> inside;
    for (std::uint32_t i = 0; i < rows * step.width; ++i) {
      const Count row = first + (i / step.width);
      const Count index = (row * row_items) + (Thread().subgroup_thread_id() * step.width) + (i % step.width);
      indices.push_back(untyped(reach == Reach::anywhere ? min(index, fold.length - 1) : index));
      inside.push_back(untyped(reach == Reach::within_stretch ? Val<bool>(true) : index - begin < end - begin));
    }
    // Without padding, a user's operator needs no flags.
    const bool is_bare = reach == Reach::within_stretch && fold.is_dense && op.is_lifted();
    const Operator combine = is_bare ? op.unlifted() : Operator(op);
    std::vector<Value> items = fold.read(indices);
    for (std::size_t i = 0; i < items.size(); ++i)
      items[i] = is_bare ? op.lower(items[i]) : select(Val<bool>(inside[i]), items[i], op.identity());
    for (auto row = items.begin(); row != items.end(); row += step.width) {
      const Value own = reduce_pairwise({row, row + step.width}, combine);
      const Value part = op.is_commutative() ? own : subgroup_fold(own, combine);
      total.store(op(total.load(), is_bare ? op.lift(part) : part));
    }
  };

  const Count stop = ((end - 1) / row_items) + 1;
  for_(begin / row_items, stop, step.rows, [&](const Count& first) {
    const Count after = first + step.rows;
    if_((first * row_items >= begin) & (after <= end / row_items), [&] {
      add_rows(first, step.rows, Reach::within_stretch);
    }).else_if(after <= fold.length / row_items, [&] {
        add_rows(first, step.rows, Reach::within_input);
      }).else_([&] { for_(first, min(after, stop), [&](const Count& row) { add_rows(row, 1, Reach::anywhere); }); });
  });
  return op.is_commutative() ? op.subgroup_reduce(total.load()) : total.load();
}

class SegmentedReduceKernels {
 public:
  SegmentedReduceKernels(Type type, const AnyScalar& initial, const AnyOperator& op, const TileShape& step)
      : step_(step),
        totals_(trace::parameter(ParameterKind::global, type, true)),
        op_(op, type),
        initial_(declare_initial(op_, initial)),
        open_(trace::parameter(ParameterKind::global, op_.type(), true)),
        joins_(trace::parameter(ParameterKind::global, join_type(op_.type()), true)) {}

  /// For each share, of the segment that ends in it but began earlier: its number, the share that it began in, and the
  /// total of its last piece. If there is no such segment, the second is the share itself.
  static Type join_type(Type total) { return tuple_type({Type::u32, Type::u32, total}); }

  void reduce_shares(const Source& input, const Source& starts) const {
    const Reader values(input);
    const Fold fold{
        .monoid = op_, .length = values.length(), .read = lifting_into(op_, input.type(), values), .is_dense = true};
    const Offsets offsets(starts, fold.length);
    const Count segments = offsets.segments().count;
    check((segments <= room()) | (t_.global_id() != 0), "there are {} segments, but the output has room for {}",
          segments, room());

    if_(leads(), [&] { own_join().part(1).store(untyped(Share::number())); });
    subgroup_barrier();
    const Share share(offsets.segments());
    const auto deliver = [&](const Piece& piece, Value total) {
      offsets.check_segment(piece.segment);
      if_(!share.ends(piece.segment), [&] {
        open_.element(untyped(Share::number())).store(total);
      }).else_if(offsets.at(piece.segment) >= piece.begin, [&] {
          finish(piece.segment, total);
        }).else_([&] {
        own_join().store(tuple({untyped(piece.segment), untyped(share.share_of(piece.segment)), total}));
      });
    };
    share.for_each_piece([&](const Piece& piece) { deliver(piece, total_alone(fold, piece.begin, piece.end)); },
                         [&](const Piece& piece) {
                           const Value total = total_together(fold, step_, piece.begin, piece.end);
                           if_(leads(), [&] { deliver(piece, total); });
                         });
  }

  void join_shares() const {
    const Value join = own_join().load();
    const Count first(join.part(1));
    if_(first != Share::number(), [&] {
      const auto read = [&](std::span<const Value> indices) {
        std::vector<Value> totals;
        for (const Value index : indices) totals.push_back(open_.element(index).load());
        return totals;
      };
      const TileShape step{step_.threads, step_.rows, 1};
      const Value earlier = total_together({op_, Count(open_.length()), read}, step, first, Share::number());
      if_(leads(), [&] { finish(Count(join.part(0)), op_(earlier, join.part(2))); });
    });
  }

 private:
  Val<bool> leads() const { return t_.subgroup_thread_id() == 0; }
  Count room() const { return Count(totals_.length()); }
  Place own_join() const { return joins_.element(untyped(Share::number())); }
  void finish(const Count& segment, Value total) const {
    if_(segment < room(), [&] { totals_.element(untyped(segment)).store(op_.lower(op_(initial_, total))); });
  }

  TileShape step_;
  Thread t_;
  Place totals_;
  Monoid op_;
  Value initial_;
  Place open_;  ///< For each share, the total of the piece that goes on into the next.
  Place joins_;
};

}  // namespace

void segmented_reduce(const Source& values, const Source& offsets, const AnySlice& totals, const AnyScalar& initial,
                      const AnyOperator& op, const ShareTuning& tuning) {
  constexpr std::string_view name = "segmented_reduce";
  values.require_positions(name);
  offsets.require_positions(name);
  if (offsets.counted() == nullptr && totals.capacity() != std::max(offsets.capacity(), 1U) - 1) {
    throw InvalidArgument(fmt::format("{}: there are {} offsets, so the output must have one element fewer, not {}",
                                      name, offsets.capacity(), totals.capacity()));
  }
  const Device& device = values.device();
  const Type type = Monoid::type_for(op, values.type());
  const std::size_t shares = tuning.most_shares(values, offsets);
  const AnySlice output = totals.uncounted();
  const AnySlice open = AnyBuffer::uninitialized(device, type, shares);
  const AnySlice joins = AnyBuffer::uninitialized(device, SegmentedReduceKernels::join_type(type), shares);
  std::vector<Argument> join_arguments{output};
  op.append_to(join_arguments);
  join_arguments.insert(join_arguments.end(), {initial.argument(), open, joins});
  std::vector<Argument> arguments = join_arguments;
  values.append_to(arguments);
  offsets.append_to(arguments);

  const auto kernels = [&] { return SegmentedReduceKernels(values.type(), initial, op, tuning.step); };
  const std::uint64_t key = key_of({values.type().hash(), op.key(), tuning.step.key()});
  const Grid grid = tuning.grid(values, offsets);
  cached_kernel(KernelKind::group, name, {key, values.key(), offsets.key()}, [&] {
    kernels().reduce_shares(values, offsets);
  }).launch(grid, arguments);
  if (shares == 1) return;
  cached_kernel(KernelKind::group, "segmented_reduce: join", {key}, [&] {
    kernels().join_shares();
  }).launch(grid, join_arguments);
}

}  // namespace algorithms

void detail::segmented_reduce(const AnyView& values, const AnyView& offsets, const AnySlice& totals,
                              const AnyScalar& initial, const AnyOperator& op) {
  algorithms::segmented_reduce(values, offsets, totals, initial, algorithms::hiding_identity(op, totals.type()),
                               algorithms::tune_shares(values));
}

}  // namespace weft
