// `weft check` and `weft run`. Each throws if it fails.
#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "weft/device.hpp"

namespace weft::cli {

/// What the command line says, as it was typed.
struct ShaderWords {
  std::filesystem::path file;
  std::string entry;
  std::string groups;
  std::vector<std::string> binds;
  std::vector<std::string> saves;
  std::vector<std::string> sets;
};

struct ShaderJob {
  /// Throws std::invalid_argument for wrong usage.
  explicit ShaderJob(const ShaderWords& words);

  std::filesystem::path file;
  std::string entry;
  std::array<std::uint32_t, 3> groups = {1, 1, 1};
  std::map<std::string, double> overrides;
  /// These are by "GROUP.BINDING" or "immediate".
  std::map<std::string, std::filesystem::path> inputs;
  std::map<std::string, std::size_t> zeros;
  std::multimap<std::string, std::filesystem::path> outputs;
};

void check_shaders(const std::vector<std::filesystem::path>& files);
void run_shader(const Device& device, const ShaderJob& job);

}  // namespace weft::cli
