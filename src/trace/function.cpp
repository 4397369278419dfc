// A function is a module with no parameters. Its `spec` nodes stand for its arguments, and after those for the words
// of what it captured.
#include "weft/function.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ir/validate.hpp"
#include "trace/splice.hpp"
#include "weft/error.hpp"

namespace weft {

struct trace::Function {
  ir::Module module;
  std::vector<Type> parameters;
  ir::Id result = 0;
  std::vector<std::uint32_t> captured;
  Type captured_type;
  std::uint64_t key = 0;
};

namespace {

/// Whatever reaches outside the function would change the algorithm that it is spliced into.
void require_pure(const ir::Module& module, ir::BlockId block, bool in_loop) {
  using ir::Code;
  for (const ir::Id id : module.blocks[block]) {
    const ir::Node& node = module[id];
    if (node.code == Code::return_ || (ir::is_jump(node.code) && !in_loop)) {
      ir::throw_compile_error(module, node.site, "return_, break_ and continue_ cannot leave an algorithm's lambda");
    }
    if (node.code == Code::builtin || node.code == Code::barrier || node.code == Code::shared ||
        node.code == Code::parameter || ir::is_subgroup_operation(node.code)) {
      ir::throw_compile_error(module, node.site, "an algorithm's lambda has no thread, group or parameter of its own");
    }
    if (!ir::has_blocks(node.code)) continue;
    for (const ir::BlockId inner : node.blocks) require_pure(module, inner, in_loop || node.code == Code::loop);
  }
}

}  // namespace

AnyFunction::AnyFunction(std::initializer_list<Type> parameters, FunctionRef<Value(std::span<const Value>)> body,
                         bool captures, Where where) {
  auto function = std::make_shared<trace::Function>();
  function->parameters = parameters;
  ir::Interface interface;
  interface.name = "lambda";
  trace::Tracer tracer(std::move(interface), where);
  std::vector<Value> arguments;
  for (const Type type : parameters) {
    arguments.push_back(
        trace::as_value(tracer.builder().add({.code = ir::Code::spec, .type = type, .value = arguments.size()})));
  }
  if (captures) tracer.capture_into(function->captured, arguments.size());
  function->result = trace::use(body(arguments));
  function->module = tracer.builder().finish();
  require_pure(function->module, ir::root_block, false);
  if (const auto words = static_cast<std::uint32_t>(function->captured.size()); words != 0) {
    function->captured_type = Type::array_of(Type::u32, words);
  }
  function->key =
      ir::Hasher().add(ir::hash(function->module), function->result, function->captured_type.hash()).finish().low;
  traced_ = std::move(function);
}

Type AnyFunction::result() const { return traced_->module[traced_->result].type; }

std::uint64_t AnyFunction::key() const { return traced_ ? traced_->key : 0; }

void AnyFunction::append_to(std::vector<Argument>& arguments) const {
  if (traced_ && !traced_->captured.empty()) arguments.emplace_back(traced_->captured_type, traced_->captured.data());
}

Callable::Callable(AnyFunction function) : function_(std::move(function)) {
  if (!function_ || function_.traced_->captured.empty()) return;
  captures_ = trace::parameter(ParameterKind::value, function_.traced_->captured_type).load();
}

Value Callable::call(std::span<const Value> arguments) const {
  const trace::Function& function = *function_.traced_;
  if (!std::ranges::equal(arguments, function.parameters, {}, &Value::type)) {
    throw InvalidArgument(fmt::format("a function of {} is given {}", function.parameters.at(0).name(),
                                      arguments.empty() ? "nothing" : arguments[0].type().name()));
  }
  const auto input = [&](const ir::Node& node) -> ir::Id {
    if (node.value < arguments.size()) return trace::use(arguments[node.value]);
    const auto first = static_cast<std::uint32_t>(node.value - arguments.size());
    const std::array words{captures_.part(first), captures_.part(node.type.size() == 8 ? first + 1 : first)};
    return trace::use(trace::from_words(node.type, words));
  };
  return trace::as_value(trace::splice(function.module, input, function.result));
}

AnyScalar::AnyScalar(Type type, const void* object)
    : type_(type), bytes_(static_cast<const std::byte*>(object), static_cast<const std::byte*>(object) + type.size()) {}

AnyScalar::AnyScalar(AnySlice element) : type_(element.type()), element_(std::move(element)) {}

void detail::throw_does_not_fit(const std::string& number, Type type) {
  throw InvalidArgument(fmt::format("{} does not fit in {}", number, type.name()));
}

Type tuple_type(std::span<const Type> fields) {
  constexpr std::array<const char*, 4> names{"first", "second", "third", "fourth"};
  const auto round_up = [](std::size_t size, std::size_t unit) { return (size + unit - 1) / unit * unit; };
  std::vector<Field> placed;
  std::string name;
  std::size_t size = 0;
  std::size_t alignment = 1;
  for (const Type type : fields) {
    const std::size_t i = placed.size();
    placed.push_back({i < names.size() ? names[i] : std::to_string(i), type, round_up(size, type.alignment())});
    name += (i == 0 ? "Zipped<" : ", ") + type.name();
    size = placed.back().offset + type.size();
    alignment = std::max(alignment, type.alignment());
  }
  return Type::struct_of(name + ">", round_up(size, alignment), alignment, placed);
}

}  // namespace weft
