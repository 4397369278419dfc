#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace weft::bench {

/// One entry of --sizes.
struct SizeChoice {
  enum Kind : std::uint8_t { own, odd, exactly } kind = own;
  std::size_t size = 0;
};

struct Options {
  std::string device;
  std::function<bool(const std::string&)> selects;  ///< By a row's name.
  std::string json;
  std::vector<SizeChoice> sizes;
  std::size_t offset = 0;
  std::uint64_t seed = 1;
  bool list = false;
  bool no_peers = false;
  bool quick = false;
  bool profile = false;
  bool smoke_test = false;
};

/// Returns the exit status if the program should stop: after --help, or on wrong usage.
std::optional<int> parse(int argc, char** argv, Options& options);

}  // namespace weft::bench
