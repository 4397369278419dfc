// From the source form to the machine form, for one target and one kind of launch.
#pragma once

#include <array>
#include <vector>

#include "ir/ir.hpp"

namespace weft::ir {

/// How item kernels are widened; see passes/map_items.cpp.
struct Widening {
  std::uint32_t bytes_in_flight = 0;  ///< What each thread should have loading at once. 0 turns widening off.
  bool stage = false;                 ///< Exchange odd-sized items through group memory, so that accesses are dense.
};

/// What a driver's compiler gets wrong.
struct DriverFaults {
  bool broadcast = false;       ///< It crashes on broadcast_first of a float plus a constant.
  bool sign_extension = false;  ///< It miscompares a constant with an i32 that was widened to 64 bits.
  bool zero_factors = false;    ///< Where it can tell that a factor is zero, it takes the product to be zero too.
  bool rounding = false;        ///< Of floats to whole numbers.
  bool atomic_doubles = false;  ///< It crashes on an atomic whose operand is the bits of an f64.
  /// Subgroups stop early if they pass more ordered atomics than others do. Its relaxed atomics are ordered enough.
  bool fences = false;
  bool negation = false;     ///< It takes the lowest integer to change its sign when negated, or by abs.
  bool round_trips = false;  ///< It drops a conversion to a narrower float and back, and so the rounding.
  /// It can take a NaN that it has worked out while compiling to equal itself.
  bool nan_comparisons = false;
  bool widths = false;  ///< Of integers, where it changes them; see passes/hide_widths.cpp.
  /// It can take a branch on a signed comparison to go the way of one on the unsigned comparison of the same numbers.
  bool mixed_comparisons = false;
  bool single_cells = false;  ///< It reads zero from a local array of one cell, if the index is not a constant.
  /// Given both `a & b` and `a | b`, where a subgroup agrees on them, it can take the second to be false.
  bool paired_conditions = false;
  /// It reads an address that is the same for all threads even if none of them is active.
  bool uniform_reads = false;

  bool any() const { return *this != DriverFaults(); }
  bool operator==(const DriverFaults&) const = default;
};

/// What a back end can translate, and what it wants done for it.
struct Target {
  std::uint32_t subgroup_size = 1;  ///< At 1, subgroup operations are lowered away.
  std::uint32_t max_shared_bytes = 0;
  std::uint32_t max_argument_bytes = 0;
  std::uint32_t max_access_bytes = 0;  ///< Neighbouring accesses are merged up to this size; 0 merges none.
  Widening widening;

  bool float64 = true;
  bool int64_atomics = true;
  bool narrow_memory = true;        ///< Reads and writes of 1 and 2 bytes.
  bool float_atomic_add = false;    ///< On f32 in buffers.
  bool f16_conversions = false;     ///< pack_f16 rounds to nearest even, and both ways keep denormals.
  bool min_max_ignore_nan = false;  ///< Float min and max do as weft/op.hpp says.
  bool fused_multiply_add = true;   ///< It is no slower than the two operations.
  bool long_division = true;        ///< It divides 64-bit integers quickly, and rightly.
  bool math_unit = false;           ///< Approximates exp2, log2, sin and the like on f32.
  bool constant_offsets = false;    ///< An access adds a constant to its address for free.
  bool shuffle_up = false;
  bool slow_collectives = false;  ///< Shuffles are faster than its scans and reductions.
  bool cuts_loops = false;        ///< The driver silently ends all loops after a number of iterations.
  bool check_everything = false;  ///< Unchecked accesses are checked too.
  DriverFaults faults = {};
};

/// What a build assumes of one argument.
struct Binding {
  std::uint64_t spec = 0;      ///< The bits of a Spec.
  std::uint8_t alignment = 1;  ///< Of a slice's address.
  std::uint8_t residue = 0;    ///< An item slice's address at the first tile, modulo `wide_access_bytes`.
  std::uint8_t alias = 0;      ///< The first parameter that is the same range; its own number if none is.
  bool on_device = false;      ///< A value that is in device memory.
  bool counted = false;        ///< A global whose length is in device memory.
};

/// What a build assumes of its launches.
struct Variant {
  std::array<std::uint32_t, 3> threads = {1, 1, 1};
  std::uint8_t grid_dimensions = 1;  ///< Axes past this many have one group.
  bool folded = false;               ///< The grid is too large for the device, which runs another with as many groups.
  bool huge_globals = false;         ///< See Layout.
  bool indirect = false;             ///< The size of the launch is in device memory.
  std::vector<Binding> bindings;
};

/// The u32s at Input::sizes. The first three are the grid that the device runs.
enum SizeWord : std::uint8_t { size_grid_x, size_grid_y, size_grid_z, size_groups, size_items, size_tiles, size_words };

constexpr std::uint32_t wide_access_bytes = 16;

/// Throws Unsupported, naming what the target lacks, or CompileError.
Module lower(const Module& source, const Variant& variant, const Target& target);

}  // namespace weft::ir
