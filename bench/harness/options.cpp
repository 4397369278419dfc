#include "harness/options.hpp"

#include <regex.h>

#include <CLI/CLI.hpp>

namespace weft::bench {
namespace {

void add_sizes(const std::string& word, std::vector<SizeChoice>& sizes) {
  if (word == "all") {
    for (const char* each : {"2^12", "2^16", "2^20", "2^24", "odd", "default"}) add_sizes(each, sizes);
  } else if (word == "default" || word == "odd") {
    sizes.push_back({word == "odd" ? SizeChoice::odd : SizeChoice::own});
  } else {
    const bool is_power = word.starts_with("2^");
    std::uint32_t number = 0;
    if (!CLI::detail::lexical_cast(word.substr(is_power ? 2 : 0), number) || (is_power ? number > 31 : number == 0))
      throw CLI::ValidationError("--sizes", word + " is not a size from 1 to 2^32 - 1");
    sizes.push_back({SizeChoice::exactly, is_power ? 1U << number : number});
  }
}

std::function<bool(const std::string&)> matcher(const std::string& pattern) {
  auto compiled = std::make_unique<regex_t>();
  if (regcomp(compiled.get(), pattern.c_str(), REG_EXTENDED | REG_NOSUB) != 0)
    throw CLI::ValidationError("--filter", pattern + " is not a regular expression");
  const std::shared_ptr<regex_t> regex(compiled.release(), [](regex_t* done) {
    regfree(done);
    delete done;
  });
  return [regex](const std::string& name) { return regexec(regex.get(), name.c_str(), 0, nullptr, 0) == 0; };
}

}  // namespace

std::optional<int> parse(int argc, char** argv, Options& options) {
  CLI::App app("Times Weft beside its peers, and checks every result.");
  std::string filter = ".";
  std::vector<std::string> sizes{"default"};
  app.add_option("--device", options.device, "A device's id; by default, the best");
  app.add_option("--filter", filter, "Run the rows with a match for this regular expression in their name");
  app.add_option("--json", options.json, "Write the results to this file too");
  app.add_option("--sizes", sizes,
                 "Item counts, with commas between: 1000, 2^20, default (each row's own), odd (a little below that, "
                 "drawn from the seed), or all")
      ->delimiter(',');
  app.add_option("--offset", options.offset, "Start every array at this element of its buffer")
      ->check(CLI::Range(0, 4096));
  app.add_option("--seed", options.seed, "For the inputs and the odd sizes");
  app.add_flag("--list", options.list, "Print the rows' names");
  app.add_flag("--no-peers", options.no_peers, "Time only Weft");
  app.add_flag("--quick", options.quick, "Warm up and sample for a tenth as long, to survey many rows");
  app.add_flag("--profile", options.profile, "Also print the time of each of a row's kernels");
  app.add_flag("--smoke-test", options.smoke_test,
               "Check the rows at a small size, on any device, a CPU Vulkan driver too. The times mean nothing");
  try {
    app.parse(argc, argv);
    options.selects = matcher(filter);
    for (const std::string& word : sizes) add_sizes(word, options.sizes);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return std::nullopt;
}

}  // namespace weft::bench
