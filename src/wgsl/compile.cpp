#include "wgsl/compile.hpp"

#include <algorithm>

#include "weft/error.hpp"
#include "wgsl/check/checker.hpp"
#include "wgsl/check/uniformity.hpp"
#include "wgsl/lower/lowering.hpp"
#include "wgsl/parse/parser.hpp"

namespace weft::wgsl {
namespace {

std::string name_for(std::string_view label) { return std::string(label.empty() ? "wgsl" : label); }

template <class... T>
[[noreturn]] void refuse(const Module& module, fmt::format_string<T...> format, T&&... values) {
  throw InvalidArgument(module.source.name() + ": " + fmt::format(format, std::forward<T>(values)...));
}

std::vector<Symbol*> globals_where(const Module& module, bool (*holds)(const Symbol&)) {
  std::vector<Symbol*> found;
  std::ranges::copy_if(module.globals, std::back_inserter(found), [&](const Symbol* global) { return holds(*global); });
  return found;
}

bool computes(const Symbol& symbol) {
  return symbol.kind == Symbol::function && symbol.has("compute") && !symbol.draws();
}

std::string names_of(const std::vector<Symbol*>& symbols) {
  std::string text;
  for (const Symbol* symbol : symbols) text.append(text.empty() ? "" : ", ").append(symbol->name);
  return text.empty() ? "none" : text;
}

const Symbol& choose_entry_point(const Module& module, std::string_view wanted) {
  const std::vector<Symbol*> all = globals_where(module, computes);
  if (wanted.empty() && all.size() == 1) return *all[0];
  if (wanted.empty()) wanted = "main";
  const auto found = std::ranges::find(all, wanted, &Symbol::name);
  if (found == all.end())
    refuse(module, "there is no compute entry point '{}'; the shader has {}", wanted, names_of(all));
  return **found;
}

std::string refusal_of(const Module& module, const Symbol& entry) {
  if (entry.graphics.empty()) return {};
  const std::string_view kind = entry.graphics == "discard" ? "only fragment shaders have"
                                                            : "needs textures or other graphics; Weft has only buffers";
  return module.source.describe(entry.graphics, "error",
                                fmt::format("'{}' uses '{}', which {}", entry.name, entry.graphics, kind));
}

/// A key is a name, or an @id that is written as a number.
OverrideValues match_overrides(const Module& module, const std::map<std::string, double>& given) {
  const std::vector<Symbol*> all =
      globals_where(module, [](const Symbol& symbol) { return symbol.kind == Symbol::override_; });
  OverrideValues values;
  for (const auto& entry : given) {
    const auto found = std::ranges::find_if(all, [&](const Symbol* symbol) {
      const Attribute* id = find(symbol->attributes, "id");
      if (symbol->name == entry.first) return true;
      if (id == nullptr || id->arguments.size() != 1 || id->arguments[0]->kind != Expression::literal) return false;
      const Span number = id->arguments[0]->word;
      return number.substr(0, number.find_first_of("iu")) == entry.first;
    });
    if (found == all.end()) refuse(module, "there is no override '{}'; the shader has {}", entry.first, names_of(all));
    if (!values.emplace(*found, entry.second).second)
      refuse(module, "the override '{}' is given twice", (*found)->name);
  }
  return values;
}

bool is_immediate(const Symbol& variable) { return variable.view->space == Space::immediate; }

/// In the order of group and binding, with an immediate last.
std::vector<const Symbol*> bound_variables(const Module& module, const std::vector<Symbol*>& used) {
  std::vector<const Symbol*> bound;
  for (const Symbol* symbol : used) {
    if (symbol->kind == Symbol::variable && is_bound(symbol->view->space)) bound.push_back(symbol);
  }
  const auto slot = [](const Symbol* symbol) {
    return std::tuple(is_immediate(*symbol), symbol->group, symbol->binding);
  };
  std::ranges::stable_sort(bound, {}, slot);
  const auto clash = std::ranges::adjacent_find(bound, {}, slot);
  if (clash != bound.end()) {
    module.source.fail(clash[1]->name, "'{}' uses both '{}' and '{}', which have the same binding", used.back()->name,
                       clash[0]->name, clash[1]->name);
  }
  return bound;
}

const Type& open_end(const Type& type) { return type.kind == Type::array ? type : *type.members.back().type; }

WgslBinding describe(const Symbol& variable) {
  const Type& type = *variable.type;
  WgslBinding binding{variable.view->writable ? WgslAccess::storage_read_write : WgslAccess::storage_read,
                      variable.group, variable.binding};
  if (variable.view->space != Space::storage)
    binding.access = is_immediate(variable) ? WgslAccess::immediate : WgslAccess::uniform;
  binding.name = variable.name;
  binding.type_name = type.name();
  binding.type = type.in_ir();
  binding.fixed_bytes = !type.is_open ? type.size : (type.kind == Type::array ? 0 : type.members.back().offset);
  binding.stride = type.is_open ? open_end(type).stride() : 0;
  return binding;
}

WgslEntryPoint describe(const std::vector<Symbol*>& used, const std::vector<const Symbol*>& bound) {
  WgslEntryPoint entry{std::string(used.back()->name), used.back()->threads};
  for (const Symbol* variable : bound) entry.bindings.push_back(describe(*variable));
  for (const Symbol* symbol : used) {
    if (symbol->kind != Symbol::override_) continue;
    entry.overrides.push_back({std::string(symbol->name), symbol->type->in_ir(), symbol->initializer != nullptr});
  }
  return entry;
}

/// Makes the declared bindings the arguments. One that the entry point does not use has a null variable.
void follow_declaration(const Module& module, const std::vector<WgslBinding>& declared,
                        std::vector<WgslBinding>& bindings, std::vector<const Symbol*>& bound) {
  const auto slot = [](const WgslBinding& own) {
    return std::tuple(own.access == WgslAccess::immediate, own.group, own.binding);
  };
  std::vector<WgslBinding> arguments = declared;
  std::vector<const Symbol*> variables(declared.size());
  for (const WgslBinding& own : declared) {
    if (std::ranges::count(declared, slot(own), slot) > 1) refuse(module, "{} is declared twice", to_string(own));
  }
  for (std::size_t i = 0; i < bindings.size(); ++i) {
    const auto position =
        static_cast<std::size_t>(std::ranges::find(arguments, slot(bindings[i]), slot) - arguments.begin());
    if (position == arguments.size()) {
      if (!is_immediate(*bound[i])) refuse(module, "the shader uses {}, which is not declared", to_string(bindings[i]));
      arguments.push_back(bindings[i]);
      variables.emplace_back();
    }
    if (arguments[position].access != bindings[i].access) {
      refuse(module, "{} is declared as {}, but the shader has it as {}", to_string(bindings[i]),
             to_string(arguments[position].access), to_string(bindings[i].access));
    }
    arguments[position] = bindings[i];
    variables[position] = bound[i];
  }
  bindings = std::move(arguments);
  bound = std::move(variables);
}

/// Gives the variable the parameter of its own number, and perhaps one more at the end.
Parameters add_parameters(const Symbol& variable, std::uint32_t number, bool is_written,
                          std::vector<ir::Parameter>& list) {
  const Type& type = *variable.type;
  // Only a value can come from the host, and only a global can be updated atomically.
  const ParameterKind kind = variable.view->writable ? ParameterKind::global : ParameterKind::value;
  if (!type.is_open) {
    list[number] = {kind, type.in_ir(), is_written};
    return {&variable, number, 0};
  }
  const Type& array = open_end(type);
  list[number] = {ParameterKind::global,
                  IrType::array_of(array.element->in_ir(), 1, static_cast<std::uint32_t>(array.stride())), is_written};
  if (type.members.size() < 2) return {&variable, number, 0};
  std::vector<Field> fields;
  for (const Member& member : std::span(type.members).first(type.members.size() - 1)) {
    fields.push_back({std::string(member.name), member.type->in_ir(), member.offset});
  }
  list.push_back(
      {kind, IrType::struct_of(type.name(), type.members.back().offset, type.in_ir().alignment(), fields), is_written});
  return {&variable, number, static_cast<std::uint32_t>(list.size() - 1)};
}

}  // namespace

Compiled compile(std::string_view text, const WgslOptions& options) {
  Module module(text, name_for(options.label));
  parse(module);
  const Symbol& entry = choose_entry_point(module, options.entry_point);
  if (!entry.graphics.empty()) throw CompileError(refusal_of(module, entry));
  const std::vector<Symbol*> used = mentioned_by(module, entry);
  for (Symbol* symbol : used) symbol->in_pipeline = true;
  check(module, match_overrides(module, options.overrides));
  check_uniformity(module);

  std::vector<const Symbol*> bound = bound_variables(module, used);
  Compiled result{.entry_point = describe(used, bound), .warnings = module.source.warnings()};
  if (!options.bindings.empty()) follow_declaration(module, options.bindings, result.entry_point.bindings, bound);
  ir::Interface interface;
  interface.name = options.label.empty() ? std::string(entry.name) : options.label;
  interface.sites[0] = {module.source.name(), module.source.line(entry.name)};
  interface.parameters.assign(bound.size(), {ParameterKind::value, IrType::u32});
  result.passings.resize(bound.size());
  std::vector<Parameters> parameters;
  for (std::uint32_t i = 0; i < bound.size(); ++i) {
    if (bound[i] == nullptr) continue;
    const auto use = entry.uses.find(bound[i]);
    const bool is_written = use != entry.uses.end() && (use->second & writes) != 0;
    parameters.push_back(add_parameters(*bound[i], i, is_written, interface.parameters));
    result.passings[i] = {true, parameters.back().head};
  }
  result.module = lower(module, used, std::move(interface), parameters);
  return result;
}

}  // namespace weft::wgsl

namespace weft {

WgslReport inspect_wgsl(std::string_view source, std::string_view label) {
  wgsl::Module module(source, wgsl::name_for(label));
  wgsl::parse(module);
  wgsl::check(module, {});
  wgsl::check_uniformity(module);
  WgslReport report{.warnings = module.source.warnings()};
  for (const wgsl::Symbol* entry : wgsl::globals_where(module, wgsl::computes)) {
    if (entry->is_checked()) {
      const std::vector<wgsl::Symbol*> used = wgsl::mentioned_by(module, *entry);
      report.entry_points.push_back(wgsl::describe(used, wgsl::bound_variables(module, used)));
    } else {
      report.refusals.push_back(wgsl::refusal_of(module, *entry));
    }
  }
  return report;
}

std::string_view to_string(WgslAccess access) {
  constexpr std::array names{"storage_read", "storage_read_write", "uniform", "immediate"};
  return names[static_cast<std::size_t>(access)];
}

std::string to_string(const WgslBinding& binding) {
  const std::string name = binding.name.empty() ? "" : fmt::format(" ({})", binding.name);
  if (binding.access == WgslAccess::immediate) return "the immediate" + name;
  return fmt::format("binding {}.{}{}", binding.group, binding.binding, name);
}

}  // namespace weft
