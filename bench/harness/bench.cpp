#include "harness/bench.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>

namespace weft::bench {
namespace {

constexpr std::size_t smoke_test_size = 5000;

Device open_device(const Options& options) {
  Device device = options.device.empty() ? Device::best() : Device::open(options.device);
  if (device.info().kind == DeviceKind::software && !options.smoke_test)
    throw std::runtime_error(device.info().name + " is a Vulkan driver on the CPU: only --smoke-test runs there");
  return device;
}

}  // namespace

std::vector<Row>& all_rows() {
  static std::vector<Row> rows;
  return rows;
}

Bench::Bench(Options chosen)
    : options(std::move(chosen)), device(open_device(options)), report(device.info().name, options.json) {
  if (!options.no_peers) load_modules();
}

void Bench::load_modules() {
  for (const auto& file :
       std::filesystem::directory_iterator(std::filesystem::canonical("/proc/self/exe").parent_path())) {
    const std::string name = file.path().filename();
    if (!name.starts_with("weft-peer-") || !name.ends_with(".so")) continue;
    try {
      void* library = dlopen(file.path().c_str(), RTLD_NOW | RTLD_LOCAL);
      void* entry = library != nullptr ? dlsym(library, "weft_bench_module") : nullptr;
      if (entry == nullptr) throw std::runtime_error(dlerror());
      Module* module = reinterpret_cast<decltype(&weft_bench_module)>(entry)();
      if (module->platform.open(device.info().name, is_cpu())) modules.push_back(module);
    } catch (const std::exception& error) {
      fmt::print(stderr, "going on without {}: {}\n", name, error.what());
    }
  }
}

bool Bench::is_cpu() const {
  return device.info().kind == DeviceKind::host || device.info().kind == DeviceKind::software;
}

std::size_t Bench::own_size(const Row& row) const {
  const std::size_t size = is_cpu() ? row.sizes.cpu : row.sizes.gpu;
  return options.smoke_test ? std::min(size, smoke_test_size) : size;
}

std::vector<std::size_t> Bench::sizes(const Row& row) const {
  const std::size_t own = own_size(row);
  if (row.sizes.fixed) return {own};
  const std::size_t odd = (own - (Random(options.seed, 1).bits() % ((own / 4) + 1)) - 1) | 1;
  std::vector<std::size_t> chosen;
  for (const SizeChoice& choice : options.sizes) {
    const std::size_t size =
        choice.kind == SizeChoice::own ? own : (choice.kind == SizeChoice::odd ? odd : choice.size);
    if (size <= row.sizes.most && !std::ranges::contains(chosen, size)) chosen.push_back(size);
  }
  return chosen;
}

std::optional<Result> Bench::measure(const Row& row, std::size_t size) {
  try {
    Run run(*this, row, size);
    row.body(run);
    return std::move(run.result);
  } catch (const std::exception& error) {
    report.fail(fmt::format("{} at {}: {}", row.name, size, error.what()));
    return std::nullopt;
  }
}

double Bench::rate(const std::string& name) {
  const auto [known, is_new] = rates_.try_emplace(name);
  if (!is_new) return known->second;
  const Row& row = *std::ranges::find(all_rows(), name, &Row::name);
  if (std::optional<Result> result = measure(row, own_size(row))) {
    result->floor_time = result->peer.empty() ? result->time : std::min(result->time, result->peer_time);
    known->second = (result->multiply_adds != 0 ? result->multiply_adds : result->bytes) / result->floor_time;
    report.add(*result);
  }
  return known->second;
}

void Bench::run(const Row& row) {
  if (row.name == copy_rate || row.name == multiply_add_rate) {
    rate(row.name);
    return;
  }
  const auto least_time = [&](double amount, const char* name) {
    return amount != 0 && rate(name) != 0 ? amount / rate(name) : 0;
  };
  for (const std::size_t size : sizes(row)) {
    std::optional<Result> result = measure(row, size);
    if (!result) continue;
    result->floor_time =
        std::max(least_time(result->bytes, copy_rate), least_time(result->multiply_adds, multiply_add_rate));
    if (result->peer.empty() && row.against_copy_rate && result->floor_time != 0) {
      result->peer = "copy rate";
      result->peer_time = result->floor_time;
    }
    report.add(*result);
  }
}

std::span<std::byte> Bench::block(std::size_t index, std::size_t bytes) {
  Block& block = blocks_[index];
  if (block.size < bytes) block = {std::make_unique_for_overwrite<std::byte[]>(bytes), bytes};
  return {block.memory.get(), bytes};
}

}  // namespace weft::bench
