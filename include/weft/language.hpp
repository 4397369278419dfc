// The whole kernel language.
#pragma once

#include "weft/lang/atomic.hpp"
#include "weft/lang/collective.hpp"
#include "weft/lang/control.hpp"
#include "weft/lang/convert.hpp"
#include "weft/lang/debug.hpp"
#include "weft/lang/geometry.hpp"
#include "weft/lang/math.hpp"
#include "weft/lang/operators.hpp"
#include "weft/lang/parameters.hpp"
#include "weft/lang/proxy.hpp"
#include "weft/lang/struct.hpp"
