#include "algorithms/fold.hpp"

#include "ir/hash.hpp"

namespace weft::algorithms {

void Fold::with_items(const Tile& tile, Use use) const {
  const auto use_as_read = [&](const Tile& part) {
    std::vector<Value> items = part.read(read, monoid.identity());
    use(items, monoid, [](Value value) { return value; });
  };
  if (!is_dense || !monoid.is_lifted()) {
    use_as_read(tile);
    return;
  }
  if_(tile.is_full(), [&] {
    std::vector<Value> items = tile.known_full(true).read(read, monoid.identity());
    for (Value& item : items) item = monoid.lower(item);
    use(items, monoid.unlifted(), [&](Value element) { return monoid.lift(element); });
  }).else_([&] { use_as_read(tile.known_full(false)); });
}

Value Fold::subgroup_total(const Tile& tile) const {
  if (monoid.is_commutative()) return monoid.subgroup_reduce(tile.own_total(read, monoid));
  const std::uint32_t width = tile.shape().width;
  const Place total = trace::variable(monoid.identity());
  tile.for_each_round([&](const Tile& round) {
    with_items(round, [&](std::vector<Value>& items, const Operator& op, FunctionRef<Value(Value)> lift) {
      std::vector<Value> rows;
      for (auto row = items.begin(); row != items.end(); row += width)
        rows.push_back(subgroup_fold(reduce_pairwise({row, row + width}, op), op));
      total.store(monoid(total.load(), lift(reduce_pairwise(rows, op))));
    });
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
