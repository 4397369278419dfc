// A file that appears whole or not at all.
#pragma once

#include <fstream>

#include "image/io/libvips.hpp"

namespace weft::image {

/// It has another name, in the same folder, until `commit`. If that never comes, it is removed.
class NewFile {
 public:
  explicit NewFile(std::filesystem::path file);
  NewFile(const NewFile&) = delete;
  NewFile& operator=(const NewFile&) = delete;
  ~NewFile();

  /// For an encoder to write to. It refers to this object.
  vips::VTarget target();
  /// Throws FileError if a write has failed, which libvips does not always pass on.
  void check() const;
  void commit();

 private:
  /// Gives `result`, or notes the system's error and gives -1.
  gint64 outcome(bool succeeded, gint64 result = 0);

  std::filesystem::path file_;
  std::string temporary_;
  std::error_code error_;
  std::filesystem::file_status replaced_;
  int descriptor_ = -1;
  std::filebuf bytes_;
};

}  // namespace weft::image
