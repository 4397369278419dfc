// A test with a folder of its own, and with libvips to make and inspect pictures there.
#pragma once

#include <gmock/gmock.h>

#include <fstream>
#include <sstream>
#include <vips/vips8>

#include "support/data.hpp"
#include "support/devices.hpp"
#include "weft/image_io.hpp"

namespace weft::test {

using vips::VImage;

class InFolder : public testing::Test {
 protected:
  void SetUp() override {
    setenv("VIPS_WARNING", "0", 1);
    ASSERT_EQ(VIPS_INIT("weft-test"), 0);
    vips_cache_set_max(0);
    std::string name = testing::TempDir() + "weft-XXXXXX";
    ASSERT_NE(mkdtemp(name.data()), nullptr);
    folder = name;
    std::filesystem::current_path(folder);
  }
  void TearDown() override {
    std::filesystem::current_path(home);
    std::filesystem::remove_all(folder);
  }

  std::vector<std::string> files(const std::string& within = ".") const {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder / within))
      names.push_back(entry.path().filename());
    return names;
  }

  std::filesystem::path home = std::filesystem::current_path();
  std::filesystem::path folder;
};

inline std::string read_file(const std::string& name) {
  return (std::ostringstream() << std::ifstream(name, std::ios::binary).rdbuf()).str();
}

inline void write_file(const std::string& name, const std::string& bytes) {
  std::ofstream(name, std::ios::binary) << bytes;
}

/// Of 8- or 16-bit samples.
template <class T>
VImage picture_of(std::vector<T> samples, int width, int channels) {
  constexpr bool deep = sizeof(T) == 2;
  const int height = static_cast<int>(samples.size()) / width / channels;
  const auto grey = deep ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_B_W;
  const auto colour = deep ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB;
  return VImage(vips_image_new_from_memory_copy(samples.data(), samples.size() * sizeof(T), width, height, channels,
                                                deep ? VIPS_FORMAT_USHORT : VIPS_FORMAT_UCHAR))
      .copy(VImage::option()->set("interpretation", channels < 3 ? grey : colour));
}

inline VImage noise() { return picture_of(random_bits<std::uint8_t>(64 * 48 * 3), 64, 3); }

inline std::vector<double> samples_of(const VImage& picture) {
  const VImage doubles = picture.cast(VIPS_FORMAT_DOUBLE).copy_memory();
  const auto* first = static_cast<const double*>(doubles.data());
  return {first, first + (VIPS_IMAGE_SIZEOF_IMAGE(doubles.get_image()) / sizeof(double))};
}

inline std::vector<double> samples_of(const char* file) { return samples_of(VImage::new_from_file(file)); }

}  // namespace weft::test
