// What reductions and scans have in common: a sequence of a monoid's values, and what becomes of their totals.
#pragma once

#include "algorithms/monoid.hpp"
#include "algorithms/tile.hpp"

namespace weft::algorithms {

/// Inside the kernel that is being traced.
struct Fold {
  Monoid monoid;
  Count length;
  /// The values at these indices, which are below the length. It may be asked for any of them more than once.
  std::function<std::vector<Value>(std::span<const Value> indices)> read;
  /// Comes before the first value, unless it is empty.
  Value initial = {};
  /// One thread calls it, with the total.
  std::function<void(Value total)> finish = {};
  /// Of a scan.
  std::function<void(const Count& index, Value prefix)> write = {};
  /// Promises that `read` never gives a lifted monoid's identity. Full tiles then do without the flags.
  bool is_dense = false;

  /// Calls `use(items, op, lift)` on this thread's items of a tile of one round, in one branch or in each of two.
  /// They are either the monoid's values or bare elements; `lift` makes the monoid's value of one.
  using Use = FunctionRef<void(std::vector<Value>&, const Operator&, FunctionRef<Value(Value)>)>;
  void with_items(const Tile& tile, Use use) const;

  /// Of the tile's items that this subgroup holds. Each of its threads gets it.
  Value subgroup_total(const Tile& tile) const;
};

/// On the host. Every pass takes all the arguments, and uses those that it needs.
struct FoldPlan {
  std::string_view name;
  std::uint64_t key;                    ///< With the name, it stands for all that `declare` depends on.
  const Source& extent;                 ///< No shorter than the fold.
  Type type;                            ///< The monoid's.
  std::span<const Argument> arguments;  ///< For the parameters that `declare` declares.
  FunctionRef<Fold()> declare;
};

/// A `Fold::read` that gives `lift(element, index)` for the elements of a reader.
decltype(Fold::read) lifting(Reader reader, std::function<Value(const Element&, Value index)> lift);

/// The same for a monoid over `element`s, to which the reader's are converted.
decltype(Fold::read) lifting_into(const Monoid& monoid, Type element, Reader reader);

/// Declares the parameter for an initial value, if there is one, and lifts it.
Value declare_initial(const Monoid& monoid, const AnyScalar& initial);

/// A scalar is converted, and anything else must have the type already.
inline Value convert_to(Type type, Value value) { return type.is_scalar() ? trace::convert(value, type) : value; }

/// One key from many.
std::uint64_t key_of(std::initializer_list<std::uint64_t> parts);

}  // namespace weft::algorithms
