#pragma once

#include <type_traits>

namespace weft {

template <class Signature>
class FunctionRef;

/// Refers to a callable without owning it, so that code taking a user's lambda need not be a template.
template <class Result, class... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <class F>
    requires(!std::is_same_v<std::remove_cvref_t<F>, FunctionRef> &&
             std::is_same_v<std::invoke_result_t<F&, Args...>, Result>)
  FunctionRef(F&& callable)
      : callable_(&callable), call_([](const void* target, Args... args) -> Result {
          using Target = std::remove_reference_t<F>;
          return (*const_cast<Target*>(static_cast<const Target*>(target)))(static_cast<Args&&>(args)...);
        }) {}

  Result operator()(Args... args) const { return call_(callable_, static_cast<Args&&>(args)...); }

 private:
  const void* callable_;
  Result (*call_)(const void*, Args...);
};

}  // namespace weft
