#include "algorithms/monoid.hpp"

#include <algorithm>

namespace weft::algorithms {
namespace {

bool has_floats(Type type) {
  for (std::uint32_t i = 0; i < type.parts(); ++i) {
    if (has_floats(type.part(i))) return true;
  }
  return type.is_float();
}

Value combine_lifted(const Callable& function, Value a, Value b) {
  const Val<bool> has_a(a.part(1));
  const Val<bool> has_b(b.part(1));
  const Place result = trace::variable(select(has_a, a.part(0), b.part(0)));
  if_(has_a & has_b, [&] { result.store(function(a.part(0), b.part(0))); });
  return tuple({result.load(), untyped(has_a | has_b)});
}

}  // namespace

Value tuple(std::initializer_list<Value> parts) {
  std::vector<Type> types(parts.size());
  std::ranges::transform(parts, types.begin(), &Value::type);
  return trace::compose(tuple_type(types), parts);
}

Type Monoid::type_for(const AnyOperator& op, Type element) {
  return op.is_built_in() ? element : tuple_type({element, Type::boolean});
}

Monoid::Monoid(const AnyOperator& op, Type element)
    : type_(type_for(op, element)), exact_(!has_floats(type_)), lifted_(!op.is_built_in()) {
  if (lifted_) {
    identity_ = trace::zero(type_);
    function_ = Callable(op.function());
    combine_ = [function = function_](Value a, Value b) { return combine_lifted(function, a, b); };
    return;
  }
  built_in_ = op.built_in();
  identity_ = Operator(op.built_in()).identity(type_);
  combine_ = Operator(op.built_in());
  commutative_ = true;
}

Monoid::Monoid(Value identity, Combine combine, bool commutative, Scan quick_scan)
    : type_(identity.type()),
      identity_(identity),
      combine_(std::move(combine)),
      quick_scan_(std::move(quick_scan)),
      commutative_(commutative),
      exact_(!has_floats(type_)) {}

Monoid::operator Operator() const {
  if (built_in_) return *built_in_;
  return {this, [](const void* self, Value a, Value b) { return (*static_cast<const Monoid*>(self))(a, b); }};
}

Operator Monoid::unlifted() const {
  return {&function_,
          [](const void* function, Value a, Value b) { return (*static_cast<const Callable*>(function))(a, b); }};
}

Value Monoid::lift(Value element, Value keep) const {
  if (lifted_) return tuple({element, keep.empty() ? untyped(true) : keep});
  return keep.empty() ? element : select(Val<bool>(keep), element, identity_);
}

Value Monoid::subgroup_reduce(Value value) const { return subgroup_fold(value, *this); }

Value Monoid::subgroup_scan(Value value) const {
  return quick_scan_ ? quick_scan_(value) : subgroup_inclusive_scan(value, *this);
}

}  // namespace weft::algorithms
