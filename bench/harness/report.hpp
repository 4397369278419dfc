#pragma once

#include <string>

namespace weft::bench {

/// Times are microseconds a call.
struct Result {
  std::string name;
  std::size_t size = 0;
  std::size_t offset = 0;
  double bytes = 0;          ///< That must move through the device's memory.
  double multiply_adds = 0;  ///< That must be done.
  double time = 0;
  std::string peer = {};  ///< Empty if there is none.
  double peer_time = 0;
  double floor_time = 0;  ///< 0 if there is none.
};

/// Prints each result as it comes, and keeps the JSON file whole, so that a run that is cut short loses nothing.
class Report {
 public:
  Report(std::string device, std::string json_path);
  void add(const Result& result);
  void fail(const std::string& message);
  bool failed() const { return failed_; }

 private:
  void write_json() const;

  std::string device_;
  std::string json_path_;
  std::string json_rows_;
  bool failed_ = false;
};

}  // namespace weft::bench
