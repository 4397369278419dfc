#include <fmt/format.h>

#include <bit>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <mutex>

#include "image/checks.hpp"
#include "image/io/libvips.hpp"

namespace weft::image {
namespace {

using vips::VImage;

/// By the file's signature. libvips would offer the file to every parser that it has, and miss a truncated TIFF.
const char* loader_for(const std::filesystem::path& file) {
  using namespace std::string_view_literals;
  std::ifstream stream(file, std::ios::binary);
  std::string start(12, ' ');
  if (!stream || stream.read(start.data(), std::ssize(start)).bad()) fail(file, std::generic_category().message(errno));
  if (start.starts_with("\xff\xd8")) return "jpegload_source";
  if (start.starts_with("\x89PNG")) return "pngload_source";
  if (start.starts_with("RIFF") && start.ends_with("WEBP")) return "webpload_source";
  for (const std::string_view tiff : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}) {
    if (start.starts_with(tiff)) return "tiffload_source";
  }
  fail(file, "is not a JPEG, PNG, TIFF or WebP file");
}

/// Reads the header. The pixels are decoded when they are asked for, once and from the top.
VImage read_header(const std::filesystem::path& file) {
  const char* loader = loader_for(file);
  // A source takes the name as it stands, where new_from_file would read options from it.
  const auto source = vips::VSource::new_from_file(file.c_str());
  VImage picture;
  // To libjpeg, corrupt data is worth only a warning.
  VImage::call(loader, VImage::option()
                           ->set("source", source)
                           ->set("out", &picture)
                           ->set("access", VIPS_ACCESS_SEQUENTIAL)
                           ->set("fail_on", VIPS_FAIL_ON_WARNING));
  return picture;
}

/// Computes the pixels on this thread. The thread pool of libvips 8.14 may lose an error in the last few rows.
/// Rows that are not wanted must be decoded too, and `to` is then null.
void decode_rows(const VImage& picture, std::size_t first, std::size_t end, std::byte* to) {
  constexpr std::size_t band_rows = 64;
  const std::size_t row_bytes = VIPS_IMAGE_SIZEOF_LINE(picture.get_image());
  const std::unique_ptr<VipsRegion, void (*)(void*)> band(vips_region_new(picture.get_image()), g_object_unref);
  for (std::size_t y = first; y < end; ++y) {
    const VipsRect rows{0, static_cast<int>(y), picture.width(), static_cast<int>(std::min(band_rows, end - y))};
    if ((y - first) % band_rows == 0 && vips_region_prepare(band.get(), &rows) != 0) throw vips::VError();
    if (to != nullptr)
      std::memcpy(to + ((y - first) * row_bytes), VIPS_REGION_ADDR(band.get(), 0, rows.top), row_bytes);
  }
}

VImage in_memory(const VImage& picture) {
  const VImage copy = VImage::new_memory();
  if (vips_image_pipelinev(copy.get_image(), VIPS_DEMAND_STYLE_THINSTRIP, picture.get_image(), nullptr) != 0 ||
      vips_image_write_prepare(copy.get_image()) != 0) {
    throw vips::VError();
  }
  decode_rows(picture, 0, static_cast<std::size_t>(picture.height()),
              reinterpret_cast<std::byte*>(copy.get_image()->data));
  return copy;
}

bool is_upright(const VImage& picture) { return vips_image_get_orientation(picture.get_image()) == 1; }

VImage upright(const VImage& picture) {
  if (is_upright(picture)) return picture;
  if (!vips_image_get_orientation_swap(picture.get_image())) return picture.autorot();
  return picture.autorot().copy(VImage::option()->set("xres", picture.yres())->set("yres", picture.xres()));
}

/// Lab and XYZ samples mean nothing to the other formats.
VImage as_grey_rgb_or_cmyk(const VImage& picture) {
  const VipsInterpretation space = picture.interpretation();
  if (space != VIPS_INTERPRETATION_LAB && space != VIPS_INTERPRETATION_LABQ && space != VIPS_INTERPRETATION_LABS &&
      space != VIPS_INTERPRETATION_XYZ) {
    return picture;
  }
  VImage rgb =
      picture.colourspace(space == VIPS_INTERPRETATION_LABQ ? VIPS_INTERPRETATION_sRGB : VIPS_INTERPRETATION_RGB16)
          .copy();
  rgb.remove(VIPS_META_ICC_NAME);
  return rgb;
}

Metadata metadata_of(const VImage& picture) {
  Metadata metadata{.cmyk = picture.interpretation() == VIPS_INTERPRETATION_CMYK,
                    .pixels_per_inch = {picture.xres() * millimetres_per_inch, picture.yres() * millimetres_per_inch}};
  if (picture.get_typeof(VIPS_META_ICC_NAME) != 0) {
    std::size_t size = 0;
    const auto* profile = static_cast<const std::byte*>(picture.get_blob(VIPS_META_ICC_NAME, &size));
    metadata.profile.assign(profile, profile + size);
  }
  if (vips_band_format_isint(picture.format())) metadata.white = vips_image_get_format_max(picture.format());
  return metadata;
}

Shape shape_of(const VImage& picture) {
  const VipsInterpretation space = picture.interpretation();
  const bool rgb = space == VIPS_INTERPRETATION_sRGB || space == VIPS_INTERPRETATION_RGB16 ||
                   space == VIPS_INTERPRETATION_scRGB || space == VIPS_INTERPRETATION_RGB;
  return {.width = static_cast<std::size_t>(picture.width()),
          .height = static_cast<std::size_t>(picture.height()),
          .channels = static_cast<std::uint32_t>(picture.bands()),
          .alpha = picture.bands() == (rgb ? 4 : 2)};
}

Type type_of_samples(const VImage& picture) {
  if (picture.format() == VIPS_FORMAT_UCHAR) return Type::u8;
  return picture.format() == VIPS_FORMAT_USHORT ? Type::u16 : Type::f32;
}

/// A file's upright rows. To go back, it decodes the file afresh.
class Decoder {
 public:
  explicit Decoder(std::filesystem::path file) : file_(std::move(file)) {
    guarded([&] {
      start();
      const VImage turned = upright(picture_);
      type = type_of_samples(turned);
      shape = shape_of(turned);
      metadata = metadata_of(turned);
      check_shape(type, shape);
    });
    // Any other file may have to be held whole.
    const bool streams = std::string_view(loader_for(file_)).starts_with("tiff") && is_upright(picture_);
    const std::size_t limit = streams ? max_streamed_samples : std::size_t{1} << 32;
    if (shape.samples() >= limit) {
      fail(file_, fmt::format("is {}, but the limit is 2^{} samples", describe(shape), std::countr_zero(limit)));
    }
  }

  void read(std::size_t first, const Image& strip) {
    const std::scoped_lock lock(mutex_);
    bytes_.resize(strip.samples().size_bytes());
    guarded([&] {
      if (!is_held_) skip_to(first);
      decode_rows(type == Type::f32 ? picture_.cast(VIPS_FORMAT_FLOAT) : picture_, first, first + strip.height(),
                  bytes_.data());
      next_row_ = first + strip.height();
    });
    strip.samples().write_bytes(bytes_);
  }

  Type type;
  Shape shape;
  Metadata metadata;

 private:
  void guarded(FunctionRef<void()> work) const {
    try {
      with_libvips(file_, "is damaged or truncated", work);
    } catch (const InvalidArgument& error) {
      fail(file_, error.what());
    }
  }

  void start() {
    picture_ = as_grey_rgb_or_cmyk(read_header(file_));
    if (vips_band_format_iscomplex(picture_.format())) fail(file_, "has complex samples");
  }

  void skip_to(std::size_t row) {
    std::size_t first = std::exchange(next_row_, SIZE_MAX);  // After a failure, the next read starts afresh.
    if (row < first) {
      start();
      first = 0;
      if (shape_of(upright(picture_)) != shape || type_of_samples(picture_) != type) fail(file_, "has changed");
    }
    if (is_upright(picture_)) return decode_rows(picture_, first, row, nullptr);
    picture_ = upright(in_memory(picture_));
    is_held_ = true;
  }

  std::filesystem::path file_;
  std::mutex mutex_;
  VImage picture_;
  bool is_held_ = false;
  std::size_t next_row_ = 0;
  std::vector<std::byte> bytes_;
};

}  // namespace

Image load(const Device& device, const std::filesystem::path& file) {
  constexpr std::size_t strip_samples = std::size_t{1} << 22;
  Decoder decoder(file);
  const Shape& shape = decoder.shape;
  const Image image = Image::uninitialized(device, decoder.type, shape);
  const std::size_t rows = (strip_samples / shape.row_samples()) + 1;
  for (std::size_t first = 0; first < shape.height; first += rows) {
    decoder.read(first, image.region({0, first}, {shape.width, std::min(rows, shape.height - first)}));
  }
  return image.with_metadata(decoder.metadata);
}

Chain open(const Device& device, const std::filesystem::path& file) {
  const auto decoder = std::make_shared<Decoder>(file);
  const auto read = [decoder](std::size_t first, const Image& strip) { decoder->read(first, strip); };
  return stream(device, decoder->type, decoder->shape, read, decoder->metadata);
}

}  // namespace weft::image
