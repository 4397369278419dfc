#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <numbers>
#include <thread>

#include "folder.hpp"
#include "image/reference.hpp"

namespace weft::test {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;
using testing::UnorderedElementsAre;

struct Outcome {
  int status;  ///< -1 after a crash.
  std::string out;
  std::string error;
};

/// For the command that was built beside this program. `words` are split as a shell would, but no shell sees them.
GStrv command_line(const std::string& words) {
  const std::string program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("weft");
  const g_autofree char* quoted = g_shell_quote(program.c_str());
  GStrv arguments = nullptr;
  g_shell_parse_argv((quoted + (" " + words)).c_str(), nullptr, &arguments, nullptr);
  return arguments;
}

Outcome weft(const std::string& words, const std::vector<std::pair<std::string, std::string>>& variables = {}) {
  g_auto(GStrv) arguments = command_line(words);
  g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), "VIPS_WARNING");
  for (const auto& [name, value] : variables)
    environment = g_environ_setenv(environment, name.c_str(), value.c_str(), true);

  g_autofree char* out = nullptr;
  g_autofree char* error = nullptr;
  int status = 0;
  if (!g_spawn_sync(nullptr, arguments, environment, G_SPAWN_DEFAULT, nullptr, nullptr, &out, &error, &status,
                    nullptr)) {
    throw std::runtime_error("cannot run " + words);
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

  static reference::Picture input() { return {{64, 48, 3}, samples_of("in.png")}; }

  /// Runs the command, which must succeed, and reads what it wrote.
  static std::vector<double> result_of(const std::string& words, const std::string& output = "out.png") {
    const Outcome outcome = weft(words + " -o " + output);
    EXPECT_EQ(outcome.status, 0) << outcome.error;
    return samples_of(output.c_str());
  }

  static auto is_rounded(std::vector<double> exact) {
    for (double& sample : exact) sample = std::clamp(sample, 0.0, 255.0);
    return Pointwise(DoubleNear(0.502), exact);
  }

  DeviceInfo device = open_device("best").info();
};

TEST_F(Command, BlursAPicture) {
  const Outcome outcome = weft("blur in.png -o out.png --sigma 0.8");
  ASSERT_EQ(outcome.status, 0) << outcome.error;
  EXPECT_THAT(samples_of("out.png"), is_rounded(reference::gaussian_blur(input(), {0.8, 0.8}).samples));
  EXPECT_EQ(outcome.error.contains("software driver"), device.kind == DeviceKind::software);
  EXPECT_EQ(outcome.out, "");
}

TEST_F(Command, TakesABorderAndWritesFloats) {
  const auto wanted = reference::gaussian_blur(input(), {0.5, 0.5}, {image::Border::constant, 99});
  EXPECT_THAT(result_of("blur in.png --sigma 0.5 --border constant --fill 99 --float", "out.tif"),
              Pointwise(DoubleNear(1e-3), wanted.samples));
}

TEST_F(Command, Sharpens) {
  EXPECT_THAT(result_of("sharpen in.png --sigma 0.5 --amount 2"),
              is_rounded(reference::sharpen(input(), {0.5, 0.5}, 2).samples));
}

TEST_F(Command, WritesGradients) {
  const auto smooth = reference::gaussian_blur(input(), {0.8, 0.8});
  const auto x = reference::correlate_separable(smooth, {{-1, 0, 1}, {1, 2, 1}});
  const auto y = reference::correlate_separable(smooth, {{1, 2, 1}, {-1, 0, 1}});
  const auto each = [&](double (*part)(double, double)) { return reference::transform(x, y, part).samples; };
  EXPECT_THAT(result_of("gradient in.png"), is_rounded(each([](double a, double b) { return std::hypot(a, b); })));
  EXPECT_THAT(result_of("gradient in.png --part y"), is_rounded(each([](double, double b) { return std::abs(b); })));

  const auto across = reference::correlate(input(), {{1, 0}, {0, -1}});
  const auto down = reference::correlate(input(), {{0, 1}, {-1, 0}});
  const auto turn = [](double a, double b) { return std::abs(std::atan2(b, a)) * 255 / std::numbers::pi; };
  const std::string roberts = "gradient in.png --sigma 0 --operator roberts --part ";
  EXPECT_EQ(result_of(roberts + "x --float", "out.tif"), across.samples);
  EXPECT_THAT(result_of(roberts + "angle"), is_rounded(reference::transform(across, down, turn).samples));
}

TEST_F(Command, ConvolvesWithWeightsFromTheLineOrAFile) {
  const image::Weights weights{{-0.125, 0.25, 0.5}, {0, 0.125, 0.25}};
  EXPECT_THAT(result_of("convolve in.png --kernel '-1 2 4; 0 1 2' --normalize"),
              is_rounded(reference::convolve(input(), weights).samples));
  const std::u16string text = u"\ufeff\u22121/8\t0,25\t0,5\r\n0\t1/8\t0,25\r\n";
  write_file("sheet.txt", {reinterpret_cast<const char*>(text.data()), 2 * text.size()});
  EXPECT_THAT(result_of("convolve in.png --kernel sheet.txt --correlate"),
              is_rounded(reference::correlate(input(), weights).samples));

  write_file("ragged.txt", "1 2\n3\n");
  const std::string start = "convolve in.png -o bad.png --kernel ";
  expect_failure(1, start + "ragged.txt", "ragged.txt: line 2");
  expect_failure(1, start + "in.png", "in.png: is not plain text");
  expect_failure(2, start + "missing.txt", "names no file");
  expect_failure(2, start + "'1 -1' --normalize", "sum to zero");
}

TEST_F(Command, DoesTheRestOfAFolderPastABadFile) {
  std::filesystem::create_directory("many");
  for (const char* name : {"many/a.png", "many/c.TIF", "many/d.jpg"}) noise().write_to_file(name);
  for (const char* name : {"many/b.png", "many/._a.png", "many/notes.txt"}) write_file(name, "text");
  const Outcome outcome = weft("blur many in.png -o new/out --sigma 0.8");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.error, "weft: many/b.png: is not a JPEG, PNG, TIFF or WebP file\n");
  EXPECT_THAT(files("new/out"), UnorderedElementsAre("a.png", "c.TIF", "d.jpg", "in.png"));
  EXPECT_THAT(samples_of("new/out/c.TIF"), is_rounded(reference::gaussian_blur(input(), {0.8, 0.8}).samples));
}

TEST_F(Command, NeverOverwritesAnInputOrSharesAnOutput) {
  std::filesystem::create_directory_symlink(".", "here");
  noise().write_to_file("in.jpg");
  for (const std::string words : {"in.png -o in.png", "in.png -o here/in.png", "in.png -o here", ". -o ./"}) {
    expect_failure(1, "blur --sigma 1 " + words, "is an input");
  }
  expect_failure(1, "blur --sigma 1 in.png here/in.png -o out", "out/in.png: would be made from both");
  expect_failure(1, "blur --sigma 1 . -o out --float", "out/in.tif: would be made from both");
}

TEST_F(Command, LeavesNoPartialOutputWhenInterrupted) {
  VImage::black(3000, 3000).write_to_file("large.tif");
  g_auto(GStrv) arguments = command_line("blur large.tif -o out.tif --sigma 8");
  GPid child = 0;
  const auto heed = [](void*) { std::signal(SIGINT, SIG_DFL); };
  ASSERT_TRUE(g_spawn_async(nullptr, arguments, nullptr, G_SPAWN_DO_NOT_REAP_CHILD, heed, nullptr, &child, nullptr));
  int status = 0;
  while (files().size() == 2) {
    ASSERT_EQ(waitpid(child, &status, WNOHANG), 0);
    std::this_thread::yield();
  }
  kill(child, SIGINT);
  waitpid(child, &status, 0);
  EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT) << status;
  EXPECT_THAT(files(), UnorderedElementsAre("in.png", "large.tif"));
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
  expect_failure(1, "blur in.png -o out.png --sigma 7 --border crop", "in.png: crop leaves nothing");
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
