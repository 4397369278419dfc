// The reference. It runs one group at a time, and each statement for all of the group's active threads.
#include <algorithm>
#include <numeric>
#include <utility>

#include "random/arithmetic.hpp"

namespace weft::test::random {
namespace {

using Threads = std::vector<std::uint32_t>;

/// Where a part starts among the scalars of its aggregate.
std::size_t start_of(Type type, std::size_t part) {
  if (type.kind() == Type::array) return part * type.part(0).scalars();
  std::size_t start = 0;
  for (std::uint32_t i = 0; i < part; ++i) start += type.part(i).scalars();
  return start;
}

std::uint32_t coordinate(std::uint32_t flat, const std::array<std::uint32_t, 3>& size, Bits axis) {
  for (std::size_t i = 0; i < axis; ++i) flat /= size.at(i);
  return flat % size.at(axis);
}

Op op_of(AtomicOp op) {
  constexpr std::array ops{Op::add, Op::min, Op::max, Op::bit_and, Op::bit_or, Op::bit_xor};
  return ops.at(static_cast<std::size_t>(op) - static_cast<std::size_t>(AtomicOp::add));
}

class Group {
 public:
  Group(const Program& program, std::uint32_t id, std::uint32_t subgroup_size, Memory& memory,
        std::set<std::string>& seen)
      : program_(program),
        id_(id),
        size_(program.group_threads()),
        subgroup_size_(subgroup_size),
        memory_(memory),
        seen_(seen) {
    for (const Type type : program.registers) registers_.emplace_back(type == Type() ? 0 : type.scalars() * size_);
    for (std::size_t i = 0; i < program.objects.size(); ++i) {
      const Object& object = program.objects[i];
      const std::size_t elements = object.is_indexed() ? object.length : size_;
      if (!object.is_parameter()) memory_[i].assign(object.type.scalars() * elements, 0);
    }
  }

  void run() {
    Threads all(size_);
    std::iota(all.begin(), all.end(), 0);
    for (const std::uint32_t thread : all) value(own_number, thread)[0] = (id_ * size_) + thread;
    run(program_.body, all);
  }

 private:
  /// The threads that have jumped in the loop that is running.
  struct Jumps {
    Threads broke, continued;
  };

  std::span<Bits> value(Register name, std::uint32_t thread) {
    const std::size_t scalars = registers_[name].size() / size_;
    return std::span(registers_[name]).subspan(thread * scalars, scalars);
  }
  Exact number(Register name, std::uint32_t thread) { return decode(program_.registers[name], value(name, thread)[0]); }

  /// Gives the threads that reach the end.
  Threads run(const Block& block, Threads active) {
    for (const Statement& statement : block) {
      if (active.empty()) break;
      seen_.insert(name_of(statement));
      if (statement.type.is_scalar()) seen_.insert(statement.type.name());
      active = run(statement, std::move(active));
    }
    return active;
  }

  static Threads joined(Threads a, const Threads& b) {
    a.append_range(b);
    return a;
  }

  Threads run(const Statement& statement, Threads active) {
    switch (statement.kind) {
      case Kind::if_: return run_if(statement, active);
      case Kind::for_:
      case Kind::loop: return run_loop(statement, active);
      case Kind::break_: jumps_.broke = joined(jumps_.broke, active); return {};
      case Kind::continue_: jumps_.continued = joined(jumps_.continued, active); return {};
      case Kind::return_: return {};
      default:
        for (const std::uint32_t thread : active) execute(statement, thread);
        return active;
    }
  }

  Threads run_if(const Statement& statement, const Threads& active) {
    std::array<Threads, 2> by_condition;
    for (const std::uint32_t thread : active)
      by_condition.at(value(statement.operands[0], thread)[0]).push_back(thread);
    const Threads through_body = run(statement.body, by_condition[1]);
    return joined(through_body, run(statement.otherwise, by_condition[0]));
  }

  Threads run_loop(const Statement& statement, Threads active) {
    const Jumps outer = std::exchange(jumps_, {});
    for (Exact round = 0; !active.empty(); ++round) {
      Threads entering;
      for (const std::uint32_t thread : active) {
        const bool enters = statement.kind == Kind::loop || count(statement, thread, round);
        (enters ? entering : jumps_.broke).push_back(thread);
      }
      active = run(statement.body, entering);
      active = joined(active, std::exchange(jumps_.continued, {}));
    }
    return std::exchange(jumps_, outer).broke;
  }

  /// Sets the counter of a for_, and says whether it is still in range.
  bool count(const Statement& loop, std::uint32_t thread, Exact round) {
    const Exact step = number(loop.operands[2], thread);
    const Exact counter = number(loop.operands[0], thread) + (round * step);
    value(loop.result, thread)[0] = encode(loop.type, counter);
    return step > 0 ? counter < number(loop.operands[1], thread) : counter > number(loop.operands[1], thread);
  }

  /// Empty if an index is out of range.
  std::span<Bits> locate(const Path& path, std::uint32_t thread) {
    const Object& object = program_.objects[path.object];
    Type type = object.is_indexed() ? Type::array_of(object.type, object.length) : object.type;
    const bool one_a_thread = object.storage == Storage::variable || object.storage == Storage::item;
    std::size_t start = one_a_thread ? thread * type.scalars() : 0;
    for (const Step& step : path.steps) {
      const Exact part = step.index != 0 ? number(step.index, thread) : step.part;
      if (part < 0 || part >= type.parts()) return {};
      start += start_of(type, static_cast<std::size_t>(part));
      type = type.part(static_cast<std::uint32_t>(part));
    }
    return std::span(memory_[object.memory]).subspan(start, type.scalars());
  }

  void execute(const Statement& statement, std::uint32_t thread) {
    const std::span<Bits> result = value(statement.result, thread);
    const auto operand = [&](std::size_t i) { return value(statement.operands[i], thread); };
    const auto give = [&](std::span<const Bits> scalars) { std::ranges::copy(scalars, result.begin()); };
    const auto part = [&](Bits index) {
      return operand(0).subspan(start_of(program_.registers[statement.operands[0]], index), result.size());
    };
    const std::uint32_t lane_zero = thread - (thread % subgroup_size_);
    std::ranges::fill(result, 0);
    switch (statement.kind) {
      case Kind::constant: result[0] = statement.number; break;
      case Kind::builtin: result[0] = builtin(statement.builtin, statement.number, thread); break;
      case Kind::compute: compute_elements(statement, thread); break;
      case Kind::saturate: result[0] = encode(statement.type, number(statement.operands[0], thread)); break;
      case Kind::compose:
        for (std::size_t i = 0; i < statement.operands.size(); ++i) {
          std::ranges::copy(operand(i), &result[start_of(statement.type, i)]);
        }
        break;
      case Kind::extract: give(part(statement.number)); break;
      case Kind::pick: give(part(operand(1)[0])); break;
      case Kind::load: give(locate(statement.path, thread)); break;
      case Kind::declare:
      case Kind::store:
        if (const auto place = locate(statement.path, thread); !place.empty())
          std::ranges::copy(operand(0), place.begin());
        break;
      case Kind::atomic: update(statement, thread); break;
      case Kind::ballot:
        for (std::uint32_t lane = 0; lane < std::min(subgroup_size_, size_ - lane_zero); ++lane) {
          result[lane / 32] |= value(statement.operands[0], lane_zero + lane)[0] << (lane % 32);
        }
        break;
      case Kind::broadcast_first: give(value(statement.operands[0], lane_zero)); break;
      case Kind::shuffle:
        give(value(statement.operands[0], lane_zero + static_cast<std::uint32_t>(operand(1)[0])));
        break;
      case Kind::group_broadcast: give(value(statement.operands[0], static_cast<std::uint32_t>(operand(1)[0]))); break;
      case Kind::subgroup_collective:
        result[0] = collect(statement, lane_zero, thread, std::min(lane_zero + subgroup_size_, size_));
        break;
      case Kind::group_collective: result[0] = collect(statement, 0, thread, size_); break;
      default: break;  // Threads that move in step need nothing from a barrier.
    }
  }

  void compute_elements(const Statement& statement, std::uint32_t thread) {
    const auto scalar = [](Type type) { return type.is_scalar() ? type : type.part(0); };
    const std::span<Bits> result = value(statement.result, thread);
    for (std::size_t element = 0; element < result.size(); ++element) {
      std::array<Bits, 3> operands{};
      for (std::size_t i = 0; i < statement.operands.size(); ++i) {
        const std::span<Bits> operand = value(statement.operands[i], thread);
        operands.at(i) = operand[operand.size() == 1 ? 0 : element];
      }
      result[element] = compute(statement.op, scalar(program_.registers[statement.operands.back()]),
                                scalar(statement.type), std::span(operands).first(statement.operands.size()));
    }
  }

  void update(const Statement& statement, std::uint32_t thread) {
    const std::span<Bits> place = locate(statement.path, thread);
    if (place.empty()) return;
    if (statement.result != 0) value(statement.result, thread)[0] = place[0];
    if (statement.atomic == AtomicOp::load) return;
    if (statement.atomic == AtomicOp::compare_exchange && place[0] != value(statement.operands[1], thread)[0]) return;
    const Bits operand = value(statement.operands[0], thread)[0];
    const Type type = program_.registers[statement.operands[0]];
    place[0] = statement.atomic < AtomicOp::add ? operand : combine(op_of(statement.atomic), type, place[0], operand);
  }

  Bits collect(const Statement& statement, std::uint32_t first, std::uint32_t thread, std::uint32_t end) {
    if (statement.collective != Collective::reduce)
      end = thread + (statement.collective == Collective::inclusive_scan ? 1 : 0);
    Bits total = statement.operands.size() == 2 ? value(statement.operands[1], thread)[0]
                                                : identity_of(statement.op, statement.type);
    for (std::uint32_t other = first; other < end; ++other) {
      total = combine(statement.op, statement.type, total, value(statement.operands[0], other)[0]);
    }
    return total;
  }

  std::uint32_t builtin(Builtin builtin, Bits axis, std::uint32_t thread) const {
    switch (builtin) {
      case Builtin::group_id: return coordinate(id_, program_.groups, axis);
      case Builtin::groups: return program_.groups.at(axis);
      case Builtin::thread_id: return coordinate(thread, program_.threads, axis);
      case Builtin::threads: return program_.threads.at(axis);
      case Builtin::subgroup_id: return thread / subgroup_size_;
      case Builtin::subgroup_thread_id: return thread % subgroup_size_;
      case Builtin::subgroup_threads: return subgroup_size_;
      case Builtin::items: return size_;
      default: return thread;
    }
  }

  const Program& program_;
  std::uint32_t id_, size_, subgroup_size_;
  Memory& memory_;
  std::set<std::string>& seen_;
  std::vector<Scalars> registers_;
  Jumps jumps_;
};

}  // namespace

Memory evaluate(const Program& program, std::uint32_t subgroup_size, std::set<std::string>& seen) {
  Memory memory;
  for (const Object& object : program.objects) memory.push_back(object.initial);
  for (std::uint32_t group = 0; group < program.all_threads() / program.group_threads(); ++group) {
    Group(program, group, subgroup_size, memory, seen).run();
  }
  return memory;
}

}  // namespace weft::test::random
