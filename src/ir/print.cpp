#include "ir/print.hpp"

#include <fmt/format.h>

#include "ir/evaluate.hpp"

namespace weft::ir {
namespace {

constexpr std::array kinds{"value", "spec", "item", "global"};
constexpr std::array builtins{"group_id",     "groups",      "thread_id",          "threads",
                              "thread_index", "subgroup_id", "subgroup_thread_id", "subgroup_threads",
                              "item_id",      "items"};
constexpr std::array atomics{"load", "store", "exchange", "compare_exchange", "add", "min", "max", "and", "or", "xor"};
constexpr std::array orders{"relaxed", "acquire", "release", "acquire_release"};
constexpr std::array bounds{"fault", "ignore", "unchecked"};
constexpr std::array scopes{"subgroup", "group"};
constexpr std::array collectives{"reduce", "inclusive_scan", "exclusive_scan"};
constexpr std::array inputs{"address", "length", "count", "bytes",  "items", "head",
                            "tiles",   "groups", "sizes", "report", "block"};

const char* name_of(const auto& names, auto value) { return names.at(static_cast<std::size_t>(value)); }

std::string operand_text(const Module& module, Id id) {
  const Node& node = module[id];
  if (node.code != Code::constant) return fmt::format("%{}", id);
  if (node.type.is_aggregate()) return "zeros";
  if (node.type == Type::boolean) return node.value != 0 ? "true" : "false";
  if (node.type.is_float()) return fmt::format("{:#}", to_double(node.type, node.value));
  return node.type.is_signed() ? fmt::to_string(sign_extend(node.type, node.value)) : fmt::to_string(node.value);
}

std::string details(const Node& node) {
  const Access& access = node.access;
  const auto where = [&] {
    return fmt::format("{} bytes at index * {} + {}", access.size, access.stride, access.offset);
  };
  const auto how = [&] { return fmt::format("{}, {}", name_of(atomics, node.atomic), name_of(orders, node.order)); };
  switch (node.code) {
    case Code::extract:
    case Code::member:
    case Code::spec:
    case Code::parameter:
    case Code::shuffle_up:
    case Code::ballot: return fmt::to_string(node.value);
    case Code::builtin: return fmt::format("{} {}", name_of(builtins, node.builtin), node.value);
    case Code::shared: return node.value != 0 ? "zeroed" : "uninitialized";
    case Code::element:
    case Code::in_bounds: return name_of(bounds, node.bounds);
    case Code::atomic: return how();
    case Code::barrier: return name_of(scopes, node.scope);
    case Code::collective: return fmt::format("{} {}", name_of(collectives, node.collective), traits(node.op).name);
    case Code::argument: return fmt::format("{} {} at {}", name_of(inputs, node.input), node.value, access.offset);
    case Code::buffer: return fmt::format("tag {}, {} past a multiple of {}", node.value, access.offset, access.size);
    case Code::local_array:
    case Code::shared_array: return fmt::format("{} cells of {} bytes", node.value, access.size);
    case Code::read:
    case Code::write: return where();
    case Code::update: return how() + ", " + where();
    default: return {};
  }
}

void print_block(const Module& module, BlockId block, std::size_t depth, std::string& text) {
  const std::string indent(2 * depth, ' ');
  for (const Id id : module.blocks[block]) {
    const Node& node = module[id];
    text += indent;
    if (node.type != Type::none) {
      text += fmt::format("%{}: {} = ", id, node.type.name());
    } else if (traits(node.code).effect != Effect::effect) {
      text += fmt::format("%{} = ", id);
    }
    text += node.code == Code::compute ? traits(node.op).name : traits(node.code).name;
    for (std::size_t i = 0; i < node.operands.size(); ++i) {
      text += (i == 0 ? " " : ", ") + operand_text(module, node.operands[i]);
    }
    if (const std::string more = details(node); !more.empty()) text += " [" + more + "]";
    if (has_blocks(node.code)) {
      text += " {\n";
      print_block(module, node.blocks[0], depth + 1, text);
      if (!module.blocks[node.blocks[1]].empty()) {
        text += indent + (node.code == Code::if_ ? "} else {\n" : "} step {\n");
        print_block(module, node.blocks[1], depth + 1, text);
      }
      text += indent + "}";
    }
    text += '\n';
  }
}

}  // namespace

std::string to_text(const Module& module) {
  std::vector<std::string> parameters;
  parameters.reserve(module.parameters.size());
  for (const Parameter& parameter : module.parameters) {
    parameters.push_back(fmt::format("{}{} {}", parameter.writable ? "writable " : "", name_of(kinds, parameter.kind),
                                     parameter.type.name()));
  }
  std::string text = fmt::format("kernel {}({}) {{\n", module.name, fmt::join(parameters, ", "));
  print_block(module, root_block, 1, text);
  return text + "}\n";
}

}  // namespace weft::ir
