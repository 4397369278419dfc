#include "backend/host/isa.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <vector>

#include "weft/error.hpp"

namespace weft::host {
namespace {

#ifdef __x86_64__
constexpr std::array isas{Isa{.name = "sse2", .cpu = "x86-64"},
                          Isa{.name = "avx2", .cpu = "x86-64-v3", .lanes = 8, .modern_floats = true},
                          Isa{.name = "avx512", .cpu = "x86-64-v4", .lanes = 16, .masks = true, .modern_floats = true}};

std::size_t best_index() {
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) return 2;
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? 1 : 0;
}
#else
constexpr std::array isas{Isa{.name = "generic", .cpu = "generic", .modern_floats = true}};

std::size_t best_index() { return 0; }
#endif

}  // namespace

Isa best_isa() { return isas[best_index()]; }

Isa best_isa_up_to(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Isa& isa : isas) {
    if (isa.name == name) return isas[std::min(names.size(), best_index())];
    names.push_back(isa.name);
  }
  throw InvalidArgument(fmt::format("isa takes one of {}, not \"{}\"", fmt::join(names, ", "), name));
}

}  // namespace weft::host
