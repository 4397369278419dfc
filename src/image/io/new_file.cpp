#include "image/io/new_file.hpp"

#include <fcntl.h>
#include <glib/gstdio.h>

namespace weft::image {

NewFile::NewFile(std::filesystem::path file)
    : file_(std::move(file)), temporary_((file_.parent_path() / ".weft-XXXXXX").string()) {
  std::error_code missing;
  replaced_ = std::filesystem::status(file_, missing);
  descriptor_ = g_mkstemp_full(temporary_.data(), O_RDWR, exists(replaced_) ? 0600 : 0666);
  outcome(descriptor_ >= 0);
  check();
  outcome(bytes_.open(temporary_, std::ios::in | std::ios::out | std::ios::binary) != nullptr);
}

NewFile::~NewFile() {
  bytes_.close();
  if (descriptor_ >= 0) g_close(descriptor_, nullptr);
  std::filesystem::remove(temporary_, error_);
}

gint64 NewFile::outcome(bool succeeded, gint64 result) {
  if (!succeeded && !error_) error_.assign(errno != 0 ? errno : EIO, std::generic_category());
  return succeeded ? result : -1;
}

vips::VTarget NewFile::target() {
  // The TIFF encoder also seeks, and reads what it wrote.
  const auto write = +[](VipsTarget*, const char* data, gint64 size, NewFile* self) {
    return self->outcome(self->bytes_.sputn(data, size) == size, size);
  };
  const auto read = +[](VipsTarget*, char* data, gint64 size, NewFile* self) {
    std::istream stream(&self->bytes_);
    stream.read(data, size);
    return self->outcome(!stream.bad(), stream.gcount());
  };
  const auto seek = +[](VipsTarget*, gint64 offset, int whence, NewFile* self) {
    const auto from = whence == SEEK_SET ? std::ios::beg : (whence == SEEK_CUR ? std::ios::cur : std::ios::end);
    const gint64 position = self->bytes_.pubseekoff(offset, from);
    return self->outcome(position >= 0, position);
  };
  VipsTargetCustom* target = vips_target_custom_new();
  g_signal_connect(target, "write", G_CALLBACK(write), this);
  g_signal_connect(target, "read", G_CALLBACK(read), this);
  g_signal_connect(target, "seek", G_CALLBACK(seek), this);
  return vips::VTarget(VIPS_TARGET(target));
}

void NewFile::check() const {
  if (error_) fail(file_, "cannot be written: " + error_.message());
}

void NewFile::commit() {
  outcome(bytes_.close() != nullptr);
  // Or a crash could lose both the old file and the new.
  if (exists(replaced_)) outcome(g_fsync(descriptor_) == 0);
  outcome(g_close(std::exchange(descriptor_, -1), nullptr));
  check();
  std::error_code unsupported;
  if (exists(replaced_)) std::filesystem::permissions(temporary_, replaced_.permissions(), unsupported);
  std::filesystem::rename(temporary_, file_, error_);
  check();
  temporary_.clear();
}

}  // namespace weft::image
