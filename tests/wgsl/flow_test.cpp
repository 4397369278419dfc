// Random nests of every control statement, in inlined functions, against an interpreter.
#include <fmt/core.h>

#include <random>

#include "harness.hpp"

namespace weft::test {
namespace {

WEFT_DEVICE_SUITE(WgslFlow);

enum Exit : std::uint8_t { goes_on, breaks, continues, returns };

/// A statement, as text and as what it does to a thread's state. Every step changes the state, so a step that is
/// wrongly taken or skipped shows.
struct Piece {
  std::string text;
  std::function<Exit(uint32_t&)> run;
};

class Generator {
 public:
  explicit Generator(uint32_t seed) : random_(seed) {}

  /// Appends a function to `functions`, and gives a call of it.
  Piece function(int depth) {
    const Piece body = block({depth});
    const std::string name = fmt::format("f{}", names_++);
    functions += fmt::format("fn {}() -> u32 {{ {} return 1; }}\n", name, body.text);
    return {fmt::format("{{ let r = {}(); s += r; }}", name), [body](uint32_t& s) {
              const uint32_t result = body.run(s) == returns ? 2 : 1;
              s += result;
              return goes_on;
            }};
  }

  std::string functions;

 private:
  struct Place {
    int depth;
    bool can_break = false;
    bool can_continue = false;
  };

  uint32_t below(uint32_t n) { return static_cast<uint32_t>(random_() % n); }

  Piece step() {
    const uint32_t k = below(1000);
    return {fmt::format("s = s * 747796405 + {};", k), [k](uint32_t& s) { return s = (s * 747796405) + k, goes_on; }};
  }

  Piece block(Place place) {
    std::vector<Piece> pieces = {step()};
    for (uint32_t n = place.depth == 0 ? 0 : 1 + below(2); n > 0; --n)
      pieces.insert(pieces.end(), {statement(place), step()});
    const uint32_t last = below(8);
    if (last == 0) pieces.push_back({"return 2;", [](uint32_t&) { return returns; }});
    if (last == 1 && place.can_break) pieces.push_back({"break;", [](uint32_t&) { return breaks; }});
    if (last == 2 && place.can_continue) pieces.push_back({"continue;", [](uint32_t&) { return continues; }});
    std::string text = "{";
    for (const Piece& piece : pieces) text += piece.text;
    return {text + "}\n", [pieces](uint32_t& s) {
              for (const Piece& piece : pieces) {
                if (const Exit exit = piece.run(s)) return exit;
              }
              return goes_on;
            }};
  }

  Piece statement(Place place) {
    --place.depth;
    const uint32_t kind = below(9);
    if (kind == 0) return function(place.depth);
    if (kind <= 3) return loop(kind, place.depth);
    if (kind == 4) place.can_break = true;
    const Piece a = block(place);
    if (kind >= 6) return {"if s >> 31 == 0 " + a.text, [a](uint32_t& s) { return s >> 31 == 0 ? a.run(s) : goes_on; }};
    const Piece b = block(place);
    if (kind == 5) {
      return {"if s >> 31 == 0 " + a.text + " else " + b.text,
              [a, b](uint32_t& s) { return (s >> 31 == 0 ? a : b).run(s); }};
    }
    return {fmt::format("switch s >> 30 {{ case 3, default {} case 0, 2 {} }}", a.text, b.text), [a, b](uint32_t& s) {
              const Exit exit = ((s >> 30) % 2 == 1 ? a : b).run(s);
              return exit == breaks ? goes_on : exit;
            }};
  }

  Piece loop(uint32_t kind, int depth) {
    const Piece body = block({depth, true, true});
    const Piece between = step();
    const std::string i = fmt::format("i{}", names_++);
    const std::array<std::string, 3> forms = {
        fmt::format("for (var {0} = 0; {0} < 2; {2}) {{ {0}++; {1} }}", i, body.text,
                    between.text.substr(0, between.text.size() - 1)),
        fmt::format("var {0} = 0; loop {{ let n = {0}; {1} continuing {{ {2} {0}++; break if n == 1; }} }}", i,
                    body.text, between.text),
        fmt::format("var {0} = 0; while {0} < 2 {{ {0}++; {1} }}", i, body.text)};
    return {forms[kind - 1], [=](uint32_t& s) {
              for (int round = 0; round < 2; ++round) {
                const Exit exit = body.run(s);
                if (exit == breaks || exit == returns) return exit == breaks ? goes_on : returns;
                if (kind != 3) between.run(s);
              }
              return goes_on;
            }};
  }

  std::mt19937 random_;
  int names_ = 0;
};

TEST_P(WgslFlow, AgreesWithAnInterpreter) {
  const char* asked = std::getenv("WEFT_RANDOM_COUNT");
  const auto count = static_cast<uint32_t>(asked != nullptr ? std::atoi(asked) : 12);
  constexpr uint32_t threads = 64;
  for (uint32_t number = 0; number < count; ++number) {
    Generator generator(number);
    const Piece call = generator.function(4);
    const std::string source = generator.functions + fmt::format(R"(
      var<private> s: u32;
      @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {{ s = i * 0x9e3779b9; {} out[i] = s; }})",
                                                                 call.text);
    Words expected(threads);
    for (uint32_t i = 0; i < threads; ++i) call.run(expected[i] = i * 0x9e3779b9);
    ASSERT_EQ(run_shader(device, source, threads), expected) << source;
  }
}

}  // namespace
}  // namespace weft::test
