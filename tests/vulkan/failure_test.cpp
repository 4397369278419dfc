// Fails the driver's calls in turn, through the function loader. The validation layer reports any object that leaks.
#include <algorithm>
#include <atomic>
#include <numeric>

#include "backend/vulkan/device.hpp"
#include "runtime/context.hpp"
#include "runtime/system.hpp"
#include "support/data.hpp"
#include "support/devices.hpp"
#include "weft/image.hpp"

namespace weft::test {
namespace {

using std::uint32_t;

enum class Call : std::uint8_t { allocation, pipeline, object, submission, wait };

/// Calls of one kind pass until `countdown` has run out, and then `failures` of them fail.
struct Plan {
  Call call;
  VkResult error;
  std::atomic<int> countdown;
  std::atomic<int> failures;
  std::atomic<bool> has_failed = false;
};
std::atomic<Plan*> plan = nullptr;

template <class Function, Call Kind, int Number>
struct Seam;
template <class... Argument, Call Kind, int Number>
struct Seam<VkResult (*)(Argument...), Kind, Number> {
  static inline VkResult (*real)(Argument...) = nullptr;

  static VkResult call(Argument... arguments) {
    Plan* const now = plan;
    if (now == nullptr || now->call != Kind || now->countdown-- > 0 || now->failures-- <= 0) return real(arguments...);
    // A device that is really lost runs nothing more.
    if (Kind == Call::wait && now->error == VK_ERROR_DEVICE_LOST) real(arguments...);
    now->has_failed = true;
    return now->error;
  }
};

PFN_vkGetDeviceProcAddr real_device_loader = nullptr;

PFN_vkVoidFunction find_on_device(VkDevice device, const char* name) {
  const PFN_vkVoidFunction found = real_device_loader(device, name);
#define WEFT_INTERCEPT(function, kind)                       \
  if (std::string_view(name) == #function) {                 \
    using Hook = Seam<PFN_##function, Call::kind, __LINE__>; \
    Hook::real = reinterpret_cast<PFN_##function>(found);    \
    return reinterpret_cast<PFN_vkVoidFunction>(Hook::call); \
  }
  WEFT_INTERCEPT(vkAllocateMemory, allocation)
  WEFT_INTERCEPT(vkCreateBuffer, allocation)
  WEFT_INTERCEPT(vkMapMemory, allocation)
  WEFT_INTERCEPT(vkCreateShaderModule, pipeline)
  WEFT_INTERCEPT(vkCreateComputePipelines, pipeline)
  WEFT_INTERCEPT(vkCreateCommandPool, object)
  WEFT_INTERCEPT(vkCreateQueryPool, object)
  WEFT_INTERCEPT(vkCreateSemaphore, object)
  WEFT_INTERCEPT(vkQueueSubmit, submission)
  WEFT_INTERCEPT(vkWaitSemaphores, wait)
#undef WEFT_INTERCEPT
  return found;
}

PFN_vkVoidFunction find_on_instance(VkInstance instance, const char* name) {
  const auto found = reinterpret_cast<PFN_vkGetInstanceProcAddr>(runtime::find_vulkan_entry_point())(instance, name);
  if (std::string_view(name) != "vkGetDeviceProcAddr") return found;
  real_device_loader = reinterpret_cast<PFN_vkGetDeviceProcAddr>(found);
  return reinterpret_cast<PFN_vkVoidFunction>(find_on_device);
}

/// Uses every part of the runtime: transfers, kernels, counts, a graph, the profiler, algorithms and a filter.
void run_chain(const Device& device) {
  std::vector<uint32_t> numbers = random_bits<uint32_t>(3000);
  const Buffer input(device, numbers);
  const auto spare = Buffer<uint32_t>::zeros(device, 1 << 19);
  Slice<uint32_t> kept;
  const Graph graph = device.record([&] {
    kept = compact(input, spare, [](auto x) { return x % 3 == 0; }).first(input.size());
    sort(kept);
  });
  graph.run();
  const Readback<uint32_t> sorted = kept.read_async();
  const Profiler profiler(device);
  const Scalar<std::uint64_t> total = sum(kept);
  const image::Image flat(Buffer<float>::filled(device, 64, 3), {.width = 8, .height = 8});
  const std::vector<float> blurred = image::gaussian_blur(flat, 0.3F).eval().to_vector<float>();

  std::erase_if(numbers, [](uint32_t x) { return x % 3 != 0; });
  std::ranges::sort(numbers);
  EXPECT_TRUE(same_bytes(sorted.get(), numbers));
  EXPECT_EQ(total.get(), std::accumulate(numbers.begin(), numbers.end(), std::uint64_t{0}));
  EXPECT_NEAR(blurred[9], 3, 1e-5);
  EXPECT_FALSE(profiler.times().empty());
}

class Failures : public testing::Test {
 protected:
  Device open() const {
    const auto physical = vulkan::enumerate<VkPhysicalDevice>(
        [&](auto... out) { instance_->vk.EnumeratePhysicalDevices(instance_->handle(), out...); });
    return Device(std::make_shared<runtime::Context>(
        vulkan::open_device(instance_, vulkan::take_snapshot(*instance_, physical.at(0), "vulkan:failing"))));
  }

  /// Calls `attempt` with the first call failing, then the second, until it makes too few. Gives how many failed.
  static int in_turn(Call call, VkResult error, int failures, FunctionRef<void(const Plan&)> attempt) {
    for (int passes = 0;; ++passes) {
      SCOPED_TRACE("after " + std::to_string(passes) + " calls");
      Plan now{call, error, passes, failures};
      plan = &now;
      attempt(now);
      plan = nullptr;
      if (!now.has_failed) return passes;
    }
  }

  /// The chain may be right in spite of a failure, but must not be wrong.
  void expect_right_or_typed_error(const Plan& now) const {
    std::optional<Device> device;
    try {
      run_chain(device.emplace(open()));
    } catch (const OutOfMemory&) {
      EXPECT_TRUE(now.has_failed);
      plan = nullptr;
      if (device) run_chain(*device);
    } catch (const DeviceLost&) {
      EXPECT_TRUE(now.has_failed);
      EXPECT_TRUE(throws<DeviceLost>([&] { device->wait(); }, {}));
    }
    EXPECT_EQ(device ? device->counters().used_bytes : 0, 0U);
  }

 private:
  std::shared_ptr<const vulkan::Instance> instance_ = vulkan::Instance::create(find_on_instance);
};

constexpr int for_ever = 1'000'000;

TEST_F(Failures, OfEachAllocationLeaveTheDeviceUsable) {
  const Device device = open();
  const auto attempt = [&](const Plan& now) {
    try {
      device.trim();
      run_chain(device);
      EXPECT_FALSE(now.has_failed);
    } catch (const OutOfMemory&) {
      EXPECT_TRUE(now.has_failed);
    }
    EXPECT_EQ(device.counters().used_bytes, 0U);
  };
  EXPECT_GE(in_turn(Call::allocation, VK_ERROR_OUT_OF_DEVICE_MEMORY, for_ever, attempt), 7);
}

TEST_F(Failures, OfEachPipelineBuildLeaveTheDeviceUsable) {
  // What has been built stays built, so each attempt gets one further.
  const Device device = open();
  int builds = 0;
  for (bool has_failed = true; has_failed; ++builds) {
    Plan now{Call::pipeline, VK_ERROR_OUT_OF_HOST_MEMORY, builds == 0 ? 0 : 2 + (builds % 2), 1};
    plan = &now;
    const bool has_thrown = throws<OutOfMemory>([&] { run_chain(device); }, {"compile kernel"});
    plan = nullptr;
    EXPECT_EQ(has_thrown, has_failed = now.has_failed);
  }
  EXPECT_GE(builds, 5);
}

TEST_F(Failures, OfOtherCallsGiveTypedErrors) {
  const auto attempt = [&](const Plan& now) { expect_right_or_typed_error(now); };
  EXPECT_GE(in_turn(Call::object, VK_ERROR_OUT_OF_HOST_MEMORY, 1, attempt), 3);
  EXPECT_GE(in_turn(Call::submission, VK_ERROR_OUT_OF_DEVICE_MEMORY, 1, attempt), 3);
  EXPECT_GE(in_turn(Call::wait, VK_ERROR_OUT_OF_HOST_MEMORY, 1, attempt), 3);
}

TEST_F(Failures, AfterALostDeviceEveryCallThrows) {
  const Device device = open();
  const Buffer<uint32_t> x(device, {1, 2, 3});
  const Graph graph = device.record([&] { fill(x, 4); });
  graph.run();
  const Readback<uint32_t> pending = x.read_async();
  Plan now{Call::wait, VK_ERROR_DEVICE_LOST, 0, for_ever};
  plan = &now;
  const std::vector<std::function<void()>> calls{[&] { device.wait(); },
                                                 [&] { device.check_faults(); },
                                                 [&] { device.trim(); },
                                                 [&] { device.record([] {}); },
                                                 [&] { graph.run(); },
                                                 [&] { pending.ready(); },
                                                 [&] { pending.get(); },
                                                 [&] { x.to_vector(); },
                                                 [&] { x.write(std::array{1U, 1U, 1U}); },
                                                 [&] { fill(x, 0); },
                                                 [&] { sum(x); },
                                                 [&] { Buffer<float>::uninitialized(device, 1); }};
  for (const auto& call : calls) EXPECT_TRUE(throws<DeviceLost>(call, {"lost"})) << &call - calls.data();
  plan = nullptr;
}

/// As a global does, it outlives the driver's own handler of the exit.
std::optional<Buffer<uint32_t>> survivor;

void destroy_survivor() {
  Plan any_wait{Call::wait, VK_ERROR_DEVICE_LOST, 0, 1};
  plan = &any_wait;
  const bool is_refused = throws<DeviceLost>([] { survivor->to_vector(); }, {});
  survivor.reset();
  std::_Exit(is_refused && !any_wait.has_failed ? 0 : 1);
}

TEST_F(Failures, WhatOutlivesTheDriverLeavesItAlone) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto exit_with_a_buffer = [&] {
    std::ignore = std::atexit(destroy_survivor);
    survivor = Buffer<uint32_t>::filled(open(), 1000, 7);
    survivor->device().wait();
    std::exit(2);
  };
  EXPECT_EXIT(exit_with_a_buffer(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace weft::test
