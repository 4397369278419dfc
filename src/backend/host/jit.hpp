// From a planned kernel to machine code, and from machine code to a function that can be called.
#pragma once

#include <llvm-c/LLJIT.h>

#include <span>
#include <vector>

#include "backend/host/call.hpp"
#include "backend/host/llvm.hpp"
#include "backend/host/plan.hpp"

namespace weft::host {

/// Covers all that `compile_object` depends on.
ir::Hash object_key(const ir::Module& module, const Plan& plan);

/// Gives an object file. Any number of threads may compile at once.
std::vector<std::byte> compile_object(const ir::Module& module, const Plan& plan);

/// An object file, linked into this process for as long as this lives.
class LinkedCode {
 public:
  explicit LinkedCode(std::span<const std::byte> object);
  Entry entry() const { return entry_; }

 private:
  Owned<LLVMOrcOpaqueLLJIT> jit_;
  Entry entry_ = nullptr;
};

}  // namespace weft::host
