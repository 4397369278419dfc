// Filters that have yet to run, and the ways to run them.
#pragma once

#include <functional>
#include <optional>

#include "weft/image/image.hpp"

namespace weft::image {

/// The most steps on any way from a source to a result. A filter is up to four.
inline constexpr std::size_t max_steps = 4096;
/// The most samples in a picture that is read in strips.
inline constexpr std::size_t max_streamed_samples = std::size_t{1} << 36;

struct Node;

/// Filters over one or more sources, which are read by each `eval`, not before. Copies are cheap.
/// Arithmetic is float all along. An integer result is rounded to nearest and saturated once, at the end.
class Chain {
 public:
  /// With no filter yet, so that `eval` copies or converts.
  Chain(const Image& source);

  /// Where it runs.
  Device device() const;
  /// Of the result.
  const Shape& shape() const;
  /// These two are the first source's.
  Type type() const;
  const Metadata& metadata() const;

  /// Queues the filters, and gives a new image of `type()`.
  Image eval() const { return eval(type()); }
  /// Samples keep their units: 8-bit white is 255 as a float too.
  Image eval(Type type) const;
  /// Into an image of the result's shape and any sample type, whose gaps are left alone. It may overlap a source, or be
  /// on another device.
  void eval(const Image& destination) const;

  explicit Chain(std::shared_ptr<const Node> node) : node_(std::move(node)) {}
  const std::shared_ptr<const Node>& node() const;

 private:
  std::shared_ptr<const Node> node_;
};

/// Runs chains of one device together, so that what they share is done once, and in one pass where it can be.
std::vector<Image> eval(const std::vector<Chain>& chains, Type type);
/// The destinations must not overlap each other.
void eval(const std::vector<Chain>& chains, const std::vector<Image>& destinations);

/// A source that stays where it is, such as on the host device, and goes through `device` in strips.
Chain stream(const Device& device, const Image& source);

/// Fills an image that has no gaps with the rows of a picture from `first` on, or with the planes of a volume.
/// One run asks for them in order, once each. With `Border::wrap` it also asks for the far end, when it needs that.
using Reader = std::function<void(std::size_t first, const Image& strip)>;
/// A source that is in no memory.
Chain stream(const Device& device, Type type, const Shape& shape, Reader reader, Metadata metadata = {});

/// Gives a chain's result from top to bottom, or a volume's from front to back, and holds little more than a strip.
class Strips {
 public:
  struct Strip {
    std::size_t first;  ///< The row or plane of the result at which it starts.
    Image image;        ///< On the chain's device. Later strips leave it alone.
  };

  /// `length` is the rows or planes in a strip. 0 picks a number that suits the chain and the device.
  Strips(const Chain& chain, Type type, std::size_t length = 0);
  Strips(Strips&&) noexcept;
  Strips& operator=(Strips&&) noexcept;
  ~Strips();

  /// Nothing after the last.
  std::optional<Strip> next();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace weft::image
