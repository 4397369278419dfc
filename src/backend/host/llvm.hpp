// LLVM's C API. The library is opened on first use, so a program that runs no kernel on the host neither waits for it
// to load nor needs it installed.
#pragma once

#include <llvm-c/Core.h>

#include <memory>

namespace weft::host {

/// The file that the build found.
const char* llvm_library();
/// Throws Unsupported if the library or the function is missing.
void* llvm_function(const char* name);

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

}  // namespace weft::host

/// The function whose name is "LLVM" and then `name`, with its declared type.
#define WEFT_LLVM(name)                                                                                      \
  [] {                                                                                                       \
    static const auto function = reinterpret_cast<decltype(&LLVM##name)>(host::llvm_function("LLVM" #name)); \
    return function;                                                                                         \
  }()
