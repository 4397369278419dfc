// Control flow on the device. A native `if`, loop or call runs once, while the kernel is traced.
#pragma once

#include "weft/function_ref.hpp"
#include "weft/lang/proxy.hpp"

namespace weft {

using Body = FunctionRef<void()>;

/// What `if_` gives, to chain its other branches onto in the same statement.
class Branch {
 public:
  /// The condition is evaluated only if no earlier one held.
  Branch else_if(const Val<bool>& condition, Body body, Where where = Where::current()) &&;
  void else_(Body body, Where where = Where::current()) &&;

  Branch(const Branch&) = delete;
  Branch& operator=(const Branch&) = delete;

 private:
  friend Branch if_(const Val<bool>& condition, Body body, Where where);
  explicit Branch(trace::Link first) : first_(first) {}

  trace::Link first_;
};

Branch if_(const Val<bool>& condition, Body body, Where where = Where::current());

void break_(Where where = Where::current());
void continue_(Where where = Where::current());
/// Ends this thread. A native `return` ends only the lambda that it is in.
void return_(Where where = Where::current());
void break_if(const Val<bool>& condition, Where where = Where::current());
void continue_if(const Val<bool>& condition, Where where = Where::current());
void return_if(const Val<bool>& condition, Where where = Where::current());

/// Waits for all threads of the group, which then see each other's writes. All must reach it together.
void barrier(Where where = Where::current());
/// The same, for the threads of a subgroup.
void subgroup_barrier(Where where = Where::current());

namespace trace {
void loop(Body body, Where where = Where::current());
/// The step may be signed where the bounds are not.
void for_(Value begin, Value end, Value step, FunctionRef<void(Value)> body, Where where = Where::current());
}  // namespace trace

namespace detail {

template <class F, class Index>
ValueType<std::remove_cvref_t<Index>> declared_index(void (F::*)(Index) const);
template <class F, class Index>
ValueType<std::remove_cvref_t<Index>> declared_index(void (F::*)(Index));

template <class F, class Begin, class End>
constexpr auto loop_index() {
  if constexpr (requires { declared_index(&F::operator()); }) {
    return decltype(declared_index(&F::operator())){};
  } else if constexpr (Traced<Begin> || Traced<End>) {
    return Promoted<CommonScalar<Begin, End>>{};
  } else {
    return std::uint32_t{};
  }
}

/// An unsigned counter, too, may count down.
template <class I, class Step>
Value loop_step(const Step& step) {
  if constexpr (Integer<Step> && std::is_signed_v<Step>) {
    if (step < 0) return as<std::make_signed_t<I>>(step);
  }
  return as<I>(step);
}

}  // namespace detail

/// Runs `body` for as long as `condition()` gives true.
template <class Condition>
void while_(Condition&& condition, Body body, Where where = Where::current()) {
  static_assert(std::is_invocable_v<Condition>, "weft: while_ takes its condition as a lambda, to test it again");
  trace::loop(
      [&] {
        break_if(Val<bool>(trace::compute(Op::bit_not, detail::as<bool>(condition()))), where);
        body();
      },
      where);
}

/// Runs `body(i)` for i = begin, begin + step, ... while i < end, or while i > end if the step is negative.
/// The bounds are read once. i has the type that `body` declares, else that of the bounds, else std::uint32_t.
template <class Begin, class End, class Step, class F>
  requires(!std::is_same_v<F, Where>)
void for_(const Begin& begin, const End& end, const Step& step, F body, Where where = Where::current()) {
  using I = decltype(detail::loop_index<F, Begin, End>());
  static_assert(detail::Integer<I>, "weft: for_ counts in integers");
  trace::at(where);
  trace::for_(
      detail::as<I>(begin), detail::as<I>(end), detail::loop_step<I>(step), [&](Value i) { body(Val<I>(i)); }, where);
}

template <class Begin, class End, class F>
void for_(const Begin& begin, const End& end, F body, Where where = Where::current()) {
  for_(begin, end, 1, body, where);
}

}  // namespace weft
