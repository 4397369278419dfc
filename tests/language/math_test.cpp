// The float functions against the host's long double ones. The bounds are those of docs/kernels.md.
#include <cmath>
#include <limits>
#include <numbers>
#include <random>

#include "language/harness.hpp"

namespace weft::test {
namespace {

using Exact = long double;

template <class T>
struct Function {
  const char* name;
  Val<T> (*on_device)(const Val<T>&, const Val<T>&);
  Exact (*on_host)(Exact, Exact);
  double ulps;
};

namespace host {
using namespace std;
Exact rsqrt(Exact x) { return 1 / std::sqrt(x); }
}  // namespace host

#define WEFT_FUNCTION(name, ulps, ...)                                                                \
  Function<T> {                                                                                       \
    #name, [](const Val<T>& x, [[maybe_unused]] const Val<T>& y) { return weft::name(__VA_ARGS__); }, \
        [](Exact x, [[maybe_unused]] Exact y) { return host::name(__VA_ARGS__); }, ulps               \
  }

template <class T>
std::vector<Function<T>> functions() {
  return {WEFT_FUNCTION(fmod, 0, x, y),  WEFT_FUNCTION(sqrt, 3, x),     WEFT_FUNCTION(rsqrt, 3, x),
          WEFT_FUNCTION(exp, 2, x),      WEFT_FUNCTION(exp2, 3, x),     WEFT_FUNCTION(log, 2, x),
          WEFT_FUNCTION(log2, 2, x),     WEFT_FUNCTION(log10, 3, x),    WEFT_FUNCTION(pow, 2, x, y),
          WEFT_FUNCTION(sin, 3, x),      WEFT_FUNCTION(cos, 3, x),      WEFT_FUNCTION(tan, 6, x),
          WEFT_FUNCTION(asin, 4, x),     WEFT_FUNCTION(acos, 3, x),     WEFT_FUNCTION(atan, 4, x),
          WEFT_FUNCTION(atan2, 4, x, y), WEFT_FUNCTION(sinh, 3, x),     WEFT_FUNCTION(cosh, 3, x),
          WEFT_FUNCTION(tanh, 4, x),     WEFT_FUNCTION(asinh, 4, x),    WEFT_FUNCTION(acosh, 4, x),
          WEFT_FUNCTION(atanh, 4, x),    WEFT_FUNCTION(expm1, 3, x),    WEFT_FUNCTION(log1p, 2, x),
          WEFT_FUNCTION(cbrt, 2, x),     WEFT_FUNCTION(hypot, 3, x, y), WEFT_FUNCTION(erf, 3, x)};
}

template <class T>
std::vector<Vec<T, 2>> arguments() {
  using Limits = std::numeric_limits<T>;
  // The last three are as close to a multiple of pi / 2 as a float or a double comes.
  std::vector<T> special;
  for (const double x : {0., 0.5, 1., 2., 3., double{Limits::min()}, double{Limits::denorm_min()},
                         double{Limits::max()}, double{Limits::infinity()}, double{Limits::quiet_NaN()}, 0x1.f9cbe2p7,
                         0x1.f37c8ap95, sizeof(T) == 8 ? 0x1.6ac5b262ca1ffp849 : 0}) {
    special.insert(special.end(), {static_cast<T>(x), static_cast<T>(-x)});
  }
  std::vector<Vec<T, 2>> pairs;
  for (const T x : special) {
    for (const T y : special) pairs.push_back({x, y});
  }

  std::mt19937_64 engine(1);
  const auto uniform = [&] { return std::uniform_real_distribution<double>(-1, 1)(engine); };
  const auto power = [&](int low, int high) { return std::ldexp(1, std::uniform_int_distribution(low, high)(engine)); };
  const auto draw = [&] {
    const std::array choices{uniform(),
                             4 * uniform(),
                             uniform() * power(0, 14),
                             1 + (uniform() * power(-Limits::digits, 0)),
                             uniform() * power(Limits::min_exponent, Limits::max_exponent - 1),
                             std::round(uniform() * power(0, 30)) * std::numbers::pi / 2};
    return static_cast<T>(choices.at(engine() % choices.size()));
  };
  while (pairs.size() < 8000) {
    const T x = draw();
    // Half of the powers span the whole range of results, where errors in the logarithm count most.
    pairs.push_back(
        {x, x > 0 && engine() % 2 == 0 ? static_cast<T>(uniform() * Limits::max_exponent / std::log2(x)) : draw()});
  }
  return pairs;
}

template <class T>
double ulps_between(T found, Exact wanted) {
  using Limits = std::numeric_limits<T>;
  const auto rounded = static_cast<T>(wanted);
  if (std::isnan(rounded) || std::isnan(found)) return std::isnan(rounded) && std::isnan(found) ? 0 : HUGE_VAL;
  if (found == 0 && std::abs(wanted) < Limits::min()) return 0;  // A device may flush a denormal.
  if (std::isinf(rounded) || std::isinf(found)) return rounded == found ? 0 : HUGE_VAL;
  const int exponent = std::max(std::ilogb(wanted), Limits::min_exponent - 1);
  return static_cast<double>(std::ldexp(std::abs(found - wanted), Limits::digits - 1 - exponent));
}

template <class T>
std::vector<T> apply_all(const Device& device, const std::vector<Vec<T, 2>>& pairs, const KernelOptions& options) {
  const auto all = functions<T>();
  const auto results = Buffer<T>::uninitialized(device, pairs.size() * all.size());
  const auto body = [&](ItemIndex index, Item<const Vec<T, 2>> pair, Global<T> out) {
    for (U32 i = 0; i < all.size(); ++i) out[(index.item_id() * all.size()) + i] = all[i].on_device(pair.x, pair.y);
  };
  Kernel(body, options)(Buffer(device, pairs), results);
  return results.to_vector();
}

template <class T>
void expect_accuracy(const Device& device) {
  const auto all = functions<T>();
  const auto pairs = arguments<T>();
  const std::vector<T> results = apply_all(device, pairs, {});
  const auto flushed = [](T x) { return std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(T{0}, x) : x; };
  for (std::size_t f = 0; f < all.size(); ++f) {
    double worst = 0;
    std::size_t where = 0;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      const auto [x, y] = pairs[i];
      const T found = results[(i * all.size()) + f];
      double error = ulps_between(found, all[f].on_host(x, y));
      if (flushed(x) != x || flushed(y) != y)
        error = std::min(error, ulps_between(found, all[f].on_host(flushed(x), flushed(y))));
      if (error > worst) worst = error, where = i;
    }
    const auto [x, y] = pairs[where];
    EXPECT_LE(worst, all[f].ulps) << all[f].name << " of " << x << ", " << y << " is "
                                  << results[(where * all.size()) + f] << ", not " << all[f].on_host(x, y);
    testing::Test::RecordProperty(all[f].name, std::to_string(worst));
  }
}

WEFT_DEVICE_SUITE(Math);

TEST_P(Math, FloatsAreWithinTheirBounds) { expect_accuracy<float>(device); }

TEST_P(Math, DoublesAreWithinTheirBounds) {
  if (device.info().features.float64) {
    expect_accuracy<double>(device);
  } else {
    EXPECT_TRUE(throws<Unsupported>([&] { expect_accuracy<double>(device); }, {"float64"}));
  }
}

TEST_P(Math, FastMathIsCloseOnOrdinaryArguments) {
  const auto all = functions<float>();
  const auto pairs =
      tabulate<Vec<float, 2>>(50, [](U32 i) { return Vec<float, 2>{0.05F * (static_cast<float>(i) + 0.5F), 1.3F}; });
  const std::vector<float> results = apply_all(device, pairs, {.fast_math = true});
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto [x, y] = pairs[i / all.size()];
    const auto wanted = static_cast<double>(all[i % all.size()].on_host(x, y));
    if (std::isnan(wanted) || std::abs(wanted) > 10) continue;
    EXPECT_NEAR(results[i], wanted, 2e-3 * std::max(1., wanted * wanted)) << all[i % all.size()].name << " of " << x;
  }
}

}  // namespace
}  // namespace weft::test
