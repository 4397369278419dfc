// One link of a chain.
#pragma once

#include <vector>

#include "weft/image.hpp"

namespace weft::image {

/// A weighted mean along each axis in turn. The default leaves the image as it is.
struct Step {
  /// From the centre outwards, the same to either side. None is negative, and all the taps sum to 1.
  std::vector<float> weights = {1};
  Border border = Border::mirror;

  std::uint32_t radius() const { return static_cast<std::uint32_t>(weights.size() - 1); }
};

/// Throws InvalidArgument unless sigma is from 0 to `max_sigma`.
Step gaussian_step(double sigma, Border border);

}  // namespace weft::image
