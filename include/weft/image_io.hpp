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
/// The same, but this reads only the header. Each run of the chain decodes the file, a strip at a time.
Chain open(const Device& device, const std::filesystem::path& file);

/// From a text file of the forms that `Weights::parse_file` takes, in UTF-8, or in UTF-16 with a byte-order mark.
Weights load_weights(const std::filesystem::path& file);

struct SaveOptions {
  int quality = 95;       ///< Of JPEG and WebP, from 1 to 100.
  bool as_float = false;  ///< The samples are floats, whatever the source's are.
  /// Is told what part of the rows has gone to the encoder, from 0 to 1, and may throw to give up.
  std::function<void(double)> progress = {};
};

/// Runs the chain in strips, and writes the format that the file's extension names. Samples are scaled if the format
/// cannot hold their type. The file appears whole or not at all.
/// `progress` and the chain's readers are called from other threads.
void save(const Chain& picture, const std::filesystem::path& file, const SaveOptions& options = {});

/// Whether the file's extension names one of the formats.
bool names_format(const std::filesystem::path& file);
/// Whether `save` would write samples of this type unscaled. Throws FileError if the extension names no format.
bool format_holds(const std::filesystem::path& file, Type type);

}  // namespace weft::image
