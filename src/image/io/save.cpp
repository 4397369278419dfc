#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "image/checks.hpp"
#include "image/io/new_file.hpp"
#include "image/io/rendering.hpp"
#include "runtime/recording.hpp"

namespace weft::image {
namespace {

using vips::VImage;

enum class Codec : std::uint8_t { jpeg, png, tiff, webp };

struct Format {
  Codec codec;
  std::string_view name;
  std::array<std::string_view, 2> extensions;
  Type::Kind deepest;  ///< It holds the shallower samples too.
  std::size_t max_side;
  bool grey;
  bool cmyk;

  bool holds(Type type) const { return type.is_float() ? deepest == Type::f32 : type.size() <= Type(deepest).size(); }
};

constexpr Format formats[] = {
    {Codec::jpeg, "JPEG", {".jpg", ".jpeg"}, Type::u8, 65'500, true, true},
    {Codec::png, "PNG", {".png", ".png"}, Type::u16, 10'000'000, true, false},
    {Codec::tiff, "TIFF", {".tif", ".tiff"}, Type::f32, 10'000'000, true, true},
    {Codec::webp, "WebP", {".webp", ".webp"}, Type::u8, 16'383, false, false},
};

const Format* find_format(const std::filesystem::path& file) {
  std::string extension = file.extension().string();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  for (const Format& format : formats) {
    if (std::ranges::contains(format.extensions, extension)) return &format;
  }
  return nullptr;
}

const Format& format_of(const std::filesystem::path& file) {
  if (const Format* format = find_format(file)) return *format;
  fail(file, "the name must end in .jpg, .jpeg, .png, .tif, .tiff or .webp");
}

void check_fits(const Format& format, const Shape& shape, const Metadata& metadata, const std::filesystem::path& file) {
  if (shape.depth > 1) fail(file, fmt::format("a file holds one plane, but the image is {}", describe(shape)));
  if (shape.samples() == 0 || std::max(shape.width, shape.height) > format.max_side) {
    fail(file, fmt::format("{} holds 1 to {} pixels a side, but the image is {}", format.name, format.max_side,
                           describe(shape)));
  }
  if (shape.channels % 2 == 0 && !shape.alpha && !metadata.cmyk && format.codec != Codec::tiff) {
    fail(file, fmt::format("{} holds {} channels only if the last is alpha", format.name, shape.channels));
  }
}

VipsBandFormat band_format(Type type) {
  if (type == Type::u8) return VIPS_FORMAT_UCHAR;
  return type == Type::u16 ? VIPS_FORMAT_USHORT : VIPS_FORMAT_FLOAT;
}

VipsInterpretation interpretation(const Chain& image, bool sixteen_bits) {
  if (image.metadata().cmyk) return VIPS_INTERPRETATION_CMYK;
  if (image.shape().channels != (image.shape().alpha ? 4 : 3)) {
    return sixteen_bits ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_B_W;
  }
  return sixteen_bits ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB;
}

/// The chain's samples, in a depth and a colour space that the format has, and with its metadata.
VImage described(VImage picture, const Chain& image, Type type, const Format& format) {
  const Metadata& metadata = image.metadata();
  if (!format.holds(type)) {
    const VipsBandFormat held = band_format(format.deepest);
    picture = picture.linear(vips_image_get_format_max(held) / metadata.white, 0.5).cast(held);
  }
  picture = picture.copy(VImage::option()
                             ->set("interpretation", interpretation(image, picture.format() == VIPS_FORMAT_USHORT))
                             ->set("xres", metadata.pixels_per_inch.x / millimetres_per_inch)
                             ->set("yres", metadata.pixels_per_inch.y / millimetres_per_inch));
  if (!metadata.profile.empty()) {
    vips_image_set_blob_copy(picture.get_image(), VIPS_META_ICC_NAME, metadata.profile.data(), metadata.profile.size());
  }
  const bool loses_inks = metadata.cmyk && !format.cmyk;
  const bool loses_grey_profile = image.shape().channels < 3 && !format.grey && !metadata.profile.empty();
  if (!loses_inks && !loses_grey_profile) return picture;
  return picture.icc_transform("srgb", VImage::option()
                                           ->set("embedded", true)
                                           ->set("input_profile", metadata.cmyk ? "cmyk" : "srgb")
                                           ->set("depth", picture.format() == VIPS_FORMAT_USHORT ? 16 : 8));
}

void encode(const VImage& picture, const vips::VTarget& target, Codec codec, const SaveOptions& options) {
  constexpr std::size_t plain_tiff_bytes = 4'000'000'000;
  constexpr double paper_white = 255;
  switch (codec) {
    case Codec::jpeg:
      return picture.jpegsave_target(
          target, VImage::option()->set("Q", options.quality)->set("background", std::vector{paper_white}));
    case Codec::png: return picture.pngsave_target(target);
    case Codec::tiff:
      return picture.tiffsave_target(
          target, VImage::option()->set("bigtiff", VIPS_IMAGE_SIZEOF_IMAGE(picture.get_image()) > plain_tiff_bytes));
    case Codec::webp: return picture.webpsave_target(target, VImage::option()->set("Q", options.quality));
  }
}

}  // namespace

bool names_format(const std::filesystem::path& file) { return find_format(file) != nullptr; }

bool format_holds(const std::filesystem::path& file, Type type) { return format_of(file).holds(type); }

void save(const Chain& picture, const std::filesystem::path& file, const SaveOptions& options) {
  const Format& format = format_of(file);
  check_fits(format, picture.shape(), picture.metadata(), file);
  if (options.quality < 1 || options.quality > 100) {
    throw InvalidArgument(fmt::format("quality must be from 1 to 100, not {}", options.quality));
  }
  runtime::Recording::forbid(*picture.device().context(), "save");
  const Type type = options.as_float || picture.type().is_float() ? Type::f32 : picture.type();
  NewFile output(file);
  Rendering rendering(picture, type, options.progress);
  std::exception_ptr failure;
  try {
    with_libvips(file, "cannot be encoded", [&] {
      encode(described(rendering.picture(band_format(type)), picture, type, format), output.target(), format.codec,
             options);
    });
  } catch (const FileError&) {
    failure = std::current_exception();  // These two may know its cause.
  }
  rendering.check();
  output.check();
  if (failure) std::rethrow_exception(failure);
  if (options.progress) options.progress(1);
  output.commit();
}

}  // namespace weft::image
