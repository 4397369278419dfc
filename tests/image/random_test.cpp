// Random chains against the reference. WEFT_RANDOM_COUNT says how many, and WEFT_RANDOM_SEED the first seed.
#include <fmt/format.h>

#include <cmath>
#include <random>

#include "check.hpp"

namespace weft::test {
namespace {

using image::Size;

/// One result, made both ways.
struct Both {
  Chain chain;
  Picture picture;
};

class RandomChain {
 public:
  RandomChain(const Device& device, std::uint64_t seed) : engine_(seed) {
    const auto channels = static_cast<std::uint32_t>(1 + below(4));
    Shape shape{1 + below(one_in(3) ? 12 : 700 / channels), 1 + below(one_in(3) ? 6 : 50), channels};
    if (one_in(2)) shape.width = (shape.width + 3) / 4 * 4;
    if (one_in(5)) shape = shape.with_size({1 + (shape.width / 8), 1 + (shape.height / 4), 2 + below(20)});
    shape.alpha = channels % 2 == 0 && one_in(2);
    const auto [image, picture] = random_input(device, shape, format());
    made_.push_back({image, picture});
    for (std::size_t steps = 1 + below(4); steps > 0; --steps) {
      made_.push_back(step(one_in(4) ? made_[below(made_.size())] : made_.back()));
    }
  }

  void check() {
    SCOPED_TRACE(story_);
    const auto& [chain, picture] = made_.back();
    if (one_in(4)) return check_strips(chain, picture);
    const Both& other = made_[below(made_.size())];
    Format result = format();
    if (result.type == Type::f16 && std::max(picture.range, other.picture.range) > 60'000) result.type = Type::f32;
    EXPECT_TRUE(one_in(4) ? give({chain, other.chain}, {picture, other.picture}, result)
                          : gives(chain, picture, result));
  }

 private:
  std::size_t below(std::size_t limit) { return engine_() % limit; }
  bool one_in(std::size_t count) { return below(count) == 0; }
  Format format() {
    return {std::array{Type::u8, Type::u16, Type::f16, Type::f32}[below(4)], one_in(4), one_in(3) ? below(16) : 0};
  }

  Size window(const Shape& shape, std::size_t most) {
    return {1 + below(most), 1 + below(most), shape.depth > 1 ? 1 + below(3) : 1};
  }

  FilterOptions options(const Shape& shape, const Size& size, bool anchored = true) {
    FilterOptions chosen{borders[below(6)], static_cast<double>(below(200))};
    const bool fits = size.width <= shape.width && size.height <= shape.height && size.depth <= shape.depth;
    if (chosen.border == Border::crop && !fits) chosen.border = Border::mirror;
    if (anchored && one_in(3)) chosen.anchor = {below(size.width), below(size.height), below(size.depth)};
    story_ +=
        fmt::format(" {}x{}x{}, border {};", size.width, size.height, size.depth, static_cast<int>(chosen.border));
    return chosen;
  }

  Both step(const Both& input) {
    const auto& [chain, picture] = input;
    const Shape& shape = picture.shape;
    const std::size_t kind = below(7);
    story_ += fmt::format(" step {}", kind);
    Size size = window(shape, one_in(6) ? 20 : 4);
    if (kind == 0) {
      const FilterOptions chosen = options(shape, size);
      return {convolve(chain, random_weights(size), chosen),
              reference::convolve(picture, random_weights(size), chosen)};
    }
    if (kind == 1) {
      const image::Separable weights{random_weights({size.width}).values(), random_weights({size.height}).values(),
                                     random_weights({size.depth}).values()};
      const FilterOptions chosen = options(shape, size);
      return {correlate_separable(chain, weights, chosen), reference::correlate_separable(picture, weights, chosen)};
    }
    if (kind == 2) {
      const FilterOptions chosen = options(shape, size);
      return {maximum_filter(chain, size, chosen), reference::maximum_filter(picture, size, chosen)};
    }
    if (kind == 3) {
      const FilterOptions chosen = options(shape, {2, 3}, false);
      return {image::neighbourhood(
                  chain, {2, 3}, [](auto at) { return max(at(-1, 1), at(0, -1)); }, chosen),
              reference::neighbourhood(picture, {2, 3}, [](auto x) { return std::max(x[4], x[1]); }, chosen)};
    }
    if (kind == 4) {
      const Both& any = made_[below(made_.size())];
      const Both& other = any.picture.shape == shape ? any : input;
      return {image::transform(chain, other.chain, [](auto a, auto b) { return abs(a) - (b / 2); }),
              reference::transform(picture, other.picture, [](double a, double b) { return std::abs(a) - (b / 2); })};
    }
    const std::size_t radius = size.width / 2;
    const double sigma = static_cast<double>(radius) / 4;
    const image::Sigmas sigmas{sigma, sigma, shape.depth > 1 ? sigma : 0};
    size = {(2 * radius) + 1, (2 * radius) + 1, shape.depth > 1 ? (2 * radius) + 1 : 1};
    const FilterOptions chosen = options(shape, size);
    if (kind == 5) return {gaussian_blur(chain, sigma, chosen), reference::gaussian_blur(picture, sigmas, chosen)};
    return {sharpen(chain, sigma, 1.5, chosen), reference::sharpen(picture, sigmas, 1.5, chosen)};
  }

  void check_strips(const Chain& chain, const Picture& picture) {
    auto wanted = picture.samples.begin();
    for (image::Strips strips(chain, Type::f32, 1 + below(9)); const auto strip = strips.next();) {
      const auto end = wanted + static_cast<std::ptrdiff_t>(strip->image.shape().samples());
      ASSERT_TRUE(matches(strip->image, {strip->image.shape(), {wanted, end}, picture.range})) << strip->first;
      wanted = end;
    }
    EXPECT_TRUE(wanted == picture.samples.end());
  }

  std::mt19937_64 engine_;
  std::vector<Both> made_;
  std::string story_;
};

WEFT_DEVICE_SUITE(RandomChains);

TEST_P(RandomChains, AgreeWithTheReference) {
  const auto setting = [](const char* name, std::uint64_t usual) {
    const char* text = std::getenv(name);
    return text != nullptr ? std::stoul(text) : usual;
  };
  // So that configurations try different chains.
  const std::uint64_t first =
      setting("WEFT_RANDOM_SEED", (100 * device.info().subgroup_size) + (4 * GetParam().size()));
  for (std::uint64_t seed = first; seed < first + setting("WEFT_RANDOM_COUNT", 4); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    RandomChain(device, seed).check();
  }
}

}  // namespace
}  // namespace weft::test
