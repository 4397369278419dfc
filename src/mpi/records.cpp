#include "mpi/records.hpp"

namespace weft::mpi {

Records::Records(const Keyed& columns) : columns_(columns) {
  const std::size_t size = columns.keys.size();
  columns_.keys = columns.keys.uncounted().first(size);
  if (has_values()) columns_.values = columns.values.uncounted().first(size);
}

Records Records::slice(std::size_t offset, std::size_t length) const {
  return Records({keys().slice(offset, length), has_values() ? columns_.values.slice(offset, length) : AnySlice()});
}

Records Records::allocate(std::size_t size) const {
  const auto like = [&](const AnySlice& column) -> AnySlice {
    return AnyBuffer::uninitialized(column.device(), column.type(), size);
  };
  return Records({like(keys()), has_values() ? like(columns_.values) : AnySlice()});
}

void Records::copy_to(const Records& to) const {
  copy(keys(), to.keys());
  if (has_values()) copy(columns_.values, to.columns_.values);
}

void Records::sort_to(const Records& to, const Ordering& ordering) const {
  if (!has_values()) return weft::detail::sort(keys(), to.keys(), ordering);
  weft::detail::sort_by_key(columns_, to.columns_, ordering);
}

void Records::merge_to(const Records& later, const Records& to, const Ordering& ordering) const {
  if (size() == 0 || later.size() == 0) {
    (size() == 0 ? later : *this).copy_to(to);
  } else if (has_values()) {
    weft::detail::merge_by_key(columns_, later.columns_, to.columns_, ordering);
  } else {
    weft::detail::merge(keys(), later.keys(), to.keys(), ordering);
  }
}

void Records::send(Exchange& exchange, std::size_t peer) const {
  exchange.send(peer, keys());
  if (has_values()) exchange.send(peer, columns_.values);
}

void Records::receive(Exchange& exchange, std::size_t peer) const {
  exchange.receive(peer, keys());
  if (has_values()) exchange.receive(peer, columns_.values);
}

}  // namespace weft::mpi
