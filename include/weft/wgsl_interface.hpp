// What a WGSL shader asks of its caller, and how a caller picks and specialises an entry point.
#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "weft/type.hpp"

namespace weft {

/// An immediate is a `var<immediate>` or wgpu's `var<push_constant>`, and has no group or binding.
enum class WgslAccess : std::uint8_t { storage_read, storage_read_write, uniform, immediate };

struct WgslBinding {
  WgslAccess access = WgslAccess::storage_read;
  std::uint32_t group = 0;
  std::uint32_t binding = 0;

  // These are read from the shader.
  std::string name = {};
  std::string type_name = {};
  Type type = {};               ///< With WGSL's layout. A run-time array has a length of 0.
  std::size_t fixed_bytes = 0;  ///< The size, or the offset of the run-time array.
  std::size_t stride = 0;       ///< Of the run-time array; 0 if there is none.
};

/// With one number, the group is 0.
inline WgslBinding storage_read(std::uint32_t group, std::uint32_t binding) {
  return {WgslAccess::storage_read, group, binding};
}
inline WgslBinding storage_read_write(std::uint32_t group, std::uint32_t binding) {
  return {WgslAccess::storage_read_write, group, binding};
}
inline WgslBinding uniform(std::uint32_t group, std::uint32_t binding) { return {WgslAccess::uniform, group, binding}; }
inline WgslBinding storage_read(std::uint32_t binding) { return storage_read(0, binding); }
inline WgslBinding storage_read_write(std::uint32_t binding) { return storage_read_write(0, binding); }
inline WgslBinding uniform(std::uint32_t binding) { return uniform(0, binding); }

struct WgslOptions {
  /// The default is the only compute entry point, or else `main`.
  std::string entry_point = {};
  /// Stands for the file in diagnostics, and names the kernel in messages and the profiler.
  std::string label = {};
  /// By name, or by the number in `@id`.
  std::map<std::string, double> overrides = {};
  /// If there are any, they are the arguments, in this order. They must include all that the entry point uses.
  std::vector<WgslBinding> bindings = {};
};

struct WgslOverride {
  std::string name;
  Type type;
  bool has_default = false;
};

struct WgslEntryPoint {
  std::string name;
  std::array<std::uint32_t, 3> threads = {1, 1, 1};  ///< From `inspect_wgsl`, 0 where overrides decide.
  std::vector<WgslBinding> bindings = {};            ///< One for each argument.
  std::vector<WgslOverride> overrides = {};          ///< Those that it uses.
};

struct WgslReport {
  std::vector<WgslEntryPoint> entry_points = {};  ///< The compute entry points over buffers.
  std::vector<std::string> refusals = {};         ///< A diagnostic for each of the other compute entry points.
  std::vector<std::string> warnings = {};
};

/// Checks a whole shader, with no device and no values for its overrides. Throws CompileError.
WgslReport inspect_wgsl(std::string_view source, std::string_view label = {});

std::string_view to_string(WgslAccess access);
/// As in "binding 0.2 (params)".
std::string to_string(const WgslBinding& binding);

}  // namespace weft
