// Parameters, variables and group memory, and access to them.
#include "trace/tracer.hpp"
#include "weft/lang/operand.hpp"

namespace weft {

using trace::as_place;
using trace::as_value;
using trace::builder;
using trace::use;

Type Place::type() const { return use(*this).type(); }

Place Place::part(std::uint32_t index) const { return as_place(builder().member(use(*this), index)); }

Place Place::element(Value index, Bounds bounds, Where where) const {
  trace::at(where);
  return as_place(builder().element(use(*this), trace::Tracer::current().pinned(use(index)), bounds));
}

Value Place::length() const {
  return as_value(builder().add({.code = ir::Code::length, .type = Type::u32, .operands = {use(*this)}}));
}

Value Place::load() const { return as_value(builder().load(use(*this))); }

void Place::store(Value value) const { builder().store(use(*this), use(value)); }

Value Place::atomic(AtomicOp op, Value operand, MemoryOrder order, Value expected) const {
  ir::Node node{.code = ir::Code::atomic, .operands = {use(*this)}, .atomic = op, .order = order};
  if (op != AtomicOp::store) node.type = type();
  if (op != AtomicOp::load) node.operands.push_back(use(operand));
  if (op == AtomicOp::compare_exchange) node.operands.push_back(use(expected));
  return as_value(builder().add(std::move(node)));
}

namespace detail {

Handle Handle::part(std::uint32_t index) const {
  return {value.empty() ? Value() : value.part(index), place.empty() ? Place() : place.part(index)};
}

Handle Handle::element(Value index, Bounds bounds, Where where) const {
  const Place element = place.element(index, bounds, where);
  return {element.load(), element};
}

}  // namespace detail

namespace trace {
namespace {

std::uint64_t add_parameter(ir::Parameter parameter) {
  std::vector<ir::Parameter>& parameters = builder().module().parameters;
  parameters.push_back(parameter);
  return parameters.size() - 1;
}

/// An item may be the same memory as another that is written.
bool never_changes(Place place) {
  const ir::Module& module = builder().module();
  const ir::Node& root = module[ir::root_of(module, use(place))];
  if (root.code != ir::Code::parameter) return false;
  const ir::Parameter& parameter = module.parameters[root.value];
  return !parameter.writable && parameter.kind != ParameterKind::item;
}

}  // namespace

Place parameter(ParameterKind kind, Type type, bool writable) {
  return as_place(builder().add({.code = ir::Code::parameter,
                                 .type = kind == ParameterKind::global ? Type::array_of(type, 0) : type,
                                 .value = add_parameter({kind, type, writable})}));
}

Value spec_parameter(Type type) {
  return as_value(
      builder().add({.code = ir::Code::spec, .type = type, .value = add_parameter({ParameterKind::spec, type})}));
}

Place variable(Value initial) { return as_place(builder().variable_holding(use(initial))); }

Place shared(Type element, Value length, bool zeroed, Where where) {
  at(where);
  // A negative length comes out too large for any device.
  const Value count = saturate(as_value(ir::bits_of(use(length))), Type::u32);
  return as_place(builder().add({.code = ir::Code::shared,
                                 .type = Type::array_of(element, 0),
                                 .operands = {use(count)},
                                 .value = zeroed ? 1U : 0U}));
}

Value element(Value array, Place origin, Value index, Where where) {
  at(where);
  index = as_value(Tracer::current().pinned(use(index)));
  const auto part = use(saturate(index, Type::i64)).constant();
  if (part && *part < array.type().parts()) return array.part(static_cast<std::uint32_t>(*part));
  const Place source = !origin.empty() && never_changes(origin) ? origin : variable(array);
  return source.element(index, Bounds::fault, where).load();
}

}  // namespace trace
}  // namespace weft
