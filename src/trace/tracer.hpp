// The kernel that this thread is tracing.
#pragma once

#include <map>

#include "ir/formula.hpp"
#include "weft/any_kernel.hpp"

namespace weft::trace {

class Tracer {
 public:
  /// Becomes the current tracer until it is destroyed, so a kernel may be constructed inside another.
  Tracer(ir::Interface interface, Where where);
  ~Tracer();
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;

  /// Throws CompileError outside a kernel.
  static Tracer& current();

  ir::Builder& builder() { return builder_; }
  void at(Where where);
  Link link(ir::Id node) const { return {node, serial_}; }
  /// Throws CompileError unless the node is of this kernel and visible here.
  ir::Expr resolve(Link link);

  /// From now on a host number is a `spec` node, numbered `first` plus the place in `words` where its bits are put.
  void capture_into(std::vector<std::uint32_t>& words, std::size_t first);
  /// A scalar from the host: a constant, unless it is captured.
  ir::Expr host_number(Type type, std::uint64_t bits);
  /// A captured number as the constant that it is now; any other value as it is.
  ir::Expr pinned(ir::Expr value);

 private:
  ir::Builder builder_;
  std::vector<std::uint32_t>* captured_ = nullptr;
  std::size_t first_captured_ = 0;
  std::map<std::pair<std::uint32_t, const char*>, std::uint32_t> sites_;
  std::uint32_t serial_;
  Tracer* outer_;
};

inline ir::Builder& builder() { return Tracer::current().builder(); }
inline ir::Expr use(Value value) { return Tracer::current().resolve(value.link()); }
inline ir::Expr use(Place place) { return Tracer::current().resolve(place.link()); }
inline Value as_value(ir::Id node) { return Value(Tracer::current().link(node)); }
inline Place as_place(ir::Id node) { return Place(Tracer::current().link(node)); }

/// Builds a value of the shape of `model` from `each(scalar)`, for its scalars in order.
ir::Expr map_scalars(ir::Expr model, FunctionRef<ir::Expr(ir::Expr)> each);

/// Runs `body` to trace it.
ir::Module trace_kernel(KernelKind kind, FunctionRef<void()> body, const KernelOptions& options, Where where);

}  // namespace weft::trace
