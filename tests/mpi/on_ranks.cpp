#include "mpi/on_ranks.hpp"

namespace weft::test {
namespace {

class Job : public testing::Environment {
  void SetUp() override {
    EXPECT_TRUE(throws<InvalidArgument>([] { mpi::Communicator{MPI_COMM_WORLD}; }, {"after MPI_Init"}));
    int threads = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &threads);
  }
  void TearDown() override {
    const mpi::Communicator survivor(MPI_COMM_WORLD, {.device = open_device(device_ids().at(0))});
    MPI_Finalize();
    EXPECT_TRUE(throws<InvalidArgument>([&] { mpi::locate(survivor, 0); }, {"after MPI_Finalize"}));
  }
};

const testing::Environment* const job = testing::AddGlobalTestEnvironment(new Job);

}  // namespace

std::vector<mpi::Stretch> OnRanks::divisions(std::size_t total) const {
  const auto ranks = static_cast<std::size_t>(world.size());
  const auto rank = static_cast<std::size_t>(world.rank());
  std::vector<mpi::Stretch> parts{world.share(total)};
  if (ranks == 1) return parts;
  const auto add = [&](const auto& start_of) {
    const std::size_t end = rank + 1 == ranks ? total : start_of(rank + 1);
    parts.push_back({start_of(rank), end - start_of(rank), total});
  };
  add([&](std::size_t r) { return total * r * r * r / (ranks * ranks * ranks); });
  add([&](std::size_t r) { return total * (r / 2) / ((ranks + 1) / 2); });
  add([&](std::size_t r) { return r == 0 ? 0 : total; });
  return parts;
}

}  // namespace weft::test
