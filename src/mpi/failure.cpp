#include "mpi/failure.hpp"

#include <fmt/format.h>

#include <array>

#include "weft/error.hpp"

namespace weft::mpi {
namespace {

template <class Base>
struct SharedFailure : Base, KnownToAll {
  SharedFailure(const Ranks& all, const std::string& message) : Base(message), KnownToAll{&all} {}
};

struct FailureKind {
  bool (*matches)(const std::exception*);
  std::exception_ptr (*make)(const Ranks&, const std::string&);
};

template <class Thrown, class Caught = Thrown>
constexpr FailureKind failure_kind{
    [](const std::exception* error) { return dynamic_cast<const Caught*>(error) != nullptr; },
    [](const Ranks& ranks, const std::string& message) {
      return std::make_exception_ptr(SharedFailure<Thrown>(ranks, message));
    }};

constexpr std::array failure_kinds{failure_kind<InvalidArgument>, failure_kind<CompileError>,
                                   failure_kind<KernelFault>,     failure_kind<Unsupported>,
                                   failure_kind<OutOfMemory>,     failure_kind<OutOfMemory, std::bad_alloc>,
                                   failure_kind<DeviceLost>,      failure_kind<Error, std::exception>};

}  // namespace

std::string encode_failure(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const std::exception& error) {
    std::size_t kind = 0;
    while (!failure_kinds[kind].matches(&error)) ++kind;
    return static_cast<char>(kind) + std::string(error.what());
  } catch (...) {
    return encode_failure(std::make_exception_ptr(Error("something was thrown that is not a std::exception")));
  }
}

void throw_failure(const Ranks& ranks, std::size_t rank, std::string_view encoded) {
  const FailureKind& kind = failure_kinds.at(static_cast<std::size_t>(encoded.at(0)));
  std::rethrow_exception(kind.make(ranks, fmt::format("rank {}: {}", rank, encoded.substr(1))));
}

}  // namespace weft::mpi
