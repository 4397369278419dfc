// The IR: one kernel, as structured SSA.
//
// A module is a tree of blocks, each a list of nodes. A node is visible from where it stands to the end of its
// block; constants stand in no block and are visible everywhere. There are no phis: a value leaves a branch or
// goes round a loop through a variable. There are no functions: front ends inline.
//
// Front ends write the *source form*, which has aggregates and places (typed locations). `lower` turns it into the
// *machine form* that back ends translate, in which:
//   - every value is a bool, u32, i32, u64, i64, f32 or f64, or the words of one wide access (u32[2] or u32[4]);
//   - the only places are scalar variables, and all other memory is reached by read, write and update;
//   - no operand is one for which hardware disagrees with weft/op.hpp: divisors are safe, shift counts are below the
//     width, and floats are in range of the integer that they convert to;
//   - a group is one-dimensional, and the only builtins are group_id, groups, thread_index, subgroup_id and
//     subgroup_thread_id.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ir/hash.hpp"
#include "weft/op.hpp"
#include "weft/type.hpp"

// X(name, effect, form). A comment gives the operands, then the node's other fields in brackets.
// clang-format off
#define WEFT_IR_CODES(X)                                                                                             \
  /* Values */                                                                                                       \
  X(constant, pure, both)          /* [value: the bits, zero-extended]; an aggregate constant is all zeros */        \
  X(compute, pure, both)           /* operands of [op], all scalars [value: 1 if a GPU's approximation will do] */   \
  X(compose, pure, both)           /* every part */                                                                  \
  X(extract, pure, both)           /* aggregate [value: the part] */                                                 \
  X(builtin, pure, both)           /* [builtin, value: the axis] */                                                  \
  X(spec, pure, source)            /* [value: the parameter] */                                                      \
  X(uniform, pure, both)           /* a scalar that is promised to be equal across the group */                      \
  /* Places. The node's type is that of what is stored there. */                                                     \
  X(parameter, pure, source)       /* [value: the parameter]; an array of no stated length if it is a global */      \
  X(variable, fresh, both)         /* one a thread; undefined until stored to */                                     \
  X(shared, fresh, source)         /* length [value: 1 if zeroed]; an array of no stated length, one a group */      \
  X(member, pure, source)          /* place [value: the part] */                                                     \
  X(element, pure, source)         /* place, index of any integer type [bounds] */                                   \
  X(length, pure, source)          /* place; gives a u32 */                                                          \
  X(load, fresh, both)             /* place */                                                                       \
  X(store, effect, both)           /* place, value */                                                                \
  X(atomic, effect, source)        /* place, operand, expected [atomic, order]; unused operands are left off */      \
  /* Control flow. A jump ends its block. */                                                                         \
  X(if_, effect, both)             /* condition [blocks: then, else] */                                              \
  X(loop, effect, both)            /* [blocks: body, step]; step follows body or continue_, and sees none of it */   \
  X(break_, effect, both)                                                                                            \
  X(continue_, effect, both)                                                                                         \
  X(return_, effect, both)                                                                                           \
  X(barrier, effect, both)         /* [scope]; also orders the memory accesses of the threads that it joins */       \
  /* Across the active threads of a subgroup */                                                                      \
  X(ballot, fresh, both)           /* condition [value: which 32 threads]; gives a u32 */                            \
  X(shuffle, fresh, both)          /* scalar, the u32 subgroup_thread_id to take it from */                          \
  X(shuffle_up, fresh, both)       /* scalar [value: how many threads earlier]; the first threads get anything */    \
  X(broadcast_first, fresh, both)  /* scalar */                                                                      \
  X(collective, fresh, both)       /* scalar [op, collective] */                                                     \
  /* To the host. The u32 first operand picks one of the module's messages, and the others fill it in. */            \
  X(print, effect, source)                                                                                           \
  X(fault, effect, source)                                                                                           \
  X(in_bounds, pure, source)       /* index, length, culprit, whether it may fault [bounds, value: the message] */   \
  /* Memory after lowering */                                                                                        \
  X(argument, pure, machine)       /* a u32 or u64 from the launch [input, value: the parameter, access.offset] */   \
  X(buffer, pure, machine)         /* u64 address [value: a tag, equal for buffers that may overlap; access] */      \
  X(local_array, fresh, machine)   /* [value: cells, access.size: bytes a cell]; one a thread */                     \
  X(shared_array, fresh, machine)  /* [value: cells, access.size: bytes a cell]; one a group */                      \
  /* Each of these touches memory only if its guard is true, and otherwise gives zero. */                            \
  X(read, fresh, machine)          /* memory, index, guard [access]; fewer than 4 bytes are zero-extended */         \
  X(write, effect, machine)        /* memory, index, guard, value [access] */                                        \
  X(update, effect, machine)       /* memory, index, guard, operand, expected [access, atomic, order] */
// clang-format on

namespace weft::ir {

enum class Code : std::uint8_t {
#define WEFT_IR_CODE_NAME(name, effect, form) name,
  WEFT_IR_CODES(WEFT_IR_CODE_NAME)
#undef WEFT_IR_CODE_NAME
};

enum class Effect : std::uint8_t {
  pure,   ///< Equal nodes may be merged, and unused ones dropped.
  fresh,  ///< Unused nodes may be dropped.
  effect
};

enum class Form : std::uint8_t { source, machine, both };

using Id = std::uint32_t;       ///< An index into Module::nodes. 0 is no node.
using BlockId = std::uint32_t;  ///< An index into Module::blocks.
constexpr BlockId root_block = 0;

/// What the launch supplies to an `argument` node.
enum class Input : std::uint8_t {
  address,        ///< Of a parameter's memory. A value that the host holds is first copied to the device.
  length,         ///< Of a global.
  count,          ///< The address of the word that counts a global.
  bytes,          ///< Four bytes of a value.
  items,          ///< The count of an item kernel.
  head,           ///< The items before the first tile of a widened item kernel.
  tiles,          ///< How many tiles follow them.
  groups,         ///< Of a folded grid; the parameter is the axis.
  sizes,          ///< The address of the items, tiles and groups of an indirect launch.
  report,         ///< The address for faults and prints.
  argument_block  ///< The address of all other arguments, when there are too many to pass directly.
};

/// An access touches `size` bytes at `memory + index * stride + offset`, a sum that does not wrap.
/// The index is a u32 or a u64. In an array it is a u32, `stride` is the cell's size and `offset` is 0.
/// Every access is aligned to its own size.
///
/// On a `buffer` node, the address is known to be `offset` past a multiple of `size`.
struct Access {
  std::uint64_t offset = 0;
  std::uint32_t stride = 0;
  std::uint32_t size = 0;

  friend bool operator==(const Access&, const Access&) = default;
};

/// Positions among the operands of read, write and update.
enum AccessOperand : std::uint8_t { memory_operand, index_operand, guard_operand, value_operand, expected_operand };

struct Node {
  Code code = Code::constant;
  Type type = {};
  std::vector<Id> operands = {};
  std::uint64_t value = 0;
  Op op = {};
  Builtin builtin = {};
  Bounds bounds = {};
  AtomicOp atomic = {};
  MemoryOrder order = {};
  Scope scope = {};
  Collective collective = {};
  Input input = {};
  Access access = {};
  std::array<BlockId, 2> blocks = {};
  std::uint32_t site = 0;  ///< An index into Module::sites.
  BlockId parent = root_block;
};

/// A line of the user's source.
struct Site {
  std::string file;
  std::uint32_t line = 0;

  std::string text() const;
};

/// What a print or a fault says: one `{}` for each type.
struct Message {
  std::uint32_t site = 0;
  std::string format;
  std::vector<Type> types;
};

struct Parameter {
  ParameterKind kind = ParameterKind::value;
  Type type;  ///< Of the value, or of one element.
  bool writable = false;
};

/// A run of bytes that the launch puts in the argument block.
struct Slot {
  Input input = {};
  std::uint32_t parameter = 0;
  std::uint32_t source_offset = 0;  ///< Within the value, for Input::bytes.
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
};

/// What lowering decided, and a launch must follow.
struct Layout {
  std::uint32_t threads = 0;        ///< In a group.
  std::uint32_t subgroup_size = 0;  ///< 0 if the kernel does not depend on it.
  std::uint32_t tile_items = 0;  ///< The items that one group of a widened item kernel takes; 0 if it is not widened.
  std::vector<Slot> slots;       ///< After lowering, an `argument` node's access.offset is into this block.
  std::uint32_t argument_bytes = 0;
  bool arguments_in_memory = false;  ///< The kernel gets only the block's address, as its one argument.
  std::uint32_t fault_words = 0;     ///< See ir/report.hpp.
  bool prints = false;
  bool huge_globals = false;  ///< One may have `huge_length` elements or more.
};

/// In a shorter global, indices that are near each other cannot be in range on both sides of their wrap to 0.
constexpr std::uint64_t huge_length = std::uint64_t{1} << 31;

/// All of a module but its code.
struct Interface {
  std::string name;
  bool per_item = false;  ///< An item kernel rather than a group kernel.
  bool fast_math = false;
  std::vector<Parameter> parameters;
  std::vector<Site> sites = {Site{}};  ///< The first is the kernel's own.
  std::vector<Message> messages;
  Layout layout;
};

struct Module : Interface {
  std::vector<Node> nodes = {Node{}};
  std::vector<std::vector<Id>> blocks = {{}};

  const Node& operator[](Id id) const { return nodes[id]; }
  const Node& operand(const Node& node, std::size_t index) const { return nodes[node.operands[index]]; }
};

struct CodeTraits {
  std::string_view name;
  Effect effect;
  Form form;
};
const CodeTraits& traits(Code code);

struct OpTraits {
  enum Domain : std::uint8_t { any, number, integer, real, bits };
  enum Result : std::uint8_t { same, truth, given };

  std::string_view name;
  std::size_t operands;
  Domain domain;
  Result result;

  bool accepts(Type type) const;
};
const OpTraits& traits(Op op);

inline bool has_blocks(Code code) { return code == Code::if_ || code == Code::loop; }
inline bool is_jump(Code code) { return code == Code::break_ || code == Code::continue_ || code == Code::return_; }
inline bool is_access(Code code) { return code == Code::read || code == Code::write || code == Code::update; }
inline bool is_subgroup_operation(Code code) { return code >= Code::ballot && code <= Code::collective; }

/// Calls `visit(id, node)` on each node of a block, and of the blocks inside it, in program order.
template <class Visit>
void walk(const Module& module, BlockId block, const Visit& visit) {
  for (const Id id : module.blocks[block]) {
    const Node& node = module[id];
    visit(id, node);
    if (!has_blocks(node.code)) continue;
    for (const BlockId inner : node.blocks) walk(module, inner, visit);
  }
}

template <class Predicate>
bool contains(const Module& module, BlockId block, const Predicate& matches) {
  bool found = false;
  walk(module, block, [&](Id, const Node& node) { found = found || matches(node); });
  return found;
}

/// The parameter, variable or shared array that a place is part of.
Id root_of(const Module& module, Id place);

/// Covers what a node computes, and not where it stands.
Hash hash(const Node& node);
/// Covers the code and the parameters, and not names, sites or messages.
Hash hash_code(const Module& module);
/// Covers everything.
Hash hash(const Module& module);

}  // namespace weft::ir
