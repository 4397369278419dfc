// Running a graph whose sources are all in its device's memory.
#pragma once

#include "image/fusion.hpp"

namespace weft::image {

/// The destinations, one for each root, are on that device too, and overlap nothing.
void run_passes(const std::vector<Pass>& passes, std::span<const Image> destinations);

/// The most bytes that the passes hold in one image of their own, and at one time.
struct Scratch {
  std::size_t largest = 0;
  std::size_t peak = 0;
};
Scratch scratch_of(const std::vector<Pass>& passes);

/// Between images of one shape and type that do not overlap, on any devices.
void copy_image(const Image& from, const Image& to);

}  // namespace weft::image
