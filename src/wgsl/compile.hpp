// The WGSL compiler: parse, check, analyse uniformity, lower.
#pragma once

#include "ir/ir.hpp"
#include "weft/wgsl_interface.hpp"

namespace weft::wgsl {

/// How one argument of a launch reaches the IR. Its parameter has the argument's own number.
struct Passing {
  bool is_used = false;    ///< If not, the parameter is a u32 that nothing reads.
  std::uint32_t head = 0;  ///< A further parameter, for the members before a run-time array; 0 if there is none.
};

struct Compiled {
  WgslEntryPoint entry_point;  ///< Its bindings are the arguments.
  std::vector<std::string> warnings;
  ir::Module module = {};
  std::vector<Passing> passings = {};  ///< By argument.
};

/// Throws CompileError for a fault of the source, and InvalidArgument for options that do not fit it.
Compiled compile(std::string_view text, const WgslOptions& options);

}  // namespace weft::wgsl
