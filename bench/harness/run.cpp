// Times and checks one row: Weft first, then its peers, by the same steps.
#include <fmt/core.h>

#include <cmath>

#include "harness/bench.hpp"
#include "weft/profiler.hpp"

namespace weft::bench {
namespace {

/// Outputs start as this, so that an element that is never written fails the check.
constexpr std::uint8_t poison = 0xa5;

/// One contender's copy of the row's device arrays, by their index.
class Side {
 public:
  virtual ~Side() = default;
  virtual void write(std::size_t array, std::span<const std::byte> from) = 0;
  virtual void read(std::size_t array, std::span<std::byte> to) = 0;
  virtual void spoil(std::size_t array, std::size_t bytes) = 0;
  virtual void wait() = 0;
};

class WeftSide : public Side {
 public:
  WeftSide(Device device, const std::vector<AnyArray>& arrays) : device_(std::move(device)), arrays_(arrays) {}
  void write(std::size_t array, std::span<const std::byte> from) override { arrays_[array].device.write_bytes(from); }
  void read(std::size_t array, std::span<std::byte> to) override { arrays_[array].device.read_bytes(to); }
  void spoil(std::size_t array, std::size_t /*bytes*/) override {
    fill_bytes(arrays_[array].device.bitcast(type_of<std::uint8_t>()), &poison);
  }
  void wait() override { device_.wait(); }

 private:
  Device device_;
  const std::vector<AnyArray>& arrays_;
};

class PeerSide : public Side {
 public:
  PeerSide(Platform& platform, const std::vector<AnyArray>& arrays, std::size_t offset) : platform_(platform) {
    for (const AnyArray& array : arrays) {
      if (!array.on_device) {
        pointers.push_back((array.given.empty() ? array.result : array.given).data());
        continue;
      }
      const std::size_t skipped = offset * array.element_size;
      memory_.push_back(platform.allocate(skipped + array.size_bytes()));
      pointers.push_back(static_cast<std::byte*>(memory_.back().get()) + skipped);
    }
  }
  void write(std::size_t array, std::span<const std::byte> from) override {
    platform_.copy(from.data(), pointers[array], from.size());
  }
  void read(std::size_t array, std::span<std::byte> to) override {
    platform_.copy(pointers[array], to.data(), to.size());
  }
  void spoil(std::size_t array, std::size_t bytes) override { platform_.fill(pointers[array], poison, bytes); }
  void wait() override { platform_.wait(); }

  std::vector<void*> pointers;

 private:
  Platform& platform_;
  std::vector<std::shared_ptr<void>> memory_;
};

void write_inputs(Side& side, const std::vector<AnyArray>& arrays) {
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    if (arrays[i].on_device && !arrays[i].given.empty()) side.write(i, arrays[i].given);
  }
  side.wait();
}

void spoil_outputs(Side& side, const std::vector<AnyArray>& arrays) {
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    if (!arrays[i].given.empty()) continue;
    if (arrays[i].on_device) {
      side.spoil(i, arrays[i].size_bytes());
    } else {
      std::ranges::fill(arrays[i].result, std::byte{poison});
    }
  }
  side.wait();
}

/// Checks what the timed calls left. Work in place has by then run on its own results, so it runs once more afresh.
void check_results(Side& side, const std::vector<AnyArray>& arrays, const Work& work) {
  if (std::ranges::any_of(arrays,
                          [](const AnyArray& array) { return !array.given.empty() && !array.result.empty(); })) {
    write_inputs(side, arrays);
    work.call();
  }
  if (work.collect) work.collect();
  side.wait();
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    if (arrays[i].on_device && !arrays[i].result.empty()) side.read(i, arrays[i].result);
  }
  work.check();
}

double time_and_check(Side& side, const std::vector<AnyArray>& arrays, const Work& work, Timing timing,
                      const Options& options) {
  spoil_outputs(side, arrays);
  const auto wait = [&] { side.wait(); };
  const Timed timed{timing, work.call, wait};
  const double time = options.smoke_test ? rough_time(timed) : median_time(timed, options.quick ? 10 : 1);
  check_results(side, arrays, work);
  return time;
}

void print_profile(const Device& device, const Work& work) {
  // Checking the result has left the device idle.
  rough_time({Timing::back_to_back, work.call, [&] { device.wait(); }});
  const Profiler profiler(device);
  work.call();
  fmt::print("{}", profiler.summary());
}

}  // namespace

Run::Run(Bench& bench, const Row& row, std::size_t size)
    : device(bench.device),
      size(size),
      result{.name = row.name, .offset = std::max(row.offset, row.sizes.fixed ? 0 : bench.options.offset)},
      bench_(bench),
      row_(row),
      seed_(bench.options.seed) {}

const AnyArray& Run::add(Type type, std::size_t length, bool read, bool written, Memory memory) {
  AnyArray& array = arrays_.emplace_back();
  const std::size_t bytes = length * type.size();
  array.element_size = type.size();
  array.on_device = memory == Memory::device;
  if (read) array.given = bench_.block(blocks_used_++, bytes);
  if (written) array.result = bench_.block(blocks_used_++, bytes);
  if (array.on_device) {
    array.device = AnyBuffer::uninitialized(device, type, result.offset + length).slice(result.offset, length);
    result.bytes += static_cast<double>(array.given.size() + array.result.size());
  }
  return array;
}

std::size_t Run::make_square() {
  const auto side = static_cast<std::size_t>(std::sqrt(size));
  size = side * side;
  numbers["side"] = static_cast<double>(side);
  return side;
}

void Run::measure(const Work& work) {
  result.size = size;
  WeftSide side(device, arrays_);
  write_inputs(side, arrays_);
  result.time = time_and_check(side, arrays_, work, row_.timing, bench_.options);
  if (bench_.options.profile) print_profile(device, work);
  checking_peer = true;
  measure_peers(work);
}

void Run::measure_peers(const Work& work) {
  struct Contender {
    PeerSide* side;
    Form form;
  };
  // A peer that fails makes the whole run fail, since the next fastest may be an easier one.
  const auto attempt = [&](const std::string& who, FunctionRef<void()> action) {
    try {
      action();
    } catch (const std::exception& error) {
      bench_.report.fail(fmt::format("{} in {} at {}: {}", who, row_.name, size, error.what()));
    }
  };

  std::vector<std::unique_ptr<PeerSide>> sides;
  std::multimap<double, Contender> by_time;
  for (Module* module : bench_.modules) {
    const auto [first, last] = module->peers.equal_range(row_.peers.empty() ? row_.name : row_.peers);
    if (first == last) continue;
    attempt("a peer", [&] {
      PeerSide& side = *sides.emplace_back(std::make_unique<PeerSide>(module->platform, arrays_, result.offset));
      write_inputs(side, arrays_);
      const auto wait = [&] { side.wait(); };
      for (auto peer = first; peer != last; ++peer) {
        for (const Form& form : peer->second({size, side.pointers, numbers}))
          attempt(form.name, [&] { by_time.insert({rough_time({row_.timing, form.call, wait}), {&side, form}}); });
      }
    });
  }

  for (auto next = by_time.begin(); next != by_time.end() && result.peer.empty(); ++next) {
    const Contender& best = next->second;
    attempt(best.form.name, [&] {
      result.peer_time = time_and_check(*best.side, arrays_, {best.form.call, work.check}, row_.timing, bench_.options);
      result.peer = best.form.name;
    });
  }
}

}  // namespace weft::bench
