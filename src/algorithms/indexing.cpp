#include "weft/algorithms/indexing.hpp"

#include <fmt/format.h>

#include "algorithms/group.hpp"
#include "api/kernel_cache.hpp"
#include "api/source.hpp"
#include "weft/error.hpp"

namespace weft {
namespace {

using algorithms::Count;

/// NaNs come last.
Value ascending(Value a, Value b) {
  const Val<bool> is_less(trace::compute(Op::less, a, b));
  if (!a.type().is_float()) return untyped(is_less);
  const auto is_nan = [](Value x) { return Val<bool>(trace::compute(Op::is_nan, x)); };
  return untyped((!is_nan(a)) & (is_less | is_nan(b)));
}

/// How many elements at the front pass the test. All threads take the same number of steps.
Count partition_point(const Reader& sorted, FunctionRef<Val<bool>(Value)> passes) {
  Var<std::uint32_t> first = 0;
  Var<std::uint32_t> span = sorted.length();
  while_([&] { return span != 0; },
         [&] {
           // Even halves would put the probes a power of two apart, where they share a few sets of the cache.
           const Count half = (span / 2) + (span / 64);
           const Count step = span - half;
           first += weft::select(passes(sorted.read(first + half).value), step, 0U);
           span = half;
         });
  return first;
}

}  // namespace

void gather(const AnyView& values, const AnyView& indices, const AnySlice& output) {
  store(AnyView::gather(values, indices), output);
}

void scatter(const AnyView& values, const AnyView& indices, const AnySlice& output) {
  if (!indices.type().is_integer())
    throw InvalidArgument(fmt::format("scatter: an index cannot be {}", indices.type().name()));
  cached_kernel(KernelKind::item, "scatter", {values.type().hash(), indices.type().hash()}, [&] {
    const Value value = trace::parameter(ParameterKind::item, values.type()).load();
    const Value index = trace::parameter(ParameterKind::item, indices.type()).load();
    trace::parameter(ParameterKind::global, values.type(), true).element(index, Bounds::fault).store(value);
  }).launch({}, {Argument(&values), Argument(&indices), output});
}

void detail::search(Bound bound, const AnyView& sorted, const AnyView& values, const AnySlice& positions,
                    const AnyFunction& less) {
  const std::string_view name = bound == Bound::lower ? "lower_bound" : "upper_bound";
  const Source source(sorted);
  source.require_positions(name);
  const Type type = sorted.type();
  if (!less && !type.is_integer() && !type.is_float())
    throw InvalidArgument(fmt::format("{}: {} is not a number, so give a comparison", name, type.name()));

  std::vector<Argument> arguments{Argument(&values), positions};
  source.append_to(arguments);
  less.append_to(arguments);
  cached_kernel(KernelKind::item, name, {source.key(), less.key()}, [&] {
    const Value value = trace::parameter(ParameterKind::item, type).load();
    const Place position = trace::parameter(ParameterKind::item, Type::u32, true);
    const Reader reader(source);
    const Callable compare(less);
    const auto is_less = [&](Value a, Value b) { return Val<bool>(less ? compare(a, b) : ascending(a, b)); };
    position.store(untyped(partition_point(reader, [&](Value element) {
      return bound == Bound::lower ? is_less(element, value) : !is_less(value, element);
    })));
  }).launch({}, arguments);
}

}  // namespace weft
