// The shape of a program: its launch, its control flow, and what its threads do together.
#include <utility>

#include "random/generator.hpp"

namespace weft::test::random {
namespace {

constexpr int deepest = 3;

}  // namespace

Program generate(std::uint64_t seed, const Features& features) { return Generator(seed, features).generate(); }

Program Generator::generate() {
  program_.per_item = one_in(2);
  if (program_.per_item) {
    // Only a long slice reaches the widened tiles.
    program_.threads[0] = 1 + below(one_in(8) ? 5000 : 150);
  } else {
    cooperative_ = !one_in(4);
    program_.threads = one_in(3) ? std::array{1 + below(8), 1 + below(4), 1 + below(4)}
                                 : std::array{one_of({32U, 64U, 128U, 1 + below(128)}), 1U, 1U};
    program_.groups =
        one_in(3) ? std::array{1 + below(2), 1 + below(2), 1 + below(2)} : std::array{1 + below(3), 1U, 1U};
  }
  scope_.block = &program_.body;
  declare_objects();
  budget_ = 20 + static_cast<int>(std::min({below(181), below(181)}));
  for (int i = 0; i < 3; ++i) load();
  while (budget_ > 0) statement();
  return std::move(program_);
}

void Generator::statement() {
  using Action = void (Generator::*)();
  const bool together = cooperative_ && scope_.uniform;
  const bool may_nest = scope_.depth < deepest;
  const std::initializer_list<std::pair<Action, std::uint32_t>> weights = {{&Generator::integer_operation, 22},
                                                                           {&Generator::float_operation, 12},
                                                                           {&Generator::conversion, 7},
                                                                           {&Generator::aggregate_operation, 5},
                                                                           {&Generator::declare_variable, 4},
                                                                           {&Generator::load, 12},
                                                                           {&Generator::store, 12},
                                                                           {&Generator::atomic, 8},
                                                                           {&Generator::neighbouring_accesses, 3},
                                                                           {&Generator::guarded_access, 4},
                                                                           {&Generator::query, 3},
                                                                           {&Generator::branch, may_nest ? 6 : 0},
                                                                           {&Generator::counted_loop, may_nest ? 3 : 0},
                                                                           {&Generator::open_loop, may_nest ? 1 : 0},
                                                                           {&Generator::jump, scope_.may_jump ? 8 : 1},
                                                                           {&Generator::exchange, together ? 6 : 0},
                                                                           {&Generator::collective, together ? 16 : 0}};
  std::vector<Action> urn;
  for (const auto& [action, weight] : weights) urn.insert(urn.end(), weight, action);
  (this->*urn[below(urn.size())])();
}

void Generator::nest(Block& block, bool uniform, const std::function<void()>& write) {
  const Scope outer = scope_;
  scope_.block = &block;
  scope_.uniform = outer.uniform && uniform;
  ++scope_.depth;
  write();
  scope_ = outer;
}

void Generator::fill(Block& block, bool uniform, const std::function<void()>& prologue) {
  nest(block, uniform, [&] {
    prologue();
    for (std::uint32_t count = 1 + below(7); count > 0 && budget_ > 0; --count) statement();
    if (scope_.may_jump && one_in(10)) emit({.kind = one_of({Kind::break_, Kind::continue_})});
  });
}

void Generator::query() {
  if (program_.per_item) {
    builtin(one_of({Builtin::item_id, Builtin::items}));
    return;
  }
  const auto which = static_cast<Builtin>(below(static_cast<std::size_t>(Builtin::item_id)));
  builtin(which, which <= Builtin::threads ? below(3) : 0);
}

Register Generator::uniform_number() {
  const Register parameter = emit({.kind = Kind::load, .type = Type::u32, .path = {0}});
  return program_.per_item ? parameter : compute(Op::add, {parameter, builtin(Builtin::group_id)});
}

void Generator::branch() {
  const bool uniform = one_in(4);
  Statement branch{.kind = Kind::if_};
  branch.operands = {uniform ? with_constant(Op::less, with_constant(Op::rem, uniform_number(), 3), 2) : condition()};
  fill(branch.body, uniform);
  if (one_in(2)) fill(branch.otherwise, uniform);
  emit(std::move(branch));
}

void Generator::counted_loop() {
  const bool uniform = scope_.uniform && one_in(2);
  const Type type = uniform ? Type::u32 : scalar_type([](Type counter) { return counter.is_integer(); });
  const Register low = constant(type, type.is_signed() ? -static_cast<Exact>(below(2)) : below(2));
  Register high = constant(type, below(5));
  if (!one_in(3)) high = uniform ? with_constant(Op::bit_and, uniform_number(), 3) : small(type, 3);

  Statement loop{.kind = Kind::for_, .type = type, .result = static_cast<Register>(program_.registers.size())};
  program_.registers.push_back(type);
  const Exact stride = one_of({1, 1, 2});
  loop.operands = type.is_signed() && one_in(3) ? std::vector{high, low, constant(type, -stride)}
                                                : std::vector{low, high, constant(type, stride)};
  fill(loop.body, uniform, [&] {
    scope_.may_jump = !(uniform && cooperative_);
    scope_.registers.push_back(loop.result);
  });
  emit(std::move(loop));
}

void Generator::open_loop() {
  // Nothing else sees the variable that bounds the loop.
  const Path rounds{program_.objects.size()};
  emit({.kind = Kind::declare, .operands = {small(Type::i32, 3)}, .path = rounds});
  program_.objects.push_back({.storage = Storage::variable, .type = Type::i32, .memory = rounds.object});

  Statement loop{.kind = Kind::loop};
  fill(loop.body, false, [&] {
    scope_.may_jump = true;
    const Register left = emit({.kind = Kind::load, .type = Type::i32, .path = rounds});
    emit({.kind = Kind::if_, .operands = {with_constant(Op::less, left, 0)}, .body = {{.kind = Kind::break_}}});
    emit({.kind = Kind::store, .operands = {with_constant(Op::sub, left, 1)}, .path = rounds});
  });
  emit(std::move(loop));
}

void Generator::jump() {
  const Kind kind = scope_.may_jump && !one_in(5) ? one_of({Kind::break_, Kind::continue_}) : Kind::return_;
  if (kind == Kind::return_ && cooperative_) return;
  emit({.kind = Kind::if_, .operands = {condition()}, .body = {{.kind = kind}}});
}

void Generator::collective() {
  Statement statement{.kind = one_of({Kind::ballot, Kind::broadcast_first, Kind::shuffle, Kind::group_broadcast,
                                      Kind::subgroup_collective, Kind::subgroup_collective, Kind::group_collective,
                                      Kind::group_collective})};
  statement.op = one_of({Op::add, Op::add, Op::mul, Op::min, Op::max, Op::bit_and, Op::bit_or, Op::bit_xor});
  statement.collective = one_of({Collective::reduce, Collective::inclusive_scan, Collective::exclusive_scan});
  const bool combines = statement.kind == Kind::subgroup_collective || statement.kind == Kind::group_collective;
  if (statement.kind == Kind::ballot) {
    statement.operands = {condition()};
  } else if (!combines) {
    statement.operands = {find([](Type type) { return type.size() <= 16; })};
  } else if (statement.op == Op::add && one_in(3)) {
    statement.operands = {small(Type::f32, 15)};  // Their sum is exact in any order.
  } else {
    statement.operands = {scalar([](Type type) { return type.is_integer(); })};
  }
  statement.type = statement.kind == Kind::ballot ? Type::array_of(Type::u32, 4) : type_of(statement.operands[0]);

  if (statement.kind == Kind::shuffle) {
    // An earlier thread is there even in a short subgroup.
    statement.operands.push_back(compute(Op::min, {small(Type::u32, 127), builtin(Builtin::subgroup_thread_id)}));
  } else if (statement.kind == Kind::group_broadcast) {
    statement.operands.push_back(with_constant(Op::rem, uniform_number(), program_.group_threads()));
  } else if (statement.kind == Kind::group_collective && statement.collective == Collective::exclusive_scan) {
    statement.operands.push_back(constant(statement.type, below(100)));
  }
  emit(std::move(statement));
}

}  // namespace weft::test::random
