// The standard library's ways to select, on one core and in parallel.
#include <algorithm>
#include <execution>

#include "peers/peer.hpp"
#include "peers/triple.hpp"

namespace weft::bench {
namespace {

using std::uint32_t;

/// `select(first, last, output)` gives the end of what it wrote.
template <class Select>
Form selecting(const char* name, const Job& job, const Select& select) {
  return {name, [=] {
            const auto* input = job.array<uint32_t>(0);
            auto* output = job.array<uint32_t>(1);
            *job.array<uint32_t>(2) = static_cast<uint32_t>(select(input, input + job.size, output) - output);
          }};
}

Forms compact(const Job& job) {
  return {selecting("std::copy_if", job, [](auto... ends) { return std::copy_if(ends..., IsOdd()); }),
          selecting("std::copy_if, par_unseq", job,
                    [](auto... ends) { return std::copy_if(std::execution::par_unseq, ends..., IsOdd()); })};
}

Forms unique(const Job& job) {
  return {selecting("std::unique_copy", job, [](auto... ends) { return std::unique_copy(ends...); }),
          selecting("std::unique_copy, par_unseq", job,
                    [](auto... ends) { return std::unique_copy(std::execution::par_unseq, ends...); })};
}

const Peers peers{{"compact_u32", compact}, {"unique_u32", unique}};

}  // namespace
}  // namespace weft::bench
