// Peers from the C++ standard library, on one core.
#include <algorithm>
#include <cstdint>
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
  return {
      {"std::accumulate", [=] { *job.array<uint64_t>(1) = std::accumulate(input, input + job.size, uint64_t{0}); }}};
}

template <class T>
Forms scan(const Job& job) {
  const auto* input = job.array<T>(0);
  return {{"std::inclusive_scan", [=] { std::inclusive_scan(input, input + job.size, job.array<T>(1)); }}};
}

const Peers peers{
    {"copy_rate", copy}, {"copy", copy}, {"sum_u32", sum}, {"scan_u32", scan<uint32_t>}, {"scan_f32", scan<float>}};

}  // namespace
}  // namespace weft::bench
