#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "runtime/backend.hpp"
#include "runtime/system.hpp"
#include "weft/error.hpp"

namespace weft::runtime {

bool dumping() { return !environment("WEFT_DUMP").empty(); }

void dump(const ir::Module& module, std::string_view extension, std::span<const std::byte> contents) {
  if (!dumping()) return;
  const std::filesystem::path folder = environment("WEFT_DUMP");
  std::string name = module.name.substr(0, 64);
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  const auto path = folder / fmt::format("{}-{}.{}", name, ir::hash_code(module).hex().substr(0, 12),
                                         extension.substr(extension.starts_with('.') ? 1 : 0));
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
  std::ofstream file(path, std::ios::binary);
  file.write(reinterpret_cast<const char*>(contents.data()), std::ssize(contents));
  file.close();
  if (!file) throw Error(fmt::format("cannot write {}, as WEFT_DUMP asks", path.string()));
}

}  // namespace weft::runtime
