#include <gmock/gmock.h>

#include <cmath>

#include "support/devices.hpp"

namespace weft::test {
namespace {

using image::Chain;
using image::Image;
using image::Shape;
using testing::ElementsAre;

WEFT_DEVICE_SUITE(Images);

TEST_P(Images, ViewABufferWithGapsBetweenRows) {
  const Buffer<float> buffer(device, {1, 2, 3, 4, 5, 6, 7, 8, 9});
  const Image view(buffer.slice(1, 8), {.width = 2, .height = 2}, 4);
  EXPECT_THAT(view.to_vector<float>(), ElementsAre(2, 3, 6, 7));
  EXPECT_EQ(view.samples().size(), 6);
  EXPECT_TRUE(throws<InvalidArgument>([&] { view.to_vector<std::uint8_t>(); }, {"f32", "u8"}));
}

TEST_P(Images, RoundAndSaturateIntoIntegers) {
  const Buffer<float> buffer(device, {-3, 0.49F, 0.5F, 1.5F, 254.6F, 300, 1e30F, -HUGE_VALF, std::nanf("")});
  const Chain plain = Image(buffer, {.width = 9, .height = 1});
  EXPECT_THAT(plain.eval(Type::u8).to_vector<std::uint8_t>(), ElementsAre(0, 0, 0, 2, 255, 255, 255, 0, 0));
  EXPECT_THAT(plain.eval(Type::u16).to_vector<std::uint16_t>(), ElementsAre(0, 0, 0, 2, 255, 300, 65535, 0, 0));
}

TEST_P(Images, KeepTheirUnitsAndMetadataThroughAChain) {
  const Image bytes = Image(Buffer<std::uint8_t>(device, {0, 255}), {2, 1}).with_metadata({.profile = {std::byte{7}}});
  const Image floats = Chain(bytes).eval(Type::f32);
  EXPECT_THAT(floats.to_vector<float>(), ElementsAre(0, 255));
  EXPECT_EQ(floats.metadata().white, 255);
  EXPECT_THAT(floats.metadata().profile, ElementsAre(std::byte{7}));
}

TEST_P(Images, RefuseShapesThatNoneCanHave) {
  const auto refused = [&](Type type, const Shape& shape, const std::string& piece) {
    return throws<InvalidArgument>([&] { Image::uninitialized(device, type, shape); }, {piece});
  };
  EXPECT_TRUE(refused(Type::i32, {4, 4}, "not i32"));
  EXPECT_TRUE(refused(Type::u8, {4, 4, 0}, "1 to 4 channels"));
  EXPECT_TRUE(refused(Type::u8, {4, 4, 5}, "4 x 4 x 5"));
  EXPECT_TRUE(refused(Type::u8, {4, 4, 3, true}, "alpha"));
  EXPECT_TRUE(refused(Type::u8, {65536, 65536}, "2^32"));
  EXPECT_TRUE(refused(Type::u8, {std::size_t{1} << 32, std::size_t{1} << 32}, "2^28"));
  const Image grey = Image::uninitialized(device, Type::u8, {4, 4});
  EXPECT_TRUE(throws<InvalidArgument>([&] { return grey.with_metadata({.cmyk = true}); }, {"CMYK"}));
}

TEST_P(Images, RefuseViewsThatDoNotFit) {
  const auto buffer = Buffer<float>::zeros(device, 20);
  EXPECT_TRUE(throws<InvalidArgument>([&] { return Image(buffer, {4, 4}, 6); }, {"needs 22", "has 20"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { return Image(buffer, {2, 2, 3}, 5); }, {"pitch of 5", "row of 6"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { return Image(buffer, {4, 3}, std::size_t{1} << 63); }, {"2^32"}));
}

TEST_P(Images, RefuseADestinationThatDoesNotSuit) {
  const auto buffer = Buffer<float>::zeros(device, 16);
  const Chain chain = image::gaussian_blur(Image(buffer.clone(), {4, 4}), 1);
  EXPECT_TRUE(throws<InvalidArgument>([&] { chain.eval(Image(buffer, {8, 2})); }, {"4 x 4 x 1", "8 x 2 x 1"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { chain.eval(Image(Slice<const float>(buffer), {4, 4})); }, {"read-only"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { chain.eval(Image()); }, {"0 x 0"}));
  EXPECT_TRUE(throws<InvalidArgument>([&] { Chain(Image()).eval(); }, {}));
}

}  // namespace
}  // namespace weft::test
