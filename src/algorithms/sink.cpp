#include "algorithms/sink.hpp"

#include <fmt/format.h>

#include "algorithms/fold.hpp"
#include "weft/error.hpp"

namespace weft::algorithms {

Sink::Sink(std::string_view algorithm, const Source& input, const AnySlice& output)
    : algorithm_(algorithm), input_(input), output_(output) {
  input.require_positions(algorithm);
  const AnySlice* counted = input.counted();
  if (counted == nullptr && !output.is_counted() && input.capacity() != output.capacity()) {
    throw InvalidArgument(fmt::format("{}: the input has {} elements, but the output has {}", algorithm,
                                      input.capacity(), output.capacity()));
  }
  may_not_fit_ = output.is_counted() || output.capacity() < input.capacity();
  // In place, the two are one parameter, which must have the input's count.
  if (counted != nullptr && !may_not_fit_ && start_together(*counted, output))
    output_ = output.with_length_of(*counted);
  shared_streams_ = input.streams_from(output_);
}

std::uint64_t Sink::key() const {
  return key_of({input_.key(), output_.type().hash(), shared_streams_, may_not_fit_ ? 1U : 0U});
}

void Sink::append_to(std::vector<Argument>& arguments) const {
  arguments.emplace_back(output_);
  input_.append_to(arguments, &output_);
}

Sink::Ends Sink::declare() const {
  const Place output = trace::parameter(ParameterKind::global, output_.type(), true);
  const Reader input(input_, output_, output);
  if (!may_not_fit_) return {output, input, input.length()};
  const Count room(output.length());
  check((input.length() <= room) | (Thread().global_id() != 0),
        fmt::format("{}: the input has {{}} elements, but the output has {{}}", algorithm_), input.length(), room);
  return {output, input, min(input.length(), room)};
}

}  // namespace weft::algorithms
