#include "algorithms/sort/pieces.hpp"

namespace weft::sorting {
namespace {

constexpr std::uint32_t cutting_threads = 128;

/// Each thread finds one cut, by searching both ways at once.
void trace_cuts(const Order& order, BitsOf bits_of) {
  const Place keys = trace::parameter(ParameterKind::global, order.element());
  const auto step = parameter<Val<Step>>();
  const auto cuts = parameter<Global<Cut>>();
  const auto switches = parameter<Global<std::uint32_t>>();
  const auto window = parameter<Count>();
  const auto longest = parameter<Count>();
  const Count number = Thread().global_id();
  const Count size(keys.length());
  const Count windows = parts_in(size, window);
  return_if((number > windows) | (atomic_load(switches.unchecked(+Plan::hybrid)) == 0));
  if_((number == 0) | (number == windows), [&] {
    const Count edge = weft::select(number == 0, 0, size);
    cuts.unchecked(number) = make<Cut>({.begin = edge, .end = edge});
    return_();
  });

  const auto bucket_at = [&](const Count& i) { return shifted(bits_of(load(keys, i)), step.first_shift); };
  Var<std::uint32_t> first = number * window;
  Var<std::uint32_t> last = first;
  const Value bucket = bucket_at(first);
  Var<std::uint32_t> stride = 1U << (31 - countl_zero(longest));
  while_([&] { return stride != 0; },
         [&] {
           const Count lower = first - min(stride, first);
           const Count higher = last + min(stride, size - 1 - last);
           first = weft::select(is_less(bucket_at(lower), bucket), first, lower);
           last = weft::select(is_less(bucket, bucket_at(higher)), last, higher);
           stride /= 2;
         });
  cuts.unchecked(number) = make<Cut>({.begin = first, .end = last + 1});
  if_(last - first >= longest, [&] {
    atomic_store(switches.unchecked(+Plan::hybrid), 0);
    atomic_store(switches.unchecked(+Plan::plain), Plan::on);
  });
}

}  // namespace

void sort_pieces(const Pieces& pieces) {
  pieces.order.launch("sort: cut", {}, grid_over(pieces.cuts, cutting_threads, cutting_threads),
                      {pieces.move.from.keys, pieces.plan.top_steps.first(1), pieces.cuts, pieces.plan.switches,
                       pieces.tuning.window, pieces.tuning.shape.size()},
                      [&](BitsOf bits_of) { trace_cuts(pieces.order, bits_of); });
  (pieces.tuning.shape.threads == 1 ? sort_pieces_serially : sort_pieces_in_groups)(pieces);
}

void Pieces::launch(std::string_view name, FunctionRef<void(BitsOf)> body) const {
  order.launch(
      name,
      {tuning.shape.key(), tuning.bins, tuning.window, tuning.narrow_entries, tuning.counts_first, move.key(),
       order.has_whole_keys()},
      grid_over(move.from.keys, tuning.shape.threads, tuning.window, max_groups),
      move.arguments({plan.top_steps.first(1), cuts, plan.switch_of(Plan::hybrid), plan.switch_of(Plan::plain)}), body);
}

PieceJob::PieceJob(const PieceTuning& tuning)
    : tuning_(tuning),
      step_(parameter<Val<Step>>()),
      cuts_(parameter<Global<const Cut>>()),
      hybrid_is_on_(parameter<Count>()),
      plain_is_on_(parameter<Global<std::uint32_t>>()) {}

void PieceJob::for_each_piece(Place keys, BitsOf bits_of, FunctionRef<void(const Piece&)> visit) const {
  return_if(hybrid_is_on_ == 0);
  for_(Thread().group_id(), parts_in(Count(keys.length()), tuning_.window), Thread().groups(),
       [&](const Count& window) {
         // The buckets within the window fit in a piece, and so does the one across its end.
         const Val<Cut> across = cuts_.unchecked(window + 1);
         Var<std::uint32_t> next = cuts_.unchecked(window).end;
         while_([&] { return next < across.end; },
                [&] {
                  const Count begin = next;
                  const Count end = weft::select(across.end - begin <= tuning_.shape.size(), across.end, across.begin);
                  const Value first = bits_of(load(keys, begin));
                  const Value low = trace::convert(untyped((std::uint64_t{1} << step_.first_shift) - 1), first.type());
                  const Value least = trace::compute(Op::bit_and, first, trace::compute(Op::bit_not, low));
                  const Value most = trace::compute(Op::bit_or, bits_of(load(keys, end - 1)), low);
                  visit({begin, end - begin, least, trace::compute(Op::sub, most, least)});
                  next = end;
                });
       });
}

}  // namespace weft::sorting
