// Spreads launches and copies over cores. Small ones stay on the calling thread.
#pragma once

#include <memory>

#include "backend/host/compiled.hpp"
#include "weft/function_ref.hpp"

namespace weft::host {

/// The cores that the process may run on.
std::uint32_t available_threads();

class Workers {
 public:
  /// The calling thread counts as one.
  explicit Workers(std::uint32_t threads);
  ~Workers();

  void run(const CompiledKernel& kernel, const Call& call);
  /// Calls `body(begin, end)` on ranges that cover `count` things. `cost` is as CompiledKernel::group_cost.
  void spread(std::uint64_t count, std::optional<std::uint64_t> cost,
              FunctionRef<void(std::uint64_t, std::uint64_t)> body);

 private:
  struct Arena;
  std::uint32_t threads_;
  std::unique_ptr<Arena> arena_;
};

}  // namespace weft::host
