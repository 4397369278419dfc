#include "algorithms/fold.hpp"

#include "ir/hash.hpp"

namespace weft::algorithms {

Value Fold::subgroup_total(const Tile& tile) const {
  if (monoid.is_commutative()) return monoid.subgroup_reduce(tile.own_total(read, monoid));
  const Place total = trace::variable(monoid.identity());
  tile.for_each_round([&](const Tile& round) {
    const std::vector<Value> items = round.read(read, monoid.identity());
    for (auto row = items.begin(); row != items.end(); row += round.shape().width) {
      total.store(
          monoid(total.load(), monoid.subgroup_reduce(reduce_pairwise({row, row + round.shape().width}, monoid))));
    }
  });
  return total.load();
}

decltype(Fold::read) lifting(Reader reader, std::function<Value(const Element&, Value index)> lift) {
  return [reader = std::move(reader), lift = std::move(lift)](std::span<const Value> indices) {
    std::vector<Value> values;
    for (const Element& element : reader.read(indices)) values.push_back(lift(element, indices[values.size()]));
    return values;
  };
}

decltype(Fold::read) lifting_into(const Monoid& monoid, Type element, Reader reader) {
  return lifting(std::move(reader), [=](const Element& item, Value /*index*/) {
    return monoid.lift(convert_to(element, item.value), item.keep);
  });
}

Value declare_initial(const Monoid& monoid, const AnyScalar& initial) {
  if (initial.type() == Type::none) return {};
  const Value value = trace::parameter(ParameterKind::value, initial.type()).load();
  return monoid.lift(convert_to(monoid.type(), value));
}

std::uint64_t key_of(std::initializer_list<std::uint64_t> parts) {
  return ir::hash_bytes(std::as_bytes(std::span(parts))).low;
}

}  // namespace weft::algorithms
