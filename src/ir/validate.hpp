// The rules that stand between every front end and every back end.
#pragma once

#include <string>

#include "ir/ir.hpp"

namespace weft::ir {

/// Says what is wrong with a node's operands and type; empty if nothing is.
std::string type_error(const Module& module, const Node& node);

/// Throws CompileError unless the module is well formed and in the given form. For the source form this includes
/// the rules of the language that need the whole kernel, such as that barriers are in uniform control flow.
void validate(const Module& module, Form form);

[[noreturn]] void throw_compile_error(const Interface& kernel, std::uint32_t site, std::string_view message);

}  // namespace weft::ir
