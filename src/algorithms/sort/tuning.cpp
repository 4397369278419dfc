#include "algorithms/sort/tuning.hpp"

#include <algorithm>
#include <bit>

#include "ir/hash.hpp"

namespace weft::sorting {
namespace {

/// Of group memory, for the few cells that scans and signals take.
constexpr std::uint32_t spare_bytes = 512;

void shape_small_sort(const DeviceInfo& device, Type bits, Tuning& tuning) {
  const auto entry_bytes = static_cast<std::uint32_t>(bits.size() + sizeof(std::uint32_t));
  tuning.small_threads = std::min(device.kind < DeviceKind::host ? 512U : 64U, device.limits.threads);
  const std::uint32_t fitting = device.limits.shared_bytes / (tuning.small_threads * entry_bytes);
  // An odd count spreads the threads over the banks of group memory.
  tuning.small_rows = (std::min(fitting, device.kind < DeviceKind::host ? 9U : 5U) - 1) | 1;
}

/// Each subgroup has a counter for each digit, so narrow subgroups make for small groups and short digits.
void shape_tiles(const DeviceInfo& device, std::uint32_t item_bytes, std::uint32_t most_rows, Tuning& tuning) {
  const auto counter_bytes = [&] { return 4 * tuning.radix() * ((tuning.threads / device.subgroup_size) + 1); };
  for (tuning.digit_bits = 8;; --tuning.digit_bits) {
    tuning.threads = std::max(tuning.radix(), device.subgroup_size);
    if (tuning.threads <= device.limits.threads && counter_bytes() <= device.limits.shared_bytes * 2 / 5) break;
  }
  const std::uint32_t room = device.limits.shared_bytes - counter_bytes() - spare_bytes;
  tuning.rows = std::min(room / (tuning.threads * item_bytes), most_rows);
}

}  // namespace

std::uint32_t Tuning::spans_in(std::size_t size) const {
  return static_cast<std::uint32_t>(std::min<std::size_t>((size + tile() - 1) / tile(), max_spans));
}

std::uint64_t Tuning::key() const {
  ir::Hasher hasher;
  for (const std::uint32_t part : {threads, rows, digit_bits, static_cast<std::uint32_t>(ranking), counter_copies,
                                   small_threads, small_rows, count_first ? 1U : 0U}) {
    hasher.add(part);
  }
  return ir::Hash::Fold()(hasher.finish());
}

std::uint32_t staged_words(Type element, Type value) {
  const auto words = [](Type type) { return is_staged(type) && type.size() > 4 ? 2U : 1U; };
  return std::max(words(element), words(value));
}

Tuning tune(const DeviceInfo& device, Type element, Type value, Type bits, bool whole_keys) {
  Tuning tuning{.max_spans = 8192, .hybrid_from = std::size_t{1} << 22};
  shape_small_sort(device, bits, tuning);
  if (device.kind == DeviceKind::host) {
    tuning.ranking = Ranking::serial;
    tuning.threads = 1;
    tuning.rows = 1 << 15;
    tuning.digit_bits = 8;
    tuning.max_spans = 4 * device.compute_units;
    tuning.hybrid_from = std::size_t{1} << 13;
    return tuning;
  }
  const bool is_nvidia = device.vendor == "NVIDIA" && device.features.subgroups;
  const std::uint32_t source_bytes = whole_keys && value == Type::none ? 0 : 2;
  const std::uint32_t gpu_rows = is_nvidia ? 24 : 12;
  shape_tiles(device, (4 * staged_words(element, value)) + source_bytes, device.kind < DeviceKind::host ? gpu_rows : 4,
              tuning);
  if (is_nvidia) {
    tuning.ranking = Ranking::atomics;
    tuning.counter_copies = 8;
  }
  return tuning;
}

}  // namespace weft::sorting
