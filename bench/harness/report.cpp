#include "harness/report.hpp"

#include <fmt/format.h>

#include <bit>
#include <fstream>

namespace weft::bench {
namespace {

template <class... Cells>
void print_line(const Cells&... cells) {
  fmt::print("{:<20} {:>12} {:>10}  {:<32} {:>10} {:>6} {:>10} {:>8}\n", cells...);
  std::fflush(stdout);
}

std::string figure(double value) { return value == 0 ? "" : fmt::format("{:.{}f}", value, value < 100 ? 2 : 0); }
std::string json_number(double value) { return value == 0 ? "null" : fmt::format("{:.6g}", value); }

}  // namespace

Report::Report(std::string device, std::string json_path)
    : device_(std::move(device)), json_path_(std::move(json_path)) {
  write_json();
  fmt::print("{}\n", device_);
  print_line("name", "n", "us", "peer", "peer us", "ratio", "floor us", "of floor");
}

void Report::add(const Result& result) {
  std::string size = std::has_single_bit(result.size) && result.size > 1024
                         ? fmt::format("2^{}", std::countr_zero(result.size))
                         : fmt::to_string(result.size);
  if (result.offset != 0) size += fmt::format(" @{}", result.offset);
  print_line(result.name, size, figure(result.time), result.peer, figure(result.peer_time),
             figure(result.peer_time / result.time), figure(result.floor_time),
             figure(result.floor_time / result.time));

  json_rows_ += fmt::format(
      R"({}  {{"name": {:?}, "n": {}, "offset": {}, "device": {:?}, "us": {}, "peer": {}, "peer_us": {}, "floor_us": {}}})",
      json_rows_.empty() ? "" : ",\n", result.name, result.size, result.offset, device_, json_number(result.time),
      result.peer.empty() ? "null" : fmt::format("{:?}", result.peer), json_number(result.peer_time),
      json_number(result.floor_time));
  write_json();
}

void Report::fail(const std::string& message) {
  fmt::print(stderr, "FAILED {}\n", message);
  failed_ = true;
}

void Report::write_json() const {
  if (json_path_.empty()) return;
  if (!(std::ofstream(json_path_) << "[\n" << json_rows_ << "\n]" << std::endl))
    throw std::runtime_error("cannot write " + json_path_);
}

}  // namespace weft::bench
