// The commands that filter picture files.
#pragma once

#include <filesystem>
#include <string>

#include "weft/image_io.hpp"

namespace weft::cli {

struct Filter {
  std::function<image::Chain(const image::Chain&)> apply;
  double taps;  ///< About how many multiply-adds a sample costs.
};

enum class GradientPart : std::uint8_t { magnitude, x, y, angle };

Filter blur(double sigma, const image::FilterOptions& options);
Filter sharpen(double sigma, double amount, const image::FilterOptions& options);
/// Unless it `is_signed`, it gives absolute values, and an angle of pi is white.
Filter gradient(double sigma, image::Operator kind, GradientPart part, bool is_signed,
                const image::FilterOptions& options);
Filter convolve(const image::Weights& weights, bool flips, const image::FilterOptions& options);

/// Files and folders, as the command line gives them.
struct FileJob {
  std::vector<std::filesystem::path> inputs;
  std::filesystem::path output;
  image::SaveOptions saving;

  bool writes_folder() const;
};

struct Transfer {
  std::filesystem::path input;
  std::filesystem::path output;
};

/// Throws if an output is also an input, or another's output.
std::vector<Transfer> plan_transfers(const FileJob& job);

/// Reports each file that fails, does the rest, and says whether all were done. If `device_id` is empty, it picks.
bool filter_files(const FileJob& job, const Filter& filter, const std::string& device_id);

}  // namespace weft::cli
