#include "language/harness.hpp"

namespace weft::test {
namespace {

using Float2 = Vec<float, 2>;
using Float3 = Vec<float, 3>;
using Int4 = Vec<int, 4>;
static_assert(sizeof(Float3) == 12 && sizeof(Mat<float, 2, 3>) == 24);

WEFT_DEVICE_SUITE(Vectors);

TEST_P(Vectors, OperatorsWorkElementByElement) {
  const auto mix = [](const Val<Int4>& v, Item<Int4>& out) {
    out = (v * v) - (2 * v) + Int4{10, 20, 30, 40};
    out += select(v < 0, abs(v) << 8, v % 2);
    out.w = -out.w;
    out[v.x] = 0;
  };
  EXPECT_THAT(map<Int4>(device, {{1, 2, -3, 5}}, mix), ElementsAre(Int4{10, 0, 813, -56}));
}

TEST_P(Vectors, NarrowElementsPromoteAndCast) {
  using Bytes = Vec<std::uint8_t, 3>;
  const auto brighten = [](const Val<Bytes>& v, Item<Bytes>& out) {
    out = saturate<std::uint8_t>(v + cast<std::uint8_t>(cast<float>(v) * 0.5));
  };
  EXPECT_THAT(map<Bytes>(device, {{3, 100, 200}, {0, 1, 170}}, brighten),
              ElementsAre(Bytes{4, 150, 255}, Bytes{0, 1, 255}));
}

TEST_P(Vectors, Geometry) {
  using Results = std::array<float, 9>;
  const auto measure = [](const Val<Float3>& v, Item<Results>& out) {
    const auto normal = cross(v, Float3{1, 0, 0});
    out = make<Results>(dot(v, make<Float3>(2)), length(v), distance(v, Float3{2, 0, 2}), normalize(v).z, normal.x,
                        normal.y, normal.z, cast<float>(any(v > 5)), cast<float>(all(v > 2)));
  };
  EXPECT_THAT((map<Float3, Results>(device, {{2, 3, 6}}, measure)[0]),
              testing::Pointwise(testing::FloatEq(), Results{22, 7, 5, 6.F / 7, 0, 6, -3, 1, 0}));
}

TEST_P(Vectors, MatricesAreColumnsAndMultiplyAsInAlgebra) {
  using Tall = Mat<float, 2, 3>;
  const auto results = map<Tall, Mat<float, 4, 2>>(device, {{{{1, 2, 3}, {4, 5, 6}}}}, [](const auto& m, auto& out) {
    const auto gram = transpose(m) * m;
    const auto combined = m * Float2{10, 1};
    out =
        make<Mat<float, 4, 2>>(gram[0], gram[1], make<Float2>(combined.x, combined.z), Float3{1, 0, 2} * ((m * 2) - m));
    out[cast<int>(m[0].y)][1] += 100;
  });
  EXPECT_THAT(results, ElementsAre(Mat<float, 4, 2>{{{14, 32}, {32, 77}, {14, 136}, {7, 16}}}));
}

}  // namespace
}  // namespace weft::test
