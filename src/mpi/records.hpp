// Keys, and perhaps a value with each, handled as one.
#pragma once

#include "mpi/exchange.hpp"
#include "weft/algorithms/sort.hpp"

namespace weft::mpi {

using weft::detail::Keyed;
using weft::detail::Ordering;

class Records {
 public:
  /// As many as there are keys, which it waits for if they are counted. Values of the type `none` are left out.
  explicit Records(const Keyed& columns);

  const Keyed& columns() const { return columns_; }
  const AnySlice& keys() const { return columns_.keys; }
  bool has_values() const { return columns_.values.type() != Type::none; }
  std::size_t size() const { return keys().size(); }
  std::size_t bytes_each() const { return keys().type().size() + (has_values() ? columns_.values.type().size() : 0); }

  Records slice(std::size_t offset, std::size_t length) const;
  /// New memory for so many of the same types.
  Records allocate(std::size_t size) const;

  void copy_to(const Records& to) const;
  void sort_to(const Records& to, const Ordering& ordering) const;
  /// Of equal keys, these come before those of `later`.
  void merge_to(const Records& later, const Records& to, const Ordering& ordering) const;

  void send(Exchange& exchange, std::size_t peer) const;
  void receive(Exchange& exchange, std::size_t peer) const;

 private:
  Keyed columns_;
};

}  // namespace weft::mpi
