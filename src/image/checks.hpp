// What every image must satisfy.
#pragma once

#include <string>

#include "weft/image/image.hpp"

namespace weft::image {

/// Such as "5 x 3", or "5 x 3 x 7".
std::string describe(const Size& size);
/// Such as "640 x 480 x 4 with alpha", or "64 x 64 x 1 in 9 planes".
std::string describe(const Shape& shape);

/// Each throws InvalidArgument if no picture, or no window, can be as described.
void check_shape(Type type, const Shape& shape);
void check_window(const Size& size);
/// How many samples lie from the first to the last. Throws InvalidArgument if no image in memory can be as described.
std::size_t checked_span(Type type, const Shape& shape, std::size_t pitch, std::size_t plane_rows);
/// With its `white` filled in.
Metadata checked_metadata(Metadata metadata, Type type, const Shape& shape);

}  // namespace weft::image
