// The host device. It runs each command as it is given, so a batch has finished before it is submitted.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/Config/llvm-config.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <utility>

#include "backend/host/discover.hpp"
#include "backend/host/settings.hpp"
#include "backend/host/test_mode.hpp"
#include "backend/host/workers.hpp"
#include "runtime/system.hpp"
#include "weft/error.hpp"

namespace weft::host {
namespace {

using runtime::Location;

/// Copies and fills are shared out in pieces of this many bytes, at this cost each.
constexpr std::uint64_t piece_bytes = 4096;
constexpr std::uint64_t piece_cost = 1000;

DeviceInfo describe(const Settings& settings, const std::vector<std::string>& options) {
  const Build& build = settings.build;
  const runtime::Processor& processor = runtime::processor();
  return {.id = fmt::format("host{}{}", options.empty() ? "" : ",", fmt::join(options, ",")),
          .name = processor.name,
          .vendor = processor.vendor,
          .driver = fmt::format("LLVM {}, {}", LLVM_VERSION_STRING, build.isa.name),
          .kind = settings.as_gpu ? DeviceKind::software : DeviceKind::host,
          .memory = runtime::physical_memory(),
          .compute_units = settings.threads,
          .subgroup_size = build.subgroup_size,
          .min_subgroup_size = build.subgroup_size,
          .max_subgroup_size = build.subgroup_size,
          .limits = {.threads = 1024,
                     .shared_bytes = settings.as_gpu ? 48U << 10 : 1U << 20,
                     .groups = {~0U, ~0U, ~0U},
                     .argument_bytes = 4096,
                     .allocation_bytes = runtime::physical_memory()},
          .features = {.float64 = true,
                       .int64_atomics = true,
                       .subgroups = build.subgroup_size > 1,
                       .narrow_memory = true,
                       .float_atomic_add = true,
                       .f16_conversions = build.isa.modern_floats},
          .problem = {}};
}

std::byte* pointer_to(Location location) { return std::bit_cast<std::byte*>(location.address()); }

class HostDevice : public runtime::Backend {
 public:
  explicit HostDevice(const std::vector<std::string>& options)
      : settings_(parse_settings(options)),
        info_(describe(settings_, options)),
        target_{.subgroup_size = info_.subgroup_size,
                .max_shared_bytes = info_.limits.shared_bytes,
                .max_argument_bytes = info_.limits.argument_bytes,
                .widening = {},
                .float_atomic_add = info_.features.float_atomic_add,
                .f16_conversions = info_.features.f16_conversions,
                .min_max_ignore_nan = true,
                .fused_multiply_add = settings_.build.isa.modern_floats,
                .check_everything = settings_.build.observed},
        workers_(settings_.threads) {}

  const DeviceInfo& info() const override { return info_; }
  const ir::Target& target() const override { return target_; }
  bool is_immediate() const override { return true; }

  runtime::Block allocate(std::uint64_t size, runtime::MemoryKind /*kind*/) override {
    std::byte* pages = runtime::allocate_pages(size);
    if (pages == nullptr) throw OutOfMemory(fmt::format("cannot allocate {} bytes on the host", size));
    return {.size = size, .address = std::bit_cast<std::uint64_t>(pages), .host = pages};
  }
  void free(const runtime::Block& block) noexcept override { runtime::free_pages(block.host, block.size); }

  std::unique_ptr<runtime::Executable> compile(const ir::Module& module, const runtime::DiskCache& cache) override {
    return compile_kernel(module, settings_.build, cache);
  }

  runtime::Ticket completed() override { return completed_; }
  void wait(runtime::Ticket /*ticket*/) override {}
  void barrier() override {}
  void submit(runtime::Ticket ticket) override { completed_ = ticket; }

  double nanoseconds_per_tick() const override { return 1; }
  void timestamp(Location to) override {
    const std::int64_t now = std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
    std::memcpy(pointer_to(to), &now, sizeof(now));
  }

  void dispatch(const runtime::Executable& executable, runtime::Groups groups,
                std::span<const std::byte> arguments) override {
    const auto& kernel = static_cast<const CompiledKernel&>(executable);
    const Call call{.arguments = arguments.data(), .groups = groups};
    if (settings_.build.observed) {
      fault_ = run_in_test_mode(kernel, call, settings_.seed);
    } else {
      workers_.run(kernel, call);
    }
  }
  void dispatch_indirect(const runtime::Executable& executable, Location groups,
                         std::span<const std::byte> arguments) override {
    const runtime::Groups& counts = *std::bit_cast<const runtime::Groups*>(groups.address());
    if (!std::ranges::contains(counts, 0U)) dispatch(executable, counts, arguments);
  }
  std::string take_fault() override { return std::exchange(fault_, {}); }

  void copy(Location from, Location to, std::uint64_t size) override {
    // A slice may be read into memory that it borrows.
    const bool overlap = from.address() < to.address() + size && to.address() < from.address() + size;
    in_pieces(size, overlap ? size : piece_bytes, [&](std::uint64_t offset, std::uint64_t bytes) {
      std::memmove(pointer_to(to + offset), pointer_to(from + offset), bytes);
    });
  }

  void fill(Location to, std::uint64_t size, std::uint32_t word) override {
    std::array<std::uint32_t, 16> line{};
    line.fill(word);
    in_pieces(size, piece_bytes, [&](std::uint64_t offset, std::uint64_t bytes) {
      std::byte* at = pointer_to(to + offset);
      for (; bytes >= sizeof(line); at += sizeof(line), bytes -= sizeof(line)) std::memcpy(at, &line, sizeof(line));
      std::memcpy(at, &line, bytes);
    });
  }

 private:
  /// Calls `body(offset, bytes)` on runs of whole pieces.
  void in_pieces(std::uint64_t size, std::uint64_t piece, FunctionRef<void(std::uint64_t, std::uint64_t)> body) {
    workers_.spread((size + piece - 1) / piece, piece_cost, [&](std::uint64_t begin, std::uint64_t end) {
      body(begin * piece, std::min(end * piece, size) - (begin * piece));
    });
  }

  Settings settings_;
  DeviceInfo info_;
  ir::Target target_;
  Workers workers_;
  std::atomic<runtime::Ticket> completed_ = 0;
  std::string fault_;
};

}  // namespace

runtime::Discovery discover() {
  DeviceInfo info = describe(parse_settings({}), {});
  if (std::error_code ignored; !std::filesystem::exists(llvm_library(), ignored)) {
    info.problem = fmt::format("{} is not installed", llvm_library());
  }
  const auto open = [](const std::vector<std::string>& options) { return std::make_unique<HostDevice>(options); };
  return {.candidates = {{std::move(info), open}}, .advice = {}};
}

}  // namespace weft::host
