#include <weft/image_io.hpp>

int main() {
  namespace img = weft::image;
  const weft::Device device = weft::Device::best();
  const std::vector<std::uint8_t> samples{0, 50, 100, 150, 200, 250};
  img::save(img::Image(weft::Buffer(device, samples), {.width = 3, .height = 2}), "ramp.png");
  return img::load(device, "ramp.png").to_vector<std::uint8_t>() == samples ? 0 : 1;
}
