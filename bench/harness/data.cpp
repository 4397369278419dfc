#include "harness/data.hpp"

#include <future>
#include <vector>

namespace weft::bench {

void in_parallel(std::size_t size, FunctionRef<void(std::size_t, std::size_t)> body) {
  const std::size_t count = std::min<std::size_t>(size, std::max(1U, std::thread::hardware_concurrency()));
  std::vector<std::future<void>> parts;
  for (std::size_t i = 0; i < count; ++i)
    parts.push_back(std::async(std::launch::async, body, size * i / count, size * (i + 1) / count));
  for (std::future<void>& part : parts) part.get();
}

}  // namespace weft::bench
