// Random images, and comparing what filters make of them with the reference.
#pragma once

#include "reference.hpp"
#include "support/devices.hpp"

namespace weft::test {

using image::Border;
using image::Chain;
using image::FilterOptions;
using image::Image;
using image::Shape;
using reference::Picture;

inline constexpr Border borders[] = {Border::mirror, Border::reflect,  Border::clamp,
                                     Border::wrap,   Border::constant, Border::crop};
/// These share their kernels.
inline constexpr std::span folding_borders = std::span(borders).first<4>();

/// How samples lie in memory. There are always gaps between rows and between planes.
struct Format {
  Type type = Type::f32;
  bool odd = false;      ///< Neither the first sample nor the pitch is aligned.
  std::size_t skew = 0;  ///< Added to the pitch alone.
};

/// The same picture on a device and on the host.
struct Input {
  Image image;
  Picture picture;
};

Input upload(const Device& device, const Picture& picture, const Format& format = {});
Input random_input(const Device& device, const Shape& shape, const Format& format = {});
/// From -1 to 1.
image::Weights random_weights(const image::Size& size);

std::vector<double> samples_of(const Image& image);
/// Whether each sample is the wanted one, rounded and saturated, to within 1e-5 of the range.
testing::AssertionResult matches(const Image& found, const Picture& wanted);
/// Evaluates the chains together. No byte around their samples may change.
testing::AssertionResult give(const std::vector<Chain>& chains, const std::vector<Picture>& wanted,
                              const Format& format = {});
inline testing::AssertionResult gives(const Chain& chain, const Picture& wanted, const Format& format = {}) {
  return give({chain}, {wanted}, format);
}

/// How many kernels `work` launches.
std::uint64_t launches_in(const Device& device, FunctionRef<void()> work);

}  // namespace weft::test
