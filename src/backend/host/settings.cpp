#include "backend/host/settings.hpp"

#include <fmt/format.h>

#include <bit>
#include <charconv>
#include <limits>

#include "backend/host/workers.hpp"
#include "weft/error.hpp"

namespace weft::host {
namespace {

constexpr std::uint32_t max_threads = 4096;
constexpr std::uint32_t max_subgroup_size = 128;
constexpr std::uint32_t default_test_subgroup_size = 32;

std::uint32_t parse_number(std::string_view name, std::string_view text, std::uint32_t least, std::uint32_t most) {
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size() || number < least || number > most) {
    throw InvalidArgument(fmt::format("{} takes a number from {} to {}, not \"{}\"", name, least, most, text));
  }
  return number;
}

}  // namespace

Settings parse_settings(std::span<const std::string> options) {
  Settings settings{.build = {.isa = best_isa(), .subgroup_size = 0}, .threads = available_threads()};
  Build& build = settings.build;
  for (const std::string_view option : options) {
    const std::string_view name = option.substr(0, option.find('='));
    const std::string_view value = option.substr(std::min(name.size() + 1, option.size()));
    if (option == "test" || option == "test=cpu") {
      build.observed = true;
      settings.as_gpu = option == "test";
    } else if (name == "isa") {
      build.isa = best_isa_up_to(value);
    } else if (name == "threads") {
      settings.threads = std::min(parse_number(name, value, 1, max_threads), available_threads());
    } else if (name == "seed") {
      settings.seed = parse_number(name, value, 0, std::numeric_limits<std::uint32_t>::max());
    } else if (name == "subgroup") {
      build.subgroup_size = parse_number(name, value, 1, max_subgroup_size);
      if (!std::has_single_bit(build.subgroup_size)) {
        throw InvalidArgument(fmt::format("subgroup takes a power of two, not {}", value));
      }
    } else {
      throw InvalidArgument(fmt::format(
          "the host device has no option \"{}\"; it has threads=N, isa=NAME, subgroup=N, test, test=cpu and seed=N",
          option));
    }
  }
  if (build.subgroup_size == 0) build.subgroup_size = settings.as_gpu ? default_test_subgroup_size : build.isa.lanes;
  return settings;
}

}  // namespace weft::host
