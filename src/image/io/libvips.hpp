// What reading and writing files share.
#pragma once

#include <vips/vips8>

#include "weft/function_ref.hpp"
#include "weft/image_io.hpp"

namespace weft::image {

inline constexpr double millimetres_per_inch = 25.4;

[[noreturn]] void fail(const std::filesystem::path& file, std::string_view problem);

/// Runs `work` with libvips started. If libvips fails, throws a FileError of one line: `problem`, then its reason.
void with_libvips(const std::filesystem::path& file, std::string_view problem, FunctionRef<void()> work);

}  // namespace weft::image
