#include "runtime/disk_cache.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <random>

#include "runtime/system.hpp"
#include "weft/error.hpp"

namespace weft::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t format_version = 1;
constexpr std::string_view extension = ".weft";

/// A file is this, then the contents. A driver may crash on damaged data, so none reaches it.
ir::Hash seal(ir::Hash key, std::span<const std::byte> contents) {
  return ir::Hasher().add(format_version, key, contents.size(), ir::hash_bytes(contents)).finish();
}

}  // namespace

DiskCache::DiskCache(fs::path folder, std::uint64_t max_bytes)
    : folder_(std::move(folder)), max_bytes_(folder_.empty() ? 0 : max_bytes) {}

DiskCache DiskCache::from_environment() {
  fs::path folder = environment("WEFT_CACHE_DIR");
  if (const fs::path caches = user_cache_folder(); folder.empty() && !caches.empty()) folder = caches / "weft";
  std::uint32_t megabytes = 256;
  if (const std::string text = environment("WEFT_CACHE_MB"); !text.empty()) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), megabytes);
    if (error != std::errc() || end != text.data() + text.size()) {
      throw InvalidArgument(fmt::format("WEFT_CACHE_MB is \"{}\", and must be a whole number", text));
    }
  }
  return {folder, std::uint64_t{megabytes} << 20};
}

fs::path DiskCache::path_of(ir::Hash key) const { return folder_ / (key.hex() + std::string(extension)); }

std::optional<std::vector<std::byte>> DiskCache::load(ir::Hash key) const {
  const fs::path path = path_of(key);
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error || size < sizeof(ir::Hash) || size > max_bytes_) return std::nullopt;

  ir::Hash found;
  std::vector<std::byte> contents(size - sizeof(found));
  std::ifstream file(path, std::ios::binary);
  file.read(reinterpret_cast<char*>(&found), sizeof(found));
  file.read(reinterpret_cast<char*>(contents.data()), std::ssize(contents));
  if (!file || found != seal(key, contents)) return std::nullopt;
  fs::last_write_time(path, fs::file_time_type::clock::now(), error);
  return contents;
}

void DiskCache::store(ir::Hash key, std::span<const std::byte> contents) const {
  if (contents.size() + sizeof(ir::Hash) > max_bytes_) return;
  std::error_code error;
  fs::create_directories(folder_, error);

  // Named like an entry, so that it is evicted in time if this process dies.
  std::random_device random;
  const fs::path draft = path_of({std::uint64_t{random()} << 32 | random(), key.high});
  const ir::Hash header = seal(key, contents);
  std::ofstream file(draft, std::ios::binary);
  file.write(reinterpret_cast<const char*>(&header), sizeof(header));
  file.write(reinterpret_cast<const char*>(contents.data()), std::ssize(contents));
  file.close();
  if (file) fs::rename(draft, path_of(key), error);
  if (!file || error) fs::remove(draft, error);

  // Listing the folder takes time in proportion to its files, so it is done about once for each 1/64 of the limit.
  const std::uint64_t stored = std::max<std::uint64_t>(contents.size(), 4096);
  if (key.low % ((max_bytes_ / 64) + 1) < stored) evict();
}

void DiskCache::evict() const {
  struct Entry {
    fs::file_time_type used;
    std::uintmax_t size;
    fs::path path;
  };
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator file(folder_, error); !error && file != fs::directory_iterator(); file.increment(error)) {
    std::error_code vanished;
    if (file->path().extension() != extension || file->path().stem().native().size() != ir::Hash().hex().size())
      continue;
    const Entry entry{file->last_write_time(vanished), file->file_size(vanished), file->path()};
    if (!vanished) entries.push_back(entry);
  }
  std::ranges::sort(entries, std::greater(), &Entry::used);
  std::uintmax_t kept = 0;
  for (const Entry& entry : entries) {
    kept += std::max<std::uintmax_t>(entry.size, 4096);
    if (kept > max_bytes_ - (max_bytes_ / 8)) fs::remove(entry.path, error);
  }
}

}  // namespace weft::runtime
