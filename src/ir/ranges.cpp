#include "ir/ranges.hpp"

#include <algorithm>
#include <bit>

#include "ir/evaluate.hpp"

namespace weft::ir {
namespace {

std::uint64_t all_ones(Type type) { return wrap(type, ~std::uint64_t{0}); }

}  // namespace

Id Ranges::without_bitcasts(Id id) const {
  const Node& node = module_[id];
  return node.code == Code::compute && node.op == Op::bitcast ? node.operands[0] : id;
}

void Ranges::assume(Id condition, bool holds) {
  const Node& node = module_[condition];
  if (node.code == Code::uniform) assume(node.operands[0], holds);
  if (node.code != Code::compute) return;
  if (node.op == Op::bit_not) {
    assume(node.operands[0], !holds);
  } else if (node.op == (holds ? Op::bit_and : Op::bit_or)) {
    for (const Id operand : node.operands) assume(operand, holds);
  } else if (node.op == Op::less || node.op == Op::less_equal) {
    const Type type = module_.operand(node, 0).type;
    const Id low = node.operands[holds ? 0 : 1];
    const Id high = node.operands[holds ? 1 : 0];
    if (!type.is_integer() || highest(low) > highest_integer(type)) return;
    facts_.push_back({without_bitcasts(low), without_bitcasts(high), (node.op == Op::less) == holds});
  }
}

bool Ranges::is_below(Id index, Id length) const {
  const std::uint64_t bound = highest(index);
  if (bound > highest_integer(module_[index].type)) return false;
  if (module_[length].code == Code::constant && bound < module_[length].value) return true;
  return std::ranges::any_of(facts_, [&](const Fact& fact) {
    return fact.strict && fact.low == without_bitcasts(index) && fact.high == without_bitcasts(length);
  });
}

std::uint64_t Ranges::highest(Id id, int depth) const {
  const Node& node = module_[id];
  if (node.code == Code::constant) return node.value;
  std::uint64_t bound = all_ones(node.type);
  if (depth == 0 || !node.type.is_integer()) return bound;

  const Layout& layout = module_.layout;
  if (node.code == Code::compute) bound = std::min(bound, highest_computed(node, depth - 1));
  if (node.code == Code::read && node.access.size < 4) bound = (1U << 8 * node.access.size) - 1;
  if (node.code == Code::builtin && layout.threads != 0 && layout.subgroup_size != 0) {
    if (node.builtin == Builtin::thread_index) bound = layout.threads - 1;
    if (node.builtin == Builtin::subgroup_thread_id) bound = layout.subgroup_size - 1;
    if (node.builtin == Builtin::subgroup_id) bound = (layout.threads - 1) / layout.subgroup_size;
  }
  for (const Fact& fact : facts_) {
    if (fact.low == id) bound = std::min(bound, highest(fact.high, depth / 2) - (fact.strict ? 1 : 0));
  }
  return bound;
}

std::uint64_t Ranges::highest_computed(const Node& node, int depth) const {
  const std::uint64_t unknown = all_ones(node.type);
  const Type type = module_[node.operands.back()].type;
  if (type == Type::boolean) return 1;
  if (!type.is_integer()) return unknown;
  const std::uint64_t a = highest(node.operands[node.op == Op::select ? 1 : 0], depth);
  const std::uint64_t b = node.operands.size() == 1 ? a : highest(node.operands.back(), depth);
  const bool non_negative = std::max(a, b) <= highest_integer(type);
  const bool by_constant = module_[node.operands.back()].code == Code::constant;
  switch (node.op) {
    case Op::add: return b <= unknown - a ? a + b : unknown;
    case Op::mul: return a == 0 || b <= unknown / a ? a * b : unknown;
    case Op::bit_and: return std::min(a, b);
    case Op::bit_or:
    case Op::bit_xor: return std::max(a, b) > unknown / 2 ? unknown : std::bit_ceil(std::max(a, b) + 1) - 1;
    case Op::select:
    case Op::max: return std::max(a, b);
    case Op::bitcast: return a;
    default: break;
  }
  if (!non_negative) return unknown;
  switch (node.op) {
    case Op::convert: return a;
    case Op::min: return std::min(a, b);
    case Op::div: return by_constant && b != 0 ? a / b : a;
    case Op::rem: return b == 0 ? 0 : std::min(a, b - 1);
    case Op::shift_right: return by_constant ? a >> b % type.bits() : a;
    default: return unknown;
  }
}

std::vector<std::uint8_t> known_trailing_zeros(const Module& module) {
  std::vector<std::uint8_t> zeros(module.nodes.size());
  for (Id id = 1; id < zeros.size(); ++id) {
    const Node& node = module[id];
    if (!node.type.is_integer()) continue;
    int count = node.code == Code::constant ? std::countr_zero(node.value) : 0;
    if (node.code == Code::compute) {
      const int a = zeros[node.operands[node.op == Op::select ? 1 : 0]];
      const int b = zeros[node.operands.back()];
      switch (node.op) {
        case Op::mul: count = a + b; break;
        case Op::bit_and: count = std::max(a, b); break;
        case Op::shift_left: count = a; break;
        case Op::add:
        case Op::sub:
        case Op::negate:
        case Op::min:
        case Op::max:
        case Op::bit_or:
        case Op::bit_xor:
        case Op::select:
        case Op::convert:
        case Op::bitcast: count = std::min(a, b); break;
        default: break;
      }
    }
    zeros[id] = static_cast<std::uint8_t>(std::min(count, static_cast<int>(node.type.bits())));
  }
  return zeros;
}

}  // namespace weft::ir
