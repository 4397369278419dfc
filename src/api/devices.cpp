// Finds devices and constructs their back ends.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "runtime/recording.hpp"
#include "runtime/system.hpp"
#include "weft/error.hpp"

#ifdef WEFT_HOST
#include "backend/host/discover.hpp"
#endif
#ifdef WEFT_VULKAN
#include "backend/vulkan/discover.hpp"
#endif

namespace weft {
namespace {

using runtime::Discovery;

/// Each back end, by the first word of its devices' ids.
const std::map<std::string_view, Discovery (*)()>& back_ends() {
  static const std::map<std::string_view, Discovery (*)()> table{
#ifdef WEFT_HOST
      {"host", host::discover},
#endif
#ifdef WEFT_VULKAN
      {"vulkan", vulkan::discover},
#endif
  };
  return table;
}

/// Of one back end, or of all if `only` is empty. The best comes first.
Discovery discover(std::string_view only = {}) {
  Discovery all;
  for (const auto& [name, find] : back_ends()) {
    if (!only.empty() && name != only) continue;
    Discovery found = find();
    std::ranges::move(found.candidates, std::back_inserter(all.candidates));
    all.advice += found.advice;
  }
  std::ranges::stable_sort(all.candidates, {}, [](const runtime::Candidate& candidate) {
    return std::pair(!candidate.info.problem.empty(), candidate.info.kind);
  });
  return all;
}

Device open_shared(const runtime::Candidate& candidate, const std::vector<std::string>& options) {
  const DeviceInfo& info = candidate.info;
  if (!info.problem.empty()) throw Unsupported(fmt::format("cannot use {} ({}): {}", info.id, info.name, info.problem));
  static std::mutex mutex;
  static std::map<std::string, std::weak_ptr<runtime::Context>> open;
  const std::scoped_lock lock(mutex);
  std::weak_ptr<runtime::Context>& known = open[fmt::format("{},{}", info.id, fmt::join(options, ","))];
  std::shared_ptr<runtime::Context> context = known.lock();
  if (!context) known = context = std::make_shared<runtime::Context>(candidate.open(options));
  return Device(std::move(context));
}

Device open_first(const Discovery& found, const std::vector<std::string>& options) {
  if (found.candidates.empty())
    throw Unsupported("there is no device" + (found.advice.empty() ? "" : ": " + found.advice));
  return open_shared(found.candidates.front(), options);
}

std::vector<std::string> split_at_commas(std::string_view text) {
  std::vector<std::string> words(1);
  for (const char c : text) {
    if (c == ',') {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  return words;
}

}  // namespace

std::vector<DeviceInfo> devices() {
  std::vector<DeviceInfo> infos;
  for (const runtime::Candidate& candidate : discover().candidates) infos.push_back(candidate.info);
  return infos;
}

Device Device::best() {
  const std::string chosen = runtime::environment("WEFT_DEVICE");
  return chosen.empty() ? open_first(discover(), {}) : open(chosen);
}

Device Device::open(std::string_view id) {
  std::vector<std::string> options = split_at_commas(id);
  const std::string device = options.front();
  options.erase(options.begin());
  const std::string back_end = device.substr(0, device.find(':'));
  if (back_ends().contains(back_end)) {
    const Discovery found = discover(back_end);
    if (device == back_end || found.candidates.empty()) return open_first(found, options);
    for (const runtime::Candidate& candidate : found.candidates) {
      if (candidate.info.id == device) return open_shared(candidate, options);
    }
  }
  std::vector<std::string> ids;
  for (const DeviceInfo& info : devices()) ids.push_back(info.id);
  throw InvalidArgument(fmt::format("there is no device \"{}\"; this machine has {}", device,
                                    ids.empty() ? "none" : fmt::format("{}", fmt::join(ids, ", "))));
}

const DeviceInfo& Device::info() const { return context_->info(); }

Counters Device::counters() const { return context_->counters(); }

Graph Device::record(FunctionRef<void()> work) const {
  auto recording = std::make_shared<runtime::Recording>(context_, work);
  recording->bake();
  return Graph(std::move(recording));
}

void Graph::run() const {
  if (!recording_) throw InvalidArgument("this graph holds nothing: it was default-constructed or moved from");
  recording_->run();
}

void Device::wait() const {
  runtime::Recording::forbid(*context_, "wait");
  context_->finish(context_->queue.latest());
  context_->reports.raise();
}

void Device::check_faults() const {
  context_->reports.collect(context_->queue.completed());
  context_->reports.raise_unowned();
}

void Device::trim() const { context_->trim(); }

std::string_view to_string(DeviceKind kind) {
  constexpr std::array<std::string_view, 4> names{"discrete", "integrated", "host", "software"};
  return names.at(static_cast<std::size_t>(kind));
}

}  // namespace weft
