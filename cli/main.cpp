// The command line of `weft`. docs/command.md is the manual.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstdlib>

#include "commands.hpp"
#include "weft/image_io.hpp"

namespace weft::cli {
namespace {

enum Status : std::uint8_t { done, failed, wrong_usage };

/// All that the command line can say.
struct Options {
  std::string device;
  FileJob job;
  double sigma = 0;
  std::filesystem::path demo_output = "weft-demo.png";
};

/// Unlike CLI::Range, it refuses NaN.
std::string check_sigma(const std::string& text) {
  char* end = nullptr;
  const double sigma = std::strtod(text.c_str(), &end);
  if (!text.empty() && *end == '\0' && sigma >= 0 && sigma <= image::max_sigma) return {};
  return fmt::format("must be a number from 0 to {}, not {}", image::max_sigma, text);
}

/// Refuses a name that `save` would, before any work is done.
void check_output(const std::filesystem::path& file, bool as_float) {
  try {
    if (!image::format_holds(file, as_float ? Type::f32 : Type::u8)) {
      throw CLI::ValidationError("--float", "the output must be a .tif or .tiff file");
    }
  } catch (const image::FileError& error) {
    throw CLI::ValidationError(error.what());
  }
}

template <class Work>
void on_device(const Options& options, const Work& work) {
  const Device device = open_device(options.device);
  work(device);
  note_if_software(device);
}

CLI::App* add_command(CLI::App& app, Options& options, const std::string& name, const std::string& summary) {
  CLI::App* command = app.add_subcommand(name, summary);
  command->add_option("--device", options.device, "An id from `weft devices`; else WEFT_DEVICE, else the best")
      ->type_name("ID");
  return command;
}

void add_file_job(CLI::App& command, FileJob& job) {
  static const std::map<std::string, image::Border> borders = {{"mirror", image::Border::mirror},
                                                               {"reflect", image::Border::reflect},
                                                               {"clamp", image::Border::clamp},
                                                               {"wrap", image::Border::wrap}};
  const auto set_border = [&job](const std::string& name) { job.options.border = borders.at(name); };
  command.add_option("IN", job.input, "A JPEG, PNG, TIFF or WebP file")->type_name("FILE")->required();
  command.add_option("-o,--output", job.output, "Its extension picks the format")->type_name("FILE")->required();
  command.add_option_function<std::string>("--border", set_border, "What lies past the edge; mirror by default")
      ->type_name("NAME")
      ->check(CLI::IsMember(borders));
  command.add_flag("--float", job.as_float, "Write a TIFF of unrounded 32-bit floats");
}

void add_commands(CLI::App& app, Options& options) {
  add_command(app, options, "devices", "List the devices, best first")->callback([&] { list_devices(options.device); });

  CLI::App* demo_command = add_command(app, options, "demo", "Draw, blur, scan and sum, then check the results");
  demo_command->add_option("-o,--output", options.demo_output, "The picture; weft-demo.png by default")
      ->type_name("FILE");
  demo_command->callback([&] {
    check_output(options.demo_output, false);
    on_device(options, [&](const Device& device) { demo(device, options.demo_output); });
  });

  CLI::App* blur_command = add_command(app, options, "blur", "Blur a picture with a Gaussian");
  add_file_job(*blur_command, options.job);
  blur_command->add_option("--sigma", options.sigma, "The standard deviation, in pixels")
      ->required()
      ->check(check_sigma);
  blur_command->callback([&] {
    check_output(options.job.output, options.job.as_float);
    on_device(options, [&](const Device& device) { blur(device, options.job, options.sigma); });
  });
}

Status run(int count, char** words) {
  Options options;
  CLI::App app("Portable GPU compute", "weft");
  app.set_version_flag("--version", "weft " WEFT_VERSION);
  app.require_subcommand(0, 1);
  add_commands(app, options);
  try {
    app.parse(count, words);
    if (app.get_subcommands().empty()) throw CLI::RequiredError("A command");
  } catch (const CLI::Success& request) {
    app.exit(request);
  } catch (const CLI::ParseError& error) {
    fmt::print(stderr, "weft: {} (see --help)\n", error.what());
    return wrong_usage;
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw Error("standard output cannot be written");
  return done;
}

}  // namespace
}  // namespace weft::cli

int main(int count, char** words) {
  setenv("VIPS_WARNING", "0", 0);  // Or libvips adds its own lines to our one message.
  try {
    return weft::cli::run(count, words);
  } catch (const std::exception& error) {
    fmt::print(stderr, "weft: {}\n", error.what());
    return weft::cli::failed;
  }
}
