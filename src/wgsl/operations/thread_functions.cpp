// The built-in functions that reach memory or other threads.
#include "wgsl/operations/operation.hpp"

namespace weft::wgsl {
namespace {

using ir::Code;

Expr update(AtomicOp op, Expr place, std::vector<ir::Id> operands) {
  operands.insert(operands.begin(), place);
  return place.builder->add(
      {.code = Code::atomic, .type = place.type(), .operands = std::move(operands), .atomic = op});
}

Formula atomic(AtomicOp op) {
  return [op](const Call& call) {
    return Scalars{op == AtomicOp::load ? update(op, call[0][0], {}) : update(op, call[0][0], {call[1][0]})};
  };
}

Scalars atomic_subtract(const Call& call) { return {update(AtomicOp::add, call[0][0], {-call[1][0]})}; }

Scalars compare_exchange(const Call& call) {
  const Expr before = update(AtomicOp::compare_exchange, call[0][0], {call[2][0], call[1][0]});
  return {before, equal(before, call[1][0])};
}

Formula barrier(Scope scope) {
  return [scope](const Call& call) {
    call.b.barrier(scope);
    return Scalars{};
  };
}

Scalars uniform_load(const Call& call) {
  Scalars result;
  call.b.barrier();
  load_scalars(call[0][0], result);
  call.b.barrier();
  return result;
}

Scalars array_length(const Call& call) {
  return {call.b.add({.code = Code::length, .type = IrType::u32, .operands = {call[0][0]}})};
}

Formula collective(Op op, Collective which = Collective::reduce) {
  return [=](const Call& call) {
    Scalars result = call[0];
    for (Expr& x : result) {
      x = call.b.add({.code = Code::collective, .type = x.type(), .operands = {x}, .op = op, .collective = which});
    }
    return result;
  };
}

Scalars ballot_of(const Call& call) {
  const Expr condition = call.arguments.empty() ? call.b.truth(true) : call[0][0];
  Scalars words;
  for (std::uint32_t i = 0; i < 4; ++i) {
    words.push_back(call.b.add({.code = Code::ballot, .type = IrType::u32, .operands = {condition}, .value = i}));
  }
  return words;
}

Expr first_active(Expr x) { return x.builder->add({.code = Code::broadcast_first, .type = x.type(), .operands = {x}}); }

Scalars elect(const Call& call) {
  const Expr lane = call.b.builtin(Builtin::subgroup_thread_id);
  return {equal(lane, first_active(lane))};
}

/// `source` is given the thread's own lane and the second argument, if there is one.
Formula shuffle(Expr (*source)(Expr lane, Expr given)) {
  return [source](const Call& call) {
    const Expr given = call.arguments.size() > 1 ? bits_of(call[1][0]) : Expr();
    const Expr from = source(call.b.builtin(Builtin::subgroup_thread_id), given);
    Scalars result = call[0];
    for (Expr& x : result) x = call.b.add({.code = Code::shuffle, .type = x.type(), .operands = {x, from}});
    return result;
  };
}

Expr given_lane(Expr /*lane*/, Expr given) { return given; }

template <unsigned mask>
Expr across_quad(Expr lane, Expr /*given*/) {
  return lane ^ mask;
}

const char* check_lane(const Known& x) {
  return x.integer(1) && (x.integer(1) < 0 || x.integer(1) > 127) ? "a subgroup has only lanes 0 to 127" : nullptr;
}

const char* check_fixed_lane(const Known& x) {
  return x.expression.operands[1]->stage != Stage::constant
             ? "the lane of a broadcast must be a constant expression; subgroupShuffle takes any"
             : check_lane(x);
}

const char* check_quad_lane(const Known& x) {
  if (const char* problem = check_fixed_lane(x)) return problem;
  return x.integer(1) > 3 ? "a quad has only lanes 0 to 3" : nullptr;
}

Operations memory_functions() {
  using enum Slot;
  constexpr Domain integers = domains::integers & domains::concrete;
  constexpr Domain summed = integers | domain_of(Type::f32);
  constexpr Nature updates = Nature::atomic_update;
  const Signatures modify = {{{atomic_pointer, scalar}, scalar}};
  const Signatures wait = {{{}, nothing}};
  return {
      {"arrayLength", integers, {{{array_pointer}, u32}}, array_length, nullptr, Nature::length},
      {"atomicLoad", summed, {{{atomic_pointer}, scalar}}, atomic(AtomicOp::load), nullptr, Nature::atomic_load},
      {"atomicStore", summed, {{{atomic_pointer, scalar}, nothing}}, atomic(AtomicOp::store), nullptr, updates},
      {"atomicAdd", summed, modify, atomic(AtomicOp::add), nullptr, updates},
      {"atomicSub", summed, modify, atomic_subtract, nullptr, updates},
      {"atomicExchange", summed, modify, atomic(AtomicOp::exchange), nullptr, updates},
      {"atomicMax", integers, modify, atomic(AtomicOp::max), nullptr, updates},
      {"atomicMin", integers, modify, atomic(AtomicOp::min), nullptr, updates},
      {"atomicAnd", integers, modify, atomic(AtomicOp::bit_and), nullptr, updates},
      {"atomicOr", integers, modify, atomic(AtomicOp::bit_or), nullptr, updates},
      {"atomicXor", integers, modify, atomic(AtomicOp::bit_xor), nullptr, updates},
      {"atomicCompareExchangeWeak",
       integers,
       {{{atomic_pointer, scalar, scalar}, exchange_result}},
       compare_exchange,
       nullptr,
       updates},
      {"workgroupBarrier", integers, wait, barrier(Scope::group), nullptr, Nature::barrier},
      {"storageBarrier", integers, wait, barrier(Scope::group), nullptr, Nature::barrier},
      {"subgroupBarrier", integers, wait, barrier(Scope::subgroup), nullptr, Nature::subgroup_wide},
      {"workgroupUniformLoad", integers, {{{group_pointer}, pointee}}, uniform_load, nullptr, Nature::uniform_load}};
}

}  // namespace

Operations thread_functions() {
  using enum Slot;
  constexpr Domain integers = domains::integers & domains::concrete;
  constexpr Domain numbers = domains::numbers & domains::concrete;
  constexpr Nature wide = Nature::subgroup_wide;
  constexpr Nature varying = Nature::subgroup_varying;
  constexpr Nature relative = Nature::subgroup_relative;
  const Signatures one = {{{any}, any}};
  const Signatures vote = {{{scalar}, scalar}};
  const Signatures by_lane = {{{any, lane}, any}};
  const Signatures by_distance = {{{any, u32}, any}};
  Operations list = memory_functions();
  list.insert(
      list.end(),
      {{"subgroupAdd", numbers, one, collective(Op::add), nullptr, wide},
       {"subgroupMul", numbers, one, collective(Op::mul), nullptr, wide},
       {"subgroupMin", numbers, one, collective(Op::min), nullptr, wide},
       {"subgroupMax", numbers, one, collective(Op::max), nullptr, wide},
       {"subgroupAnd", integers, one, collective(Op::bit_and), nullptr, wide},
       {"subgroupOr", integers, one, collective(Op::bit_or), nullptr, wide},
       {"subgroupXor", integers, one, collective(Op::bit_xor), nullptr, wide},
       {"subgroupAll", domains::boolean, vote, collective(Op::bit_and), nullptr, wide},
       {"subgroupAny", domains::boolean, vote, collective(Op::bit_or), nullptr, wide},
       {"subgroupExclusiveAdd", numbers, one, collective(Op::add, Collective::exclusive_scan), nullptr, varying},
       {"subgroupInclusiveAdd", numbers, one, collective(Op::add, Collective::inclusive_scan), nullptr, varying},
       {"subgroupExclusiveMul", numbers, one, collective(Op::mul, Collective::exclusive_scan), nullptr, varying},
       {"subgroupInclusiveMul", numbers, one, collective(Op::mul, Collective::inclusive_scan), nullptr, varying},
       {"subgroupBallot", domains::boolean, {{{scalar}, ballot}, {{}, ballot}}, ballot_of, nullptr, wide},
       {"subgroupElect", domains::boolean, {{{}, scalar}}, elect, nullptr, varying},
       {"subgroupBroadcastFirst", numbers, one, each([](const Components& x) { return first_active(x.a); }), nullptr,
        wide},
       {"subgroupBroadcast", numbers, by_lane, shuffle(given_lane), check_fixed_lane, wide},
       {"subgroupShuffle", numbers, by_lane, shuffle(given_lane), check_lane, varying},
       {"subgroupShuffleUp", numbers, by_distance, shuffle([](Expr own, Expr by) { return own - by; }), check_lane,
        relative},
       {"subgroupShuffleDown", numbers, by_distance, shuffle([](Expr own, Expr by) { return own + by; }), check_lane,
        relative},
       {"subgroupShuffleXor", numbers, by_distance, shuffle([](Expr own, Expr by) { return own ^ by; }), check_lane,
        relative},
       {"quadBroadcast", numbers, by_lane, shuffle([](Expr own, Expr id) { return (own & ~3U) | id; }), check_quad_lane,
        varying},
       {"quadSwapX", numbers, one, shuffle(across_quad<1>), nullptr, varying},
       {"quadSwapY", numbers, one, shuffle(across_quad<2>), nullptr, varying},
       {"quadSwapDiagonal", numbers, one, shuffle(across_quad<3>), nullptr, varying}});
  return list;
}

}  // namespace weft::wgsl
