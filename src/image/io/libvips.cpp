#include "image/io/libvips.hpp"

#include <fmt/format.h>

namespace weft::image {
namespace {

bool start() {
  if (VIPS_INIT("weft") != 0) throw vips::VError();
  vips_cache_set_max(0);  // It would keep whole pictures, and their files, long after the call.
  return true;
}

}  // namespace

void fail(const std::filesystem::path& file, std::string_view problem) {
  throw FileError(fmt::format("{}: {}", file.string(), problem));
}

void with_libvips(const std::filesystem::path& file, std::string_view problem, FunctionRef<void()> work) {
  try {
    [[maybe_unused]] static const bool started = start();
    vips_error_clear();
    work();
  } catch (const vips::VError& error) {
    // The first line of the log is the cause, and the rest are its consequences.
    const std::string_view log = error.what();
    fail(file, log.empty() ? std::string(problem) : fmt::format("{} ({})", problem, log.substr(0, log.find('\n'))));
  }
}

}  // namespace weft::image
