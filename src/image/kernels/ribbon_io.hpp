// How a ribbon's rows come from memory, and go back to it.
#pragma once

#include "image/kernels/traced_pass.hpp"

namespace weft::image {

/// Writing part of one costs memory a read as well.
constexpr std::uint32_t sector_bytes = 32;

/// The part of the result that a group makes.
struct Ribbon {
  Uint left;  ///< In samples, as are the next two.
  Uint right;
  Uint next;  ///< The next ribbon's left. A staged one makes results past that, to end each row on a whole sector.
  Uint top;
  Uint rows;
};

/// The samples by which neighbouring ribbons overlap.
std::uint32_t overlap(const Job& job, const RibbonTuning& tuning);

/// Whether, in every row, a thread's columns are aligned words, and all inside the image or all outside.
bool reads_whole_words(const Job& job, std::uint32_t columns);

/// A thread's columns of the images that the first field is made from.
class Inlet {
 public:
  /// Holds a tile's worth of rows, in registers. Nothing waits for a fetch until a row is asked for.
  using Batch = std::vector<Place>;

  /// Declares the parameters that `add_arguments` gives. Unless it reads whole words, it folds its columns.
  Inlet(const Job& job, const TileShape& tile, const TracedPass& traced, const Uint& first_column);
  static void add_arguments(const Job& job, const TileShape& tile, Arguments& arguments);

  Batch make_batch() const;
  void fetch(const Batch& batch, const Uint& top) const;
  /// `image` is a place in Pass::images.
  Floats samples(const Batch& batch, std::uint32_t row, std::size_t image) const;

 private:
  struct Source {
    std::size_t image;
    Type samples;  ///< A thread's share of a row.
    Type fetched;  ///< The same, as it is read and as it waits in registers.
    Rows rows;
    std::vector<Uint> offsets = {};
  };

  const TracedPass& traced_;
  std::uint32_t rows_;
  std::vector<Source> sources_;
};

/// Runs whose rows are not aligned would be stored a sample at a time, with each thread in another part of a cache
/// line. So they can wait in group memory, and be stored by neighbouring threads in whole, aligned lines.
class Outlet {
 public:
  Outlet(const Job& job, const RibbonTuning& tuning, const TracedPass& traced, const Ribbon& ribbon);

  /// For a run in the tile, whose first row is row `first_row` of the ribbon, or has wrapped around.
  void put(Known& filtered, const Uint& first_row, const Uint& row, const Uint& column) const;
  /// A barrier comes before this, and another before the next `put`.
  void flush(const Uint& first_row) const;

 private:
  std::uint32_t row_words(std::size_t output) const;
  void flush_row(std::size_t output, std::uint32_t row, const Uint& image_row) const;

  TileShape tile_;
  const TracedPass& traced_;
  const Ribbon& ribbon_;
  std::vector<Shared<std::uint32_t>> staged_;
};

}  // namespace weft::image
