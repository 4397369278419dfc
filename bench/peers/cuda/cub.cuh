#pragma once

#include <cstdint>

#include "peers/cuda_platform.hpp"

namespace weft::bench {

/// Sizes and allocates the scratch of `call(void* scratch, std::size_t& bytes)`, which is how all of CUB is called.
template <class Call>
Form cub_form(const Call& call) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes));
  return {"CUB", [call, bytes, memory = scratch(bytes)]() mutable { check(call(memory.get(), bytes)); }};
}

/// CUB is fastest with 32-bit offsets, and chooses them by the type of the count.
inline std::uint32_t items(const Job& job) { return static_cast<std::uint32_t>(job.size); }

}  // namespace weft::bench
