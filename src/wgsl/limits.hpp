// What keeps the time, memory and stack of a compilation bounded. docs/wgsl.md states these.
#pragma once

#include <cstddef>

namespace weft::wgsl {

constexpr std::size_t max_source_bytes = std::size_t{4} << 20;
/// Of statements, where each `else if` is a level; and, apart from that, of expressions.
constexpr std::size_t max_nesting = 512;
constexpr std::size_t max_type_nesting = 64;
/// Of a struct, a parameter list or a switch.
constexpr std::size_t max_members = 4096;
/// In one place; and of extensions.
constexpr std::size_t max_attributes = 64;
constexpr std::size_t max_type_bytes = 0xffff'ffff;
constexpr std::size_t max_constant_scalars = std::size_t{1} << 14;
/// Of a variable that is not a binding. Devices have lower limits of their own.
constexpr std::size_t max_variable_bytes = std::size_t{16} << 20;
/// The steps whose number the length of the source does not bound: scalars of constants, edges of graphs and the like.
constexpr std::size_t max_work = std::size_t{1} << 23;
/// Of an entry point once every call is inlined.
constexpr std::size_t max_inlined_nodes = std::size_t{1} << 19;
constexpr std::size_t max_inlined_nesting = 1000;

}  // namespace weft::wgsl
