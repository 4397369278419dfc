#include <fmt/format.h>

#include "random/arithmetic.hpp"
#include "weft/error.hpp"

namespace weft::test::random {

std::string disagreement(const Program& program, const Device& device) try {
  std::set<std::string> seen;
  const Memory wanted = evaluate(program, device.info().subgroup_size, seen);
  const Memory found = run(program, device);
  // The probes come last, and say most about where things went wrong.
  for (std::size_t object = found.size(); object-- > 0;) {
    const std::vector<Leaf> leaves = leaves_of(program.objects[object].type);
    for (std::size_t i = 0; i < found[object].size(); ++i) {
      const Leaf& leaf = leaves[i % leaves.size()];
      if (same_scalar(leaf.type, found[object][i], wanted[object][i])) continue;
      return fmt::format("m{}[{}]{} is {}, not {}", object, i / leaves.size(), leaf.name,
                         scalar_text(leaf.type, found[object][i]), scalar_text(leaf.type, wanted[object][i]));
    }
  }
  return {};
} catch (const Error& error) {
  return error.what();
}

}  // namespace weft::test::random
