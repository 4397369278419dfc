// Runs a filter over files, several at once.
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "commands.hpp"
#include "filters.hpp"
#include "terminal.hpp"

namespace weft::cli {
namespace {

/// Each holds a few strips, and keeps two cores or more busy.
constexpr std::size_t max_files_at_once = 16;

/// Decoding and encoding cost the same on any device, so a GPU must win back its opening and its transfers.
bool gpu_pays(const DeviceInfo& host, double samples, double taps) {
  constexpr double opening_seconds = 0.4;
  constexpr double transfer_seconds = 2e-10;  // For a sample, both ways.
  constexpr double lane_seconds = 3e-10;      // For a multiply-add.
  const double lanes = static_cast<double>(host.compute_units) * host.subgroup_size;
  return samples * taps * lane_seconds / lanes > opening_seconds + (samples * transfer_seconds);
}

double samples_in(const Device& device, const std::filesystem::path& file) try {
  return static_cast<double>(image::open(device, file).shape().samples());
} catch (const Error&) {
  return 0;  // It is reported in its turn.
}

/// Looking for a GPU takes time too, so a short job does not.
Device sooner_device(const std::vector<Transfer>& transfers, const Filter& filter) try {
  Device host = Device::host();
  double samples = 0;
  for (const Transfer& transfer : transfers) {
    samples += samples_in(host, transfer.input);
    if (gpu_pays(host.info(), samples, filter.taps)) return Device::best();
  }
  return host;
} catch (const Error&) {
  return Device::best();
}

class Batch {
 public:
  Batch(const FileJob& job, const Filter& filter, Device device, std::size_t files)
      : job_(job), filter_(filter), device_(std::move(device)), progress_(files) {}

  bool filter_file(const Transfer& transfer) {
    double done = 0;
    image::SaveOptions saving = job_.saving;
    saving.progress = [&](double part) {
      if (Interruption::is_pending()) throw Error("interrupted");
      progress_.advance(part - std::exchange(done, part));
    };
    std::string problem;
    try {
      image::save(filter_.apply(image::open(device_, transfer.input)), transfer.output, saving);
      return true;
    } catch (const image::FileError& error) {
      problem = error.what();
    } catch (const std::exception& error) {
      problem = fmt::format("{}: {}", transfer.input.string(), error.what());
    }
    if (!Interruption::is_pending()) progress_.report(problem);
    progress_.advance(1 - done);
    return false;
  }

 private:
  const FileJob& job_;
  const Filter& filter_;
  Device device_;
  Progress progress_;
};

}  // namespace

bool filter_files(const FileJob& job, const Filter& filter, const std::string& device_id) {
  const std::vector<Transfer> transfers = plan_transfers(job);
  const char* usual = std::getenv("WEFT_DEVICE");
  const bool is_named = !device_id.empty() || (usual != nullptr && *usual != '\0');
  const Device device = is_named ? open_device(device_id) : sooner_device(transfers, filter);
  std::error_code error;
  if (job.writes_folder()) std::filesystem::create_directories(job.output, error);
  if (error) throw Error(fmt::format("{}: cannot be made a folder: {}", job.output.string(), error.message()));

  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> done = 0;
  {
    const Interruption interruption;
    Batch batch(job, filter, device, transfers.size());
    const auto work = [&] {
      for (std::size_t i = next++; i < transfers.size() && !Interruption::is_pending(); i = next++) {
        if (batch.filter_file(transfers[i])) ++done;
      }
    };
    const std::size_t cores = std::max(2U, std::thread::hardware_concurrency());
    std::vector<std::jthread> workers(std::min({cores, max_files_at_once, transfers.size()}));
    for (std::jthread& worker : workers) worker = std::jthread(work);
  }
  if (done == transfers.size()) note_if_software(device);
  return done == transfers.size();
}

}  // namespace weft::cli
