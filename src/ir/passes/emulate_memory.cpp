#include "ir/passes/passes.hpp"
#include "ir/rewriter.hpp"

namespace weft::ir {
namespace {

/// An update at the address of another access.
Expr update(Builder& b, Node at, AtomicOp op, Type type, std::initializer_list<Id> operands) {
  at.code = Code::update;
  at.type = op == AtomicOp::store ? Type::none : type;
  at.atomic = op;
  at.operands.resize(value_operand);
  at.operands.insert(at.operands.end(), operands);
  return b.add(std::move(at));
}

/// Works on the word that holds the bytes. Another thread may own the rest of it, so a write must be atomic.
Id narrow_access(Builder& b, Node node) {
  const Expr memory = b[node.operands[memory_operand]];
  const Expr index = b[node.operands[index_operand]];
  const std::uint32_t mask = (1U << 8 * node.access.size) - 1;
  Expr byte;
  if (memory.node().code == Code::buffer) {
    const Expr address = memory.operand(0) + (convert(index, Type::u64) * node.access.stride) + node.access.offset;
    byte = convert(address, Type::u32);
    node.operands[memory_operand] = b.add({.code = Code::buffer,
                                           .operands = {address & ~std::uint64_t{3}},
                                           .value = memory.node().value,
                                           .access = {.size = 4}});
    node.operands[index_operand] = b.u32(0);
  } else {
    byte = index * node.access.size;
    node.operands[index_operand] = byte / 4;
  }
  node.access = {.stride = 4, .size = 4};
  const Expr shift = (byte % 4) * 8;
  if (node.code == Code::read) return (b.add(node) >> shift) & mask;
  update(b, node, AtomicOp::bit_and, Type::u32, {~(mask << shift)});
  update(b, node, AtomicOp::bit_or, Type::u32, {b[node.operands[value_operand]] << shift});
  return 0;
}

Id float_update(Builder& b, Node node, Type type) {
  const Type word = word_type(node.access.size);
  if (node.atomic <= AtomicOp::compare_exchange) {
    for (std::size_t i = value_operand; i < node.operands.size(); ++i) node.operands[i] = bits_of(b[node.operands[i]]);
    if (node.atomic == AtomicOp::store) return b.add(std::move(node));
    node.type = word;
    return bitcast(b.add(std::move(node)), type);
  }
  const Op op = node.atomic == AtomicOp::add ? Op::add : (node.atomic == AtomicOp::min ? Op::min : Op::max);
  Node first_look = node;
  first_look.order = MemoryOrder::relaxed;
  const Expr seen = b.variable_holding(update(b, first_look, AtomicOp::load, word, {}));
  b.inside(b.add_loop(), 0, [&] {
    const Expr expected = b.load(seen);
    const Expr desired = bits_of(apply(op, bitcast(expected, type), b[node.operands[value_operand]]));
    const Expr found = update(b, node, AtomicOp::compare_exchange, word, {desired, expected});
    b.jump_if(equal(found, expected), Code::break_);
    b.store(seen, found);
  });
  return bitcast(b.load(seen), type);
}

}  // namespace

Module emulate_memory(const Module& module, const Target& target) {
  return rewrite_nodes(module, [&](Builder& b, Node node) -> Id {
    if (!target.narrow_memory && node.access.size < 4) {
      if (is_access(node.code)) return narrow_access(b, std::move(node));
      if (node.code == Code::shared_array) {
        node.value = ((node.value * node.access.size) + 3) / 4;
        node.access.size = 4;
      }
    }
    if (node.code == Code::update) {
      const Type type = node.atomic == AtomicOp::store ? b[node.operands[value_operand]].type() : node.type;
      const bool is_native = target.float_atomic_add && type == Type::f32 && node.atomic == AtomicOp::add &&
                             b[node.operands[memory_operand]].node().code == Code::buffer;
      if (type.is_float() && !is_native) return float_update(b, std::move(node), type);
    }
    return b.add(std::move(node));
  });
}

}  // namespace weft::ir
