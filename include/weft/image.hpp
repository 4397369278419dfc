// Images on a device, and filters over them. docs/images.md is the manual.
#pragma once

#include "weft/image/chain.hpp"
#include "weft/image/custom.hpp"
#include "weft/image/filters.hpp"
#include "weft/image/image.hpp"
#include "weft/image/weights.hpp"
