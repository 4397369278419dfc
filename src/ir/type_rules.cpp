#include <fmt/format.h>

#include <algorithm>

#include "ir/validate.hpp"

namespace weft::ir {
namespace {

std::string expect(Type found, Type wanted, std::string_view what) {
  if (found == wanted) return {};
  return fmt::format("{} is {}, where {} is needed", what, found.name(), wanted.name());
}

std::string compute_error(const Module& module, const Node& node) {
  const OpTraits& op = traits(node.op);
  if (node.operands.size() != op.operands) return fmt::format("{} takes {} operands", op.name, op.operands);
  const Type type = module[node.operands.back()].type;
  if (!op.accepts(type)) return fmt::format("{} does not apply to {}", op.name, type.name());
  for (std::size_t i = 0; i < op.operands; ++i) {
    const Type found = module.operand(node, i).type;
    if (found != (node.op == Op::select && i == 0 ? Type::boolean : type)) {
      return fmt::format("{} cannot mix {} and {}; cast one of them", op.name, found.name(), type.name());
    }
  }
  const bool bad_bitcast = node.op == Op::bitcast && (node.type.size() != type.size() || !op.accepts(node.type));
  if (!node.type.is_scalar() || bad_bitcast) {
    return fmt::format("cannot {} {} to {}", op.name, type.name(), node.type.name());
  }
  return {};
}

std::string compose_error(const Module& module, const Node& node) {
  if (node.operands.size() != node.type.parts()) {
    return fmt::format("{} has {} parts, not {}", node.type.name(), node.type.parts(), node.operands.size());
  }
  for (std::uint32_t i = 0; i < node.type.parts(); ++i) {
    if (module.operand(node, i).type != node.type.part(i)) {
      return expect(module.operand(node, i).type, node.type.part(i), fmt::format("part {}", i));
    }
  }
  return {};
}

std::string write_error(const Module& module, const Node& node) {
  const Node& root = module[root_of(module, node.operands[0])];
  if (root.code == Code::parameter && !module.parameters[root.value].writable && node.operands.size() > 1) {
    return fmt::format("argument {} is read-only", root.value + 1);
  }
  for (std::size_t i = 1; i < node.operands.size(); ++i) {
    const Type found = module.operand(node, i).type;
    if (found != module.operand(node, 0).type) return expect(found, module.operand(node, 0).type, "the stored value");
  }
  return {};
}

std::string atomic_error(const Module& module, const Node& node) {
  const Type type = module.operand(node, 0).type;
  const bool is_bitwise = node.atomic >= AtomicOp::bit_and;
  if (!type.is_scalar() || type.size() < 4 || (is_bitwise && type.is_float())) {
    return fmt::format("this atomic operation does not apply to {}", type.name());
  }
  const Node& root = module[root_of(module, node.operands[0])];
  const bool is_global = root.code == Code::parameter && module.parameters[root.value].kind == ParameterKind::global;
  if (!is_global && root.code != Code::shared) return "an atomic operation needs an element of a Global or a Shared";
  const bool acquires = node.order == MemoryOrder::acquire || node.order == MemoryOrder::acquire_release;
  const bool releases = node.order == MemoryOrder::release || node.order == MemoryOrder::acquire_release;
  if (node.atomic == AtomicOp::load && releases) return "an atomic load cannot release";
  if (node.atomic == AtomicOp::store && acquires) return "an atomic store cannot acquire";
  return write_error(module, node);
}

std::string collective_error(const Node& node) {
  constexpr std::array ops{Op::add, Op::mul, Op::min, Op::max, Op::bit_and, Op::bit_or, Op::bit_xor};
  if (std::ranges::contains(ops, node.op) && traits(node.op).accepts(node.type)) return {};
  return fmt::format("a subgroup cannot combine {} by {}", node.type.name(), traits(node.op).name);
}

}  // namespace

std::string type_error(const Module& module, const Node& node) {
  const auto operand = [&](std::size_t i) { return module.operand(node, i).type; };
  switch (node.code) {
    case Code::compute: return compute_error(module, node);
    case Code::compose: return compose_error(module, node);
    case Code::store: return write_error(module, node);
    case Code::atomic: return atomic_error(module, node);
    case Code::collective: return collective_error(node);
    case Code::element: return operand(1).is_integer() ? "" : "an index must be an integer, not " + operand(1).name();
    case Code::shared: return expect(operand(0), Type::u32, "the length");
    case Code::shuffle: return expect(operand(1), Type::u32, "the thread to read from");
    case Code::if_:
    case Code::ballot: return expect(operand(0), Type::boolean, "the condition");
    case Code::read:
    case Code::write:
    case Code::update: return expect(operand(guard_operand), Type::boolean, "the guard");
    default: return {};
  }
}

}  // namespace weft::ir
