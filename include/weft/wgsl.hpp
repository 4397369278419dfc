// A kernel made from WGSL source, and its launch.
#pragma once

#include "weft/any_kernel.hpp"
#include "weft/buffer.hpp"
#include "weft/wgsl_interface.hpp"

namespace weft {

/// One compute entry point. It is checked when it is constructed, and compiled on its first launch on each device.
/// It holds nothing of any device, and copies are cheap.
class WgslKernel {
 public:
  WgslKernel() = default;
  /// Throws CompileError for a fault of the source, and InvalidArgument for options that do not fit it.
  explicit WgslKernel(std::string_view source, const WgslOptions& options = {});

  /// Queues the kernel. Each binding takes a buffer, a slice or a Scalar; one that is read-only and of a fixed size
  /// also takes a host value. Throws InvalidArgument, naming the binding, before anything runs.
  template <class... X>
  void operator()(const X&... arguments) const {
    launch(std::array<Argument, sizeof...(X)>{bind(arguments)...});
  }
  void launch(std::span<const Argument> arguments) const;

  template <detail::Integer... Size>
  [[nodiscard]] WgslKernel with_groups(Size... size) const {
    return with({.groups = extent(size...)});
  }
  /// Enough whole groups for this many threads.
  template <detail::Integer... Size>
  [[nodiscard]] WgslKernel with_global_threads(Size... size) const {
    return with({.global_threads = extent(size...)});
  }
  /// Enough groups for the elements of a slice, whose length may be on the device: by default, one a thread.
  [[nodiscard]] WgslKernel covering(const AnySlice& slice, std::uint32_t items_per_group = 0) const {
    return with({.covering = {slice, items_per_group}});
  }
  /// Needed only when no argument says which device.
  [[nodiscard]] WgslKernel on(const Device& device) const;

  /// Compiles now, into the caches, for whole buffers, and for host values wherever they may be given.
  void prepare(const Device& device) const;

  const std::string& name() const;
  const WgslEntryPoint& entry_point() const;
  const std::vector<std::string>& warnings() const;
  /// The IR, before it is lowered for a device.
  std::string dump() const;

 private:
  class Shader;

  template <class X>
  static Argument bind(const X& argument) {
    return argument;
  }
  template <class T>
  static Argument bind(const Scalar<T>& scalar) {
    return scalar.slice();
  }
  template <class... Size>
  static Extent extent(Size... size) {
    static_assert(sizeof...(Size) >= 1 && sizeof...(Size) <= 3, "weft: a size is 1, 2 or 3 integers");
    Extent made;
    ((made.size[made.dimensions++] = static_cast<std::size_t>(size)), ...);
    return made;
  }
  WgslKernel with(Grid grid) const;
  const Shader& shader() const;

  std::shared_ptr<const Shader> shader_;
  Grid grid_;
};

}  // namespace weft
