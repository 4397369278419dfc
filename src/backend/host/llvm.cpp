#include "backend/host/llvm.hpp"

#include <fmt/format.h>
#include <llvm/Config/llvm-config.h>

#include "runtime/system.hpp"
#include "weft/error.hpp"

#define WEFT_QUOTE(name) #name
#define WEFT_NAME_OF(macro) WEFT_QUOTE(macro)

namespace weft::host {
namespace {

void* function_in(void* library, const char* name) {
  void* function = runtime::find_symbol(library, name);
  if (function == nullptr) throw Unsupported(fmt::format("{} has no function {}", llvm_library(), name));
  return function;
}

void* open_llvm() {
  void* library = runtime::open_library(llvm_library());
  if (library == nullptr) throw Unsupported(fmt::format("the host device cannot load {}", llvm_library()));
  for (const char* initialize : {WEFT_NAME_OF(LLVM_NATIVE_TARGETINFO), WEFT_NAME_OF(LLVM_NATIVE_TARGET),
                                 WEFT_NAME_OF(LLVM_NATIVE_TARGETMC), WEFT_NAME_OF(LLVM_NATIVE_ASMPRINTER)}) {
    reinterpret_cast<void (*)()>(function_in(library, initialize))();
  }
  return library;
}

}  // namespace

const char* llvm_library() { return WEFT_LLVM_LIBRARY; }

void* llvm_function(const char* name) {
  static void* const library = open_llvm();
  return function_in(library, name);
}

}  // namespace weft::host
