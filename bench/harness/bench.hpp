// What lasts from one row to the next.
#pragma once

#include <map>
#include <span>

#include "harness/options.hpp"
#include "harness/report.hpp"
#include "harness/row.hpp"
#include "peers/peer.hpp"

namespace weft::bench {

class Bench {
 public:
  /// Opens the device, and the peer modules that can run on the same hardware.
  explicit Bench(Options chosen);

  /// Runs a row at each size that the options ask for. A failure is reported, and stops nothing else.
  void run(const Row& row);

  /// Ordinary memory. Rows share these blocks, since touching new pages takes longer than filling them.
  std::span<std::byte> block(std::size_t index, std::size_t bytes);

  const Options options;
  const Device device;
  Report report;
  std::vector<Module*> modules;

 private:
  struct Block {
    std::unique_ptr<std::byte[]> memory;
    std::size_t size = 0;
  };

  void load_modules();
  bool is_cpu() const;
  std::size_t own_size(const Row& row) const;
  std::vector<std::size_t> sizes(const Row& row) const;
  std::optional<Result> measure(const Row& row, std::size_t size);
  /// Bytes or multiply-adds in a microsecond, by the fastest at the row of this name. Measured once; 0 if that failed.
  double rate(const std::string& name);

  std::map<std::size_t, Block> blocks_;
  std::map<std::string, double> rates_;
};

}  // namespace weft::bench
