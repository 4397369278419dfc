#include <algorithm>

#include "folder.hpp"
#include "image/reference.hpp"

namespace weft::test {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

struct Outcome {
  int status;  ///< -1 after a crash.
  std::string out;
  std::string error;
};

/// Runs the command that was built beside this program. `words` are split at spaces; no shell sees them.
Outcome weft(const std::string& words, const std::vector<std::pair<std::string, std::string>>& variables = {}) {
  const std::string program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("weft");
  GStrvBuilder* builder = g_strv_builder_new();
  g_strv_builder_add(builder, program.c_str());
  std::istringstream stream(words);
  for (std::string word; stream >> word;) g_strv_builder_add(builder, word.c_str());
  g_auto(GStrv) arguments = g_strv_builder_end(builder);
  g_strv_builder_unref(builder);
  g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), "VIPS_WARNING");
  for (const auto& [name, value] : variables)
    environment = g_environ_setenv(environment, name.c_str(), value.c_str(), true);

  g_autofree char* out = nullptr;
  g_autofree char* error = nullptr;
  int status = 0;
  if (!g_spawn_sync(nullptr, arguments, environment, G_SPAWN_DEFAULT, nullptr, nullptr, &out, &error, &status,
                    nullptr)) {
    throw std::runtime_error("cannot run " + program);
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, out, error};
}

class Command : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    noise().write_to_file("in.png");
  }

  /// With this status, one line on standard error, and no new file.
  void expect_failure(int status, const std::string& words, const std::string& message,
                      const std::vector<std::pair<std::string, std::string>>& variables = {}) const {
    SCOPED_TRACE(words);
    const auto before = files();
    const Outcome outcome = weft(words, variables);
    EXPECT_EQ(outcome.status, status);
    EXPECT_THAT(outcome.error, testing::AllOf(testing::StartsWith("weft: "), HasSubstr(message)));
    EXPECT_EQ(std::ranges::count(outcome.error, '\n'), 1) << outcome.error;
    EXPECT_THAT(files(), testing::UnorderedElementsAreArray(before));
  }

  DeviceInfo device = open_device("best").info();
};

TEST_F(Command, BlursAPicture) {
  const Outcome outcome = weft("blur in.png -o out.png --sigma 0.8");
  ASSERT_EQ(outcome.status, 0) << outcome.error;
  EXPECT_THAT(samples_of("out.png"),
              Pointwise(DoubleNear(0.501), reference_blur(samples_of("in.png"), {64, 48, 3}, 0.8)));
  EXPECT_EQ(outcome.error.find("software driver") != std::string::npos, device.kind == DeviceKind::software);
  EXPECT_EQ(outcome.out, "");
}

TEST_F(Command, TakesABorderAndWritesFloats) {
  ASSERT_EQ(weft("blur in.png -o out.tif --sigma 0.5 --border clamp --float").status, 0);
  const auto wanted = reference_blur(samples_of("in.png"), {64, 48, 3}, 0.5, image::Border::clamp);
  EXPECT_THAT(samples_of("out.tif"), Pointwise(DoubleNear(1e-3), wanted));
}

TEST_F(Command, RunsTheDemo) {
  const Outcome outcome = weft("demo");
  ASSERT_EQ(outcome.status, 0) << outcome.error;
  EXPECT_THAT(outcome.out, testing::AllOf(HasSubstr(device.name), HasSubstr("agree with the CPU")));
  EXPECT_GT(VImage::new_from_file("weft-demo.png").deviate(), 20);
}

TEST_F(Command, ListsDevicesAndHelps) {
  for (const DeviceInfo& listed : devices()) EXPECT_THAT(weft("devices").out, HasSubstr(listed.name));
  const Outcome help = weft("blur --help");
  EXPECT_EQ(help.status, 0);
  EXPECT_THAT(help.out, HasSubstr("--sigma"));
}

TEST_F(Command, ExitsWithTwoOnWrongUsage) {
  for (const std::string sigma : {"-1", "nan", "inf", "1e999", "1001", "two", "1,5"}) {
    expect_failure(2, "blur in.png -o out.png --sigma " + sigma,
                   "--sigma: must be a number from 0 to 1000, not " + sigma);
  }
  expect_failure(2, "", "A command is required");
  expect_failure(2, "smear in.png", "smear");
  expect_failure(2, "blur in.png -o out.png", "--sigma is required");
  expect_failure(2, "blur in.png -o out.png --sigma 1 --border torus", "mirror");
  expect_failure(2, "blur in.png -o out.gif --sigma 1", "out.gif: the name must end in");
  expect_failure(2, "blur in.png -o out.png --sigma 1 --float", ".tif");
}

TEST_F(Command, ExitsWithOneOnABadFile) {
  noise().write_to_file("whole.jpg");
  write_file("cut.jpg", read_file("whole.jpg").substr(0, 1500));
  write_file("damaged.png", read_file("in.png").replace(3000, 4, "oops"));
  expect_failure(1, "blur missing.png -o out.png --sigma 1", "missing.png: No such file");
  expect_failure(1, "blur cut.jpg -o out.png --sigma 1", "cut.jpg: is damaged or truncated");
  expect_failure(1, "blur damaged.png -o out.png --sigma 1", "damaged.png: is damaged or truncated");
  expect_failure(1, "blur in.png -o missing/out.png --sigma 0.8", "missing/out.png: cannot be written: No such file");
}

TEST_F(Command, ExitsWithOneWithoutItsDevice) {
  expect_failure(1, "demo --device abacus", "abacus");
  for (const std::string words : {"blur in.png -o out.png --sigma 1", "demo", "devices"}) {
    expect_failure(1, words + " --device vulkan", "Vulkan",
                   {{"VK_DRIVER_FILES", "no-driver.json"}, {"VK_ICD_FILENAMES", "no-driver.json"}});
  }
}

}  // namespace
}  // namespace weft::test
