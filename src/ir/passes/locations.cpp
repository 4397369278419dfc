#include "ir/passes/locations.hpp"

#include <bit>

#include "ir/bytes.hpp"

namespace weft::ir {
namespace {

using Cells = std::array<std::uint64_t, cell_sizes>;

std::size_t cell_class(Type scalar, bool is_local) {
  return static_cast<std::size_t>(std::countr_zero(is_local ? std::max<std::size_t>(scalar.size(), 4) : scalar.size()));
}

/// The cells of each size in the first `parts` parts of a type; in all of it, by default.
Cells cells_in(Type type, bool is_local, std::uint32_t parts = ~0U) {
  Cells cells{};
  parts = std::min(parts, type.parts());
  if (type.is_scalar()) {
    cells[cell_class(type, is_local)] = 1;
  } else if (type.kind() == Type::array) {
    cells = cells_in(type.part(0), is_local);
    for (std::uint64_t& count : cells) count *= parts;
  } else {
    for (std::uint32_t i = 0; i < parts; ++i) {
      const Cells field = cells_in(type.part(i), is_local);
      for (std::size_t c = 0; c < cell_sizes; ++c) cells[c] += field[c];
    }
  }
  return cells;
}

}  // namespace

Location Locations::in_variables(Type type) {
  const Location location{
      .kind = Location::variables, .type = type, .guard = b_.truth(true), .offset = variables_.size()};
  if (type.is_scalar()) variables_.push_back(b_.variable(type));
  for (std::uint32_t i = 0; i < type.parts(); ++i) in_variables(type.part(i));
  return location;
}

Location Locations::in_arrays(Code array, Type type, Type element, std::uint64_t count) {
  Location location{
      .kind = Location::arrays, .type = type, .guard = b_.truth(true), .is_local = array == Code::local_array};
  const Cells cells = cells_in(element, location.is_local);
  for (std::size_t c = 0; c < cell_sizes; ++c) {
    if (cells[c] == 0) continue;
    location.memory[c] =
        b_.add({.code = array, .value = std::max<std::uint64_t>(cells[c] * count, 1), .access = {.size = 1U << c}});
    location.index[c] = b_.u32(0);
  }
  return location;
}

Location Locations::member(Location whole, std::uint32_t part) const {
  if (whole.kind == Location::buffer || whole.kind == Location::argument) {
    whole.offset += whole.type.offset(part);
  } else {
    const Cells before = cells_in(whole.type, whole.is_local, part);
    for (std::size_t c = 0; c < cell_sizes; ++c) {
      if (whole.kind == Location::variables) whole.offset += before[c];
      if (whole.index[c]) whole.index[c] = whole.index[c] + before[c];
    }
  }
  whole.type = whole.type.part(part);
  return whole;
}

Location Locations::element(Location array, Expr index) const {
  const Type element = array.type.part(0);
  if (array.kind == Location::arrays) {
    const Cells cells = cells_in(element, array.is_local);
    for (std::size_t c = 0; c < cell_sizes; ++c) {
      if (array.index[c]) array.index[c] = array.index[c] + (index * cells[c]);
    }
  } else if (const auto stride = static_cast<std::uint32_t>(array.type.offset(1)); array.index[0].constant() == 0) {
    array.index[0] = index;
    array.stride = stride;
  } else {
    array.index[0] = (convert(array.index[0], Type::u64) * array.stride) + (convert(index, Type::u64) * stride);
    array.stride = 1;
  }
  array.type = element;
  return array;
}

Node Locations::access(Code code, const Location& scalar) const {
  const bool in_buffer = scalar.kind == Location::buffer;
  const std::size_t c = in_buffer ? 0 : cell_class(scalar.type, scalar.is_local);
  const std::uint32_t size = in_buffer ? static_cast<std::uint32_t>(scalar.type.size()) : 1U << c;
  return {.code = code,
          .type = code == Code::read ? word_type(size) : Type(),
          .operands = {scalar.memory[c], scalar.index[c], scalar.guard},
          .access = {scalar.offset, in_buffer ? scalar.stride : size, size}};
}

Expr Locations::load_scalar(const Location& scalar) {
  if (scalar.kind == Location::variables) return b_.load(variables_[scalar.offset]);
  if (scalar.kind != Location::argument) return from_word(b_.add(access(Code::read, scalar)), scalar.type);
  const auto word = [&](std::uint64_t i) { return b_.argument(Input::bytes, scalar.parameter, 4 * i); };
  return from_word(unpack(word, scalar.offset, scalar.type.size()), scalar.type);
}

void Locations::load(const Location& location, std::vector<Id>& scalars) {
  if (location.type.is_scalar()) scalars.push_back(load_scalar(location));
  for (std::uint32_t i = 0; i < location.type.parts(); ++i) load(member(location, i), scalars);
}

void Locations::store(const Location& location, std::span<const Id> scalars) {
  if (location.kind == Location::variables) {
    for (std::size_t i = 0; i < scalars.size(); ++i) b_.store(variables_[location.offset + i], scalars[i]);
  } else if (location.type.is_scalar()) {
    Node write = access(Code::write, location);
    write.operands.push_back(to_word(b_[scalars[0]]));
    b_.add(std::move(write));
  } else {
    for (std::uint32_t i = 0; i < location.type.parts(); ++i) {
      const std::size_t count = location.type.part(i).scalars();
      store(member(location, i), scalars.first(count));
      scalars = scalars.subspan(count);
    }
  }
}

void Locations::store_zeros(const Location& location) {
  constexpr std::uint32_t longest_unrolled = 64;
  const Type type = location.type;
  if (type.is_scalar()) {
    store(location, std::array<Id, 1>{b_.constant(type, 0)});
  } else if (location.kind != Location::variables && type.kind() == Type::array && type.parts() > longest_unrolled) {
    b_.for_(b_.u32(0), b_.u32(type.parts()), 1, [&](Expr i) { store_zeros(element(location, i)); });
  } else {
    for (std::uint32_t i = 0; i < type.parts(); ++i) store_zeros(member(location, i));
  }
}

}  // namespace weft::ir
