// A kernel that is ready to run on the host, and the memory that it runs in.
#pragma once

#include "backend/host/jit.hpp"
#include "runtime/backend.hpp"

namespace weft::host {

struct CompiledKernel : runtime::Executable {
  explicit CompiledKernel(std::span<const std::byte> object) : code(object) {}

  LinkedCode code;
  std::uint64_t scratch_bytes = 0;
  /// Roughly the vector instructions that one group takes; none if it has a loop, and may take any number.
  std::optional<std::uint64_t> group_cost;
  std::uint32_t lanes = 0;
  std::uint32_t subgroups = 0;
  ir::Module module;  ///< Only if the kernel is observed.
};

/// Takes the object from the cache, or compiles it and puts it there.
std::unique_ptr<CompiledKernel> compile_kernel(const ir::Module& module, const Build& build,
                                               const runtime::DiskCache& cache);

/// Room for any kernel's scratch. It only grows.
class Scratch {
 public:
  std::span<std::byte> for_kernel(const CompiledKernel& kernel);

 private:
  struct alignas(scratch_alignment) Line {
    std::array<std::byte, scratch_alignment> bytes;
  };
  std::vector<Line> lines_;
};

/// Runs the groups from `begin` up to `end` in the order of x, then y, then z. It fills in the call's first and count.
void run_groups(const CompiledKernel& kernel, Call call, std::uint64_t begin, std::uint64_t end, std::byte* scratch);

inline std::uint64_t count_groups(const Call& call) {
  return std::uint64_t{call.groups[0]} * call.groups[1] * call.groups[2];
}

}  // namespace weft::host
