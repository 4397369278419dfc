#include "ir/passes/passes.hpp"
#include "ir/rewriter.hpp"

namespace weft::ir {

Module read_sizes(const Module& module) {
  return rewrite_nodes(module, [&](Builder& b, Node node) {
    const bool is_size = node.input == Input::items || node.input == Input::tiles || node.input == Input::groups;
    if (node.code != Code::argument || !is_size) return b.add(std::move(node));
    SizeWord word = size_groups;
    if (node.input != Input::groups) word = node.input == Input::items ? size_items : size_tiles;
    return read_launch_word(b, b.argument(Input::sizes), word);
  });
}

}  // namespace weft::ir
