#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <future>

#include "runtime/disk_cache.hpp"
#include "support/data.hpp"
#include "support/devices.hpp"

namespace weft::test {
namespace {

namespace fs = std::filesystem;

class Folder {
 public:
  Folder() { fs::create_directories(path); }
  ~Folder() { fs::remove_all(path); }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;

  std::uintmax_t bytes() const {
    std::uintmax_t total = 0;
    for (const auto& file : fs::directory_iterator(path)) total += file.file_size();
    return total;
  }

  const fs::path path = fs::temp_directory_path() / ("weft-cache-test-" + std::to_string(std::random_device()()));
};

ir::Hash key(std::uint64_t number) { return ir::Hasher().add(number).finish(); }

std::vector<std::byte> contents(std::uint64_t number) { return random_bits<std::byte>(5000, number); }

TEST(DiskCache, IgnoresDamagedFiles) {
  const Folder folder;
  const runtime::DiskCache cache(folder.path, 1 << 20);
  const auto survives = [&](FunctionRef<void(const fs::path&)> damage) {
    cache.store(key(1), contents(1));
    EXPECT_EQ(cache.load(key(1)), contents(1));
    damage(fs::directory_iterator(folder.path)->path());
    return cache.load(key(1)).has_value();
  };
  EXPECT_FALSE(survives([](const fs::path& file) { fs::resize_file(file, 4000); }));
  EXPECT_FALSE(survives([](const fs::path& file) { fs::resize_file(file, 0); }));
  EXPECT_FALSE(survives([](const fs::path& file) { std::fstream(file).seekp(2000) << "damage"; }));
  EXPECT_FALSE(survives([&](const fs::path& file) { fs::rename(file, folder.path / (key(2).hex() + ".weft")); }));
  EXPECT_FALSE(cache.load(key(2)).has_value());
}

TEST(DiskCache, StaysWithinItsLimitAndSparesOtherFiles) {
  const Folder folder;
  std::ofstream(folder.path / "notes.weft") << "mine";
  const runtime::DiskCache cache(folder.path, 200'000);
  for (std::uint64_t i = 0; i < 200; ++i) {
    cache.store(key(i), contents(i));
    ASSERT_LE(folder.bytes(), 200'000U);
  }
  EXPECT_EQ(cache.load(key(199)), contents(199));
  EXPECT_TRUE(fs::exists(folder.path / "notes.weft"));
}

TEST(DiskCache, WritersAndReadersMayRace) {
  const Folder folder;
  const auto work = [&] {
    const runtime::DiskCache cache(folder.path, 40'000);
    for (std::uint64_t i = 0; i < 200; ++i) {
      cache.store(key(i % 9), contents(i % 9));
      EXPECT_EQ(cache.load(key(i % 7)).value_or(contents(i % 7)), contents(i % 7));
    }
  };
  const std::array others{std::async(std::launch::async, work), std::async(std::launch::async, work)};
  work();
}

TEST(DiskCache, AFolderThatCannotBeWrittenIsNoError) {
  const Folder folder;
  std::ofstream(folder.path / "file") << "not a folder";
  const runtime::DiskCache cache(folder.path / "file" / "cache", 1 << 20);
  cache.store(key(1), contents(1));
  EXPECT_FALSE(cache.load(key(1)).has_value());
}

WEFT_DEVICE_SUITE(Compiling);

std::uint64_t builds(const Device& device) {
  return device.counters().compilations + device.counters().disk_cache_hits;
}

auto adder(int captured) {
  return Kernel([=](Spec<int> factor, Val<int> addend, Item<int> x) { x = (x * factor) + addend + captured; });
}

TEST_P(Compiling, OneBuildForEachSpecAndCapturedValue) {
  const Buffer x(device, {1});
  adder(101).prepare(device, 3);
  const std::uint64_t prepared = builds(device);
  adder(101)(3, 1, x);
  adder(101)(3, 2, x);
  EXPECT_EQ(builds(device), prepared);
  adder(101)(4, 0, x);
  adder(102)(4, 0, x);
  EXPECT_EQ(builds(device), prepared + 2);
  EXPECT_EQ(x.to_vector()[0], (((((((3 + 102) * 3) + 103) * 4) + 101) * 4) + 102));
}

/// Exits with ten times the compilations, plus the hits.
[[noreturn]] void run_in_new_process(const std::string& id, const fs::path& cache) {
  setenv("WEFT_CACHE_DIR", cache.c_str(), 1);
  Counters counters;
  {
    const Device fresh = Device::open(id + (id.starts_with("host") ? ",threads=1" : ",minimal,minimal"));
    const Buffer x(fresh, {1});
    adder(5)(3, 2, x);
    if (x.to_vector()[0] == 10) counters = fresh.counters();
  }
  std::_Exit(static_cast<int>((10 * counters.compilations) + counters.disk_cache_hits));
}

TEST_P(Compiling, ASecondProcessCompilesNothing) {
  // This style starts the program afresh, and the child reaches this test with the parent's environment.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const bool is_parent = std::getenv("WEFT_TEST_SHARED_CACHE") == nullptr;
  const std::unique_ptr<Folder> folder = is_parent ? std::make_unique<Folder>() : nullptr;
  if (is_parent) setenv("WEFT_TEST_SHARED_CACHE", folder->path.c_str(), 1);
  const fs::path cache = std::getenv("WEFT_TEST_SHARED_CACHE");
  EXPECT_EXIT(run_in_new_process(device.info().id, cache), testing::ExitedWithCode(10), "");
  EXPECT_EXIT(run_in_new_process(device.info().id, cache), testing::ExitedWithCode(1), "");
  unsetenv("WEFT_TEST_SHARED_CACHE");
}

}  // namespace
}  // namespace weft::test
