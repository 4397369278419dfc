#include "weft/image/weights.hpp"

#include <gmock/gmock.h>

#include "support/devices.hpp"

namespace weft::test {
namespace {

using image::Size;
using image::Weights;
using testing::ElementsAre;

TEST(Weights, AreReadAsPeopleWriteThem) {
  for (const char* text :
       {"1 -2 0.5; 4 0.25 6", "1, -2, 1/2; 4, 1/4, 6;", "1 -2 0.5\n4 0.25 6", "\ufeff1\t-2\t0.5\r\n4\t0.25\t6\r\n\r\n",
        "1,-2,0.5\r4,0.25,6", "sep=;\n1;-2;0,5\n4;0,25;6\n", "1\t-2\t0,5\n4\t0,25\t6",
        "\"1\",\"-2\",\"0.5\",\n\"4\",\"0.25\",\"6\",\n,,,\n",
        "# Two rows\n\n  +1  \u22122  .5  # first\n4\u00a02.5e-1 6 // second",
        "[[ 1.   -2.    0.5 ]\n [ 4.    0.25  6.  ]]", "[[1, -2, 0.5], [4, 0.25, 6]]",
        "% Two rows\n[1 -2 0.5;\n 4 0.25 6];"}) {
    const Weights weights = Weights::parse_file(text);
    EXPECT_EQ(weights.size(), (Size{3, 2})) << text;
    EXPECT_THAT(weights.values(), ElementsAre(1, -2, 0.5, 4, 0.25, 6)) << text;
  }
  EXPECT_EQ(Weights::parse("1;2;1").size(), (Size{1, 3}));
}

TEST(Weights, ThatAreRaggedOrAmbiguousAreRefusedByLine) {
  const auto refused = [](const std::string& text, const std::vector<std::string>& pieces) {
    return throws<InvalidArgument>([&] { Weights::parse_file(text); }, pieces);
  };
  EXPECT_TRUE(refused("# a\n1 2 3\n\n4 5", {"line 4", "has 2 weights"}));
  EXPECT_TRUE(refused("1 2\n3 x", {"line 2", "\"x\" is not a number"}));
  EXPECT_TRUE(refused("1,2\n#DIV/0!,4", {"line 2", "#DIV/0! is not a number"}));
  EXPECT_TRUE(refused("1,,2", {"line 1", "missing"}));
  EXPECT_TRUE(refused("0,5 0,5", {"line 1", "ambiguous"}));
  EXPECT_TRUE(refused("0,25\n0,5\n0,25", {"line 1", "ambiguous"}));
  EXPECT_TRUE(refused("1;2;1", {"line 1", "ambiguous"}));
  for (const char* text : {"1/0", "nan", "1e39"}) EXPECT_TRUE(refused(text, {"line 1", "finite"}));
  EXPECT_TRUE(refused("# nothing\n", {"no weights"}));
}

TEST(Weights, ThatSumToZeroAreNotNormalized) {
  EXPECT_THAT(Weights({{1, 2, 1}}).normalized().values(), ElementsAre(0.25, 0.5, 0.25));
  EXPECT_TRUE(throws<InvalidArgument>([] { return Weights{{0.1, 0.2, -0.3}}.normalized(); }, {"sum to zero"}));
}

TEST(Weights, AreSeparableOnlyToAFloatsPrecision) {
  EXPECT_TRUE(Weights({{0.1, 0, -0.3}, {0.2, 0, -0.6}}).is_separable());
  EXPECT_FALSE(Weights({{0.1, 0, -0.3}, {0.2, 0, -0.60001}}).is_separable());
}

}  // namespace
}  // namespace weft::test
