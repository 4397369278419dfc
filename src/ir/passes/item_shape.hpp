// Decides whether and how an item kernel is widened; see map_items.cpp.
#pragma once

#include <vector>

#include "ir/lower.hpp"

namespace weft::ir {

/// Bytes of an item that the kernel only ever touches as a whole.
struct Cell {
  std::uint64_t offset = 0;
  std::uint32_t size = 0;
};

/// The memory behind one Item parameter, and behind any later one that is the same range.
struct ItemArray {
  std::uint32_t parameter = 0;
  std::uint32_t item_bytes = 0;
  std::vector<Cell> cells;  ///< Those that are touched; if the array is written, every byte is in one.
  bool written = false;
  bool staged = false;
};

struct ItemShape {
  std::uint32_t width = 0;   ///< Items in a chunk.
  std::uint32_t chunks = 0;  ///< For each thread; 0 if the kernel is not widened.
  std::vector<ItemArray> arrays;
};

bool is_item_access(const Module& module, const Node& node);

ItemShape choose_item_shape(const Module& module, const Variant& variant, const Target& target);

}  // namespace weft::ir
