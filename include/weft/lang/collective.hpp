// Operations that the threads of a subgroup or a group do together.
#pragma once

#include "weft/function_ref.hpp"
#include "weft/lang/math.hpp"
#include "weft/lang/parameters.hpp"

namespace weft {

/// One of the operators that devices have instructions for.
template <Op op>
struct Combine {
  template <class A, class B>
  auto operator()(const A& a, const B& b) const {
    using S = detail::CommonScalar<A, B>;
    return Val<detail::Common<A, B>>(trace::compute(op, detail::operand<S>(a), detail::operand<S>(b)));
  }
};

/// They keep their operands' type, so narrow integers wrap.
namespace ops {
inline constexpr Combine<Op::add> add;
inline constexpr Combine<Op::mul> mul;
inline constexpr Combine<Op::min> min;
inline constexpr Combine<Op::max> max;
inline constexpr Combine<Op::bit_and> bit_and;
inline constexpr Combine<Op::bit_or> bit_or;
inline constexpr Combine<Op::bit_xor> bit_xor;
}  // namespace ops

/// An associative operator, untyped. It refers to the user's lambda, which must outlive it.
class Operator {
 public:
  Operator(Op op) : op_(op) {}
  template <class T, Op op>
  static Operator over(const Combine<op>& /*combine*/) {
    return op;
  }
  template <class T, class F>
  static Operator over(const F& combine) {
    return {&combine, [](const void* target, Value a, Value b) {
              return detail::as<T>((*static_cast<const F*>(target))(Val<T>(a), Val<T>(b)));
            }};
  }

  bool is_built_in() const { return call_ == nullptr; }
  Op built_in() const { return op_; }
  Value operator()(Value a, Value b) const { return call_ ? call_(target_, a, b) : trace::compute(op_, a, b); }
  /// `otherwise` where the condition is false, and there the operator does not see `a` or `b`.
  Value apply_if(const Val<bool>& condition, Value a, Value b, Value otherwise) const;
  /// Of a built-in operator.
  Value identity(Type type) const;

  using Call = Value (*)(const void*, Value, Value);
  Operator(const void* target, Call call) : target_(target), call_(call) {}

 private:
  Op op_ = {};
  const void* target_ = nullptr;
  Call call_ = nullptr;
};

namespace trace {
Value group_broadcast(Value value, const Val<std::uint32_t>& thread, Where where);
/// `initial` is for an exclusive scan only.
Value group_collective(Collective collective, const Operator& op, Value value, Value initial, Where where);
}  // namespace trace

// Subgroup operations involve the threads that run them together. Reading from any other gives an unspecified value.

Val<bool> subgroup_any(const Val<bool>& condition);
Val<bool> subgroup_all(const Val<bool>& condition);
/// Bit i, counting through the four words, is the condition of the thread whose subgroup_thread_id is i.
Val<Vec<std::uint32_t, 4>> subgroup_ballot(const Val<bool>& condition);

/// The value of the thread with this subgroup_thread_id, which may differ between threads.
template <detail::Traced X>
auto subgroup_shuffle(const X& x, const Val<std::uint32_t>& from) {
  return Val<detail::ValueType<X>>(trace::shuffle(untyped(x), untyped(from)));
}
template <detail::Traced X>
auto subgroup_shuffle_xor(const X& x, const Val<std::uint32_t>& mask) {
  return weft::subgroup_shuffle(x, Thread().subgroup_thread_id() ^ mask);
}
/// From the thread `distance` before this one.
template <detail::Traced X>
auto subgroup_shuffle_up(const X& x, const Val<std::uint32_t>& distance) {
  return weft::subgroup_shuffle(x, Thread().subgroup_thread_id() - distance);
}
template <detail::Traced X>
auto subgroup_shuffle_down(const X& x, const Val<std::uint32_t>& distance) {
  return weft::subgroup_shuffle(x, Thread().subgroup_thread_id() + distance);
}
/// From the active thread with the lowest id.
template <detail::Traced X>
auto subgroup_broadcast_first(const X& x) {
  return Val<detail::ValueType<X>>(trace::broadcast_first(untyped(x)));
}
/// From one thread, the same for all.
template <detail::Traced X>
auto subgroup_broadcast(const X& x, const Val<std::uint32_t>& from) {
  return weft::subgroup_shuffle(x, from);
}

template <detail::Traced X, Op op = Op::add>
auto subgroup_reduce(const X& x, Combine<op> /*combine*/ = {}) {
  return Val<detail::ValueType<X>>(trace::subgroup_collective(Collective::reduce, op, untyped(x)));
}
template <detail::Traced X, Op op = Op::add>
auto subgroup_inclusive_scan(const X& x, Combine<op> /*combine*/ = {}) {
  return Val<detail::ValueType<X>>(trace::subgroup_collective(Collective::inclusive_scan, op, untyped(x)));
}
/// The first thread gets the operator's identity.
template <detail::Traced X, Op op = Op::add>
auto subgroup_exclusive_scan(const X& x, Combine<op> /*combine*/ = {}) {
  return Val<detail::ValueType<X>>(trace::subgroup_collective(Collective::exclusive_scan, op, untyped(x)));
}

// Group operations hold barriers, so all threads of the group must reach them together.
// They take any type and any associative operator, and keep its operands in the order of thread_id.

/// The value of one thread, which the compiler then knows to be uniform.
template <detail::Traced X>
auto group_broadcast(const X& x, const Val<std::uint32_t>& from = 0, Where where = Where::current()) {
  return Val<detail::ValueType<X>>(trace::group_broadcast(untyped(x), from, where));
}

/// Every thread gets the result, which is uniform.
template <detail::Traced X, class F = Combine<Op::add>>
auto group_reduce(const X& x, const F& combine = {}, Where where = Where::current()) {
  using T = detail::ValueType<X>;
  return Val<T>(trace::group_collective(Collective::reduce, Operator::over<T>(combine), untyped(x), {}, where));
}

template <detail::Traced X, class F = Combine<Op::add>>
auto group_inclusive_scan(const X& x, const F& combine = {}, Where where = Where::current()) {
  using T = detail::ValueType<X>;
  return Val<T>(trace::group_collective(Collective::inclusive_scan, Operator::over<T>(combine), untyped(x), {}, where));
}

/// `initial`, combined with the values of all earlier threads.
template <detail::Traced X, class Initial = int, class F = Combine<Op::add>>
auto group_exclusive_scan(const X& x, const Initial& initial = 0, const F& combine = {},
                          Where where = Where::current()) {
  using T = detail::ValueType<X>;
  return Val<T>(trace::group_collective(Collective::exclusive_scan, Operator::over<T>(combine), untyped(x),
                                        detail::as<T>(initial), where));
}

}  // namespace weft
