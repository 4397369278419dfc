#include "algorithms/marks.hpp"

#include <fmt/format.h>

#include "weft/error.hpp"

namespace weft::algorithms {

Val<bool> all_equal(Value a, Value b) {
  const std::vector<Value> left = trace::scalars_of(a);
  const std::vector<Value> right = trace::scalars_of(b);
  Value same = untyped(true);
  for (std::size_t i = 0; i < left.size(); ++i)
    same = trace::compute(Op::bit_and, same, trace::compute(Op::equal, left[i], right[i]));
  return Val<bool>(same);
}

Source side_by_side(std::string_view algorithm, const Source& first, std::string_view first_name, const Source& second,
                    std::string_view second_name) {
  first.require_positions(algorithm);
  second.require_positions(algorithm);
  if (first.capacity() != second.capacity()) {
    throw InvalidArgument(fmt::format("{}: there are {} {}, but {} {}", algorithm, first.capacity(), first_name,
                                      second.capacity(), second_name));
  }
  return AnyView::zip(std::array{first.view(), second.view()});
}

Marker::Marker(const Packing& packing) : packing_(packing), input_(packing.input), test_(packing.test) {}

Marked Marker::mark(const Element& item) const {
  if (packing_.rule == Packing::by_mask) {
    const Value flag = item.value.part(1);
    return {untyped(!all_equal(flag, trace::zero(flag.type()))), item.value.part(0), flag};
  }
  const auto passes = [&] { return packing_.test ? test_(item.value) : untyped(true); };
  return {only_if(item.keep, Type::boolean, passes), item.value, {}};
}

std::vector<Marked> Marker::mark_ends_of_runs(std::span<const Value> indices, std::uint32_t width, bool whole) const {
  std::vector<Value> extended;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    extended.push_back(indices[i]);
    if ((i + 1) % width == 0) {
      const Count next = Count(indices[i]) + 1;
      extended.push_back(untyped(whole ? next : min(next, length() - 1)));
    }
  }
  const std::vector<Element> items = input_.read(extended);

  std::vector<Marked> marked;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const Value item = items[i + (i / width)].value;
    const Value element = element_of(item);
    const Value next = element_of(items[i + (i / width) + 1].value);
    const Val<bool> joined = packing_.test ? Val<bool>(test_(element, next)) : all_equal(element, next);
    marked.push_back({untyped(!joined), next, packing_.op ? item.part(1) : Value()});
  }
  return marked;
}

std::vector<Marked> Marker::read(std::span<const Value> indices, std::uint32_t width, bool whole) const {
  if (packing_.rule == Packing::by_runs) return mark_ends_of_runs(indices, width, whole);
  std::vector<Marked> marked;
  for (const Element& item : input_.read(indices)) marked.push_back(mark(item));
  return marked;
}

}  // namespace weft::algorithms
