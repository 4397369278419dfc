#include "reference.hpp"

#include <gmock/gmock.h>

namespace weft::test {
namespace {

using image::Border;

TEST(Reference, AgreesWithScipy) {
  // What scipy.ndimage 1.10 gives with cval=9.
  struct Known {
    Border border;
    std::vector<double> gaussian, correlated, convolved, least;
  };
  const Known known[] = {
      {Border::mirror,
       {94.00604688, 98.12676281, 102.2465122, 94.00217998, 98.12371756, 102.2443002},
       {2330, 1125, 2630, 697.5, 2070, 490},
       {2755, 490, 2070, 70, 2630, 1125},
       {10, 10, 30, 0, 0, 0}},
      {Border::reflect,
       {81.16546786, 96.1170357, 110.540006, 82.22077082, 98.95089695, 116.0058227},
       {1770, 675, 1285, 1750, 1925, 150},
       {665, 1910, 1285, 240, 935, 3565},
       {10, 10, 30, 90, 0, 0}},
      {Border::clamp,
       {68.27228597, 89.90227099, 104.6060642, 79.10120832, 104.7349244, 136.3323996},
       {1485, 675, 1285, 1605, 1925, 150},
       {665, 1655, 465, 240, 1105, 2040},
       {10, 10, 30, 90, 0, 0}},
      {Border::wrap,
       {96.852359, 97.53192909, 98.10898671, 96.85692079, 97.53600356, 98.11380086},
       {460, 1295, 2700, 2865, 2027.5, -280},
       {2610, 1645, 357.5, 65, 1125, 3265},
       {10, 10, 30, 90, 0, 0}},
      {Border::constant,
       {31.94981877, 41.26920035, 39.62799226, 32.06195707, 41.93336038, 41.4356632},
       {520.5, -2.5, 1456, 998.5, 1883.5, -447},
       {675.5, 1157.5, 244.5, -16.5, 1193.5, 1411.5},
       {9, 10, 30, 9, 0, 0}},
  };
  const reference::Picture input{{3, 2}, {10, 200, 30, 90, 0, 255}};
  const image::Weights weights{{1, -2, 3, 5}, {0.5, 7, -1, 2}};
  const auto near = [](const auto& wanted) { return testing::Pointwise(testing::DoubleNear(1e-7), wanted); };
  for (const auto& [border, gaussian, correlated, convolved, least] : known) {
    EXPECT_THAT(reference::gaussian_blur(input, {1.4, 1.4}, {border, 9}).samples, near(gaussian));
    EXPECT_THAT(reference::correlate(input, weights, {border, 9}).samples, near(correlated));
    // That is origin=(-1, 1).
    EXPECT_THAT(reference::convolve(input, weights, {border, 9, image::Point{3, 0}}).samples, near(convolved));
    EXPECT_THAT(reference::minimum_filter(input, {2, 1}, {border, 9}).samples, near(least));
  }
}

}  // namespace
}  // namespace weft::test
