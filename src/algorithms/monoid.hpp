// An associative operator with an identity, inside the kernel that is being traced.
//
// A user's operator has no identity, so it is lifted: its values carry a flag that says whether they hold anything,
// and it runs only where both operands do. Padding is then the identity, and never reaches it.
#pragma once

#include <functional>
#include <optional>

#include "algorithms/group.hpp"
#include "api/source.hpp"

namespace weft::algorithms {

class Monoid {
 public:
  using Combine = std::function<Value(Value, Value)>;
  using Scan = std::function<Value(Value)>;

  /// Over `element`s. Declares the parameters that `op.append_to` gives arguments for.
  Monoid(const AnyOperator& op, Type element);
  /// One of our own, for which `identity` is harmless on either side.
  Monoid(Value identity, Combine combine, bool commutative = false, Scan quick_scan = {});

  /// What `Monoid(op, element).type()` will be.
  static Type type_for(const AnyOperator& op, Type element);
  /// Of its values.
  Type type() const { return type_; }
  Value identity() const { return identity_; }
  Value operator()(Value a, Value b) const { return combine_(a, b); }
  /// It refers to this monoid.
  operator Operator() const;

  bool is_built_in() const { return built_in_.has_value(); }
  bool is_commutative() const { return commutative_; }
  /// Whether every grouping of its operands gives the same bits.
  bool is_exact() const { return exact_; }
  /// Whether its values are a tuple of an element and the flag.
  bool is_lifted() const { return lifted_; }

  /// An element as one of its values; the identity where `keep` is given and false.
  Value lift(Value element, Value keep = {}) const;
  Value lift(const Element& element) const { return lift(element.value, element.keep); }
  /// Back again. A lifted identity gives an unspecified element.
  Value lower(Value value) const { return lifted_ ? value.part(0) : value; }

  /// Of a lifted monoid: the operator itself, over elements. It refers to this monoid.
  Operator unlifted() const;

  /// In the order of the threads, all of which must be active. Each gets the result.
  Value subgroup_reduce(Value value) const;
  /// The same, but inclusive prefixes.
  Value subgroup_scan(Value value) const;

 private:
  Type type_;
  Value identity_;
  Combine combine_;
  Scan quick_scan_;
  Callable function_;
  std::optional<Op> built_in_;
  bool commutative_ = false;
  bool exact_ = false;
  bool lifted_ = false;
};

/// A value of the `tuple_type` of its parts.
Value tuple(std::initializer_list<Value> parts);

}  // namespace weft::algorithms
