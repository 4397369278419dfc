// How a ribbon's rows come from memory.
#pragma once

#include "image/kernels/traced_pass.hpp"

namespace weft::image {

/// Whether, in every row, a thread's columns are aligned words, and all inside the image or all outside.
bool reads_whole_words(const Job& job, std::uint32_t columns);

/// A thread's columns of the images that the first field is made from.
class Inlet {
 public:
  /// Holds a tile's worth of rows, in registers. Nothing waits for a fetch until a row is asked for.
  using Batch = std::vector<Place>;

  /// Declares the parameters that `add_arguments` gives. Unless it reads whole words, it folds its columns.
  Inlet(const Job& job, const TileShape& tile, const TracedPass& traced, FunctionRef<Uint(std::uint32_t)> column);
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

}  // namespace weft::image
