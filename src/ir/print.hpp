#pragma once

#include <string>

#include "ir/ir.hpp"

namespace weft::ir {

/// The module as text for people to read, one node a line.
std::string to_text(const Module& module);

}  // namespace weft::ir
