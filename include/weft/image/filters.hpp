// The built-in filters. Each works on every channel, agrees with its namesake in scipy.ndimage, and runs nothing until
// its chain is evaluated. An argument that is out of range throws InvalidArgument at once.
//
// In an image with alpha, a filter whose weights are a mean weights colour by alpha. The minimum and the maximum treat
// alpha as any channel. All others leave it as it is.
#pragma once

#include "weft/image/chain.hpp"
#include "weft/image/weights.hpp"

namespace weft::image {

inline constexpr double max_sigma = 1000;

/// What a filter sees past the edge of `abc`.
enum class Border : std::uint8_t {
  mirror,    ///< cb|abc
  reflect,   ///< ba|abc
  clamp,     ///< aa|abc
  wrap,      ///< bc|abc
  constant,  ///< FilterOptions::fill
  crop       ///< Nothing: the result has only the pixels whose window lies inside.
};

struct FilterOptions {
  Border border = Border::mirror;
  double fill = 0;
  /// The weight that lies on the pixel being made. By default it is at half the window's size, rounded down.
  std::optional<Point> anchor = {};
};

Chain correlate(const Chain& input, const Weights& weights, const FilterOptions& options = {});
/// With the weights, and their anchor, flipped on every axis.
Chain convolve(const Chain& input, const Weights& weights, const FilterOptions& options = {});

/// Stands for the weights x[i] * y[j] * z[k].
struct Separable {
  std::vector<double> x = {1};
  std::vector<double> y = {1};
  std::vector<double> z = {1};
};
Chain correlate_separable(const Chain& input, const Separable& weights, const FilterOptions& options = {});
Chain convolve_separable(const Chain& input, const Separable& weights, const FilterOptions& options = {});

// Where one number gives a sigma or a size, it holds for both axes of a picture, and for all three of a volume.

/// Each is from 0 to `max_sigma`. The radius is int(4 sigma + 0.5).
struct Sigmas {
  double x = 0;
  double y = 0;
  double z = 0;
};
Chain gaussian_blur(const Chain& input, double sigma, const FilterOptions& options = {});
Chain gaussian_blur(const Chain& input, const Sigmas& sigmas, const FilterOptions& options = {});

Chain box_blur(const Chain& input, std::size_t size, const FilterOptions& options = {});
Chain box_blur(const Chain& input, const Size& size, const FilterOptions& options = {});

/// These prefer a number to a NaN.
Chain minimum_filter(const Chain& input, std::size_t size, const FilterOptions& options = {});
Chain minimum_filter(const Chain& input, const Size& size, const FilterOptions& options = {});
Chain maximum_filter(const Chain& input, std::size_t size, const FilterOptions& options = {});
Chain maximum_filter(const Chain& input, const Size& size, const FilterOptions& options = {});

/// An unsharp mask: input + amount * (input - gaussian_blur(input, sigma)).
Chain sharpen(const Chain& input, double sigma, double amount = 1, const FilterOptions& options = {});

/// The sum of the second differences along each axis.
Chain laplacian(const Chain& input, const FilterOptions& options = {});

/// With the correlation weights for x. Those for y are their transpose, unless given.
enum class Operator : std::uint8_t {
  roberts,    ///< 1 0; 0 -1, and for y 0 1; -1 0
  desolneux,  ///< -0.5 0.5; -0.5 0.5
  sobel,      ///< -1 0 1; -2 0 2; -1 0 1
  freichen,   ///< Sobel's, with the square root of 2 for 2
  prewitt,    ///< -1 0 1; -1 0 1; -1 0 1
  scharr      ///< -3 0 3; -10 0 10; -3 0 3
};

/// Both are signed, so evaluate them as floats. y points down.
struct Gradient {
  Chain x;
  Chain y;
};
/// Within each plane.
Gradient gradient(const Chain& input, Operator kind = Operator::sobel, const FilterOptions& options = {});

Chain magnitude(const Chain& x, const Chain& y);
/// atan2(y, x), from -pi to pi; 0 where both are zero.
Chain angle(const Chain& x, const Chain& y);

}  // namespace weft::image
