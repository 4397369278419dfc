#include "shaders.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <random>

#include "weft/error.hpp"
#include "weft/wgsl.hpp"

namespace weft::cli {
namespace {

namespace fs = std::filesystem;

/// More than any source that the compiler takes.
constexpr std::size_t max_source_read = std::size_t{8} << 20;

[[noreturn]] void fail_on_file(std::string_view verb, const fs::path& file) {
  throw Error(fmt::format("cannot {} {}: {}", verb, file.string(), std::strerror(errno)));
}

/// Stops once it has more than `most` bytes.
std::string read_file(const fs::path& file, std::size_t most) {
  constexpr std::size_t chunk = 1 << 16;
  std::ifstream stream(file, std::ios::binary);
  std::string bytes;
  while (stream && bytes.size() <= most) {
    const std::size_t before = bytes.size();
    bytes.resize(before + chunk);
    bytes.resize(before + static_cast<std::size_t>(stream.read(&bytes[before], chunk).gcount()));
  }
  if (!stream && !stream.eof()) fail_on_file("read", file);
  return bytes;
}

/// Files that take their names only once all have been written.
class Outputs {
 public:
  ~Outputs() {
    std::error_code ignored;
    for (const auto& names : pending_) fs::remove(names.first, ignored);
  }

  void write(const fs::path& file, std::span<const char> bytes) {
    fs::path written = file;
    if (!fs::exists(file) || fs::is_regular_file(file)) {
      pending_.emplace_back(written.replace_filename(fmt::format(".weft-{:08x}", std::random_device()())), file);
    }
    std::ofstream stream(written, std::ios::binary);
    stream.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
    stream.close();
    if (!stream) fail_on_file("write", file);
    if (written != file && fs::exists(file)) fs::permissions(written, fs::status(file).permissions());
  }

  void commit() {
    for (; !pending_.empty(); pending_.pop_back()) fs::rename(pending_.back().first, pending_.back().second);
  }

 private:
  std::vector<std::pair<fs::path, fs::path>> pending_;
};

std::string slot_of(const WgslBinding& binding) {
  return binding.access == WgslAccess::immediate ? "immediate" : fmt::format("{}.{}", binding.group, binding.binding);
}

void print_diagnostics(const std::vector<std::string>& list) {
  for (const std::string& text : list) fmt::print(stderr, "{}\n", text);
}

void print_structs(Type type, std::vector<Type>& printed) {
  if (type.kind() == Type::array) return print_structs(type.part(0), printed);
  if (type.is_scalar() || std::ranges::contains(printed, type)) return;
  printed.push_back(type);
  const bool is_open = type.part(type.parts() - 1).size() == 0;
  fmt::print("struct {}{}\n", type.name(), is_open ? "" : fmt::format(", {} bytes", type.size()));
  for (std::uint32_t i = 0; i < type.parts(); ++i) {
    const Type part = type.part(i);
    const bool is_padded = part.kind() == Type::array && part.offset(1) != part.part(0).size();
    fmt::print("  {:6}  {}: {}{}\n", type.offset(i), type.field_name(i), part.name(),
               is_padded ? fmt::format(", with a stride of {}", part.offset(1)) : "");
  }
  for (std::uint32_t i = 0; i < type.parts(); ++i) print_structs(type.part(i), printed);
}

void print_entry_point(const WgslEntryPoint& entry) {
  std::vector<std::string> threads;
  for (const std::uint32_t size : entry.threads) threads.push_back(size == 0 ? "override" : std::to_string(size));
  fmt::print("entry point {}, groups of {}\n", entry.name, fmt::join(threads, " x "));
  for (const WgslBinding& binding : entry.bindings) {
    std::string size = binding.stride == 0 || binding.fixed_bytes != 0 ? std::to_string(binding.fixed_bytes) : "";
    if (binding.stride != 0) size += fmt::format("{}{} n", size.empty() ? "" : " + ", binding.stride);
    fmt::print("  {:6}  {} {}: {}, {} bytes\n", slot_of(binding), to_string(binding.access), binding.name,
               binding.type_name, size);
  }
  for (const WgslOverride& value : entry.overrides) {
    fmt::print("  override {}: {}{}\n", value.name, value.type.name(), value.has_default ? "" : ", with no default");
  }
}

void check_shader(const fs::path& file) {
  const WgslReport report = inspect_wgsl(read_file(file, max_source_read), file.string());
  print_diagnostics(report.warnings);
  fmt::print("{}{}\n", file.string(), report.entry_points.empty() ? " has no compute entry point over buffers" : "");
  std::ranges::for_each(report.entry_points, print_entry_point);
  std::vector<Type> printed;
  for (const WgslEntryPoint& entry : report.entry_points) {
    for (const WgslBinding& binding : entry.bindings) print_structs(binding.type, printed);
  }
  if (!report.refusals.empty()) throw CompileError(fmt::format("{}", fmt::join(report.refusals, "\n")));
}

}  // namespace

void check_shaders(const std::vector<fs::path>& files) {
  std::size_t failures = 0;
  for (const fs::path& file : files) {
    try {
      check_shader(file);
    } catch (const Error& error) {
      print_diagnostics({error.what()});
      ++failures;
    }
  }
  if (failures != 0) throw Error(fmt::format("{} of {} failed the check", failures, files.size()));
}

void run_shader(const Device& device, const ShaderJob& job) {
  const WgslKernel kernel(read_file(job.file, max_source_read),
                          {.entry_point = job.entry, .label = job.file.string(), .overrides = job.overrides});
  print_diagnostics(kernel.warnings());
  std::map<std::string, Buffer<char>> buffers;
  for (const auto& [slot, bytes] : job.zeros) buffers[slot] = Buffer<char>::zeros(device, bytes);
  for (const auto& [slot, file] : job.inputs)
    buffers[slot] = Buffer(device, read_file(file, device.info().limits.allocation_bytes));

  std::vector<Argument> arguments;
  for (const WgslBinding& binding : kernel.entry_point().bindings) {
    const auto found = buffers.find(slot_of(binding));
    if (found == buffers.end())
      throw Error(fmt::format("{} needs --bind {}=...", to_string(binding), slot_of(binding)));
    arguments.emplace_back(found->second);
  }
  kernel.on(device).with_groups(job.groups[0], job.groups[1], job.groups[2]).launch(arguments);
  device.wait();

  Outputs outputs;
  for (const auto& [slot, file] : job.outputs) outputs.write(file, buffers.at(slot).to_vector());
  outputs.commit();
}

}  // namespace weft::cli
