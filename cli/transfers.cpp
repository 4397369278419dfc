// Which file is made from which.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "filters.hpp"

namespace weft::cli {
namespace {

namespace fs = std::filesystem;

bool is_folder(const fs::path& path) {
  std::error_code unreadable;
  return fs::is_directory(path, unreadable);
}

/// Not hidden ones, such as those that macOS leaves beside each file.
std::vector<fs::path> pictures_in(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::path> files;
  for (const fs::path& file : fs::directory_iterator(folder, error)) {
    if (image::names_format(file) && !file.filename().string().starts_with('.') && !is_folder(file))
      files.push_back(file);
  }
  if (error) throw Error(fmt::format("{}: {}", folder.string(), error.message()));
  if (files.empty()) throw Error(fmt::format("{}: has no JPEG, PNG, TIFF or WebP file", folder.string()));
  std::ranges::sort(files);
  return files;
}

/// The same for every way to name a file, links included.
fs::path identity(const fs::path& file) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(file, error), error);
  return error ? file : resolved;
}

void check_distinct(const std::vector<Transfer>& transfers) {
  std::set<fs::path> inputs;
  for (const Transfer& transfer : transfers) inputs.insert(identity(transfer.input));
  std::map<fs::path, fs::path> made_from;
  for (const auto& [input, output] : transfers) {
    // Some file systems also take names that differ in case for the same.
    std::error_code missing;
    if (inputs.contains(identity(output)) || fs::equivalent(input, output, missing)) {
      throw Error(fmt::format("{}: is an input, so it cannot be an output", output.string()));
    }
    if (const auto [other, is_new] = made_from.emplace(output, input); !is_new) {
      throw Error(fmt::format("{}: would be made from both {} and {}", output.string(), other->second.string(),
                              input.string()));
    }
  }
}

}  // namespace

bool FileJob::writes_folder() const {
  return inputs.size() > 1 || is_folder(inputs.at(0)) || is_folder(output) || !output.has_filename();
}

std::vector<Transfer> plan_transfers(const FileJob& job) {
  const bool writes_folder = job.writes_folder();
  std::vector<Transfer> transfers;
  for (const fs::path& input : job.inputs) {
    for (const fs::path& file : is_folder(input) ? pictures_in(input) : std::vector{input}) {
      fs::path name = file.filename();
      if (job.saving.as_float && !(image::names_format(name) && image::format_holds(name, Type::f32))) {
        name.replace_extension(".tif");
      }
      transfers.push_back({file, writes_folder ? job.output / name : job.output});
    }
  }
  check_distinct(transfers);
  return transfers;
}

}  // namespace weft::cli
