// Short ways to run a few lines of kernel code.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "support/devices.hpp"

namespace weft::test {

using testing::ElementsAre;
using U32 = std::uint32_t;
using Count = Val<U32>;

template <class T, class Result>
using Mapping = std::function<void(const Val<T>&, Item<Result>&)>;

/// Runs `body(input, result)` on each input, in an item kernel. Results start as zeros.
template <class T, class Result = T>
std::vector<Result> map(const Device& device, const std::vector<T>& inputs,
                        const std::type_identity_t<Mapping<T, Result>>& body) {
  const auto results = Buffer<Result>::zeros(device, inputs.size());
  Kernel([&](Item<const T> input, Item<Result> result) { body(input, result); })(Buffer(device, inputs), results);
  return results.to_vector();
}

/// Runs `body(thread, results)` in a group kernel. Results start as zeros.
template <class Result>
std::vector<Result> in_groups(const Device& device, std::size_t groups, std::size_t threads, std::size_t count,
                              const std::function<void(Thread, Global<Result>)>& body) {
  const auto results = Buffer<Result>::zeros(device, count);
  Kernel<void(Thread, Global<Result>)>(body).with_groups(groups).with_threads(threads)(results);
  return results.to_vector();
}

/// What one thread writes to a Global of `count` zeros.
template <class Result>
std::vector<Result> written(const Device& device, std::size_t count, const std::function<void(Global<Result>)>& body) {
  return in_groups<Result>(device, 1, 1, count, [&](Thread, Global<Result> results) { body(results); });
}

template <class T>
std::vector<T> tabulate(std::size_t count, const std::function<T(U32)>& element) {
  std::vector<T> elements;
  for (U32 i = 0; i < count; ++i) elements.push_back(element(i));
  return elements;
}

/// How a message cites the line that is `below` lines under the caller's.
inline std::string line(int below = 0, Where where = Where::current()) {
  const std::string_view path = where.file_name();
  return std::string(path.substr(path.rfind('/') + 1)) + ":" + std::to_string(static_cast<int>(where.line()) + below);
}

}  // namespace weft::test
