// A chain's result as a picture that libvips can encode.
#pragma once

#include <future>

#include "image/io/libvips.hpp"

namespace weft::image {

/// Another thread makes each strip while the one before is being encoded.
class Rendering {
 public:
  Rendering(const Chain& chain, Type type, std::function<void(double)> progress);
  Rendering(const Rendering&) = delete;
  Rendering& operator=(const Rendering&) = delete;

  /// It refers to this object, and can be read once, from the top.
  vips::VImage picture(VipsBandFormat format);
  /// Throws what stopped the rows, if anything did, which libvips does not always pass on.
  void check() const;

 private:
  void start_strip(std::vector<std::byte> spare);
  const std::byte* row(std::size_t y);
  static int generate(VipsRegion* region, void* sequence, void* self, void* unused, gboolean* stop);

  Shape shape_;
  std::size_t row_bytes_;
  Strips strips_;
  std::function<void(double)> progress_;
  std::exception_ptr failure_;
  std::size_t first_ = 0;  // The row at which `rows_` start.
  std::vector<std::byte> rows_;
  std::future<std::vector<std::byte>> coming_;
};

}  // namespace weft::image
