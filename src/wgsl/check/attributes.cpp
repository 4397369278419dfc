// Directives, attributes, and the interface of an entry point.
#include <algorithm>
#include <utility>

#include "wgsl/check/checker.hpp"
#include "wgsl/operations/builtin_values.hpp"

namespace weft::wgsl {
namespace {

constexpr std::string_view extensions = "f16 subgroups clip_distances dual_source_blending primitive_index ";
constexpr std::string_view language_features =
    "readonly_and_readwrite_storage_textures packed_4x8_integer_dot_product unrestricted_pointer_parameters "
    "pointer_composite_access subgroup_id subgroup_uniformity texture_and_sampler_let texture_formats_tier1 "
    "linear_indexing immediate_address_space fragment_depth ";

bool is_among(std::string_view word, std::string_view list) {
  for (; !list.empty(); list.remove_prefix(list.find(' ') + 1)) {
    if (list.starts_with(word) && list[word.size()] == ' ') return true;
  }
  return false;
}

/// The fewest and the most arguments.
std::optional<std::pair<std::size_t, std::size_t>> arity(std::string_view attribute) {
  if (is_among(attribute, "compute vertex fragment must_use invariant ")) return {{0, 0}};
  if (is_among(attribute, "align size binding group id location blend_src builtin ")) return {{1, 1}};
  if (attribute == "diagnostic") return {{2, 2}};
  if (attribute == "interpolate") return {{1, 2}};
  if (attribute == "workgroup_size") return {{1, 3}};
  return std::nullopt;
}

}  // namespace

void Checker::directives() {
  for (const Span name : module_.enabled) {
    if (!is_among(name, extensions)) source_.fail(name, "the extension '{}' is unknown", name);
  }
  for (const Span name : module_.required) {
    if (!is_among(name, language_features)) source_.fail(name, "the language feature '{}' is not supported", name);
  }
  // wgpu has neither the directive nor the rule, so its shaders may break the rule and still be right.
  if (!is_enabled("subgroups")) subgroup_severity_ = Severity::warning;
  attributes(module_.diagnostics, "diagnostic ", "a module");
}

bool Checker::is_enabled(std::string_view extension) const { return std::ranges::contains(module_.enabled, extension); }

void Checker::attributes(const Attributes& list, std::string_view allowed, std::string_view place) {
  for (const Attribute& attribute : list) {
    const Span name = attribute.name;
    const auto range = arity(name);
    if (!range) source_.fail(name, "the attribute '{}' is unknown", name);
    if (!is_among(name, allowed)) source_.fail(name, "@{} does not apply to {}", name, place);
    if (name != "diagnostic" && find(list, name) != &attribute) source_.fail(name, "@{} is given twice", name);
    const auto [fewest, most] = *range;
    if (attribute.arguments.size() < fewest || attribute.arguments.size() > most) {
      source_.fail(name, "@{} takes {}{} argument{}, not {}", name, fewest == most ? "" : "1 to ", most,
                   most == 1 ? "" : "s", attribute.arguments.size());
    }
  }
  if (!list.empty()) apply_filters(list);
}

void Checker::apply_filters(const Attributes& list) {
  constexpr std::array<std::string_view, 4> severities{"off", "info", "warning", "error"};
  std::map<Span, Span> seen;
  for (const Attribute& filter : list) {
    if (filter.name != "diagnostic") continue;
    const Span level = filter.arguments[0]->word;
    const Span rule = filter.arguments[1]->word;
    const auto* severity = std::ranges::find(severities, level);
    if (severity == severities.end()) source_.fail(level, "expected off, info, warning or error, found '{}'", level);
    if (seen.emplace(rule, level).first->second != level) source_.fail(rule, "'{}' is given two severities", rule);
    if (rule == "subgroup_uniformity") {
      subgroup_severity_ = static_cast<Severity>(severity - severities.begin());
    } else if (rule != "derivative_uniformity" && !rule.contains('.')) {
      source_.report(Severity::warning, rule, fmt::format("the rule '{}' is unknown", rule));
    }
  }
}

std::uint32_t Checker::attribute_number(const Attribute& attribute) {
  Expression& argument = *attribute.arguments[0];
  const std::int64_t number = *integer(argument, Stage::constant, "the argument of an attribute");
  if (number < 0 || number > 0x7fff'ffff) source_.fail(argument.span, "@{} cannot be {}", attribute.name, number);
  return static_cast<std::uint32_t>(number);
}

void Checker::entry_point(Symbol& function) {
  if (function.declared_type != nullptr) source_.fail(function.declared_type->span, "a compute shader returns nothing");
  workgroup_size(function);
  std::vector<Span> seen;
  for (const Symbol* parameter : function.members) {
    const Symbol* structure = parameter->declared_type->symbol;
    for (; structure != nullptr && structure->kind == Symbol::alias; structure = structure->declared_type->symbol) {
      source_.spend(parameter->name, 1);
    }
    if (structure == nullptr || parameter->has("builtin")) {
      entry_input(*parameter, seen);
      function.inputs.push_back({parameter, parameter});
      continue;
    }
    for (const Symbol* member : structure->members) {
      entry_input(*member, seen);
      function.inputs.push_back({parameter, member});
    }
  }
}

void Checker::entry_input(const Symbol& input, std::vector<Span>& seen) {
  const Attribute* attribute = find(input.attributes, "builtin");
  if (attribute == nullptr)
    source_.fail(input.name, "'{}' needs @builtin, as an input of a compute shader", input.name);
  const Span word = attribute->arguments[0]->word;
  const BuiltinValue* builtin = find_builtin_value(word);
  if (builtin == nullptr) source_.fail(word, "'{}' is not a built-in value of a compute shader", word);
  const Type& wanted = types_.vector(Type::u32, builtin->components);
  if (input.type != &wanted) {
    source_.fail(input.declared_type->span, "{} is {}, not {}", word, wanted.name(), input.type->name());
  }
  if (std::ranges::contains(seen, word)) source_.fail(word, "{} is an input twice", word);
  seen.push_back(word);
}

void Checker::workgroup_size(Symbol& function) {
  const Attribute* size = find(function.attributes, "workgroup_size");
  if (size == nullptr) source_.fail(function.name, "a compute shader needs @workgroup_size");
  const Type* shared = nullptr;
  for (std::size_t axis = 0; axis < size->arguments.size(); ++axis) {
    Expression& argument = *size->arguments[axis];
    const auto threads = integer(argument, Stage::pipeline, "the size of a workgroup");
    if (threads && (*threads < 1 || *threads > 0x7fff'ffff)) {
      source_.fail(argument.span, "the size of a workgroup cannot be {}", *threads);
    }
    function.threads[axis] = static_cast<std::uint32_t>(threads.value_or(0));
    if (argument.type->is_abstract()) continue;
    if (shared != nullptr && shared != argument.type) source_.fail(argument.span, "@workgroup_size mixes i32 and u32");
    shared = argument.type;
  }
}

}  // namespace weft::wgsl
