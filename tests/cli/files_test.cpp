#include <sys/resource.h>

#include <csignal>

#include "folder.hpp"

namespace weft::test {
namespace {

using image::FileError;
using image::Image;
using image::Shape;
using std::uint16_t;
using std::uint8_t;
using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::Pointwise;

class Files : public InFolder {
 protected:
  Image load(const std::string& name) const { return image::load(device, name); }

  template <class T>
  Image upload(const std::vector<T>& samples, const Shape& shape) const {
    return {Buffer<T>(device, samples), shape};
  }

  template <class T>
  void check_round_trip(const std::string& name, const Shape& shape) const {
    const auto samples = random_reals<T>(shape.samples(), 0, sizeof(T) == 1 ? 255 : 65535);
    image::save(upload(samples, shape), name);
    const Image loaded = load(name);
    EXPECT_EQ(loaded.shape(), shape) << name;
    EXPECT_EQ(loaded.to_vector<T>(), samples) << name;
  }

  testing::AssertionResult refused(const std::string& name, const std::string& reason) const {
    return throws<FileError>([&] { load(name); }, {name + ": ", reason});
  }

  Device device = open_device(device_ids().front());
};

TEST_F(Files, KeepChannelsAndDepth) {
  for (std::uint32_t channels = 1; channels <= 4; ++channels) {
    const Shape shape{13, 7, channels, channels % 2 == 0};
    for (const char* name : {"a.png", "a.TIF"}) {
      check_round_trip<uint8_t>(name, shape);
      check_round_trip<uint16_t>(name, shape);
    }
    check_round_trip<float>("a.tiff", shape);
  }
}

TEST_F(Files, KeepTheProfileAndTheResolution) {
  const VImage tagged = noise().icc_transform("p3", VImage::option()->set("input_profile", "srgb"));
  tagged.copy(VImage::option()->set("xres", 300 / 25.4)->set("yres", 150 / 25.4)).write_to_file("in.png");
  const Image original = load("in.png");
  ASSERT_FALSE(original.metadata().profile.empty());
  for (const std::string name : {"a.jpg", "a.png", "a.tif", "a.webp"}) {
    image::save(image::gaussian_blur(original, 0.5), name);
    const Image loaded = load(name);
    EXPECT_EQ(loaded.metadata().profile, original.metadata().profile) << name;
    if (name == "a.webp") continue;  // It has no resolution.
    EXPECT_NEAR(loaded.metadata().pixels_per_inch.x, 300, 0.1) << name;
    EXPECT_NEAR(loaded.metadata().pixels_per_inch.y, 150, 0.1) << name;
  }
}

TEST_F(Files, ComeOutUpright) {
  const std::vector<uint8_t> upright[] = {{1, 2, 3, 4, 5, 6}, {3, 2, 1, 6, 5, 4}, {6, 5, 4, 3, 2, 1},
                                          {4, 5, 6, 1, 2, 3}, {1, 4, 2, 5, 3, 6}, {4, 1, 5, 2, 6, 3},
                                          {6, 3, 5, 2, 4, 1}, {3, 6, 2, 5, 1, 4}};
  for (int orientation = 1; orientation <= 8; ++orientation) {
    VImage stored = picture_of(upright[0], 3, 1);
    stored.set(VIPS_META_ORIENTATION, orientation);
    stored.write_to_file("a.tif");
    stored.write_to_file("a.jpg");
    EXPECT_EQ(load("a.tif").to_vector<uint8_t>(), upright[orientation - 1]) << orientation;
    image::save(load("a.jpg"), "b.jpg");
    const VImage saved = VImage::new_from_file("b.jpg");
    EXPECT_EQ(saved.width(), orientation <= 4 ? 3 : 2);
    EXPECT_EQ(vips_image_get_orientation(saved.get_image()), 1);
  }
}

TEST_F(Files, MayBeStoredInUnusualWays) {
  std::vector<uint8_t> samples = random_bits<uint8_t>(40 * 20);
  for (uint8_t& sample : samples) sample = sample < 128 ? 0 : 255;
  const VImage grey = picture_of(samples, 40, 1);
  for (const std::string name : {"a.png[bitdepth=1]", "a.png[interlace]", "a.tif[bitdepth=1,miniswhite]",
                                 "a.tif[tile,tile-width=16,tile-height=16,compression=lzw]", "a.tif[bigtiff]"}) {
    grey.write_to_file(name.c_str());
    EXPECT_EQ(load(name.substr(0, 5)).to_vector<uint8_t>(), samples) << name;
  }
  const VImage colour = grey.colourspace(VIPS_INTERPRETATION_sRGB) * std::vector{1.0, 0.0, 1.0};
  colour.write_to_file("palette.png[palette]");
  const auto loaded = load("palette.png").to_vector<uint8_t>();
  EXPECT_EQ(std::vector<double>(loaded.begin(), loaded.end()), samples_of(colour));
}

TEST_F(Files, MayBePlanarAndBigEndian) {
  std::string tiff("MM\0*\0\0\0\x08\0\x09", 10);
  const auto put = [&](std::initializer_list<int> shorts) {
    for (const int value : shorts) tiff += {static_cast<char>(value >> 8), static_cast<char>(value)};
  };
  // Width, height, bits, compression, colour space, samples, planes; then where each plane lies, and its length.
  for (const auto& [tag, value] : {std::pair{256, 2}, {257, 1}, {258, 16}, {259, 1}, {262, 2}})
    put({tag, 3, 0, 1, value, 0});
  put({273, 3, 0, 3, 0, 122, 277, 3, 0, 1, 3, 0, 279, 3, 0, 3, 0, 128, 284, 3, 0, 1, 2, 0, 0, 0});
  put({134, 138, 142, 4, 4, 4, 1000, 2000, 3000, 4000, 5000, 6000});
  write_file("a.tif", tiff);
  EXPECT_THAT(load("a.tif").to_vector<uint16_t>(), ElementsAre(1000, 3000, 5000, 2000, 4000, 6000));
}

TEST_F(Files, KeepInksWhereTheFormatHasThem) {
  const VImage orange = noise().new_from_image({220, 130, 50});
  orange.colourspace(VIPS_INTERPRETATION_CMYK).write_to_file("in.jpg");
  const Image inks = load("in.jpg");
  EXPECT_EQ(inks.shape(), (Shape{64, 48, 4, false}));
  for (const char* name : {"a.jpg", "a.tif"}) {
    image::save(inks, name);
    EXPECT_TRUE(load(name).metadata().cmyk) << name;
    EXPECT_THAT(samples_of(name), Pointwise(DoubleNear(1), samples_of("in.jpg"))) << name;
  }
  image::save(inks, "a.png");
  EXPECT_THAT(samples_of("a.png"), Pointwise(DoubleNear(12), samples_of(orange)));
}

TEST_F(Files, InLabComeOutAsRgb) {
  noise().colourspace(VIPS_INTERPRETATION_LABS).write_to_file("in.tif");
  image::save(load("in.tif"), "a.png");
  EXPECT_THAT(samples_of(VImage::new_from_file("a.png") / 257), Pointwise(DoubleNear(1.5), samples_of(noise())));
}

TEST_F(Files, ScaleSamplesThatTheFormatCannotHold) {
  image::save(upload(std::vector<uint16_t>(64, (100 * 257) + 200), {8, 8}), "a.jpg", {.quality = 100});
  EXPECT_THAT(samples_of("a.jpg"), Each(101));
  image::save(upload(std::vector{f16(-1), f16(0.25), f16(1), f16(2)}, {4, 1}), "a.png");
  EXPECT_THAT(samples_of("a.png"), ElementsAre(0, 16384, 65535, 65535));
  image::save(image::Chain(upload<uint8_t>({1, 255}, {2, 1})).eval(Type::f32), "a.png");
  EXPECT_THAT(samples_of("a.png"), ElementsAre(257, 65535));
}

TEST_F(Files, ShowWhitePaperThroughAlphaInAJpeg) {
  for (const std::uint32_t channels : {2U, 4U}) {
    image::save(upload(std::vector<uint16_t>(64 * channels), {8, 8, channels, true}), "a.jpg");
    EXPECT_THAT(samples_of("a.jpg"), Each(255));
  }
}

TEST_F(Files, HaveNamesThatAreOnlyNames) {
  for (const char* name : {"a[Q=1].png", "b.png[strip].png", "%s: é.png"}) check_round_trip<uint8_t>(name, {4, 4});
  std::filesystem::rename("a[Q=1].png", "c.jpg[shrink=2]");
  EXPECT_EQ(load("c.jpg[shrink=2]").width(), 4);
  EXPECT_TRUE(refused("%s: é.png[page=0]", "No such file"));
}

TEST_F(Files, AreOpenedToGoThroughInStrips) {
  VImage stored = noise();
  for (const int orientation : {1, 6}) {
    stored.set(VIPS_META_ORIENTATION, orientation);
    stored.write_to_file("a.tif");
    const auto blur = [](const image::Chain& input) { return gaussian_blur(input, 0.5, {image::Border::wrap}); };
    const std::vector<uint8_t> wanted = blur(load("a.tif")).eval().to_vector<uint8_t>();
    const image::Chain opened = blur(image::open(device, "a.tif"));
    std::vector<uint8_t> found;
    for (image::Strips strips(opened, Type::u8, 10); const auto strip = strips.next();) {
      found.append_range(strip->image.to_vector<uint8_t>());
    }
    EXPECT_EQ(found, wanted);
    image::save(opened, "a.tif");
    EXPECT_EQ(load("a.tif").to_vector<uint8_t>(), wanted);
  }
}

TEST_F(Files, AreSavedFromSeveralStrips) {
  const auto samples = random_bits<uint8_t>(std::size_t{2048} * 4200);
  image::save(upload(samples, {2048, 4200}), "a.tif");
  EXPECT_TRUE(load("a.tif").to_vector<uint8_t>() == samples);
}

TEST_F(Files, ThatAreMissingOrNotPicturesAreRefused) {
  EXPECT_TRUE(refused("missing.png", "No such file"));
  EXPECT_TRUE(refused(folder, "Is a directory"));
  for (const char* text : {"", "some text", "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'/>"}) {
    write_file("a.png", text);
    EXPECT_TRUE(refused("a.png", "not a JPEG, PNG, TIFF or WebP"));
  }
  noise().bandjoin(noise()).write_to_file("six.tif");
  EXPECT_TRUE(refused("six.tif", "1 to 4 channels"));
}

TEST_F(Files, ThatAreTruncatedAreRefused) {
  for (const std::string name : {"a.jpg", "a.jpg[interlace]", "a.png", "a.png[interlace]", "a.tif", "a.webp"}) {
    noise().write_to_file(name.c_str());
    const std::string whole = read_file(name.substr(0, name.find('[')));
    for (const std::size_t size : {std::size_t{40}, whole.size() / 2, whole.size() * 9 / 10}) {
      write_file("cut", whole.substr(0, size));
      EXPECT_TRUE(refused("cut", "damaged or truncated")) << name << " cut to " << size;
    }
  }
}

// Decoding on several threads let one such file in twelve through.
TEST_F(Files, ThatLackOnlyTheirLastRowsAreAlwaysRefused) {
  picture_of(random_bits<uint8_t>(600 * 400 * 3), 600, 3).write_to_file("a.png[compression=0]");
  std::filesystem::resize_file("a.png", std::filesystem::file_size("a.png") - 300);
  for (int attempt = 0; attempt < 100; ++attempt) ASSERT_TRUE(refused("a.png", "damaged or truncated"));
}

TEST_F(Files, ThatAreDamagedAreRefused) {
  for (const std::string name : {"a.jpg", "a.png", "a.png[interlace]", "a.tif[compression=deflate]"}) {
    noise().write_to_file(name.c_str());
    std::string bytes = read_file(name.substr(0, 5));
    bytes.replace(bytes.size() * 3 / 4, 4, "\xff\xd3\x00\x01", 4);
    write_file("damaged", bytes);
    EXPECT_TRUE(refused("damaged", "damaged or truncated")) << name;
  }
}

TEST_F(Files, ThatClaimTooManyPixelsAreRefused) {
  noise().write_to_file("a.jpg[strip]");
  std::string bytes = read_file("a.jpg");
  bytes.replace(bytes.find("\xff\xc0") + 5, 4, "\xf0\x01\xf0\x01");
  write_file("a.jpg", bytes);
  EXPECT_TRUE(refused("a.jpg", "61441 x 61441"));
}

TEST_F(Files, AreNotWrittenIfTheImageDoesNotSuit) {
  const auto not_saved = [&](const Shape& shape, const std::string& name, const std::string& reason) {
    return throws<FileError>([&] { image::save(Image::uninitialized(device, Type::u8, shape), name); }, {name, reason});
  };
  EXPECT_TRUE(not_saved({4, 4}, "a.gif", "must end in"));
  EXPECT_TRUE(not_saved({4, 4}, "missing/a.png", "No such file"));
  EXPECT_TRUE(not_saved({0, 4}, "a.png", "0 x 4"));
  EXPECT_TRUE(not_saved({20000, 1}, "a.webp", "16383"));
  EXPECT_TRUE(not_saved({4, 4, 4}, "a.png", "alpha"));
  EXPECT_TRUE(throws<InvalidArgument>([&] { image::save(upload<uint8_t>({1}, {1, 1}), "a.jpg", {0}); }, {"quality"}));
  EXPECT_THAT(files(), testing::IsEmpty());
}

TEST_F(Files, AreReplacedWholeOrNotAtAll) {
  using std::filesystem::perms;
  const Image picture = upload(random_bits<uint8_t>(100 * 100), {100, 100});
  image::save(picture, "a.png");  // Its kernel is built while files may still grow.
  write_file("a.png", "old");
  std::filesystem::permissions("a.png", perms::owner_read | perms::owner_write);

  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
  const rlimit nearly_full{1000, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &nearly_full);
  auto failed = testing::AssertionSuccess();
  for (const std::string name : {"a.png", "a.jpg", "a.tif", "a.webp"}) {
    if (failed) failed = throws<FileError>([&] { image::save(picture, name); }, {name + ": cannot be written"});
  }
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_TRUE(failed);
  EXPECT_EQ(read_file("a.png"), "old");

  image::save(picture, "a.png");
  EXPECT_EQ(load("a.png").width(), 100);
  EXPECT_EQ(std::filesystem::status("a.png").permissions(), perms::owner_read | perms::owner_write);
  EXPECT_THAT(files(), ElementsAre("a.png"));
}

}  // namespace
}  // namespace weft::test
