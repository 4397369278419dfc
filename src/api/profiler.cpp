#include "weft/profiler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <map>

#include "runtime/context.hpp"
#include "weft/error.hpp"

namespace weft {
namespace {

struct Span {
  std::string name;
  double start;  // In microseconds from the first.
  double length;
};

std::vector<Span> finished_spans(runtime::Context& context) {
  const runtime::Ticket done = context.queue.latest();
  context.finish(done);
  const double scale = context.backend->nanoseconds_per_tick() / 1000;
  const std::scoped_lock lock(context.timeline.mutex);
  std::vector<Span> spans;
  std::uint64_t origin = 0;
  for (const auto& [kernel, memory] : context.timeline.launches) {
    if (memory.usage.ticket > done) break;
    std::array<std::uint64_t, 2> ticks{};
    std::memcpy(ticks.data(), memory.location().host(), sizeof(ticks));
    if (spans.empty()) origin = ticks[0];
    spans.push_back({kernel->name, static_cast<double>(ticks[0] - origin) * scale,
                     static_cast<double>(ticks[1] - ticks[0]) * scale});
  }
  return spans;
}

std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    quoted += code < ' ' || c == '"' || c == '\\' ? fmt::format("\\u{:04x}", code) : std::string(1, c);
  }
  return quoted + '"';
}

void clear_timeline(runtime::Context& context) {
  const runtime::Ticket done = context.queue.latest();
  context.finish(done);
  const std::scoped_lock lock(context.timeline.mutex);
  std::erase_if(context.timeline.launches, [&](const auto& launch) { return launch.second.usage.ticket <= done; });
}

}  // namespace

Profiler::Profiler(Device device) : device_(std::move(device)) {
  runtime::Context& context = *device_.context();
  if (context.backend->nanoseconds_per_tick() == 0) throw Unsupported(context.info().name + " has no timestamps");
  if (context.profiling.exchange(true)) throw InvalidArgument(context.info().name + " already has a profiler");
}

Profiler::~Profiler() {
  device_.context()->profiling = false;
  try {
    clear_timeline(*device_.context());
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next call on a lost device says so.
  }
}

std::vector<KernelTime> Profiler::times() const {
  std::map<std::string, KernelTime> by_name;
  for (const Span& span : finished_spans(*device_.context())) {
    KernelTime& time = by_name.try_emplace(span.name, KernelTime{span.name}).first->second;
    ++time.launches;
    time.microseconds += span.length;
  }
  std::vector<KernelTime> times;
  times.reserve(by_name.size());
  for (auto& [name, time] : by_name) times.push_back(std::move(time));
  std::ranges::stable_sort(times, std::greater(), &KernelTime::microseconds);
  return times;
}

std::string Profiler::summary() const {
  std::string table = fmt::format("{:>12} {:>9} {:>12}  kernel\n", "total us", "launches", "us each");
  for (const KernelTime& time : times()) {
    table += fmt::format("{:12.1f} {:9} {:12.1f}  {}\n", time.microseconds, time.launches,
                         time.microseconds / static_cast<double>(time.launches), time.name);
  }
  return table;
}

void Profiler::write_trace(const std::string& path) const {
  std::string json =
      fmt::format(R"({{"traceEvents": [{{"ph": "M", "name": "process_name", "pid": 1, "args": {{"name": {}}}}})",
                  json_string(device_.info().name));
  for (const Span& span : finished_spans(*device_.context())) {
    json += fmt::format(",\n{{\"ph\": \"X\", \"name\": {}, \"pid\": 1, \"tid\": 1, \"ts\": {:.3f}, \"dur\": {:.3f}}}",
                        json_string(span.name), span.start, span.length);
  }
  std::ofstream file(path);
  file << json << "]}\n";
  file.close();
  if (!file) throw Error("cannot write the trace to " + path);
}

}  // namespace weft
