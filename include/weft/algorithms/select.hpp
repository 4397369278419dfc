// Keeping some elements of a sequence, in their order.
//
// A result is the start of its output, as a slice whose length is on the device. The rest of the output is untouched.
// An output that is too small raises a KernelFault, and one that overlaps an input throws InvalidArgument.
#pragma once

#include <tuple>

#include "weft/views.hpp"

namespace weft {

template <class Output>
struct Partition {
  Output selected;
  Output rejected;
};

namespace detail {

/// Which elements to keep: those that pass the predicate, or whose flag is not zero. With neither, all.
struct Choice {
  AnyFunction predicate = {};
  std::optional<AnyView> mask = {};
};

template <class X, class Test>
Choice choice_over(const Test& test) {
  if constexpr (Readable<Test>) {
    static_assert(Integer<ElementOf<Test>> || std::is_same_v<ElementOf<Test>, bool>,
                  "weft: a mask holds bools or integers");
    return {.mask = AnyView(test)};
  } else {
    return {.predicate = predicate_over<X>(test)};
  }
}

/// Where elements of type T go: one slice, or for a zip a tuple with a slice for each part.
template <class T>
struct Outputs {
  static std::vector<AnySlice> untyped(const Slice<T>& output) { return {output.untyped()}; }
  static Slice<T> first(const Slice<T>& output, const AnySlice& count) {
    return Slice<T>(output.untyped().uncounted().first(count));
  }

  template <class... Part>
  static std::vector<AnySlice> untyped(const std::tuple<Part...>& outputs) {
    static_assert(std::is_same_v<T, Zipped<typename Part::Element...>>,
                  "weft: a tuple of outputs takes the parts of a zip, one each");
    return std::apply([](const Part&... part) { return std::vector{part.untyped()...}; }, outputs);
  }
  template <class... Part>
  static auto first(const std::tuple<Part...>& outputs, const AnySlice& count) {
    return std::apply(
        [&](const Part&... part) { return std::tuple{Outputs<typename Part::Element>::first(part, count)...}; },
        outputs);
  }
};

// These give the counts of what they wrote.
AnySlice compact(const AnyView& input, std::vector<AnySlice> outputs, const Choice& choice);
Partition<AnySlice> partition(const AnyView& input, std::vector<AnySlice> selected, std::vector<AnySlice> rejected,
                              const Choice& choice);
/// Without a function, elements are compared by `==`.
AnySlice unique(const AnyView& input, std::vector<AnySlice> outputs, const AnyFunction& equal);

}  // namespace detail

/// flags[i] is whether the predicate holds for input[i]: a bool, or 1 or 0 in an integer.
template <detail::Readable X, class Flag, class F>
void mask(const X& input, const Slice<Flag>& flags, const F& predicate) {
  static_assert(detail::Integer<Flag> || std::is_same_v<Flag, bool>, "weft: a mask holds bools or integers");
  const auto tested = View<bool>(AnyView(input).transform(detail::predicate_over<X>(predicate)));
  store(views::transform(tested, [](const Val<bool>& flag) { return cast<Flag>(flag); }), flags);
}

/// The elements that pass `test`, which is a predicate or a mask. To carry several arrays, zip them, and give a
/// `std::tuple` of outputs; the result is then a tuple too.
template <detail::Readable X, class Output, class Test>
auto compact(const X& input, const Output& output, const Test& test) {
  using To = detail::Outputs<detail::ElementOf<X>>;
  return To::first(output, detail::compact(input, To::untyped(output), detail::choice_over<X>(test)));
}

/// The elements of a filtered view.
template <detail::Readable X, class Output>
auto compact(const X& input, const Output& output) {
  using To = detail::Outputs<detail::ElementOf<X>>;
  return To::first(output, detail::compact(input, To::untyped(output), {}));
}

/// As `compact`, but the elements that fail the test go to `rejected`.
template <detail::Readable X, class Selected, class Rejected, class Test>
auto partition(const X& input, const Selected& selected, const Rejected& rejected, const Test& test) {
  using To = detail::Outputs<detail::ElementOf<X>>;
  const Partition<AnySlice> counts =
      detail::partition(input, To::untyped(selected), To::untyped(rejected), detail::choice_over<X>(test));
  return Partition<decltype(To::first(selected, counts.selected))>{To::first(selected, counts.selected),
                                                                   To::first(rejected, counts.rejected)};
}

/// The first element of each run of equal ones. Structs are equal if all their fields are.
template <detail::Readable X, class Output>
auto unique(const X& input, const Output& output) {
  using To = detail::Outputs<detail::ElementOf<X>>;
  return To::first(output, detail::unique(input, To::untyped(output), {}));
}

/// A run goes on for as long as `equal(element, next element)` holds.
template <detail::Readable X, class Output, class F>
auto unique(const X& input, const Output& output, const F& equal) {
  using T = detail::ElementOf<X>;
  using To = detail::Outputs<T>;
  return To::first(output, detail::unique(input, To::untyped(output), detail::binary_function<T, bool>(equal)));
}

}  // namespace weft
