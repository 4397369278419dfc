// What a place becomes in the machine form, and how its scalars are reached.
#pragma once

#include <array>
#include <vector>

#include "ir/formula.hpp"

namespace weft::ir {

/// Local and group memory is not seen by the host, so it needs no padding and no byte addresses: a type's scalars
/// go to one array for each size, 1, 2, 4 and 8 bytes.
constexpr std::size_t cell_sizes = 4;

struct Location {
  enum Kind : std::uint8_t {
    variables,  ///< One for each scalar, for a local that is only ever indexed by constants.
    arrays,
    buffer,
    argument  ///< A value that the launch passes directly.
  };

  Kind kind = variables;
  Type type = {};
  Expr guard = {};
  Expr length = {};  ///< Of an array of no stated length.
  /// A buffer uses the first of each. Arrays have one for each cell size that the type holds.
  std::array<Expr, cell_sizes> memory = {};
  std::array<Expr, cell_sizes> index = {};
  std::uint32_t stride = 0;     ///< In a buffer.
  std::uint64_t offset = 0;     ///< In bytes; among the variables, in scalars.
  std::uint32_t parameter = 0;  ///< Of an argument.
  bool is_local = false;        ///< Local arrays give every narrow scalar a word.
};

class Locations {
 public:
  explicit Locations(Builder& builder) : b_(builder) {}

  Location in_variables(Type type);
  /// `count` objects of type `element`, as a place of type `type`.
  Location in_arrays(Code array, Type type, Type element, std::uint64_t count);

  Location member(Location whole, std::uint32_t part) const;
  /// `index` is a u32.
  Location element(Location array, Expr index) const;

  /// Appends the scalars that are there.
  void load(const Location& location, std::vector<Id>& scalars);
  void store(const Location& location, std::span<const Id> scalars);
  void store_zeros(const Location& location);
  /// A read, write or update of a scalar in memory, with its first three operands.
  Node access(Code code, const Location& scalar) const;

 private:
  Expr load_scalar(const Location& scalar);

  Builder& b_;
  std::vector<Id> variables_;
};

}  // namespace weft::ir
