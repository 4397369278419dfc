// Minimum, maximum and their positions.
#include <fmt/format.h>

#include "algorithms/reduce.hpp"
#include "weft/algorithms/reduce.hpp"
#include "weft/error.hpp"

namespace weft {
namespace algorithms {
namespace {

using detail::no_index;

/// The search for one extreme. Its state is a key, an index and, for a float, the value; the key of an integer is the
/// integer. Ties go by index, so the order of the search does not matter.
class Search {
 public:
  Search(Op op, Type type, bool wants_index) : op_(op), type_(type), has_index_(wants_index || type.is_float()) {}

  Type state_type() const {
    return type_.is_float() ? tuple_type({key_type(), Type::u32, type_}) : tuple_type({type_, Type::u32});
  }
  Value nothing() const {
    return state(Operator(key_op()).identity(key_type()), untyped(no_index), trace::zero(type_));
  }
  Value lift(Value value, Value index) const {
    return state(type_.is_float() ? float_key(value) : value, has_index_ ? index : untyped(0U), value);
  }
  Value value_in(Value found) const { return found.part(type_.is_float() ? 2 : 0); }

  Value better(Value a, Value b) const {
    using trace::compute;
    if (!has_index_) return tuple({compute(op_, a.part(0), b.part(0)), compute(Op::bit_and, a.part(1), b.part(1))});
    const Value low = (key_op() == Op::min ? b : a).part(0);
    const Value high = (key_op() == Op::min ? a : b).part(0);
    const Val<bool> is_earlier = Count(b.part(1)) < Count(a.part(1));
    return select(Val<bool>(compute(Op::less, low, high)) | (Val<bool>(compute(Op::equal, low, high)) & is_earlier), b,
                  a);
  }

 private:
  Type key_type() const { return type_.is_float() ? Type::integer(type_.size(), true) : type_; }
  Op key_op() const { return type_.is_float() ? Op::min : op_; }
  Value state(Value key, Value index, Value value) const {
    return type_.is_float() ? tuple({key, index, value}) : tuple({key, index});
  }

  /// Least for a NaN, then for the extreme; equal for the two zeros. Drivers may flush denormals, so it uses bits.
  Value float_key(Value value) const {
    using trace::compute;
    const Value bits = trace::bitcast(value, key_type());
    const Value magnitude = compute(Op::bit_and, bits, Operator(Op::min).identity(key_type()));
    const Value infinity = trace::bitcast(Operator(Op::min).identity(type_), key_type());
    const Value negated = compute(Op::negate, magnitude);
    const Val<bool> is_negative(compute(Op::less, bits, trace::zero(key_type())));
    const Value key =
        op_ == Op::min ? select(is_negative, negated, magnitude) : select(is_negative, magnitude, negated);
    return select(Val<bool>(compute(Op::less, infinity, magnitude)), Operator(Op::max).identity(key_type()), key);
  }

  Op op_;
  Type type_;
  bool has_index_;
};

Value for_each_search(std::span<const Search> searches, FunctionRef<Value(const Search&, std::uint32_t)> each) {
  return searches.size() == 1 ? tuple({each(searches[0], 0)}) : tuple({each(searches[0], 0), each(searches[1], 1)});
}

Fold declare_fold(const Source& input, std::span<const Search> searches, Type record) {
  const Place output = trace::parameter(ParameterKind::global, record, true);
  const Reader reader(input);
  const auto combine = [searches](Value a, Value b) {
    return for_each_search(searches, [&](const Search& s, std::uint32_t i) { return s.better(a.part(i), b.part(i)); });
  };
  const Monoid monoid(for_each_search(searches, [](const Search& s, std::uint32_t) { return s.nothing(); }), combine,
                      true);
  const auto lift = [=](const Element& element, Value index) {
    return monoid.lift(
        for_each_search(searches, [&](const Search& s, std::uint32_t) { return s.lift(element.value, index); }),
        element.keep);
  };
  const auto finish = [=](Value total) {
    const Value last = total.part(total.type().parts() - 1);
    output.element(untyped(0U))
        .store(tuple({searches[0].value_in(total.part(0)), searches.back().value_in(last), last.part(1)}));
  };
  return {monoid, reader.length(), lifting(reader, lift), {}, finish};
}

}  // namespace
}  // namespace algorithms

AnySlice detail::find_extremes(const AnyView& view, Wanted wanted) {
  using namespace algorithms;
  constexpr std::array<std::string_view, 5> names{"minimum", "maximum", "minmax", "argmin", "argmax"};
  const std::string_view name = names[static_cast<std::size_t>(wanted)];
  const Source input(view);
  const Type type = input.type();
  if (!type.is_integer() && !type.is_float())
    throw InvalidArgument(fmt::format("{}: {} is not a number", name, type.name()));

  const bool is_greatest = wanted == Wanted::maximum || wanted == Wanted::argmax;
  const std::array both{Search(is_greatest ? Op::max : Op::min, type, wanted >= Wanted::argmin),
                        Search(Op::max, type, false)};
  const auto searches = std::span(both).first(wanted == Wanted::minmax ? 2 : 1);
  const Type state = tuple_type(std::vector(searches.size(), both[0].state_type()));

  AnySlice record = AnyBuffer::uninitialized(input.device(), tuple_type({type, type, Type::u32}), 1);
  std::vector<Argument> arguments{record};
  input.append_to(arguments);
  algorithms::reduce(
      {name, input.key(), input, state, arguments, [&] { return declare_fold(input, searches, record.type()); }},
      tune_reduce(input));
  return record;
}

AnySlice detail::field_of(const AnySlice& record, std::uint32_t field) {
  const Type type = record.type().part(field);
  return record.bitcast(Type::u8).slice(record.type().offset(field), type.size()).bitcast(type);
}

}  // namespace weft
