// Filters over a picture or a volume of which each rank holds a slab.
#pragma once

#include "weft/image.hpp"
#include "weft/mpi/communicator.hpp"

namespace weft::mpi {

/// Adds filters to a chain that stands for the whole image. It must do the same on every rank, use no other image, and
/// evaluate nothing.
using Filters = std::function<image::Chain(const image::Chain& whole)>;

// These give this rank's slab of the result, with samples of `type`, which by default is the slab's. It has the same
// rows or planes as the slab, but for any at the far end that Border::crop takes away. A slab may be thin or empty.

/// Each slab is some rows of a picture.
image::Image filter_picture(const Communicator& world, const image::Image& slab, const Filters& filters,
                            Type type = {});
/// Each slab is some planes of a volume.
image::Image filter_volume(const Communicator& world, const image::Image& slab, const Filters& filters, Type type = {});

}  // namespace weft::mpi
