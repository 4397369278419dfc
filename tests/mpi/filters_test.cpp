#include "mpi/on_ranks.hpp"

namespace weft::test {
namespace {

using image::Border;
using image::Chain;
using image::Image;

class Slabs : public OnRanks {
 protected:
  /// Has each rank filter its slab of a random image with gaps between its rows, in every division.
  void expect_as_on_one_device(const image::Shape& shape, const mpi::Filters& filters) {
    const std::size_t pitch = shape.row_samples() + 16;
    const Image whole(Buffer(device, random_bits<std::uint8_t>(pitch * shape.height * shape.depth)), shape, pitch);
    const Image filtered = filters(whole).eval(Type::f32);
    const std::vector<float> wanted = filtered.to_vector<float>();
    const bool is_volume = shape.depth > 1;
    const std::size_t unit = filtered.shape().row_samples() * (is_volume ? filtered.height() : 1);
    for (const mpi::Stretch& own : divisions(is_volume ? shape.depth : shape.height)) {
      const Image found =
          is_volume
              ? mpi::filter_volume(world, whole.region({0, 0, own.offset}, {shape.width, shape.height, own.length}),
                                   filters, Type::f32)
              : mpi::filter_picture(world, whole.region({0, own.offset}, {shape.width, own.length}), filters,
                                    Type::f32);
      EXPECT_TRUE(same_bytes(found.to_vector<float>(), part(wanted, {own.offset * unit, own.length * unit})))
          << "from " << own.offset << " for " << own.length << " of " << own.total;
    }
  }
};
INSTANTIATE_TEST_SUITE_P(, Slabs, testing::ValuesIn(device_ids()));

TEST_P(Slabs, EveryBorderOfAPicture) {
  for (const Border border :
       {Border::mirror, Border::reflect, Border::clamp, Border::wrap, Border::constant, Border::crop}) {
    SCOPED_TRACE(static_cast<int>(border));
    // The window is longer than some slabs, and at last than the picture.
    for (const std::size_t height : {61U, 7U, 2U}) {
      if (border == Border::crop && height < 5) continue;
      expect_as_on_one_device({48, height}, [&](const Chain& input) {
        return image::box_blur(input, {1, 5}, {.border = border, .fill = 9});
      });
    }
  }
}

TEST_P(Slabs, AChainThatBranchesWrapsAndCrops) {
  for (const std::size_t height : {70U, 6U}) {
    expect_as_on_one_device({16, height, 3}, [](const Chain& input) {
      const Chain smooth = image::box_blur(input, 2, {.border = Border::wrap});
      const auto [x, y] = image::gradient(smooth, image::Operator::sobel, {.border = Border::crop});
      return image::magnitude(x, y);
    });
  }
}

TEST_P(Slabs, Volumes) {
  for (const Border border : {Border::mirror, Border::wrap}) {
    for (const std::size_t depth : {23U, 5U}) {
      expect_as_on_one_device({16, 6, 1, false, depth}, [&](const Chain& input) {
        return image::box_blur(input, {1, 1, 3}, {.border = border});
      });
    }
  }
}

TEST_P(Slabs, MistakesAreRefused) {
  const Image slab = Image::uninitialized(device, Type::u8, {16, 8});
  const auto refuses = [&](const Image& own, const mpi::Filters& filters, const std::string& message) {
    return throws<InvalidArgument>([&] { mpi::filter_picture(world, own, filters); }, {message});
  };
  const auto same = [](const Chain& input) { return input; };
  EXPECT_TRUE(refuses(slab, [&](const Chain& /*input*/) { return Chain(slab); }, "an image other than"));
  EXPECT_TRUE(refuses(slab, [](const Chain& input) { return Chain(input.eval()); }, "cannot be evaluated"));
  EXPECT_TRUE(refuses(Image::uninitialized(device, Type::u8, {16, 8, 1, false, 2}), same, "use filter_volume"));
  if (world.size() == 1) return;
  EXPECT_TRUE(refuses(slab.region({}, {is_last() ? 15U : 16U, 8}), same, "a row is 15 x 1"));
  EXPECT_TRUE(refuses(
      slab, [&](const Chain& input) { return image::gaussian_blur(input, is_last() ? 1.01 : 1.0); },
      "step 1 is a window of 9 x 9"));
}

}  // namespace
}  // namespace weft::test
