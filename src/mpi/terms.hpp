// What must be the same on every rank: which call this is, and its arguments, as text that a message can quote.
#pragma once

#include <string>
#include <string_view>

#include "weft/type.hpp"

namespace weft {
class AnyFunction;
class AnyOperator;
class AnyScalar;
}  // namespace weft

namespace weft::mpi {

class Terms {
 public:
  explicit Terms(std::string_view call) { add("the call", call); }

  Terms& add(std::string_view name, std::string_view value);
  Terms& add(std::string_view name, std::uint64_t number) { return add(name, std::to_string(number)); }
  Terms& add_type(std::string_view name, Type type);
  /// It waits if the value is on a device.
  Terms& add_value(std::string_view name, const AnyScalar& value);
  Terms& add_function(std::string_view name, const AnyFunction& function);
  Terms& add_operator(const AnyOperator& op);

  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

/// Quotes the first term in which a rank's text differs from the usual one, which `usual_rank` has.
std::string describe_difference(std::string_view odd, std::string_view usual, std::size_t usual_rank);

}  // namespace weft::mpi
