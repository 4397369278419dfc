#include "ir/ir.hpp"

#include <fmt/format.h>

namespace weft::ir {

std::string Site::text() const { return line == 0 ? file : fmt::format("{}:{}", file, line); }

const CodeTraits& traits(Code code) {
#define WEFT_ENTRY(name, effect, form) CodeTraits{#name, Effect::effect, Form::form},
  static constexpr std::array table{WEFT_IR_CODES(WEFT_ENTRY)};
#undef WEFT_ENTRY
  return table[static_cast<std::size_t>(code)];
}

const OpTraits& traits(Op op) {
#define WEFT_ENTRY(name, operands, domain, result) OpTraits{#name, operands, OpTraits::domain, OpTraits::result},
  static constexpr std::array table{WEFT_OPS(WEFT_ENTRY)};
#undef WEFT_ENTRY
  return table[static_cast<std::size_t>(op)];
}

bool OpTraits::accepts(Type type) const {
  switch (domain) {
    case any: return type.is_scalar();
    case number: return type.is_integer() || type.is_float();
    case integer: return type.is_integer();
    case real: return type.is_float();
    case bits: return type.is_integer() || type == Type::boolean;
  }
  return false;
}

Id root_of(const Module& module, Id place) {
  while (module[place].code == Code::member || module[place].code == Code::element) place = module[place].operands[0];
  return place;
}

Hash hash(const Node& node) {
  Hasher hasher;
  hasher.add(node.code, node.type.hash(), node.value, node.op, node.builtin, node.bounds, node.atomic, node.order,
             node.scope, node.collective, node.input, node.access, node.blocks);
  for (const Id operand : node.operands) hasher.add(operand);
  return hasher.finish();
}

Hash hash_code(const Module& module) {
  Hasher hasher;
  hasher.add(module.per_item, module.fast_math, module.layout.threads, module.layout.subgroup_size,
             module.layout.argument_bytes, module.layout.arguments_in_memory, module.layout.huge_globals);
  for (const Parameter& parameter : module.parameters) {
    hasher.add(parameter.kind, parameter.type.hash(), parameter.writable);
  }
  for (const Node& node : module.nodes) hasher.add(hash(node));
  for (const std::vector<Id>& block : module.blocks) hasher.add(hash_bytes(std::as_bytes(std::span(block))));
  return hasher.finish();
}

Hash hash(const Module& module) {
  Hasher hasher;
  hasher.add(hash_code(module)).add_text(module.name);
  for (const Node& node : module.nodes) hasher.add(node.site);
  for (const Site& site : module.sites) hasher.add_text(site.file).add(site.line);
  for (const Message& message : module.messages) {
    hasher.add(message.site).add_text(message.format);
    for (const Type type : message.types) hasher.add(type.hash());
  }
  return hasher.finish();
}

}  // namespace weft::ir
