// The command line of `weft`. docs/command.md is the manual.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstdlib>

#include "commands.hpp"
#include "filters.hpp"
#include "shaders.hpp"
#include "weft/image_io.hpp"

namespace weft::cli {
namespace {

enum Status : std::uint8_t { done, failed, wrong_usage };

/// All that the command line can say.
struct Options {
  std::string device;
  FileJob job;
  image::FilterOptions filtering;
  double sigma = 0.8;
  double amount = 1;
  image::Operator gradient_operator = image::Operator::sobel;
  GradientPart part = GradientPart::magnitude;
  std::string kernel;
  bool correlate = false;
  bool normalize = false;
  std::filesystem::path demo_output = "weft-demo.png";
  Status status = done;
};

/// Unlike CLI::Range, it refuses NaN.
CLI::Option* add_number(CLI::App& command, const std::string& name, double& value, double least, double most,
                        const std::string& meaning) {
  return command.add_option(name, value, meaning)->check([=](const std::string& text) {
    char* end = nullptr;
    const double number = std::strtod(text.c_str(), &end);
    if (!text.empty() && *end == '\0' && number >= least && number <= most) return std::string();
    return fmt::format("must be a number from {} to {}, not {}", least, most, text);
  });
}

/// The names are in the order of the enumeration.
template <class Choice>
void add_choice(CLI::App& command, const std::string& name, Choice& value, const std::vector<std::string>& names,
                const std::string& meaning) {
  const auto set = [&value, names](const std::string& given) {
    value = static_cast<Choice>(std::find(names.begin(), names.end(), given) - names.begin());
  };
  const std::string usual = names[static_cast<std::size_t>(value)];
  command.add_option_function<std::string>(name, set, fmt::format("{}; {} by default", meaning, usual))
      ->type_name("NAME")
      ->check(CLI::IsMember(names));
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

CLI::App& add_filter(CLI::App& app, Options& options, const std::string& name, const std::string& summary,
                     const std::function<Filter()>& filter) {
  constexpr double max_fill = 1e30;
  CLI::App& command = *add_command(app, options, name, summary);
  FileJob& job = options.job;
  command.add_option("IN", job.inputs, "JPEG, PNG, TIFF or WebP files, or folders of them")
      ->type_name("PATH")
      ->required();
  command.add_option("-o,--output", job.output, "A file, whose extension picks the format, or a folder")
      ->type_name("PATH")
      ->required();
  add_choice(command, "--border", options.filtering.border, {"mirror", "reflect", "clamp", "wrap", "constant", "crop"},
             "What lies past the edge");
  add_number(command, "--fill", options.filtering.fill, -max_fill, max_fill,
             "The constant border's value; 0 by default");
  command.add_flag("--float", job.saving.as_float, "Write a TIFF of unrounded, signed 32-bit floats");
  command.add_option("--quality", job.saving.quality, "Of JPEG and WebP; 95 by default")->check(CLI::Range(1, 100));
  command.callback([&options, &job, filter] {
    if (!job.writes_folder()) check_output(job.output, job.saving.as_float);
    if (!filter_files(job, filter(), options.device)) options.status = failed;
  });
  return command;
}

image::Weights kernel_weights(const Options& options) {
  std::error_code not_a_name;
  const bool in_file = std::filesystem::exists(options.kernel, not_a_name);
  std::string cause = "it names no file, and as weights, ";
  try {
    const auto weights = in_file ? image::load_weights(options.kernel) : image::Weights::parse(options.kernel);
    cause.clear();
    return options.normalize ? weights.normalized() : weights;
  } catch (const InvalidArgument& error) {
    throw CLI::ValidationError("--kernel", cause + error.what());
  }
}

void add_filters(CLI::App& app, Options& options) {
  constexpr double max_amount = 1000;
  const image::FilterOptions& filtering = options.filtering;
  const auto add_sigma = [&](CLI::App& command, const std::string& meaning) {
    return add_number(command, "--sigma", options.sigma, 0, image::max_sigma, meaning);
  };

  CLI::App& blurring =
      add_filter(app, options, "blur", "Blur pictures with a Gaussian", [&] { return blur(options.sigma, filtering); });
  add_sigma(blurring, "The standard deviation, in pixels")->required();

  CLI::App& sharpening = add_filter(app, options, "sharpen", "Sharpen pictures with an unsharp mask",
                                    [&] { return sharpen(options.sigma, options.amount, filtering); });
  add_sigma(sharpening, "The mask's standard deviation, in pixels")->required();
  add_number(sharpening, "--amount", options.amount, -max_amount, max_amount, "How much detail to add; 1 by default");

  CLI::App& deriving = add_filter(app, options, "gradient", "Find the gradients of pictures", [&] {
    return gradient(options.sigma, options.gradient_operator, options.part, options.job.saving.as_float, filtering);
  });
  add_sigma(deriving, "Of the blur that comes first; 0.8 by default");
  add_choice(deriving, "--operator", options.gradient_operator,
             {"roberts", "desolneux", "sobel", "freichen", "prewitt", "scharr"}, "The weights");
  add_choice(deriving, "--part", options.part, {"magnitude", "x", "y", "angle"}, "What to write");

  CLI::App& convolving = add_filter(app, options, "convolve", "Convolve pictures with any weights",
                                    [&] { return convolve(kernel_weights(options), !options.correlate, filtering); });
  convolving
      .add_option("--kernel", options.kernel, "Such as \"1 2 1; 2 4 2; 1 2 1\", or a file with a line for each row")
      ->required();
  convolving.add_flag("--correlate", options.correlate, "Do not flip the weights");
  convolving.add_flag("--normalize", options.normalize, "Scale the weights to sum to 1");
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

  add_filters(app, options);
}

void add_shader_commands(CLI::App& app, Options& options) {
  const auto files = std::make_shared<std::vector<std::filesystem::path>>();
  CLI::App* check = add_command(app, options, "check", "Check WGSL shaders, and list their bindings and layouts");
  check->add_option("FILE", *files, "A WGSL source")->type_name("FILE")->required();
  check->callback([files] { check_shaders(*files); });

  const auto words = std::make_shared<ShaderWords>();
  CLI::App* run = add_command(app, options, "run", "Run a WGSL compute shader on the bytes of files");
  run->add_option("FILE", words->file, "A WGSL source")->type_name("FILE")->required();
  run->add_option("--groups", words->groups, "The workgroups on each axis")->type_name("X[,Y[,Z]]")->required();
  run->add_option("--bind", words->binds, "Fill binding N, or GROUP.BINDING")->type_name("N=FILE|zeros:BYTES");
  run->add_option("--save", words->saves, "Write a binding out afterwards")->type_name("N=FILE");
  run->add_option("--entry", words->entry, "The entry point; by default the only one, or main")->type_name("NAME");
  run->add_option("--set", words->sets, "Give an override a value")->type_name("NAME=VALUE");
  run->callback([words, &options] {
    const ShaderJob job = [&] {
      try {
        return ShaderJob(*words);
      } catch (const std::invalid_argument& error) {
        throw CLI::ValidationError(error.what());
      }
    }();
    on_device(options, [&](const Device& device) { run_shader(device, job); });
  });
}

Status run(int count, char** words) {
  Options options;
  CLI::App app("Portable GPU compute", "weft");
  app.set_version_flag("--version", "weft " WEFT_VERSION);
  app.require_subcommand(0, 1);
  add_commands(app, options);
  add_shader_commands(app, options);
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
  return options.status;
}

}  // namespace
}  // namespace weft::cli

int main(int count, char** words) {
  setenv("VIPS_WARNING", "0", 0);      // Or libvips adds its own lines to our one message.
  setenv("VIPSHOME", "/dev/null", 0);  // Its modules are all for other formats, and take 25 ms to load.
  try {
    return weft::cli::run(count, words);
  } catch (const std::exception& error) {
    fmt::print(stderr, "weft: {}\n", error.what());
    return weft::cli::failed;
  }
}
