// print and check.
#include <fmt/format.h>

#include "ir/report.hpp"
#include "trace/tracer.hpp"

namespace weft::trace {
namespace {

void send(ir::Code code, std::string format, std::span<const Value> values) {
  ir::Builder& b = builder();
  std::vector<Type> types;
  for (const Value value : values) types.push_back(value.type());
  const std::uint32_t message = b.add_message(std::move(format), std::move(types));
  if (const std::string problem = ir::format_error(b.module().messages[message]); !problem.empty()) b.fail(problem);

  ir::Node node{.code = code, .operands = {b.u32(message)}};
  for (const Value value : values) node.operands.push_back(use(value));
  b.add(std::move(node));
}

}  // namespace

void print(std::string_view format, std::span<const Value> values) {
  send(ir::Code::print, std::string(format), values);
}

void check(Value condition, std::string_view format, std::span<const Value> values) {
  builder().if_(~use(condition), [&] {
    send(ir::Code::fault, fmt::format("check failed{}{}", format.empty() ? "" : ": ", format), values);
  });
}

}  // namespace weft::trace
