#include <fstream>

#include "image/io/libvips.hpp"

namespace weft::image {

Weights load_weights(const std::filesystem::path& file) {
  constexpr std::size_t max_bytes = 64 * max_weights;
  std::ifstream stream(file, std::ios::binary);
  const auto bytes = std::make_unique_for_overwrite<char[]>(max_bytes + 1);
  if (!stream || stream.read(bytes.get(), max_bytes + 1).bad()) fail(file, std::generic_category().message(errno));
  std::string_view text(bytes.get(), static_cast<std::size_t>(stream.gcount()));
  if (text.size() > max_bytes) fail(file, "is longer than 16 MiB");

  g_autofree char* converted = nullptr;
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    gsize size = 0;
    converted = g_convert(text.data(), std::ssize(text), "UTF-8", "UTF-16", nullptr, &size, nullptr);
    if (converted == nullptr) fail(file, "is not valid UTF-16");
    text = {converted, size};
  }
  if (text.contains('\0')) fail(file, "is not plain text; save it as UTF-8");
  try {
    return Weights::parse_file(text);
  } catch (const InvalidArgument& error) {
    fail(file, error.what());
  }
}

}  // namespace weft::image
