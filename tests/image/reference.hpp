// Filters on the host, in doubles and straight from their definitions.
#pragma once

#include <cmath>
#include <vector>

#include "weft/image.hpp"

namespace weft::test {

/// Bounces or steps back into the axis, one edge at a time.
inline std::size_t position_shown(long position, long size, image::Border border) {
  while (position < 0 || position >= size) {
    const bool before = position < 0;
    switch (size == 1 ? image::Border::clamp : border) {
      case image::Border::mirror: position = before ? -position : (2 * size) - 2 - position; break;
      case image::Border::reflect: position = before ? -1 - position : (2 * size) - 1 - position; break;
      case image::Border::clamp: position = before ? 0 : size - 1; break;
      case image::Border::wrap: position += before ? size : -size; break;
    }
  }
  return static_cast<std::size_t>(position);
}

/// Along an axis of `size` positions that lie `stride` samples apart.
inline std::vector<double> blur_axis(const std::vector<double>& samples, std::size_t size, std::size_t stride,
                                     double sigma, image::Border border) {
  const auto radius = static_cast<long>(std::floor((4 * sigma) + 0.5));
  if (radius == 0) return samples;
  const auto bell = [&](long tap) { return std::exp(-std::pow(static_cast<double>(tap) / sigma, 2) / 2); };
  double total = 0;
  for (long tap = -radius; tap <= radius; ++tap) total += bell(tap);

  std::vector<double> blurred(samples.size());
  for (std::size_t at = 0; at < size; ++at) {
    for (long tap = -radius; tap <= radius; ++tap) {
      const std::size_t from = position_shown(static_cast<long>(at) + tap, static_cast<long>(size), border);
      const double weight = bell(tap) / total;
      for (std::size_t line = 0; line < samples.size(); line += size * stride) {
        for (std::size_t i = line; i < line + stride; ++i)
          blurred[i + (at * stride)] += weight * samples[i + (from * stride)];
      }
    }
  }
  return blurred;
}

inline std::vector<double> reference_blur(std::vector<double> samples, const image::Shape& shape, double sigma,
                                          image::Border border = image::Border::mirror) {
  const auto change_colours = [&](auto change) {
    if (!shape.alpha || sigma < 0.125) return;
    for (std::size_t alpha = shape.channels - 1; alpha < samples.size(); alpha += shape.channels) {
      for (std::size_t i = 1; i < shape.channels; ++i) samples[alpha - i] = change(samples[alpha - i], samples[alpha]);
    }
  };
  change_colours([](double colour, double alpha) { return colour * alpha; });
  samples = blur_axis(samples, shape.height, shape.row_samples(), sigma, border);
  samples = blur_axis(samples, shape.width, shape.channels, sigma, border);
  change_colours([](double colour, double alpha) { return alpha == 0 ? 0 : colour / alpha; });
  return samples;
}

}  // namespace weft::test
