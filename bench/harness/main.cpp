#include <fmt/core.h>

#include "harness/bench.hpp"

int main(int argc, char** argv) try {
  using namespace weft::bench;
  Options options;
  if (const std::optional<int> status = parse(argc, argv, options)) return *status;

  std::vector<Row> rows = all_rows();
  std::erase_if(rows, [&](const Row& row) { return !options.selects(row.name); });
  if (rows.empty()) throw std::runtime_error("no row matches the filter; --list prints their names");
  if (options.list) {
    for (const Row& row : rows) fmt::print("{}\n", row.name);
    return 0;
  }

  Bench bench(options);
  for (const Row& row : rows) bench.run(row);
  return bench.report.failed() ? 1 : 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "weft-bench: {}\n", error.what());
  return 1;
}
