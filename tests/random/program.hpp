// A random kernel, as a tree of its own. `evaluate` runs it with host arithmetic, and `run` traces and launches it.
// A program has one right result: it has no races, and does nothing to floats that devices may do differently.
#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "weft/device.hpp"
#include "weft/function_ref.hpp"
#include "weft/op.hpp"
#include "weft/type.hpp"

namespace weft::test::random {

using Bits = std::uint64_t;         ///< A scalar, zero-extended.
using Scalars = std::vector<Bits>;  ///< Any value, flattened.
using Register = std::uint32_t;     ///< Names the result of one statement. 0 is none.
/// Holds the item's id or the thread's global id from the start.
constexpr Register own_number = 1;

enum class Storage : std::uint8_t { variable, shared, value, device_value, spec, item, global };

/// A parameter, a variable or an array in group memory.
struct Object {
  Storage storage = {};
  Type type = {};            ///< Of one element, if it has a length.
  std::uint32_t length = 1;  ///< Of a global or a shared array; for an item, the count of items.
  bool writable = false;
  std::size_t memory = 0;    ///< The first object that is the same memory; usually this one.
  std::uint32_t offset = 0;  ///< Of a slice in its buffer.
  Scalars initial = {};

  bool is_indexed() const { return storage == Storage::shared || storage == Storage::global; }
  bool is_parameter() const { return storage >= Storage::value; }
};

/// Down into an aggregate, by `index` if there is one and otherwise by `part`.
struct Step {
  std::uint32_t part = 0;
  Register index = 0;
  Bounds bounds = {};
};

struct Path {
  std::size_t object = 0;
  std::vector<Step> steps = {};
};

// X(name) and the operands of each kind of statement.
// clang-format off
#define WEFT_RANDOM_KINDS(X)                                                                \
  X(constant) X(builtin) X(compute) X(saturate) X(compose) X(extract)                       \
  X(pick)                                        /* array, index */                         \
  X(declare) X(load) X(store)                                                               \
  X(atomic)                                      /* operand, expected */                    \
  X(if_)                                         /* condition */                            \
  X(for_)                                        /* begin, end, step; gives the counter */  \
  X(loop) X(break_) X(continue_) X(return_) X(barrier)                                      \
  X(ballot) X(broadcast_first) X(subgroup_collective)                                       \
  X(shuffle) X(group_broadcast)                  /* value, thread */                        \
  X(group_collective)                            /* value, initial */
// clang-format on

enum class Kind : std::uint8_t {
#define WEFT_RANDOM_KIND(name) name,
  WEFT_RANDOM_KINDS(WEFT_RANDOM_KIND)
#undef WEFT_RANDOM_KIND
};

struct Statement;
using Block = std::vector<Statement>;

struct Statement {
  Kind kind = {};
  Type type = {};  ///< Of the result, if there is one.
  std::vector<Register> operands = {};
  Op op = {};
  AtomicOp atomic = {};
  Collective collective = {};
  Builtin builtin = {};
  Bits number = 0;  ///< A constant's bits, a builtin's axis, or the part to extract.
  Path path = {};
  Block body = {};
  Block otherwise = {};
  Register result = 0;
};

struct Program {
  bool per_item = false;
  std::array<std::uint32_t, 3> threads = {1, 1, 1};  ///< An item kernel counts as one group with a thread an item.
  std::array<std::uint32_t, 3> groups = {1, 1, 1};
  std::vector<Object> objects;
  std::vector<Type> registers = {Type(), Type::u32};
  Block body;

  std::uint32_t group_threads() const { return threads[0] * threads[1] * threads[2]; }
  std::uint32_t all_threads() const { return group_threads() * groups[0] * groups[1] * groups[2]; }
};

/// Uses only what a device with these features can do.
Program generate(std::uint64_t seed, const Features& features);

/// Adds a parameter in which each thread records its registers: all of them, or those that nothing else uses.
/// Its fields are named after them.
Program with_probes(Program program, bool all);

/// A part of the program that still `fails`, and from which no statement can be left out.
Program shrunk(Program program, FunctionRef<bool(const Program&)> fails);

/// What each object holds at the end. Only the entries of items and globals mean anything.
using Memory = std::vector<Scalars>;

/// Adds what it executes to `seen`, by the names that `to_text` gives.
Memory evaluate(const Program& program, std::uint32_t subgroup_size, std::set<std::string>& seen);
/// Fails the test if memory outside a slice changes.
Memory run(const Program& program, const Device& device);
/// The first scalar that the device gets wrong, or the error that it gives; empty if there is none.
std::string disagreement(const Program& program, const Device& device);

std::string to_text(const Program& program);
std::string name_of(const Statement& statement);

/// A scalar inside a type.
struct Leaf {
  Type type;
  std::size_t offset;
  std::string name;  ///< Such as ".a[2]".
};
std::vector<Leaf> leaves_of(Type type);

/// Lays the fields out as a C++ compiler would.
Type struct_of(std::vector<Field> fields, std::size_t least_alignment = 1);

}  // namespace weft::test::random
