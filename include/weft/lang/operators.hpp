// C++'s operators on device values. On vectors they work element by element; `*` with a matrix is the matrix product.
#pragma once

#include "weft/lang/proxy.hpp"

namespace weft {
namespace trace {
Value matrix_product(Value a, Value b);
}  // namespace trace

namespace detail {

template <class T>
constexpr bool is_matrix = false;
template <class T, std::size_t Columns, std::size_t Rows>
constexpr bool is_matrix<Mat<T, Columns, Rows>> = true;

template <class T, std::size_t K, std::size_t Rows, std::size_t Columns>
Mat<T, Columns, Rows> product_type(Mat<T, K, Rows>, Mat<T, Columns, K>);
template <class T, std::size_t K, std::size_t Rows>
Vec<T, Rows> product_type(Mat<T, K, Rows>, Vec<T, K>);
template <class T, std::size_t K, std::size_t Columns>
Vec<T, Columns> product_type(Vec<T, K>, Mat<T, Columns, K>);

template <Op op, class A, class B>
auto arithmetic(const A& a, const B& b) {
  constexpr bool has_matrix = is_matrix<ValueType<A>> || is_matrix<ValueType<B>>;
  if constexpr (op == Op::mul && has_matrix && !Simple<ValueType<A>> && !Simple<ValueType<B>>) {
    using Product = decltype(product_type(ValueType<A>{}, ValueType<B>{}));
    return Val<Product>(trace::matrix_product(value_of(a), value_of(b)));
  } else {
    using S = Promoted<CommonScalar<A, B>>;
    if constexpr (op == Op::bit_and || op == Op::bit_or || op == Op::bit_xor) {
      static_assert(std::is_integral_v<S>, "weft: a bitwise operator needs integers or bools");
    } else {
      static_assert(op == Op::rem ? Integer<S> : Number<S>, "weft: this operator does not apply to this type");
    }
    return Val<Common<A, B, S>>(trace::compute(op, operand<S>(a), operand<S>(b)));
  }
}

template <Op op, class A, class B>
auto shift(const A& a, const B& count) {
  static_assert(Integer<ScalarOf<A>> && Integer<ScalarOf<B>>, "weft: a shift needs integers");
  // `1 << count` has the count's type, but `1ULL << count` must keep its own.
  constexpr bool takes_count_type = HostNumber<A> && std::is_same_v<Promoted<A>, int>;
  using S = Promoted<ScalarOf<std::conditional_t<takes_count_type, B, A>>>;
  return Val<Common<A, B, S>>(trace::compute(op, operand<S>(a), trace::convert(value_of(count), type_of<S>())));
}

template <class A, class B>
auto compare(Op op, const A& a, const B& b) {
  using S = Promoted<CommonScalar<A, B>>;
  return Val<Common<A, B, bool>>(trace::compute(op, operand<S>(a), operand<S>(b)));
}

template <class X>
concept Assignable = Traced<std::remove_cvref_t<X>> && Arithmetic<std::remove_cvref_t<X>>;

/// As in C++, `a += b` narrows the promoted result back to the type of `a`.
template <class A, class Result>
void assign_back(A&& a, const Result& result) {
  using T = ValueType<std::remove_cvref_t<A>>;
  static_assert(std::is_same_v<Reshaped<T, Promoted<ScalarOf<T>>>, ValueType<Result>> || sizeof(ScalarOf<T>) < 4,
                "weft: these types do not mix; use weft::cast or weft::saturate");
  static_cast<A&&>(a) = Val<T>(trace::convert(value_of(result), type_of<ScalarOf<T>>()));
}

/// The left operand of && or ||. Making it opens a branch for the right operand, which the operator closes.
class ShortCircuit {
 public:
  Val<bool> finish(Value right) const;

 protected:
  ShortCircuit(Value left, bool decides_when, Where where);

 private:
  Place result_;
};

template <bool DecidesWhen>
struct Left : ShortCircuit {
  template <StandsFor<bool> X>
  Left(const X& left, Where where = Where::current()) : ShortCircuit(value_of(left), DecidesWhen, where) {}
};

template <StandsFor<bool> X>
Val<bool> operator&&(Left<false> left, const X& right) {
  return left.finish(value_of(right));
}
template <StandsFor<bool> X>
Val<bool> operator||(Left<true> left, const X& right) {
  return left.finish(value_of(right));
}

#define WEFT_OPERATOR(symbol, result)            \
  template <class A, class B>                    \
    requires Operands<A, B>                      \
  auto operator symbol(const A& a, const B& b) { \
    return result;                               \
  }
#define WEFT_ASSIGNING_OPERATOR(symbol, result)   \
  WEFT_OPERATOR(symbol, result)                   \
  template <Assignable A, Arithmetic B>           \
  void operator symbol## = (A && a, const B& b) { \
    assign_back(static_cast<A&&>(a), a symbol b); \
  }

template <Traced X>
auto operator!(const X& x) {
  static_assert(std::is_same_v<ScalarOf<X>, bool>, "weft: ! needs a bool; compare with zero instead");
  return Val<ValueType<X>>(trace::compute(Op::bit_not, value_of(x)));
}

WEFT_ASSIGNING_OPERATOR(+, arithmetic<Op::add>(a, b))
WEFT_ASSIGNING_OPERATOR(-, arithmetic<Op::sub>(a, b))
WEFT_ASSIGNING_OPERATOR(*, arithmetic<Op::mul>(a, b))
WEFT_ASSIGNING_OPERATOR(/, arithmetic<Op::div>(a, b))
WEFT_ASSIGNING_OPERATOR(%, arithmetic<Op::rem>(a, b))
WEFT_ASSIGNING_OPERATOR(&, arithmetic<Op::bit_and>(a, b))
WEFT_ASSIGNING_OPERATOR(|, arithmetic<Op::bit_or>(a, b))
WEFT_ASSIGNING_OPERATOR(^, arithmetic<Op::bit_xor>(a, b))
WEFT_ASSIGNING_OPERATOR(<<, shift<Op::shift_left>(a, b))
WEFT_ASSIGNING_OPERATOR(>>, shift<Op::shift_right>(a, b))
WEFT_OPERATOR(==, compare(Op::equal, a, b))
WEFT_OPERATOR(!=, !compare(Op::equal, a, b))
WEFT_OPERATOR(<, compare(Op::less, a, b))
WEFT_OPERATOR(<=, compare(Op::less_equal, a, b))
WEFT_OPERATOR(>, compare(Op::less, b, a))
WEFT_OPERATOR(>=, compare(Op::less_equal, b, a))
#undef WEFT_ASSIGNING_OPERATOR
#undef WEFT_OPERATOR

template <Traced X>
auto operator+(const X& x) {
  using S = Promoted<ScalarOf<X>>;
  static_assert(Number<S>, "weft: this operator does not apply to this type");
  return Val<Reshaped<X, S>>(operand<S>(x));
}
template <Traced X>
auto operator-(const X& x) {
  return decltype(+x)(trace::compute(Op::negate, value_of(+x)));
}
template <Traced X>
auto operator~(const X& x) {
  static_assert(Integer<ScalarOf<X>>, "weft: ~ needs an integer");
  return decltype(+x)(trace::compute(Op::bit_not, value_of(+x)));
}

template <Assignable A>
auto operator++(A&& a, int) {
  const Val<ValueType<std::remove_cvref_t<A>>> before(value_of(a));
  static_cast<A&&>(a) += 1;
  return before;
}
template <Assignable A>
auto operator--(A&& a, int) {
  const Val<ValueType<std::remove_cvref_t<A>>> before(value_of(a));
  static_cast<A&&>(a) -= 1;
  return before;
}
template <Assignable A>
auto operator++(A&& a) {
  auto after = static_cast<A&&>(a)++;
  return decltype(after)(trace::convert(value_of(after + 1), type_of<ScalarOf<decltype(after)>>()));
}
template <Assignable A>
auto operator--(A&& a) {
  auto after = static_cast<A&&>(a)--;
  return decltype(after)(trace::convert(value_of(after - 1), type_of<ScalarOf<decltype(after)>>()));
}

}  // namespace detail
}  // namespace weft
