// This needs a real GPU with 16 GiB, or minutes of a CPU, so it runs only where WEFT_TEST_LARGE is set.
#include <cstdlib>
#include <future>

#include "sort/on_device.hpp"
#include "support/devices.hpp"

namespace weft::test {
namespace {

WEFT_DEVICE_SUITE(LargeSort);

void expect_every_spread(const Device& device, Type type, bool with_values, std::size_t size, std::size_t spreads) {
  detail::Keyed input, output;
  for (detail::Keyed* side : {&input, &output}) {
    side->keys = AnyBuffer::uninitialized(device, type, size);
    if (with_values) side->values = AnyBuffer::uninitialized(device, Type::u32, size);
  }
  for (std::uint32_t spread = 0; spread < spreads; ++spread) {
    on_device::make_input(input, spread);
    for (const bool descending : {false, true}) {
      const SortOptions options{.descending = descending};
      with_values ? sort_by_key(input.keys, input.values, output.keys, output.values, options)
                  : sort(input.keys, output.keys, options);
      EXPECT_TRUE(on_device::is_stably_sorted(input, output, descending))
          << size << " " << on_device::spreads[spread] << " " << type.name() << ", values " << with_values
          << ", descending " << descending;
    }
    EXPECT_TRUE(spread != 0 || !on_device::is_stably_sorted(input, output, false)) << "the check cannot fail";
  }
}

TEST_P(LargeSort, TakesEveryKeyTypeAndSpread) {
  if (std::getenv("WEFT_TEST_LARGE") == nullptr) GTEST_SKIP() << "WEFT_TEST_LARGE is not set";
  const bool is_gpu = device.info().kind < DeviceKind::host;
  const std::array<Type, 12> types{Type::u8,  Type::i8,  Type::u16, Type::i16,  Type::u32, Type::i32,
                                   Type::u64, Type::i64, Type::f16, Type::bf16, Type::f32, Type::f64};
  // This smaller size goes first and on many threads, since most of its time is that of compiling.
  std::vector<std::future<void>> first_runs;
  for (const Type type : types) {
    for (const bool with_values : {false, true}) {
      first_runs.push_back(std::async(std::launch::async, expect_every_spread, device, type, with_values,
                                      is_gpu ? (1 << 24) + 12'345 : 12'345, 1));
    }
  }
  for (std::future<void>& run : first_runs) run.get();
  for (const Type type : types) {
    for (const bool with_values : {false, true}) {
      expect_every_spread(device, type, with_values, is_gpu ? 1 << 28 : 1 << 22, on_device::spreads.size());
    }
  }
}

}  // namespace
}  // namespace weft::test
