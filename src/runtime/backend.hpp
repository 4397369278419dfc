// What the runtime needs of a device. A back end only translates and executes: pooling, ordering, batching,
// caching and faults are the runtime's.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "ir/lower.hpp"
#include "runtime/disk_cache.hpp"
#include "weft/device.hpp"
#include "weft/function_ref.hpp"

namespace weft::runtime {

enum class MemoryKind : std::uint8_t {
  device,  ///< The fastest for kernels.
  host     ///< Mapped, coherent and cached on the host; kernels reach it too.
};

constexpr std::uint64_t block_alignment = 256;

/// One allocation from the driver.
struct Block {
  std::uint64_t size = 0;
  std::uint64_t address = 0;  ///< As kernels see it. A back end's own are aligned to `block_alignment`.
  std::byte* host = nullptr;  ///< Null unless the host can reach it.
  std::array<std::uint64_t, 2> handles = {};

  friend auto operator<=>(const Block&, const Block&) = default;
};

/// Its offsets are addresses, for an immediate device.
inline constexpr Block address_space;

struct Location {
  const Block* block = nullptr;
  std::uint64_t offset = 0;

  std::uint64_t address() const { return block->address + offset; }
  std::byte* host() const { return block->host + offset; }
  Location operator+(std::uint64_t bytes) const { return {block, offset + bytes}; }
};

/// Numbers the batches of commands, from 1, in the order that they run.
using Ticket = std::uint64_t;

using Groups = std::array<std::uint32_t, 3>;

/// A compiled kernel, or baked commands.
class Executable {
 public:
  virtual ~Executable() = default;
  bool from_disk_cache = false;
};

class Backend {
 public:
  virtual ~Backend() = default;

  // Any thread may call these at any time.

  virtual const DeviceInfo& info() const = 0;
  virtual const ir::Target& target() const = 0;
  /// Whether each command has finished when it has been added, and may be given any address of the process.
  virtual bool is_immediate() const { return false; }
  /// Throws OutOfMemory.
  virtual Block allocate(std::uint64_t size, MemoryKind kind) = 0;
  virtual void free(const Block& block) noexcept = 0;
  /// Takes the machine form. It may pass what it generates to `dump`.
  virtual std::unique_ptr<Executable> compile(const ir::Module& module, const DiskCache& cache) = 0;
  /// The last batch that has finished, with its writes visible to the host.
  virtual Ticket completed() = 0;
  virtual void wait(Ticket ticket) = 0;
  virtual double nanoseconds_per_tick() const = 0;

  // These add to the open batch, and are called by one thread at a time. Commands may overlap, even across batches,
  // unless a barrier stands between them.

  virtual void dispatch(const Executable& kernel, Groups groups, std::span<const std::byte> arguments) = 0;
  /// What an immediate device found wrong with the last dispatch, beyond what the kernel reports; empty if nothing.
  virtual std::string take_fault() { return {}; }
  /// The groups are three u32s, any of which may be 0.
  virtual void dispatch_indirect(const Executable& kernel, Location groups, std::span<const std::byte> arguments) = 0;
  virtual void copy(Location from, Location to, std::uint64_t size) = 0;
  /// The offset and the size are multiples of 4.
  virtual void fill(Location to, std::uint64_t size, std::uint32_t word) = 0;
  virtual void barrier() = 0;
  /// Writes the device's clock, as a u64 of ticks, once all earlier commands have finished.
  virtual void timestamp(Location to) = 0;
  /// Keeps the commands that `add` adds, in a form that is cheap to replay, rather than putting them in the batch.
  /// A device that has no such form gives null, and does not call `add`.
  virtual std::unique_ptr<Executable> bake(FunctionRef<void()> /*add*/) { return nullptr; }
  virtual void replay(const Executable& /*baked*/) {}
  /// Starts the open batch, which is not empty, and opens the next.
  virtual void submit(Ticket ticket) = 0;
};

/// A device that has been found.
struct Candidate {
  DeviceInfo info;
  /// Takes the options of Device::open, and throws InvalidArgument for one that it does not know.
  std::function<std::unique_ptr<Backend>(const std::vector<std::string>& options)> open;
};

/// What one back end finds on this machine.
struct Discovery {
  std::vector<Candidate> candidates;
  std::string advice;  ///< Why there is none.
};

/// If the environment variable WEFT_DUMP names a folder, writes a file there that is named after the module.
void dump(const ir::Module& module, std::string_view extension, std::span<const std::byte> contents);
bool dumping();

}  // namespace weft::runtime
