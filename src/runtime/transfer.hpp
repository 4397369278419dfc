// Moving bytes to, from and within a device. Callers have checked the sizes, and no slice is counted.
#pragma once

#include "runtime/context.hpp"

namespace weft::runtime {

/// Queues a write of `source` at `offset`.
void upload(Allocation& to, std::uint64_t offset, std::span<const std::byte> source);
/// Throws the faults that a read must.
void download(const AnySlice& from, std::span<std::byte> destination);
/// Waits for the work queued so far, and throws the faults that a read of the slice must.
void finish_for_reading(const AnySlice& slice);
/// On one device; the slices do not overlap.
void copy_bytes(const AnySlice& from, const AnySlice& to);
/// Fills the whole words that cover a slice, which starts at a multiple of 4.
void fill_words(const AnySlice& to, std::uint32_t word);

/// Bytes on their way from a slice to the host.
class Download {
 public:
  Download(const AnySlice& from, std::uint64_t offset, std::uint64_t size);
  ~Download();
  Download(const Download&) = delete;
  Download& operator=(const Download&) = delete;

  bool ready() const { return context_->queue.is_done(ticket_); }
  std::uint64_t size() const { return region_.end - region_.begin; }
  /// Waits for the bytes.
  void read(std::span<std::byte> destination) const;
  /// Waits, and throws the faults that a read must.
  void raise_faults() const;

 private:
  std::shared_ptr<Context> context_;
  Region region_;
  Lease staging_;
  Ticket ticket_;
};

}  // namespace weft::runtime
