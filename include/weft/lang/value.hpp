// The untyped layer of the kernel language: values and places whose types are known only at run time.
// The typed layer is a thin shell over this, and code for buffers of any type is written straight on it.
// Everything here works only while a kernel is being traced, and throws CompileError on a mistake.
#pragma once

#include <cstdint>
#include <source_location>
#include <span>
#include <string_view>
#include <vector>

#include "weft/op.hpp"
#include "weft/type.hpp"

namespace weft {

/// A line of the user's source, for messages.
using Where = std::source_location;

namespace trace {
/// A node of one trace.
struct Link {
  std::uint32_t node = 0;
  std::uint32_t trace = 0;
};
}  // namespace trace

/// An immutable value on the device.
class Value {
 public:
  Value() = default;
  explicit Value(trace::Link link) : link_(link) {}

  bool empty() const { return link_.node == 0; }
  Type type() const;
  /// An element or a field.
  Value part(std::uint32_t index) const;
  trace::Link link() const { return link_; }

 private:
  trace::Link link_;
};

/// Somewhere that holds a value: a variable, group memory, a kernel's parameter, or part of one of these.
class Place {
 public:
  Place() = default;
  explicit Place(trace::Link link) : link_(link) {}

  bool empty() const { return link_.node == 0; }
  Type type() const;
  Place part(std::uint32_t index) const;
  Place element(Value index, Bounds bounds = Bounds::unchecked, Where where = Where::current()) const;
  /// Of an array, as a u32.
  Value length() const;
  Value load() const;
  void store(Value value) const;
  /// Gives what was there before, except for a store.
  Value atomic(AtomicOp op, Value operand = {}, MemoryOrder order = MemoryOrder::relaxed, Value expected = {}) const;
  trace::Link link() const { return link_; }

 private:
  trace::Link link_;
};

namespace trace {

/// Says that what is traced next comes from this line.
void at(Where where);

/// Declares the kernel's next parameter. A global's place is an array of `type`.
Place parameter(ParameterKind kind, Type type, bool writable = false);
Value spec_parameter(Type type);

/// A host number as a scalar. It is an error if the number does not fit.
Value literal(Type type, std::int64_t number);
Value literal(Type type, std::uint64_t number);
Value literal(Type type, double number);
/// A host object of this type.
Value constant(Type type, const void* object);
Value zero(Type type);

/// Applies an operation to scalars, or to each element of vectors and matrices. A scalar among them is repeated.
Value compute(Op op, Value a);
Value compute(Op op, Value a, Value b);
Value compute(Op op, Value a, Value b, Value c);
/// Converts a scalar, or each element, to the scalar type `to`.
Value convert(Value value, Type to);
/// As `convert`, but an integer that does not fit gives the nearest that does.
Value saturate(Value value, Type to);
/// Between any two types of one size. Padding reads as zeros.
Value bitcast(Value value, Type to);

Value compose(Type type, std::span<const Value> parts);
/// The element of an array value at an index that may vary. `origin`, unless empty, is where it was loaded from.
Value element(Value array, Place origin, Value index, Where where);
std::vector<Value> scalars_of(Value value);
Value from_scalars(Type type, std::span<const Value> scalars);
/// A value's bytes as u32s, and back.
std::vector<Value> words_of(Value value);
Value from_words(Type type, std::span<const Value> words);

Place variable(Value initial);
/// An array in group memory.
Place shared(Type element, Value length, bool zeroed, Where where = Where::current());

Value builtin(Builtin builtin, std::uint32_t axis = 0);
/// Promises that every thread of the group has this same value.
Value assume_uniform(Value value);

Value ballot(Value condition);
Value shuffle(Value value, Value subgroup_thread);
/// The first `distance` threads get anything.
Value shuffle_up(Value value, std::uint32_t distance);
Value broadcast_first(Value value);
Value subgroup_collective(Collective collective, Op op, Value value);

void print(std::string_view format, std::span<const Value> values);
void check(Value condition, std::string_view format, std::span<const Value> values);

}  // namespace trace
}  // namespace weft
