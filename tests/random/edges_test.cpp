// Every deterministic operation on every type, at the values where hardware and compilers disagree.
#include <cmath>
#include <limits>

#include "random/arithmetic.hpp"
#include "support/devices.hpp"

namespace weft::test::random {
namespace {

std::vector<Type> number_types(const Device& device) {
  std::vector<Type> types;
  for (int kind = Type::u8; kind <= (device.info().features.float64 ? Type::f64 : Type::f32); ++kind) {
    types.emplace_back(static_cast<Type::Kind>(kind));
  }
  return types;
}

Scalars edges_of(Type type) {
  std::vector<Exact> magnitudes = {0, 1, 2, 3, 7, 33};
  for (const int power : {7, 8, 15, 16, 31, 32, 63, 64}) {
    magnitudes.insert(magnitudes.end(), {std::ldexp(Exact{1}, power), std::ldexp(Exact{1}, power) - 1});
  }
  // Just past a tie in each float type: rounding twice on the way there goes wrong.
  for (const int digits : {8, 11, 24, 53}) {
    const Exact tie = 1 + std::ldexp(Exact{1}, -digits);
    magnitudes.insert(magnitudes.end(),
                      {std::ldexp(tie, 62) + 1, std::ldexp(tie, 30) + 1, tie + 0x1p-40L, tie + 0x1p-23L});
  }
  using Limits = std::numeric_limits<Exact>;
  magnitudes.insert(magnitudes.end(), {0.5, 1.5, 2.5, 0x1p30L + 0.75L, 0x1p-20L, 0x1p-25L, 65519, 65520,
                                       Limits::infinity(), Limits::quiet_NaN()});
  std::set<Bits> edges;
  for (const Exact magnitude : magnitudes) edges.insert({encode(type, magnitude), encode(type, -magnitude)});
  return {edges.begin(), edges.end()};
}

/// An item kernel over every pair of a type's edge values.
class Sweep {
 public:
  explicit Sweep(Type type) : type_(type) {
    const Scalars edges = edges_of(type);
    const auto count = static_cast<std::uint32_t>(edges.size() * edges.size());
    program_.per_item = true;
    program_.threads[0] = count;
    for (std::size_t side = 0; side < 2; ++side) {
      Object& item = program_.objects.emplace_back(
          Object{.storage = Storage::item, .type = type, .length = count, .memory = side});
      for (std::size_t i = 0; i < count; ++i)
        item.initial.push_back(edges[side == 0 ? i % edges.size() : i / edges.size()]);
    }
  }

  Register input(std::size_t side) { return add({.kind = Kind::load, .type = type_, .path = {side}}); }
  Register constant(Bits bits) { return add({.kind = Kind::constant, .type = type_, .number = bits}); }

  void apply(std::initializer_list<Op> ops, const std::vector<Register>& operands) {
    for (const Op op : ops) {
      const bool tests = op >= Op::equal && op <= Op::is_nan;
      add({.kind = Kind::compute, .type = tests ? Type::boolean : type_, .operands = operands, .op = op});
    }
  }

  void convert(Register from, Type to) {
    const Register result = add({.kind = Kind::compute, .type = to, .operands = {from}, .op = Op::convert});
    if (to == Type::boolean) return;
    // Compilers move a comparison with a constant to before the conversion.
    const Register eight = add({.kind = Kind::constant, .type = to, .number = encode(to, 8)});
    apply({Op::less, Op::less_equal, Op::equal}, {result, eight});
    if (to.is_integer()) add({.kind = Kind::saturate, .type = to, .operands = {from}});
  }

  void expect_agreement(const Device& device) const {
    const std::string problem = disagreement(with_probes(program_, true), device);
    EXPECT_TRUE(problem.empty()) << problem << '\n' << to_text(program_);
  }

 private:
  Register add(Statement statement) {
    statement.result = static_cast<Register>(program_.registers.size());
    program_.registers.push_back(statement.type);
    return program_.body.emplace_back(std::move(statement)).result;
  }

  Type type_;
  Program program_;
};

WEFT_DEVICE_SUITE(EdgeValues);

TEST_P(EdgeValues, Operations) {
  for (const Type type : number_types(device)) {
    Sweep sweep(type);
    const Register a = sweep.input(0);
    const Register b = sweep.input(1);
    sweep.apply({Op::negate, Op::abs}, {a});
    sweep.apply({Op::add, Op::sub, Op::mul, Op::rem, Op::min, Op::max, Op::equal, Op::less, Op::less_equal}, {a, b});
    sweep.apply({Op::equal, Op::less_equal, Op::sub}, {a, a});
    if (type.is_float()) {
      sweep.apply({Op::floor, Op::ceil, Op::trunc, Op::round, Op::is_nan}, {a});
      for (const Exact number : {Exact{0}, Exact{1}, std::numeric_limits<Exact>::infinity()}) {
        const Register constant = sweep.constant(encode(type, number));
        sweep.apply({Op::mul, Op::div, Op::sub, Op::min, Op::max, Op::less, Op::less_equal}, {a, constant});
        sweep.apply({Op::less, Op::less_equal}, {constant, a});
      }
      sweep.apply({Op::div}, {sweep.constant(0), a});
      sweep.apply({Op::fma}, {sweep.constant(0), a, b});
    } else {
      sweep.apply({Op::bit_not, Op::popcount, Op::reverse_bits, Op::leading_zeros, Op::trailing_zeros}, {a});
      sweep.apply({Op::div, Op::bit_and, Op::bit_or, Op::bit_xor, Op::shift_left, Op::shift_right, Op::mul_high},
                  {a, b});
      for (const Bits bits : {Bits{0}, Bits{8}, Bits{67}, all_ones(type), all_ones(type) / 2 + 1}) {
        sweep.apply({Op::div, Op::rem, Op::shift_left, Op::shift_right}, {a, sweep.constant(bits)});
      }
    }
    sweep.expect_agreement(device);
  }
}

TEST_P(EdgeValues, ConversionsBetweenEveryPairOfTypes) {
  for (const Type from : number_types(device)) {
    Sweep sweep(from);
    const Register a = sweep.input(0);
    sweep.convert(a, Type::boolean);
    for (const Type to : number_types(device)) sweep.convert(a, to);
    sweep.expect_agreement(device);
  }
}

}  // namespace
}  // namespace weft::test::random
