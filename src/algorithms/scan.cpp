// Each group scans one tile, then adds the total of the tiles before it.
#include "algorithms/scan.hpp"

#include <fmt/format.h>

#include <optional>
#include <ranges>

#include "algorithms/look_back.hpp"
#include "algorithms/reduce.hpp"
#include "algorithms/sink.hpp"
#include "api/kernel_cache.hpp"
#include "weft/algorithms/scan.hpp"
#include "weft/error.hpp"

namespace weft {
namespace algorithms {
namespace {

/// Where a tile gets the total of those before it.
enum class Carry : std::uint8_t {
  none,       ///< There is one tile.
  look_back,  ///< In the same pass.
  given       ///< From an earlier pass. A look-back may read another tile again, which in place is too late.
};

class ScanKernel {
 public:
  ScanKernel(Collective kind, Fold fold, const ScanTuning& tuning, Carry carry)
      : kind_(kind), fold_(std::move(fold)), shape_(tuning.tile) {
    if (carry == Carry::look_back) look_back_.emplace(op_, tuning.look_back);
    if (carry == Carry::given) carries_ = trace::parameter(ParameterKind::global, op_.type());
  }

  void trace() const {
    // After a first pass, the last tiles are still in the cache.
    const Count number = look_back_ ? look_back_->claim_tile() : t_.groups() - 1 - t_.group_id();
    if (shape_.rounds == 1) {
      scan_in_registers(number);
    } else {
      scan_in_rounds(number);
    }
  }

 private:
  /// This thread's items, and its subgroup's total.
  struct Held {
    std::vector<Value> items;
    Value total;
  };

  void scan_in_registers(const Count& number) const {
    // Where order does not matter, the total is cheap to find first. Scanning only after the wait then publishes it
    // sooner.
    const bool scans_late = op_.is_commutative();
    const std::vector<Place> held = variables(std::size_t{shape_.rows} * shape_.width, op_.identity());
    const Place in_tile = trace::variable(op_.identity());
    const Place total = trace::variable(op_.identity());
    const Value before = before_tile(number, [&](const Count& taken) {
      const auto [items, own] = scans_late ? read_and_add(tile_at(taken)) : read_and_scan(tile_at(taken));
      for (const auto [place, item] : std::views::zip(held, items)) place.store(item);
      const AcrossSubgroups subgroups = scan_across_subgroups(own, op_);
      in_tile.store(subgroups.before);
      total.store(subgroups.total);
      return subgroups.total;
    });
    finish(number, before, total.load());

    const Value start = Operator(op_).apply_if(t_.subgroup_id() != 0, before, in_tile.load(), before);
    std::vector<Value> items = loaded(held);
    if (scans_late) scan_rows(items, start, op_);
    write(tile_at(number), items, scans_late ? Value() : start);
  }

  /// For a group of one subgroup. It reads the tile twice, the second time from its cache.
  void scan_in_rounds(const Count& number) const {
    const Value before = before_tile(number, [&](const Count& taken) {
      return look_back_ ? scan_across_subgroups(fold_.subgroup_total(tile_at(taken)), op_).total : Value();
    });
    const Place carry = trace::variable(op_.identity());
    tile_at(number).for_each_round([&](const Tile& round) {
      const auto [items, own] = read_and_scan(round);
      write(round, items, op_(before, carry.load()));
      carry.store(op_(carry.load(), own));
    });
    finish(number, before, carry.load());
  }

  Held read_and_add(const Tile& tile) const {
    const std::vector<Value> items = tile.read(fold_.read, op_.identity());
    return {items, op_.subgroup_reduce(add_by_halves(items))};
  }

  /// The items are prefixes within the subgroup. Those past the end mean nothing.
  Held read_and_scan(const Tile& tile) const {
    const std::vector<Place> held = variables(std::size_t{shape_.rows} * shape_.width, op_.identity());
    const Place total = trace::variable(op_.identity());
    fold_.with_items(tile, [&](std::vector<Value>& items, const Operator& op, FunctionRef<Value(Value)> lift) {
      total.store(lift(scan_rows(items, {}, op)));
      for (std::size_t i = 0; i < held.size(); ++i) held[i].store(lift(items[i]));
    });
    Held result{{}, total.load()};
    for (const Place place : held)
      result.items.push_back(fold_.is_dense ? op_.lift(op_.lower(place.load())) : place.load());
    if (kind_ == Collective::exclusive_scan)
      result.items[0] = select(t_.subgroup_thread_id() != 0, result.items[0], op_.identity());
    return result;
  }

  /// The initial value is part of it. `take` is as for a look-back.
  Value before_tile(const Count& number, FunctionRef<Value(const Count&)> take) const {
    if (!look_back_) take(number);
    Value before = look_back_ ? look_back_->before(number, take) : op_.identity();
    if (!carries_.empty()) {
      before = select(number < shape_.tiles_in(fold_.length), carries_.element(untyped(number)).load(), before);
    }
    return fold_.initial.empty() ? before : op_(fold_.initial, before);
  }

  void finish(const Count& number, Value before, Value total) const {
    if (!fold_.finish) return;
    const Val<bool> is_last = number + 1 == max(shape_.tiles_in(fold_.length), 1);
    if_(is_last & (t_.thread_id() == 0), [&] { fold_.finish(op_(before, total)); });
  }

  /// Puts `start` before each item, unless it is empty.
  void write(const Tile& tile, const std::vector<Value>& items, Value start) const {
    tile.for_each([&](std::size_t i, const Count& index) {
      fold_.write(index, start.empty() ? items[i] : op_(start, items[i]));
    });
  }

  Tile tile_at(const Count& number) const { return {shape_, number, fold_.length}; }

  /// It shares no sum with the scan, which a compiler would keep in a register over the wait.
  Value add_by_halves(std::vector<Value> items) const {
    for (std::size_t size = items.size(); size > 1; size -= size / 2) {
      for (std::size_t i = 0; i < size / 2; ++i) items[i] = op_(items[i], items[size - 1 - i]);
    }
    return items[0];
  }

  /// Scans the subgroup's rows in place, starting from `carry`, and gives what they come to. With an empty carry, the
  /// subgroup's first exclusive prefix means nothing.
  Value scan_rows(std::vector<Value>& items, Value carry, const Operator& op) const {
    const std::size_t width = shape_.width;
    const Count lane = t_.subgroup_thread_id();
    for (std::size_t first = 0; first < items.size(); first += width) {
      const std::span<Value> own = std::span(items).subspan(first, width);
      Value sum = own[0];
      for (Value& value : own.subspan(1)) value = sum = op(sum, value);
      const Value lanes = op_.is_lifted() ? subgroup_inclusive_scan(sum, op) : op_.subgroup_scan(sum);
      const Value earlier = trace::shuffle_up(lanes, 1);
      const Value start = carry.empty() ? earlier : op.apply_if(lane != 0, carry, earlier, carry);
      const auto started = [&](Value x) { return carry.empty() ? op.apply_if(lane != 0, start, x, x) : op(start, x); };
      for (std::size_t i = width; i-- > 0;) {
        if (kind_ == Collective::inclusive_scan) {
          own[i] = started(own[i]);
        } else {
          own[i] = i == 0 ? start : started(own[i - 1]);
        }
      }
      const Value row = trace::shuffle(lanes, untyped(t_.subgroup_threads() - 1));
      carry = carry.empty() ? row : op(carry, row);
    }
    return carry;
  }

  Collective kind_;
  Fold fold_;
  const Monoid& op_ = fold_.monoid;
  TileShape shape_;
  Thread t_;
  std::optional<LookBack> look_back_;
  Place carries_;
};

/// For each tile, the total of those before it.
AnySlice carries_of(const FoldPlan& plan, const TileShape& shape) {
  const AnySlice totals = tile_totals(plan, shape);
  AnySlice carries = AnyBuffer::uninitialized(totals.device(), plan.type, totals.size());
  std::vector<Argument> arguments = arguments_with(plan, totals);
  arguments.emplace_back(carries);
  const auto declare = [&] {
    const Fold fold = over_totals(plan.declare(), shape);
    const Place output = trace::parameter(ParameterKind::global, plan.type, true);
    const auto write = [output](const Count& index, Value prefix) { output.element(untyped(index)).store(prefix); };
    return Fold{fold.monoid, fold.length, fold.read, {}, {}, write};
  };
  scan(Collective::exclusive_scan,
       {plan.name, key_of({plan.key, shape.key()}), Source(totals), plan.type, arguments, declare},
       {tune_totals(totals), tune_look_back(totals.device().info())});
  return carries;
}

}  // namespace

std::string_view scan_name(Collective kind) {
  return kind == Collective::inclusive_scan ? "inclusive_scan" : "exclusive_scan";
}

Type scan_accumulator(Collective kind, Type input, Type output, const AnyOperator& op) {
  const bool converts = input.is_scalar() && (output.is_integer() || output.is_float());
  if (!converts && (input != output || (op.is_built_in() && op.built_in() == Op::add && output == Type::boolean))) {
    throw InvalidArgument(fmt::format("{}: cannot accumulate {} in {}", scan_name(kind), input.name(), output.name()));
  }
  return op.is_built_in() && output.is_float() && output.size() == 2 ? Type::f32 : output;
}

AnySlice scan(Collective kind, const FoldPlan& plan, const ScanTuning& tuning, bool in_place) {
  const std::uint32_t tiles = tuning.tile.tiles_in(plan.extent.capacity());
  Carry carry = in_place ? Carry::given : Carry::look_back;
  if (tiles <= 1) carry = Carry::none;
  const AnyKernel& kernel =
      cached_kernel(KernelKind::group, plan.name,
                    {plan.key, static_cast<std::uint64_t>(kind), static_cast<std::uint64_t>(carry), tuning.tile.key(),
                     tuning.look_back.key()},
                    [&] { ScanKernel(kind, plan.declare(), tuning, carry).trace(); });
  const Grid grid = plan.extent.grid(tuning.tile.threads, tuning.tile.items());
  if (carry == Carry::none) {
    kernel.launch(grid, plan.arguments);
    return {};
  }
  const AnySlice scratch = in_place ? carries_of(plan, tuning.tile)
                                    : allocate_tile_states(plan.extent.device(), plan.type, tiles, tuning.look_back);
  kernel.launch(grid, arguments_with(plan, scratch));
  return in_place ? AnySlice() : scratch;
}

Scanned scan(Collective kind, const Source& input, const AnySlice& output, const ScanTuning& tuning,
             const AnyScalar& initial, const AnyOperator& op) {
  const Type type = output.type();
  const Type accumulator = scan_accumulator(kind, input.type(), type, op);
  const Sink sink(scan_name(kind), input, output);
  AnySlice total = AnyBuffer::uninitialized(input.device(), type, 1);
  std::vector<Argument> arguments{total};
  sink.append_to(arguments);
  op.append_to(arguments);
  if (initial.type() != Type::none) arguments.push_back(initial.argument());

  const auto declare = [&] {
    const Place result = trace::parameter(ParameterKind::global, type, true).element(untyped(0U));
    const Sink::Ends ends = sink.declare();
    const Monoid monoid(op, accumulator);
    const auto lower = [=](Value value) { return convert_to(type, monoid.lower(value)); };
    const auto write = [=, to = ends.output](const Count& index, Value prefix) {
      to.element(untyped(index)).store(lower(prefix));
    };
    return Fold{.monoid = monoid,
                .length = ends.length,
                .read = lifting_into(monoid, accumulator, ends.input),
                .initial = declare_initial(monoid, initial),
                .finish = [=](Value all) { result.store(lower(all)); },
                .write = write,
                .is_dense = true};
  };
  const std::uint64_t key = key_of({sink.key(), op.key(), initial.type().hash()});
  return {total, scan(kind, {scan_name(kind), key, input, Monoid::type_for(op, accumulator), arguments, declare},
                      tuning, sink.is_in_place())};
}

}  // namespace algorithms

AnySlice detail::scan(Collective kind, const AnyView& input, const AnySlice& output, const AnyScalar& initial,
                      const AnyOperator& op) {
  return algorithms::scan(kind, input, output, algorithms::tune_scan(input, output, op.is_built_in()), initial, op)
      .total;
}

}  // namespace weft
