// Views: sequences that are computed by the pass that reads them, and never stored.
// An algorithm takes one wherever it only reads, and so does a kernel's Item<const T>.
#pragma once

#include "weft/function.hpp"

namespace weft {

struct ViewNode;

/// A view whose element type is known only at run time. It keeps its slices alive, and reads them when it is used.
class AnyView {
 public:
  AnyView(const AnySlice& slice);
  template <class T>
  AnyView(const Slice<T>& slice) : AnyView(slice.untyped()) {}

  static AnyView iota(const Device& device, std::size_t size, AnyScalar first);
  static AnyView repeat(const Device& device, std::size_t size, AnyScalar value);
  /// Its elements have the `tuple_type` of the parts' elements.
  static AnyView zip(std::span<const AnyView> parts);
  static AnyView gather(const AnyView& values, const AnyView& indices);
  AnyView transform(AnyFunction function) const;
  AnyView filter(AnyFunction predicate) const;

  const Device& device() const;
  Type type() const;
  /// The most elements that it can have.
  std::size_t capacity() const;

  const ViewNode& node() const { return *node_; }

 private:
  explicit AnyView(ViewNode node);

  std::shared_ptr<const ViewNode> node_;
};

template <class T>
class View : public AnyView {
 public:
  using Element = T;
  explicit View(AnyView untyped) : AnyView(std::move(untyped)) {}
};

namespace detail {

/// A typed buffer, slice or view.
template <class X>
concept Readable = std::is_convertible_v<const X&, AnyView> && requires { typename X::Element; };
template <Readable X>
using ElementOf = typename X::Element;

template <class X, class F>
AnyFunction predicate_over(const F& predicate) {
  return unary_function<ElementOf<X>, bool>(predicate);
}

}  // namespace detail

/// Stores the elements of a view that has no filter. A slice that it reads element by element may be `to`.
void store(const AnyView& from, const AnySlice& to);

// A lambda is traced when its view is made, and keeps the values that it captured then.
namespace views {

/// function(x) for each x. Over a zip, the function may take the parts as separate arguments.
template <detail::Readable X, class F>
auto transform(const X& input, const F& function) {
  using Result = detail::ResultOf<detail::ElementOf<X>, F>;
  return View<Result>(AnyView(input).transform(detail::unary_function<detail::ElementOf<X>, Result>(function)));
}

/// The elements for which the predicate holds. They have no positions, so what needs those refuses it.
template <detail::Readable X, class F>
auto filter(const X& input, const F& predicate) {
  return View<detail::ElementOf<X>>(AnyView(input).filter(detail::predicate_over<X>(predicate)));
}

/// Two to four sequences of one capacity, side by side. It is as long as the shortest count among them.
template <detail::Readable... X>
auto zip(const X&... parts) {
  static_assert(sizeof...(X) >= 2 && sizeof...(X) <= 4, "weft: zip takes two to four sequences");
  return View<Zipped<detail::ElementOf<X>...>>(AnyView::zip(std::array{AnyView(parts)...}));
}

/// first, first + 1, and so on.
template <detail::Number T = std::uint32_t>
View<T> iota(const Device& device, std::size_t size, T first = {}) {
  return View<T>(AnyView::iota(device, size, {type_of<T>(), &first}));
}

template <class T>
View<T> repeat(const Device& device, std::size_t size, const T& value) {
  return View<T>(AnyView::repeat(device, size, {type_of<T>(), &value}));
}
template <class T>
View<T> repeat(const Device& device, std::size_t size, const Scalar<T>& value) {
  return View<T>(AnyView::repeat(device, size, detail::scalar_of<T>(value)));
}

/// values[i] for each i of `indices`. One that is out of range reads nothing, and raises a KernelFault.
template <detail::Readable Values, detail::Readable Indices>
auto gather(const Values& values, const Indices& indices) {
  static_assert(detail::Integer<detail::ElementOf<Indices>>, "weft: indices are integers");
  return View<detail::ElementOf<Values>>(AnyView::gather(values, indices));
}

}  // namespace views
}  // namespace weft
