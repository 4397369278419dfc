// Translates the operations of weft/op.hpp that lowering leaves.
#pragma once

#include "backend/host/codegen/emitter.hpp"
#include "backend/host/isa.hpp"
#include "weft/op.hpp"

namespace weft::host {

/// The operands are all scalars or all vectors. `type` is that of the last.
Ref emit_operation(Emitter& e, const Isa& isa, Op op, Type type, Type result, std::span<const Ref> operands);

}  // namespace weft::host
