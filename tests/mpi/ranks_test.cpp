// What goes wrong on one rank, and which device each rank takes.
#include <thread>

#include "mpi/exchange.hpp"
#include "mpi/on_ranks.hpp"
#include "mpi/placement.hpp"

namespace weft::test {
namespace {

using std::uint32_t;

class Failures : public OnRanks {
 protected:
  /// Whatever happened, the ranks are still in step.
  void TearDown() override { EXPECT_EQ(mpi::sum(world, words), 6 * world.size()); }

  template <class Expected>
  testing::AssertionResult blames_the_last(const std::function<void()>& action, const std::string& message) const {
    return throws<Expected>(action, {"rank " + std::to_string(world.size() - 1) + ": ", message});
  }

  Buffer<uint32_t> words{device, {3U, 1U, 2U}};
};
INSTANTIATE_TEST_SUITE_P(, Failures, testing::ValuesIn(device_ids()));

/// Takes all that the device has left, without touching it.
std::vector<AnySlice> exhaust(const Device& device) {
  std::vector<AnySlice> taken;
  for (std::size_t bytes = std::size_t{1} << 29; bytes >= 256;) {
    try {
      taken.push_back(AnyBuffer::uninitialized(device, Type::u8, bytes));
    } catch (const OutOfMemory&) {
      bytes /= 2;
    }
  }
  return taken;
}

TEST_P(Failures, TooLittleMemoryInASortLosesNothing) {
  if (device.info().kind < DeviceKind::host) GTEST_SKIP() << "the ranks may share this GPU's memory";
  std::vector<uint32_t> given = random_bits<uint32_t>(is_last() && world.size() > 1 ? 0 : 90000);
  const Buffer<uint32_t> keys(device, given);
  std::vector<AnySlice> taken = is_last() ? exhaust(device) : std::vector<AnySlice>();
  EXPECT_TRUE(blames_the_last<OutOfMemory>([&] { std::ignore = mpi::sort(world, keys); }, "cannot allocate"));
  taken.clear();
  device.trim();
  std::vector<uint32_t> left = keys.to_vector();
  std::ranges::sort(left);
  std::ranges::sort(given);
  EXPECT_TRUE(same_bytes(left, given));
}

TEST_P(Failures, AKernelFault) {
  const auto gathered = views::gather(words, Buffer<uint32_t>(device, {is_last() ? 77U : 0U}));
  EXPECT_TRUE(blames_the_last<KernelFault>([&] { mpi::sum(world, gathered); }, "77"));
  // One that was queued before the call.
  store(gathered, Buffer<uint32_t>::uninitialized(device, 1));
  EXPECT_TRUE(blames_the_last<KernelFault>([&] { std::ignore = mpi::sort(world, words); }, "77"));
}

TEST_P(Failures, ABadArgument) {
  const auto output = Buffer<std::uint64_t>::uninitialized(device, is_last() ? 2 : 3);
  EXPECT_TRUE(blames_the_last<InvalidArgument>([&] { mpi::exclusive_scan(world, words, output); }, "the output has 2"));
  EXPECT_TRUE(blames_the_last<InvalidArgument>([&] { mpi::reduce(world, words, is_last() ? -1 : 1); }, "does not fit"));
  EXPECT_TRUE(
      blames_the_last<InvalidArgument>([&] { mpi::sum(world, is_last() ? Slice<uint32_t>() : words); }, "no buffer"));
  EXPECT_TRUE(blames_the_last<InvalidArgument>(
      [&] { mpi::redistribute(world, words, is_last() ? words : words.clone()); }, "overlaps"));
  EXPECT_TRUE(
      throws<InvalidArgument>([&] { mpi::redistribute(world, words, words.clone().first(2)); }, {"elements in all"}));
  EXPECT_TRUE(blames_the_last<InvalidArgument>(
      [&] { mpi::Communicator(MPI_COMM_WORLD, {device, is_last() ? 0U : 9U}); }, "not 0"));
  EXPECT_TRUE(throws<InvalidArgument>([] { mpi::Communicator{MPI_COMM_NULL}; }, {"MPI_COMM_NULL"}));
}

TEST_P(Failures, AnArgumentThatDiffers) {
  if (world.size() == 1) GTEST_SKIP() << "it takes two";
  const uint32_t odd = is_last() ? 1 : 0;
  const auto differs = [&](const std::string& message, const std::function<void()>& action) {
    EXPECT_TRUE(blames_the_last<InvalidArgument>(action, message));
  };
  differs("sort: descending is true, but on rank 0 it is false",
          [&] { std::ignore = mpi::sort(world, words, {.descending = is_last()}); });
  differs("the number of bins is 5, but on rank 0 it is 4", [&] { mpi::histogram(world, words, 4 + odd, 0, 8); });
  differs("the upper bound is 9,", [&] { mpi::histogram(world, words, 4, 0, Scalar(device, 8 + odd)); });
  differs("the initial value is 1,", [&] { mpi::reduce(world, words, odd); });
  differs("the operator is max,",
          [&] { is_last() ? mpi::reduce(world, words, 0, ops::max) : mpi::reduce(world, words, 0); });
  differs("what the operator captures",
          [&] { mpi::reduce(world, words, 0, [odd](auto a, auto b) { return a + b + odd; }); });
  differs("what the predicate captures",
          [&] { mpi::compact(world, words, words.clone(), [odd](auto a) { return a > odd; }); });
  differs("k is 2,", [&] { mpi::top_k(world, words, words.clone().first(1 + odd)); });
  differs("the element type is f32,",
          [&] { is_last() ? void(mpi::argmin(world, words.bitcast<float>())) : void(mpi::argmin(world, words)); });
  differs("the call is locate, but on rank 0 it is sum",
          [&] { is_last() ? void(mpi::locate(world, 0)) : void(mpi::sum(world, words)); });
  differs("chunk_bytes is 9,", [&] { mpi::Communicator(MPI_COMM_WORLD, {device, 8 + odd}); });
  if (world.size() == 2) return;
  EXPECT_TRUE(throws<InvalidArgument>([&] { mpi::reduce(world, words, world.rank() == 0 ? 1 : 2); },
                                      {"rank 0: reduce:", "on rank 1 it is 2"}));
}

TEST_P(Failures, TheUsersOwnWhileOthersGoOn) {
  const auto fail_with = [&](auto thrown) {
    return [this, thrown] {
      world.together([&] {
        if (is_last()) throw thrown;
        std::ignore = mpi::sort(world, words);
      });
    };
  };
  EXPECT_TRUE(blames_the_last<Error>(fail_with(std::logic_error("no such file")), "no such file"));
  EXPECT_TRUE(blames_the_last<OutOfMemory>(fail_with(std::bad_alloc()), "bad_alloc"));
  EXPECT_TRUE(blames_the_last<Error>(fail_with(3), "not a std::exception"));
}

TEST_P(Failures, InTheMiddleOfATransfer) {
  const auto bytes = Buffer<std::uint8_t>::zeros(device, 100'000);
  const auto exchange_with_all = [&] {
    mpi::Exchange exchange(world.ranks());
    for (std::size_t peer = 0; peer < world.ranks().size(); ++peer) {
      exchange.send(peer, bytes);
      exchange.receive(peer, bytes.clone());
    }
    exchange.run([&] {
      if (is_last()) throw DeviceLost("gone");
    });
  };
  EXPECT_TRUE(blames_the_last<DeviceLost>([&] { world.together(exchange_with_all); }, "gone"));
}

TEST_P(Failures, InASmallerCommunicator) {
  const mpi::Communicator alone(MPI_COMM_SELF, {.device = device});
  const auto fail_alone = [&] { mpi::reduce(alone, words, is_last() ? -1 : 1); };
  EXPECT_TRUE(blames_the_last<InvalidArgument>([&] { world.together(fail_alone); }, "does not fit"));
}

TEST_P(Failures, TheUsersMessagesAreLeftAlone) {
  int received = -1;
  const int sent = 42;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  EXPECT_EQ(mpi::sort(world, words).size(), 3U);
  MPI_Send(&sent, 1, MPI_INT, world.rank(), 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(received, sent);
}

TEST(Placement, RanksTakeTheBestGpusInTurnOrDivideTheCores) {
  std::vector<DeviceInfo> found;
  const auto add = [&](const char* id, DeviceKind kind) {
    found.emplace_back().id = id;
    found.back().kind = kind;
  };
  const auto chosen = [&](const char* wanted, std::size_t number) {
    return mpi::choose_device(wanted, [&] { return found; }, {number, 6});
  };
  add("vulkan:1", DeviceKind::discrete);
  add("vulkan:2", DeviceKind::discrete);
  add("vulkan:0", DeviceKind::integrated);
  add("host", DeviceKind::host);
  add("vulkan:3", DeviceKind::software);
  add("vulkan:4", DeviceKind::discrete);
  found.back().problem = "too old";
  EXPECT_EQ(chosen("", 0), "vulkan:1");
  EXPECT_EQ(chosen("", 1), "vulkan:2");
  EXPECT_EQ(chosen("", 2), "vulkan:1");
  EXPECT_EQ(chosen("vulkan,minimal", 1), "vulkan:2,minimal");
  EXPECT_EQ(chosen("vulkan:0", 1), "vulkan:0");
  EXPECT_EQ(chosen("host,isa=avx2", 1), "host,isa=avx2,threads=6");
  EXPECT_EQ(chosen("host,threads=9", 1), "host,threads=9");
  found.erase(found.begin(), found.begin() + 3);
  EXPECT_EQ(chosen("", 1), "host,threads=6");
  EXPECT_EQ(chosen("vulkan", 1), "vulkan:3");
}

TEST(Placement, TheRanksOfAMachineHaveASeatEach) {
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  const mpi::Communicator neighbours(machine);
  MPI_Comm_free(&machine);
  const mpi::Seat seat = mpi::find_seat(mpi::Ranks(MPI_COMM_WORLD, 1));
  EXPECT_EQ(seat.number, neighbours.rank());
  const auto ranks = static_cast<unsigned>(neighbours.size());
  EXPECT_LE(mpi::locate(neighbours, seat.threads).total, std::max(ranks, std::thread::hardware_concurrency()));
  if (neighbours.device().info().kind == DeviceKind::host) {
    EXPECT_EQ(neighbours.device().info().compute_units, seat.threads);
  }
}

}  // namespace
}  // namespace weft::test
