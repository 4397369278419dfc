// An output with one element for each of a source's.
#pragma once

#include "algorithms/group.hpp"
#include "api/source.hpp"

namespace weft::algorithms {

/// It refers to its source.
class Sink {
 public:
  /// Throws InvalidArgument if the source is filtered, or if the host can tell that the lengths do not suit.
  Sink(std::string_view algorithm, const Source& input, const AnySlice& output);

  /// Whether the source reads the output, element by element.
  bool is_in_place() const { return shared_streams_ != 0; }
  /// Covers the source too, as do the arguments.
  std::uint64_t key() const;
  void append_to(std::vector<Argument>& arguments) const;

  struct Ends {
    Place output;
    Reader input;
    Count length;  ///< Fits both.
  };
  /// Declares the parameters. The kernel raises a KernelFault if the output turns out too short.
  Ends declare() const;

 private:
  std::string_view algorithm_;
  const Source& input_;
  AnySlice output_;
  std::uint64_t shared_streams_ = 0;
  bool may_not_fit_ = false;
};

}  // namespace weft::algorithms
