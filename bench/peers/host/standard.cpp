// Peers from the C++ standard library, on one core and in parallel.
#include <algorithm>
#include <cstdint>
#include <execution>
#include <numeric>

#include "peers/peer.hpp"

namespace weft::bench {
namespace {

using std::uint32_t, std::uint64_t;

Forms copy(const Job& job) {
  return {{"std::copy", [=] { std::copy_n(job.array<uint32_t>(0), job.size, job.array<uint32_t>(1)); }}};
}

Forms sum(const Job& job) {
  const auto* input = job.array<uint32_t>(0);
  auto* total = job.array<uint64_t>(1);
  const auto widen = [](uint32_t item) { return uint64_t{item}; };
  return {{"std::accumulate", [=] { *total = std::accumulate(input, input + job.size, uint64_t{0}); }},
          {"std::transform_reduce, par_unseq", [=] {
             *total = std::transform_reduce(std::execution::par_unseq, input, input + job.size, uint64_t{0},
                                            std::plus(), widen);
           }}};
}

template <class T>
Forms scan(const Job& job) {
  const auto* input = job.array<T>(0);
  return {{"std::inclusive_scan", [=] { std::inclusive_scan(input, input + job.size, job.array<T>(1)); }},
          {"std::inclusive_scan, par_unseq",
           [=] { std::inclusive_scan(std::execution::par_unseq, input, input + job.size, job.array<T>(1)); }}};
}

const Peers peers{
    {"copy_rate", copy}, {"copy", copy}, {"sum_u32", sum}, {"scan_u32", scan<uint32_t>}, {"scan_f32", scan<float>}};

}  // namespace
}  // namespace weft::bench
