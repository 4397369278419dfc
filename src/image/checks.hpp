// What every image must satisfy.
#pragma once

#include <string>

#include "weft/image.hpp"

namespace weft::image {

/// Such as "640 x 480 x 4 with alpha".
std::string describe(const Shape& shape);

/// How many samples lie from the first to the last. Throws InvalidArgument if no image can be as described.
std::size_t checked_span(Type type, const Shape& shape, std::size_t pitch);

}  // namespace weft::image
