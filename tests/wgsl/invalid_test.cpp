// Runs the programs of invalid.txt, which says how it is laid out.
#include <algorithm>

#include "harness.hpp"

namespace weft::test {
namespace {

std::string first_line_of_error(const std::string& source) {
  try {
    inspect_wgsl(source, "f");
    const WgslKernel kernel(source, {.label = "f"});
  } catch (const CompileError& error) {
    const std::string text = error.what();
    return text.substr(0, text.find('\n'));
  } catch (const InvalidArgument&) {
    return "accepted, with no entry point";
  }
  return "accepted";
}

TEST(WgslInvalid, EachIsRefusedWithItsMessageAtItsPlace) {
  std::ifstream file(WEFT_WGSL_TESTS "/invalid.txt");
  int count = 0;
  for (std::string program, message; std::getline(file, program);) {
    if (program.empty() || program.starts_with("//")) continue;
    std::getline(file, message);
    if (program.starts_with('{'))
      program.insert(0, "@compute @workgroup_size(1) fn main(@builtin(local_invocation_index) i: u32) ");
    const std::size_t mark = program.find('`');
    ASSERT_NE(mark, program.npos) << program;
    program.erase(mark, 1);
    EXPECT_EQ(first_line_of_error(seed(program)), "f:1:" + std::to_string(mark + 1) + ": error: " + message.substr(2))
        << program;
    ++count;
  }
  EXPECT_GE(count, 100);
}

}  // namespace
}  // namespace weft::test
