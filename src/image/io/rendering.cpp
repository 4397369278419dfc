#include "image/io/rendering.hpp"

#include <cstring>

namespace weft::image {

Rendering::Rendering(const Chain& chain, Type type, std::function<void(double)> progress)
    : shape_(chain.shape()),
      row_bytes_(shape_.row_samples() * type.size()),
      strips_(chain, type),
      progress_(std::move(progress)) {
  start_strip({});
}

void Rendering::start_strip(std::vector<std::byte> spare) {
  coming_ = std::async(std::launch::async, [this, bytes = std::move(spare)]() mutable {
    const Image strip = strips_.next().value().image;
    bytes.resize(strip.height() * row_bytes_);
    strip.read_bytes(bytes);
    return std::move(bytes);
  });
}

const std::byte* Rendering::row(std::size_t y) {
  if (y < first_) throw Error("libvips asked for rows out of order");
  while (y >= first_ + (rows_.size() / row_bytes_)) {
    first_ += rows_.size() / row_bytes_;
    std::vector<std::byte> spare = std::exchange(rows_, coming_.get());
    if (first_ + (rows_.size() / row_bytes_) < shape_.height) start_strip(std::move(spare));
  }
  return &rows_[(y - first_) * row_bytes_];
}

int Rendering::generate(VipsRegion* region, void* /*sequence*/, void* self, void* /*unused*/, gboolean* /*stop*/) {
  Rendering& rendering = *static_cast<Rendering*>(self);
  const VipsRect& area = region->valid;
  const std::size_t skipped = static_cast<std::size_t>(area.left) * VIPS_IMAGE_SIZEOF_PEL(region->im);
  try {
    rendering.check();
    if (rendering.progress_) rendering.progress_(static_cast<double>(area.top) / region->im->Ysize);
    for (int y = area.top; y < area.top + area.height; ++y) {
      std::memcpy(VIPS_REGION_ADDR(region, area.left, y), rendering.row(static_cast<std::size_t>(y)) + skipped,
                  VIPS_REGION_SIZEOF_LINE(region));
    }
  } catch (...) {
    rendering.failure_ = std::current_exception();
    return -1;
  }
  return 0;
}

vips::VImage Rendering::picture(VipsBandFormat format) {
  constexpr int band_rows = 16;
  const vips::VImage rows(vips_image_new());
  VipsImage* image = rows.get_image();
  vips_image_init_fields(image, static_cast<int>(shape_.width), static_cast<int>(shape_.height),
                         static_cast<int>(shape_.channels), format, VIPS_CODING_NONE, VIPS_INTERPRETATION_MULTIBAND, 1,
                         1);
  if (vips_image_pipelinev(image, VIPS_DEMAND_STYLE_FATSTRIP, nullptr) != 0 ||
      vips_image_generate(image, nullptr, generate, nullptr, this, nullptr) != 0) {
    throw vips::VError();
  }
  // This asks for one band at a time, in order, and keeps the last few for the encoder's threads.
  return rows.sequential(vips::VImage::option()->set("tile_height", band_rows));
}

void Rendering::check() const {
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace weft::image
