#include <cerrno>
#include <fstream>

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
VImage open(const std::filesystem::path& file) {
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
VImage in_memory(const VImage& picture) {
  constexpr int band_rows = 64;
  const VImage copy = VImage::new_memory();
  const std::unique_ptr<VipsRegion, void (*)(void*)> band(vips_region_new(picture.get_image()), g_object_unref);
  if (vips_image_pipelinev(copy.get_image(), VIPS_DEMAND_STYLE_THINSTRIP, picture.get_image(), nullptr) != 0) {
    throw vips::VError();
  }
  for (int y = 0; y < picture.height(); ++y) {
    const VipsRect rows{0, y, picture.width(), band_rows};
    if ((y % band_rows == 0 && vips_region_prepare(band.get(), &rows) != 0) ||
        vips_image_write_line(copy.get_image(), y, VIPS_REGION_ADDR(band.get(), 0, y)) != 0) {
      throw vips::VError();
    }
  }
  return copy;
}

VImage upright(const VImage& picture) {
  if (vips_image_get_orientation(picture.get_image()) == 1) return picture;
  VImage turned = picture.autorot();
  if (vips_image_get_orientation_swap(picture.get_image())) {
    turned = turned.copy(VImage::option()->set("xres", picture.yres())->set("yres", picture.xres()));
  }
  return turned.copy_memory();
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

Image decode(const Device& device, const std::filesystem::path& file) {
  const VImage stored = as_grey_rgb_or_cmyk(open(file));
  if (vips_band_format_iscomplex(stored.format())) fail(file, "has complex samples");
  const Type type = type_of_samples(stored);
  // Allocating first refuses a picture that is too large before any of it is decoded.
  const AnySlice samples = Image::uninitialized(device, type, shape_of(stored)).samples();

  const VImage picture = upright(in_memory(type == Type::f32 ? stored.cast(VIPS_FORMAT_FLOAT) : stored));
  samples.write_bytes({static_cast<const std::byte*>(picture.data()), samples.size_bytes()});

  Metadata metadata = metadata_of(picture);
  if (vips_band_format_isint(stored.format())) metadata.white = vips_image_get_format_max(stored.format());
  return Image(samples, shape_of(picture)).with_metadata(std::move(metadata));
}

}  // namespace

Image load(const Device& device, const std::filesystem::path& file) {
  Image image;
  try {
    with_libvips(file, "is damaged or truncated", [&] { image = decode(device, file); });
  } catch (const InvalidArgument& error) {
    fail(file, error.what());
  }
  return image;
}

}  // namespace weft::image
