// All of Weft, but for image files.
#pragma once

#include "weft/algorithms.hpp"
#include "weft/buffer.hpp"
#include "weft/device.hpp"
#include "weft/error.hpp"
#include "weft/host.hpp"
#include "weft/image.hpp"
#include "weft/kernel.hpp"
#include "weft/language.hpp"
#include "weft/profiler.hpp"
