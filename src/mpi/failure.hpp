// An exception as text, so that every rank can throw it.
#pragma once

#include <exception>
#include <string>
#include <string_view>

namespace weft::mpi {

class Ranks;

/// A base of each exception that all of these ranks are throwing, so that none need be told.
struct KnownToAll {
  const Ranks* ranks;
};

/// Its kind and its message. std::bad_alloc counts as OutOfMemory, and what is not Weft's as an Error.
std::string encode_failure(const std::exception_ptr& failure);

[[noreturn]] void throw_failure(const Ranks& ranks, std::size_t rank, std::string_view encoded);

}  // namespace weft::mpi
