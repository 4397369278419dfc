// A kernel made from a lambda, and its typed launch.
#pragma once

#include <utility>

#include "weft/any_kernel.hpp"
#include "weft/buffer.hpp"
#include "weft/lang/parameters.hpp"

namespace weft {
namespace detail {

[[noreturn]] void throw_does_not_fit(const AnyKernel& kernel, std::size_t argument, const std::string& number,
                                     Type type);

/// A host value as a T, kept for as long as the launch call lasts.
template <class T>
struct Converted {
  template <class X>
  Converted(const X& x, const AnyKernel& kernel, std::size_t argument) : value(static_cast<T>(x)) {
    static_assert(StandsFor<X, T>, "weft: this argument does not have the type of its Val or Spec parameter");
    if constexpr (Integer<X> && Integer<T>) {
      if (std::cmp_not_equal(+x, +value)) throw_does_not_fit(kernel, argument, std::to_string(x), type_of<T>());
    }
  }
  operator Argument() const { return {type_of<T>(), &value}; }

  T value;
};

/// How a kind of parameter is declared while tracing, and given its argument at a launch.
template <class P>
struct Parameter {
  static_assert(sizeof(P) == 0, "weft: a kernel takes only Val, Spec, Item, Global, ItemIndex and Thread");
};

template <class T>
struct Parameter<Val<T>> {
  static Handle declare() {
    const Place place = trace::parameter(ParameterKind::value, type_of<T>());
    return {place.load(), place};
  }
  static Argument bind(const Scalar<T>& scalar, const AnyKernel& /*kernel*/, std::size_t /*argument*/) {
    return scalar.slice();
  }
  template <class X>
  static Converted<T> bind(const X& x, const AnyKernel& kernel, std::size_t argument) {
    return {x, kernel, argument};
  }
};

template <class T>
struct Parameter<Spec<T>> {
  static Handle declare() { return {trace::spec_parameter(type_of<T>())}; }
  template <class X>
  static Converted<T> bind(const X& x, const AnyKernel& kernel, std::size_t argument) {
    return {x, kernel, argument};
  }
};

template <ParameterKind kind, class T>
struct SliceParameter {
  static Handle declare() { return {.place = trace::parameter(kind, type_of<T>(), !std::is_const_v<T>)}; }
  template <class X>
  static Argument bind(const X& slice, const AnyKernel& /*kernel*/, std::size_t /*argument*/) {
    using Element = std::remove_const_t<T>;
    if constexpr (std::is_base_of_v<Slice<const Element>, X>) {
      static_assert(std::is_const_v<T>, "weft: the kernel may write this argument, but the slice is read-only");
    } else {
      static_assert(std::is_base_of_v<Slice<Element>, X> || std::is_base_of_v<AnySlice, X>,
                    "weft: an Item or Global parameter takes a buffer or slice of its own element type");
    }
    return static_cast<const AnySlice&>(slice);
  }
  template <class U>
  static Argument bind(const View<U>& view, const AnyKernel& /*kernel*/, std::size_t /*argument*/) {
    static_assert(kind == ParameterKind::item && std::is_same_v<T, const U>,
                  "weft: a view is the argument only of an Item<const T> of its own element type");
    return Argument(static_cast<const AnyView*>(&view));
  }
};
template <class T>
struct Parameter<Item<T>> : SliceParameter<ParameterKind::item, T> {};
template <class T>
struct Parameter<Global<T>> : SliceParameter<ParameterKind::global, T> {};

template <class P>
constexpr bool takes_argument = !std::is_same_v<P, Thread> && !std::is_same_v<P, ItemIndex>;
template <class P>
constexpr bool is_per_item = std::is_same_v<P, ItemIndex>;
template <class T>
constexpr bool is_per_item<Item<T>> = true;
template <class P>
constexpr bool is_spec = false;
template <class T>
constexpr bool is_spec<Spec<T>> = true;

template <class P>
Handle declare() {
  if constexpr (takes_argument<P>) return Parameter<P>::declare();
  return {};
}

template <class P>
P from_handle(const Handle& handle) {
  if constexpr (takes_argument<P>) {
    return P(handle);
  } else {
    return {};
  }
}

/// A list of parameters. Adding two lists joins them.
template <class... P>
struct Parameters {
  template <class... Q>
  Parameters<P..., Q...> operator+(Parameters<Q...>) const;

  /// Calls `use(arguments)`.
  template <class Use, class... X>
  static auto bind(const AnyKernel& kernel, const Use& use, const X&... x) {
    static_assert(sizeof...(X) == sizeof...(P), "weft: wrong number of arguments for this kernel");
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return use(std::array<Argument, sizeof...(P)>{Parameter<P>::bind(x, kernel, I)...});
    }(std::index_sequence_for<P...>{});
  }
};
template <bool keep, class P>
using ParameterIf = std::conditional_t<keep, Parameters<P>, Parameters<>>;

template <class F, class Result, class... P>
std::type_identity<void(std::remove_cvref_t<P>...)> signature_of(Result (F::*)(P...) const);
template <class F, class Result, class... P>
std::type_identity<void(std::remove_cvref_t<P>...)> signature_of(Result (F::*)(P...));

}  // namespace detail

/// Declares the next parameter of an AnyKernel, as a Val, Spec, Item or Global.
template <class P>
P parameter() {
  return P(detail::Parameter<P>::declare());
}

template <class Signature>
class Kernel;

/// A kernel is traced once, when it is constructed, and compiled on its first launch on each device.
/// It is an item kernel if it takes an Item or an ItemIndex, and otherwise a group kernel.
template <class... P>
class Kernel<void(P...)> {
  static constexpr bool per_item = (detail::is_per_item<P> || ...);
  static_assert(!per_item || !(std::is_same_v<P, Thread> || ...), "weft: a kernel takes Items or a Thread, not both");
  using Arguments = decltype((detail::Parameters<>{} + ... + detail::ParameterIf<detail::takes_argument<P>, P>{}));
  using Specs = decltype((detail::Parameters<>{} + ... + detail::ParameterIf<detail::is_spec<P>, P>{}));

 public:
  Kernel() = default;
  template <class F>
    requires(!std::is_same_v<F, Kernel>)
  Kernel(F body, const KernelOptions& options = {}, Where where = Where::current())
      : kernel_(
            per_item ? KernelKind::item : KernelKind::group, [&] { run(body, std::index_sequence_for<P...>{}); },
            options, where) {}

  /// Queues the kernel. It takes an argument for each parameter but Thread and ItemIndex.
  template <class... X>
  void operator()(const X&... arguments) const {
    Arguments::bind(kernel_, [&](const auto& bound) { kernel_.launch(grid_, bound); }, arguments...);
  }

  /// Threads in a group. The default is 256 in all, or as many as the device allows.
  template <class... Size>
  [[nodiscard]] Kernel with_threads(Size... size) const {
    return with(&Grid::threads, size...);
  }
  template <class... Size>
  [[nodiscard]] Kernel with_groups(Size... size) const {
    return with(&Grid::groups, size...);
  }
  /// Enough whole groups for this many threads. For an item kernel with no Item, the count of items.
  template <class... Size>
  [[nodiscard]] Kernel with_global_threads(Size... size) const {
    return with(&Grid::global_threads, size...);
  }
  /// Enough groups for the elements of a slice, whose length may be on the device: by default, one a thread.
  [[nodiscard]] Kernel covering(const AnySlice& slice, std::uint32_t items_per_group = 0) const {
    Kernel copy = *this;
    copy.grid_.covering = {slice, items_per_group};
    return copy;
  }
  /// Needed only when no argument says which device.
  [[nodiscard]] Kernel on(const Device& device) const {
    Kernel copy = *this;
    copy.grid_.device = device;
    return copy;
  }

  /// Compiles now, into the caches, for whole buffers and these values of the Spec parameters.
  template <class... X>
  void prepare(const Device& device, const X&... specs) const {
    Specs::bind(kernel_, [&](const auto& bound) { kernel_.prepare(device, grid_, bound); }, specs...);
  }

  const std::string& name() const { return kernel_.name(); }
  /// The IR as traced.
  std::string dump() const { return kernel_.dump(); }
  /// The IR as lowered for a device.
  template <class... X>
  std::string dump(const Device& device, const X&... specs) const {
    return Specs::bind(kernel_, [&](const auto& bound) { return kernel_.dump(device, grid_, bound); }, specs...);
  }

 private:
  template <class F, std::size_t... I>
  static void run(F& body, std::index_sequence<I...> /*indices*/) {
    static_assert(std::is_void_v<decltype(body(detail::from_handle<P>({})...))>,
                  "weft: a kernel returns nothing; write to an Item or a Global");
    [[maybe_unused]] const std::array<detail::Handle, sizeof...(P)> handles{detail::declare<P>()...};
    body(detail::from_handle<P>(handles[I])...);
  }

  template <class... Size>
  Kernel with(Extent Grid::* extent, Size... size) const {
    static_assert(sizeof...(Size) >= 1 && sizeof...(Size) <= 3 && (detail::Integer<Size> && ...),
                  "weft: a size is 1, 2 or 3 integers");
    Kernel copy = *this;
    Extent& target = copy.grid_.*extent = {};
    ((target.size[target.dimensions++] = static_cast<std::size_t>(size)), ...);
    return copy;
  }

  AnyKernel kernel_;
  Grid grid_;
};

template <class F>
Kernel(F, const KernelOptions& = {}) -> Kernel<typename decltype(detail::signature_of(&F::operator()))::type>;
template <class... P>
Kernel(void (*)(P...), const KernelOptions& = {}) -> Kernel<void(P...)>;

}  // namespace weft
