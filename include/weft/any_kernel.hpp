// A kernel whose parameters are known only at run time. `Kernel` is a typed shell over this.
#pragma once

#include <array>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "weft/any_buffer.hpp"
#include "weft/function_ref.hpp"
#include "weft/lang/value.hpp"

namespace weft {
namespace ir {
struct Module;
}  // namespace ir
namespace runtime {
class KernelSource;
}  // namespace runtime

class AnyView;
template <class T>
class View;

struct KernelOptions {
  /// For messages and the profiler. The default is the file and line of the kernel.
  std::string name = {};
  /// Lets the device reassociate floats, assume that none is NaN or infinite, and approximate math functions.
  bool fast_math = false;
};

/// A size on up to three axes.
struct Extent {
  std::array<std::size_t, 3> size = {1, 1, 1};
  std::uint8_t dimensions = 0;  ///< 0 if it has not been set.
};

/// Enough groups in one dimension for the elements of a slice, whose length may be on the device.
struct Covering {
  AnySlice slice = {};
  std::uint32_t items_per_group = 0;  ///< 0 stands for one a thread.
  std::uint32_t min_groups = 0;
  std::uint32_t max_groups = 0xffffffff;
};

/// How a launch is laid out. A group kernel needs `groups`, `global_threads` or `covering`.
struct Grid {
  Extent threads = {};
  Extent groups = {};
  Extent global_threads = {};  ///< Rounded up to whole groups. For an item kernel, the exact count of items.
  Covering covering = {};
  std::optional<Device> device = {};  ///< Needed only when no argument says which.
};

/// Refers to a slice, a view, or to a host value.
struct Argument {
  Argument(const AnySlice& elements) : slice(&elements) {}
  Argument(Type value_type, const void* object) : type(value_type), value(object) {}
  template <class T>
  Argument(const Slice<T>& elements) : slice(&elements.untyped()) {}
  /// For an item that is only read.
  explicit Argument(const AnyView* elements) : view(elements) {}
  template <class T>
    requires(detail::Simple<T> || detail::Indexable<T> || detail::Struct<T>)
  Argument(const T& object) : Argument(type_of<T>(), &object) {}

  const AnySlice* slice = nullptr;
  Type type;
  const void* value = nullptr;
  const AnyView* view = nullptr;
};

enum class KernelKind : std::uint8_t { item, group };

/// A traced kernel. It holds nothing of any device, so it may be a global. Copies are cheap.
class AnyKernel {
 public:
  AnyKernel() = default;
  /// Runs `body` once, to trace it. The body declares its parameters with `trace::parameter`.
  AnyKernel(KernelKind kind, FunctionRef<void()> body, const KernelOptions& options = {},
            Where where = Where::current());
  /// From another front end.
  explicit AnyKernel(ir::Module module);

  /// Queues the kernel, first compiling it if this device has not seen it with such arguments.
  void launch(const Grid& grid, std::span<const Argument> arguments) const;
  void launch(const Grid& grid, std::initializer_list<Argument> arguments) const {
    launch(grid, std::span(arguments.begin(), arguments.size()));
  }
  /// Compiles it for whole, distinct buffers and these Spec values.
  void prepare(const Device& device, const Grid& grid, std::span<const Argument> specs) const;

  const std::string& name() const;
  /// The IR as traced.
  std::string dump() const;
  /// The IR as lowered for a device, in the build that `prepare` would make.
  std::string dump(const Device& device, const Grid& grid, std::span<const Argument> specs) const;

 private:
  const runtime::KernelSource& source() const;

  std::shared_ptr<const runtime::KernelSource> source_;
};

}  // namespace weft
