// Reading and writing JPEG, PNG, TIFF and WebP files. Link weft::image_io.
// The first call starts libvips, and turns its cache of operations off.
#pragma once

#include <filesystem>

#include "weft/error.hpp"
#include "weft/image.hpp"

namespace weft::image {

/// A file could not be read or written. The message starts with its name.
class FileError : public Error {
 public:
  using Error::Error;
};

/// The picture upright, with the file's channels, depth and colour profile. Its content says what its format is.
/// A damaged or truncated file is an error.
Image load(const Device& device, const std::filesystem::path& file);

struct SaveOptions {
  int quality = 95;  ///< Of JPEG and WebP, from 1 to 100.
};

/// Runs the chain, if it has filters, and writes the format that the file's extension names. Samples are scaled if
/// the format cannot hold their type. The file appears whole or not at all.
void save(const Chain& picture, const std::filesystem::path& file, const SaveOptions& options = {});

/// Whether `save` would write samples of this type unscaled. Throws FileError if the extension names no format.
bool format_holds(const std::filesystem::path& file, Type type);

}  // namespace weft::image
