// Sorts a file of unsigned 64-bit numbers, of which no rank ever holds more than its share:
//
//   mpirun -n 4 example-mpi-sort-file IN OUT
#include <cstdio>
#include <filesystem>
#include <weft/error.hpp>
#include <weft/mpi.hpp>

namespace {

using Key = std::uint64_t;

/// Each rank opens a file by itself, so that none can be left waiting for one that could not.
class File {
 public:
  File(const char* path, int mode) : path_(path) {
    check(MPI_File_open(MPI_COMM_SELF, path, mode, MPI_INFO_NULL, &file_));
  }
  ~File() { MPI_File_close(&file_); }
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  std::uint64_t keys() const {
    const std::uint64_t bytes = std::filesystem::file_size(path_);
    if (bytes % sizeof(Key) != 0) fail(std::to_string(bytes) + " bytes are not a whole number of 8-byte keys");
    return bytes / sizeof(Key);
  }

  void read(std::uint64_t first, const weft::Slice<Key>& keys) const {
    in_pieces(keys, [&](std::size_t done, std::span<Key> piece) {
      transfer(MPI_File_read_at, first + done, piece);
      keys.slice(done, piece.size()).write(piece);
    });
  }

  void write(std::uint64_t first, const weft::Slice<Key>& keys) const {
    in_pieces(keys, [&](std::size_t done, std::span<Key> piece) {
      keys.slice(done, piece.size()).read(piece);
      transfer(MPI_File_write_at, first + done, piece);
    });
    check(MPI_File_sync(file_));
  }

 private:
  /// The host holds only one piece at a time.
  static void in_pieces(const weft::Slice<Key>& keys, const auto& move) {
    std::vector<Key> piece(std::size_t{1} << 20);
    for (std::size_t done = 0; done < keys.size(); done += piece.size()) {
      move(done, std::span(piece).first(std::min(piece.size(), keys.size() - done)));
    }
  }

  void transfer(auto call, std::uint64_t first, std::span<Key> piece) const {
    const auto count = static_cast<int>(piece.size());
    MPI_Status status;
    int moved = 0;
    check(call(file_, static_cast<MPI_Offset>(first) * MPI_Offset{sizeof(Key)}, piece.data(), count, MPI_UINT64_T,
               &status));
    check(MPI_Get_count(&status, MPI_UINT64_T, &moved));
    if (moved != count) fail("it ended early, or the disk is full");
  }

  void check(int status) const {
    if (status == MPI_SUCCESS) return;
    char text[MPI_MAX_ERROR_STRING];
    int length = 0;
    MPI_Error_string(status, text, &length);
    fail(text);
  }

  [[noreturn]] void fail(const std::string& reason) const { throw std::runtime_error(path_ + ": " + reason); }

  std::string path_;
  MPI_File file_ = MPI_FILE_NULL;
};

void sort_file(const weft::mpi::Communicator& world, const char* input, const char* output) {
  const weft::Slice<Key> sorted = world.together([&] {
    const File file(input, MPI_MODE_RDONLY);
    const weft::mpi::Stretch own = world.share(file.keys());
    const auto keys = weft::Buffer<Key>::uninitialized(world.device(), own.length);
    file.read(own.offset, keys);
    return weft::mpi::sort(world, keys);
  });
  const weft::mpi::Stretch own = weft::mpi::locate(world, sorted.size());

  // No file is overwritten, and none is left half written.
  world.together([&] {
    if (world.rank() == 0) const File created(output, MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_WRONLY);
  });
  try {
    world.together([&] { File(output, MPI_MODE_WRONLY).write(own.offset, sorted); });
  } catch (const weft::Error&) {
    if (world.rank() == 0) MPI_File_delete(output, MPI_INFO_NULL);
    throw;
  }
}

}  // namespace

int main(int argc, char** argv) {
  int threads = 0;
  int rank = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threads);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int status = 0;
  try {
    if (argc != 3) throw weft::InvalidArgument("usage: example-mpi-sort-file IN OUT");
    sort_file(weft::mpi::Communicator(MPI_COMM_WORLD), argv[1], argv[2]);
  } catch (const weft::Error& error) {
    // Every rank has the same message.
    if (rank == 0) std::fprintf(stderr, "%s\n", error.what());
    status = 1;
  }
  MPI_Finalize();
  return status;
}
