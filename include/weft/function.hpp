// A user's lambda, traced so that an algorithm can fuse it into its own kernels.
#pragma once

#include <memory>
#include <utility>

#include "weft/any_kernel.hpp"
#include "weft/buffer.hpp"
#include "weft/lang/collective.hpp"
#include "weft/zipped.hpp"

namespace weft {
namespace trace {
struct Function;
}  // namespace trace

/// A pure function of device values. Copies are cheap.
class AnyFunction {
 public:
  AnyFunction() = default;
  /// Runs `body` once, to trace it. If it `captures`, its host numbers and objects become arguments of the launch,
  /// and so are no part of the key.
  AnyFunction(std::initializer_list<Type> parameters, FunctionRef<Value(std::span<const Value>)> body, bool captures,
              Where where = Where::current());

  explicit operator bool() const { return traced_ != nullptr; }
  Type result() const;
  /// Stands for its code. 0 if there is no function.
  std::uint64_t key() const;
  /// Appends what it captured, if anything. The argument refers to this function, or to a copy of it.
  void append_to(std::vector<Argument>& arguments) const;

 private:
  friend class Callable;
  std::shared_ptr<const trace::Function> traced_;
};

/// A function inside the kernel that is being traced.
class Callable {
 public:
  Callable() = default;
  /// Declares the parameters that `function.append_to` gives arguments for.
  explicit Callable(AnyFunction function);

  Value operator()(Value a) const { return call(std::array{a}); }
  Value operator()(Value a, Value b) const { return call(std::array{a, b}); }
  Value call(std::span<const Value> arguments) const;

 private:
  AnyFunction function_;
  Value captures_;
};

/// An associative operator: one of `weft::ops`, or a function of two values.
class AnyOperator {
 public:
  AnyOperator(Op op) : op_(op) {}
  AnyOperator(AnyFunction function) : function_(std::move(function)) {}

  bool is_built_in() const { return !function_; }
  Op built_in() const { return op_; }
  const AnyFunction& function() const { return function_; }
  std::uint64_t key() const { return function_ ? function_.key() : static_cast<std::uint64_t>(op_); }
  void append_to(std::vector<Argument>& arguments) const { function_.append_to(arguments); }

 private:
  Op op_ = {};
  AnyFunction function_;
};

/// One value for a `Val` parameter: a copy of a host object, or an element on the device.
class AnyScalar {
 public:
  AnyScalar() = default;
  AnyScalar(Type type, const void* object);
  /// The slice has one element.
  explicit AnyScalar(AnySlice element);

  /// `Type::none` if there is no value.
  Type type() const { return type_; }
  bool on_device() const { return bytes_.empty() && type_ != Type::none; }
  /// It refers to this object.
  Argument argument() const { return on_device() ? Argument(element_) : Argument(type_, bytes_.data()); }

 private:
  Type type_;
  std::vector<std::byte> bytes_;
  AnySlice element_;
};

namespace detail {

/// Calls `function` with a T, or with the parts of a Zipped if that is what it takes.
template <class T, class F>
auto call_with(const F& function, Value value) {
  if constexpr (is_zipped<T> && !std::is_invocable_v<const F&, Val<T>>) {
    return [&]<class... Part, std::size_t... I>(Tag<Zipped<Part...>>, std::index_sequence<I...>) {
      return function(Val<Part>(value.part(I))...);
    }(Tag<T>{}, std::make_index_sequence<T::parts>{});
  } else {
    return function(Val<T>(value));
  }
}

/// What F gives for a T.
template <class T, class F>
using ResultOf = ValueType<decltype(call_with<T>(std::declval<const F&>(), {}))>;

template <class T, class Result, class F>
AnyFunction unary_function(const F& function) {
  return {{type_of<T>()},
          [&](std::span<const Value> x) { return as<Result>(call_with<T>(function, x[0])); },
          !std::is_empty_v<F>};
}

template <class T, class Result, class F>
AnyFunction binary_function(const F& function) {
  return {
      {type_of<T>(), type_of<T>()},
      [&](std::span<const Value> x) {
        const auto result = function(Val<T>(x[0]), Val<T>(x[1]));
        // Arithmetic promotes narrow integers, and an operator gives its own type back.
        if constexpr (Integer<Result> && std::is_same_v<ValueType<std::decay_t<decltype(result)>>, Promoted<Result>>) {
          return trace::convert(value_of(result), type_of<Result>());
        } else {
          return as<Result>(result);
        }
      },
      !std::is_empty_v<F>};
}

template <class T, class F>
AnyOperator operator_over(const F& combine) {
  return binary_function<T, T>(combine);
}
template <class T, Op op>
AnyOperator operator_over(const Combine<op>& /*combine*/) {
  return op;
}

[[noreturn]] void throw_does_not_fit(const std::string& number, Type type);

template <class X, class T>
concept ScalarFor = std::is_same_v<X, Scalar<T>> || (!Traced<X> && StandsFor<X, T>);

/// A Scalar<T>, or a host value as a T.
template <class T, class X>
AnyScalar scalar_of(const X& x) {
  static_assert(ScalarFor<X, T>, "weft: this value does not have the type of the elements");
  if constexpr (std::is_same_v<X, Scalar<T>>) {
    return AnyScalar(x.slice().untyped());
  } else {
    const T value = static_cast<T>(x);
    if constexpr (Integer<X> && Integer<T>) {
      if (std::cmp_not_equal(+x, +value)) throw_does_not_fit(std::to_string(x), type_of<T>());
    }
    return {type_of<T>(), &value};
  }
}

}  // namespace detail
}  // namespace weft
