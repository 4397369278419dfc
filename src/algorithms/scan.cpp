// Each group scans one tile, then adds the total of the tiles before it.
#include "algorithms/scan.hpp"

#include <fmt/format.h>

#include <optional>

#include "algorithms/look_back.hpp"
#include "algorithms/reduce.hpp"
#include "api/kernel_cache.hpp"
#include "weft/algorithms.hpp"
#include "weft/error.hpp"
#include "weft/kernel.hpp"

namespace weft {
namespace algorithms {
namespace {

/// Where a tile gets the total of those before it.
enum class Carry : std::uint8_t {
  none,       ///< There is one tile.
  look_back,  ///< In the same pass.
  given       ///< From an earlier pass. A look-back may read another tile again, which in place is too late.
};

/// 16-bit floats are summed in f32 and rounded once.
Type accumulator_for(Type output) { return output.is_float() && output.size() == 2 ? Type::f32 : output; }

class ScanKernel {
 public:
  ScanKernel(Collective kind, Type input, Type output, const ScanTuning& tuning, Carry carry)
      : kind_(kind),
        tuning_(tuning),
        carry_(carry),
        type_(accumulator_for(output)),
        output_(trace::parameter(ParameterKind::global, output, true)),
        input_(input == Type::none ? output_ : trace::parameter(ParameterKind::global, input)),
        identity_(op_.identity(type_)) {}

  void trace() {
    if (carry_ == Carry::look_back) look_back_.emplace(type_, op_, tuning_.look_back);
    const Count number = look_back_ ? look_back_->claim_tile() : t_.group_id();
    if (tuning_.tile.rounds == 1) {
      scan_in_registers(number);
    } else {
      scan_in_rounds(number);
    }
  }

 private:
  void scan_in_registers(const Count& number) const {
    const Tile tile = tile_at(number);
    std::vector<Value> items = tile.load([&](const Count& index) { return item(index); }, identity_);
    const AcrossSubgroups subgroups = total_by_subgroup(add_rows(identity_, items));
    const Value before = before_tile(number, subgroups.total, [&](const Count& late) { return total_of(late); });

    // Scanning only now publishes the total sooner, and holds nothing but the items while the group waits.
    scan_rows(items, op_.apply_if(t_.subgroup_id() != 0, before, subgroups.before, before));
    store(tile, items);
  }

  /// For a group of one subgroup. It reads the tile twice, the second time from its cache.
  void scan_in_rounds(const Count& number) const {
    const auto load = [&](const Count& index) { return item(index); };
    const auto total = [&](const Count& which) {
      return total_by_subgroup(tile_at(which).own_total(load, op_, type_)).total;
    };
    const Value before = before_tile(number, look_back_ ? total(number) : identity_, total);
    const Place carry = trace::variable(identity_);
    tile_at(number).for_each_round([&](const Tile& round) {
      std::vector<Value> items = round.load(load, identity_);
      const Value so_far = carry.load();
      carry.store(op_(so_far, scan_rows(items, identity_)));
      for (Value& value : items) value = op_(op_(before, so_far), value);
      store(round, items);
    });
  }

  Value before_tile(const Count& number, Value total, FunctionRef<Value(const Count&)> recompute) const {
    if (look_back_) return look_back_->before(number, total, recompute);
    if (carry_ == Carry::none) return identity_;
    return trace::parameter(ParameterKind::global, type_).element(untyped(number)).load();
  }

  void store(const Tile& tile, std::vector<Value> items) const {
    for (Value& value : items) value = trace::convert(value, output_.type().part(0));
    tile.store(output_, items);
  }

  Tile tile_at(const Count& number) const { return {tuning_.tile, number, Count(output_.length())}; }
  Value item(const Count& index) const { return trace::convert(input_.element(untyped(index)).load(), type_); }

  Value add_rows(Value sum, const std::vector<Value>& items) const {
    for (auto row = items.begin(); row != items.end(); row += tuning_.tile.width) {
      sum = op_(sum, reduce_pairwise({row, row + tuning_.tile.width}, op_));
    }
    return sum;
  }

  AcrossSubgroups total_by_subgroup(Value own) const {
    return scan_across_subgroups(trace::subgroup_collective(Collective::reduce, op_.built_in(), own), op_);
  }

  /// Scans the subgroup's rows in place, starting from `carry`, and gives what they come to.
  Value scan_rows(std::vector<Value>& items, Value carry) const {
    const std::size_t width = tuning_.tile.width;
    const Count lane = t_.subgroup_thread_id();
    for (std::size_t first = 0; first < items.size(); first += width) {
      const std::span<Value> own = std::span(items).subspan(first, width);
      Value sum = own[0];
      for (Value& value : own.subspan(1)) value = sum = op_(sum, value);
      const Value lanes = subgroup_inclusive_scan(sum, op_);
      const Value start = op_.apply_if(lane != 0, carry, trace::shuffle(lanes, untyped(lane - 1)), carry);
      for (std::size_t i = width; i-- > 0;) {
        if (kind_ == Collective::inclusive_scan) {
          own[i] = op_(start, own[i]);
        } else {
          own[i] = i == 0 ? start : op_(start, own[i - 1]);
        }
      }
      carry = op_(carry, trace::shuffle(lanes, untyped(t_.subgroup_threads() - 1)));
    }
    return carry;
  }

  /// A row at a time, because the group's own tile is still in its registers.
  Value total_of(const Count& number) const {
    const Tile tile = tile_at(number);
    const Place own = trace::variable(identity_);
    for_(0, tuning_.tile.rows, [&](const Count& row) {
      own.store(
          add_rows(own.load(), tile.load_rows(row, 1, [&](const Count& index) { return item(index); }, identity_)));
    });
    return total_by_subgroup(own.load()).total;
  }

  Collective kind_;
  ScanTuning tuning_;
  Carry carry_;
  Type type_;
  Thread t_;
  Operator op_ = Op::add;
  Place output_;
  Place input_;
  Value identity_;
  std::optional<LookBack> look_back_;
};

void check_and_scan(Collective kind, const AnySlice& input, const AnySlice& output) {
  const std::string_view name = kind == Collective::inclusive_scan ? "inclusive_scan" : "exclusive_scan";
  if (!input.type().is_scalar() || !(output.type().is_integer() || output.type().is_float())) {
    throw InvalidArgument(fmt::format("{}: cannot sum {} into {}", name, input.type().name(), output.type().name()));
  }
  if (input.size() != output.size()) {
    throw InvalidArgument(
        fmt::format("{}: the input has {} elements, but the output has {}", name, input.size(), output.size()));
  }
  require_countable(name, input);
  scan(kind, input, output, tune_scan(input, output));
}

}  // namespace

AnySlice scan(Collective kind, const AnySlice& input, const AnySlice& output, const ScanTuning& tuning) {
  const bool in_place = &input.allocation() == &output.allocation() && input.byte_offset() == output.byte_offset() &&
                        input.type() == output.type();
  const std::uint32_t tiles = tuning.tile.tiles_in(input.size());
  const Type accumulator = accumulator_for(output.type());
  Carry carry = in_place ? Carry::given : Carry::look_back;
  if (tiles <= 1) carry = Carry::none;

  std::vector<Argument> arguments{output};
  if (!in_place) arguments.emplace_back(input);
  AnySlice scratch;
  if (carry == Carry::look_back) scratch = allocate_tile_states(input.device(), accumulator, tiles, tuning.look_back);
  if (carry == Carry::given) {
    scratch = AnyBuffer::uninitialized(input.device(), accumulator, tiles);
    exclusive_scan(partial_sums(input, accumulator, tuning.tile, tiles), scratch);
  }
  if (carry != Carry::none) arguments.emplace_back(scratch);

  const Type input_type = in_place ? Type::none : input.type();
  const AnyKernel& kernel =
      cached_kernel(KernelKind::group, "scan",
                    {static_cast<std::uint64_t>(kind), static_cast<std::uint64_t>(carry), input_type.hash(),
                     output.type().hash(), tuning.tile.key(), tuning.look_back.key()},
                    [&] { ScanKernel(kind, input_type, output.type(), tuning, carry).trace(); });
  kernel.launch({.threads = {{tuning.tile.threads, 1, 1}, 1}, .groups = {{tiles, 1, 1}, 1}}, arguments);
  return carry == Carry::look_back ? scratch : AnySlice();
}

}  // namespace algorithms

void inclusive_scan(const AnySlice& input, const AnySlice& output) {
  algorithms::check_and_scan(Collective::inclusive_scan, input, output);
}

void exclusive_scan(const AnySlice& input, const AnySlice& output) {
  algorithms::check_and_scan(Collective::exclusive_scan, input, output);
}

}  // namespace weft
