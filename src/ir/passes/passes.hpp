// The passes, in the order that lower.cpp runs them. Each gives a new module, and is in the file of its name.
#pragma once

#include "ir/lower.hpp"

namespace weft::ir {

/// Drops nodes and stores whose values nothing uses. Works on both forms.
Module remove_dead_code(const Module& module);

/// Forwards stores to the loads of scalar variables, and turns short branches into selects and guards.
Module simplify(const Module& module);

/// Makes constants of Spec values, the group's size and the subgroup's.
Module specialize(const Module& module, const Variant& variant, const Target& target);

/// Fills zeroed group memory with zeros.
Module zero_shared(const Module& module);

/// Splits aggregates into scalars, and places into variables and guarded accesses.
Module scalarize(const Module& module, const Variant& variant, const Target& target);

/// Hands an item kernel's items to threads, several to each where that makes accesses wider.
Module map_items(const Module& module, const Variant& variant, const Target& target);

/// Drops the bounds checks that cannot fail, and makes the others raise faults.
Module check_bounds(const Module& module);

/// Raises a fault if the driver has cut a loop short.
Module detect_cut_loops(const Module& module);

/// Turns faults and prints into writes to the launch's report.
Module write_reports(const Module& module);

/// Derives the kernel's view of the grid from the device's.
Module map_grid(const Module& module, const Variant& variant);

/// Has an indirect launch read its items, tiles and groups from memory.
Module read_sizes(const Module& module);

/// Holds 8- and 16-bit values in 32 bits.
Module promote_narrow(const Module& module, const Target& target);

/// Builds the scans and reductions that a whole subgroup runs from shuffles.
Module expand_collectives(const Module& module);

/// Builds the float functions from arithmetic, except those that the target approximates well enough.
Module expand_math(const Module& module, const Target& target);

/// Guards the operands for which hardware disagrees with the language, and builds the rare operations from others.
Module define_arithmetic(const Module& module, const Target& target);

/// Builds the operations that a driver gets wrong from others.
Module avoid_driver_faults(const Module& module, const DriverFaults& faults);

/// Hides from a driver which conditions are made of the same parts.
Module separate_conditions(const Module& module);

/// Hides from a driver which signed and unsigned comparisons are of the same numbers.
Module separate_comparisons(const Module& module);

/// Hides from a driver where it could work in integers of another width.
Module hide_widths(const Module& module);

/// Fuses a product into the one sum that uses it. Back ends do no more than this to float arithmetic.
Module contract_floats(const Module& module);

/// Reads the small values that are in device memory once, at the start.
Module hoist_values(const Module& module);

/// Merges accesses to neighbouring bytes into wide ones.
Module coalesce(const Module& module, const Target& target);

/// Builds narrow accesses and float atomics from 32- and 64-bit ones, where the target lacks them.
Module emulate_memory(const Module& module, const Target& target);

/// Moves a constant that is added to an index into the offset of the access.
Module fold_offsets(const Module& module);

/// Gives each argument that is still used its place in the argument block.
Module lay_out_arguments(const Module& module, const Target& target);

}  // namespace weft::ir
