#include <algorithm>
#include <map>
#include <tuple>

#include "ir/passes/passes.hpp"
#include "ir/rewriter.hpp"

namespace weft::ir {
namespace {

/// Sorts addresses first, so that all are aligned, and a value's words into a run.
using Key = std::tuple<bool, Input, std::uint64_t, std::uint64_t>;

Key key_of(const Node& argument) {
  return {argument.type != Type::u64, argument.input, argument.value, argument.access.offset};
}

void append(Layout& layout, const Key& key) {
  const auto& [is_word, input, parameter, source_offset] = key;
  const Slot slot{input, static_cast<std::uint32_t>(parameter), static_cast<std::uint32_t>(source_offset),
                  layout.argument_bytes, is_word ? 4U : 8U};
  layout.argument_bytes += slot.size;
  Slot* last = layout.slots.empty() ? nullptr : &layout.slots.back();
  if (last != nullptr && input == Input::bytes && last->input == input && last->parameter == slot.parameter &&
      last->source_offset + last->size == slot.source_offset) {
    last->size += slot.size;
  } else {
    layout.slots.push_back(slot);
  }
}

}  // namespace

Module lay_out_arguments(const Module& module, const Target& target) {
  std::map<Key, std::uint32_t> offsets;
  walk(module, root_block, [&](Id, const Node& node) {
    if (node.code == Code::argument) offsets[key_of(node)] = 0;
  });
  Layout layout = module.layout;
  for (auto& [key, offset] : offsets) {
    offset = layout.argument_bytes;
    append(layout, key);
  }
  layout.arguments_in_memory = layout.argument_bytes > target.max_argument_bytes;

  Module result = rewrite_nodes(module, [&](Builder& b, Node node) {
    if (node.code != Code::argument) return b.add(std::move(node));
    node.access.offset = offsets.at(key_of(node));
    if (!layout.arguments_in_memory) return b.add(std::move(node));
    const Expr block = b.add({.code = Code::buffer,
                              .operands = {b.argument(Input::argument_block)},
                              .value = module.parameters.size() + 1,
                              .access = {.size = wide_access_bytes}});
    return b.read(block, b.u32(0), {node.access.offset, 1, static_cast<std::uint32_t>(node.type.size())});
  });
  result.layout = std::move(layout);
  return result;
}

}  // namespace weft::ir
