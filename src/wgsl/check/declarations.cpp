#include <bit>
#include <cmath>
#include <utility>

#include "ir/evaluate.hpp"
#include "weft/error.hpp"
#include "wgsl/check/checker.hpp"
#include "wgsl/limits.hpp"

namespace weft::wgsl {

void check(Module& module, const OverrideValues& overrides) { Checker(module, overrides).run(); }

void Checker::run() {
  directives();
  const Severity severity = subgroup_severity_;
  for (Symbol* global : module_.globals) {
    if (!global->is_checked()) continue;
    evaluation_ = global->in_pipeline ? Evaluation::overrides : Evaluation::constants;
    subgroup_severity_ = severity;
    declaration(*global);
  }
}

void Checker::declaration(Symbol& symbol) {
  if (symbol.kind == Symbol::function) return function(symbol);
  if (symbol.kind == Symbol::variable) return variable(symbol);
  if (symbol.kind == Symbol::override_) return override_declaration(symbol);
  attributes(symbol.attributes, "", "this declaration");
  if (symbol.kind == Symbol::structure) return structure(symbol);
  if (symbol.kind == Symbol::alias) {
    symbol.type = &type(*symbol.declared_type);
  } else if (symbol.kind == Symbol::assertion) {
    condition(*symbol.initializer);
    require_stage(*symbol.initializer, Stage::constant, "an assertion");
    if (symbol.initializer->value[0] == 0) source_.fail(symbol.initializer->span, "this assertion is false");
  } else {
    initializer(symbol, symbol.kind == Symbol::let ? Stage::run : Stage::constant);
    symbol.root = symbol.initializer->root;
    if (symbol.kind == Symbol::constant) symbol.value = symbol.initializer->value;
  }
}

void Checker::initializer(Symbol& symbol, Stage latest) {
  if (symbol.declared_type != nullptr) symbol.type = &type(*symbol.declared_type);
  if (symbol.initializer == nullptr) return;
  Expression& given = *symbol.initializer;
  const Type& found = value(given);
  require_stage(given, latest, "this initializer");
  if (symbol.type == nullptr) symbol.type = symbol.kind == Symbol::constant ? &found : &types_.concrete(found);
  convert(given, *symbol.type, "the initializer");
}

void Checker::override_declaration(Symbol& symbol) {
  attributes(symbol.attributes, "id ", "an override");
  if (const Attribute* id = find(symbol.attributes, "id")) {
    const std::uint32_t number = attribute_number(*id);
    if (number > 0xffff) source_.fail(id->arguments[0]->span, "@id cannot be over 65535");
    symbol.id = static_cast<std::int32_t>(number);
    const auto [first, is_new] = override_ids_.emplace(symbol.id, &symbol);
    if (!is_new) source_.fail(id->arguments[0]->span, "'{}' has this id too", first->second->name);
  }
  const auto given = overrides_.find(&symbol);
  if (given != overrides_.end()) evaluation_ = Evaluation::constants;
  initializer(symbol, Stage::pipeline);
  if (!symbol.type->is_scalar()) source_.fail(symbol.name, "an override is a scalar, not {}", symbol.type->name());
  if (!symbol.in_pipeline) return;
  if (given != overrides_.end()) return give_value(symbol, given->second);
  if (symbol.initializer == nullptr) {
    throw InvalidArgument(
        source_.describe(symbol.name, "error", fmt::format("the override '{}' needs a value", symbol.name)));
  }
  symbol.value = symbol.initializer->value;
}

void Checker::give_value(Symbol& symbol, double number) {
  const IrType type = symbol.type->in_ir();
  const std::uint64_t bits = type == IrType::boolean ? (number != 0 ? 1 : 0) : ir::from_double(type, number);
  const bool fits = type.is_integer() ? ir::to_double(type, bits) == number
                                      : std::isfinite(type.is_float() ? ir::to_double(type, bits) : number);
  if (!fits) {
    const std::string message =
        fmt::format("the override '{}' is {}, which cannot be {}", symbol.name, symbol.type->name(), number);
    throw InvalidArgument(source_.describe(symbol.name, "error", message));
  }
  const std::span value = module_.new_constant(symbol.name, 1);
  value[0] = bits;
  symbol.value = value;
}

void Checker::variable(Symbol& symbol) {
  const std::vector<Expression*>& templates = symbol.templates;
  const bool is_local = symbol.scope != 0;
  if (templates.size() > 2) source_.fail(templates[2]->span, "var takes only an address space and an access mode");
  if (!is_local && templates.empty()) {
    source_.fail(symbol.name, "'{}' needs an address space, such as var<private> or var<storage>", symbol.name);
  }
  const Space space = templates.empty() ? Space::function : address_space(*templates[0]);
  if (is_local != (space == Space::function)) {
    source_.fail(templates[0]->span, "a {} variable belongs {} function", name_of(space),
                 is_local ? "outside any" : "in a");
  }
  const bool writable = is_writable(space, templates.size() == 2 ? templates[1] : nullptr);
  if (symbol.initializer != nullptr && space > Space::private_) {
    source_.fail(symbol.initializer->span, "a {} variable cannot have an initializer", name_of(space));
  }
  initializer(symbol, is_local ? Stage::run : Stage::pipeline);
  check_store_type(symbol.declared_type != nullptr ? symbol.declared_type->span : symbol.name, *symbol.type, space,
                   writable);
  symbol.view = &types_.pointer(space, *symbol.type, writable);

  if (space != Space::uniform && space != Space::storage) return attributes(symbol.attributes, "", "this variable");
  attributes(symbol.attributes, "group binding ", "a variable");
  const Attribute* group = find(symbol.attributes, "group");
  const Attribute* binding = find(symbol.attributes, "binding");
  if (group == nullptr || binding == nullptr) source_.fail(symbol.name, "'{}' needs @group and @binding", symbol.name);
  symbol.group = attribute_number(*group);
  symbol.binding = attribute_number(*binding);
}

void Checker::check_store_type(Span where, const Type& type, Space space, bool writable) {
  const auto refuse = [&](std::string_view why) {
    source_.fail(where, "{} memory cannot hold {}: {}", name_of(space), type.name(), why);
  };
  if (type.kind == Type::pointer) refuse("a pointer is never stored");
  if (type.is_open && space != Space::storage) refuse("only storage has run-time arrays");
  if (type.sized_by != nullptr && space != Space::workgroup) refuse("only workgroup arrays are sized by overrides");
  if (type.has_atomic && space != Space::workgroup && !(space == Space::storage && writable)) {
    refuse("atomics need workgroup or read_write storage");
  }
  if (is_bound(space) && !type.is_shareable) refuse("bool cannot be shared with the host; use u32");
  if (!is_bound(space) && type.size > max_variable_bytes)
    refuse(fmt::format("it is over {} bytes", max_variable_bytes));
  if (space == Space::uniform) check_uniform_layout(where, type);
}

void Checker::check_uniform_layout(Span where, const Type& type) {
  source_.spend(where, 1 + type.members.size());
  if (type.kind == Type::array) {
    if (type.stride() % 16 != 0) {
      source_.fail(where,
                   "in uniform memory the stride of an array must be a multiple of 16, but {} has {}; use vec4 "
                   "elements, or storage",
                   type.name(), type.stride());
    }
    check_uniform_layout(where, *type.element);
  }
  std::uint64_t free_from = 0;
  for (const Member& member : type.members) {
    const Type& part = *member.type;
    const std::uint64_t wanted = round_up(std::max(member.offset, free_from), part.is_small() ? 1 : 16);
    if (member.offset != wanted) {
      source_.fail(where, "in uniform memory {}.{} must be at offset {}, not {}; give it @align(16)", type.name(),
                   member.name, wanted, member.offset);
    }
    check_uniform_layout(where, part);
    if (part.kind == Type::structure) free_from = member.offset + round_up(part.size, 16);
  }
}

void Checker::structure(Symbol& symbol) {
  if (symbol.members.empty()) source_.fail(symbol.name, "a struct needs at least one member");
  std::vector<Member> members;
  std::map<Span, const Symbol*> names;
  for (Symbol* declared : symbol.members) {
    const Span name = declared->name;
    if (!names.emplace(name, declared).second) source_.fail(name, "'{}' is already a member", name);
    attributes(declared->attributes, "align size builtin location interpolate invariant blend_src ", "a member");
    const Type& part = *(declared->type = &type(*declared->declared_type));
    const Span where = declared->declared_type->span;
    if (part.kind == Type::pointer || part.sized_by != nullptr || (part.is_open && part.kind != Type::array)) {
      source_.fail(where, "a member cannot be {}", part.name());
    }
    if (part.is_open && declared != symbol.members.back())
      source_.fail(where, "a run-time array must be the last member");
    Member& member = members.emplace_back(Member{name, &part});
    if (const Attribute* align = find(declared->attributes, "align")) {
      member.alignment = attribute_number(*align);
      if (!std::has_single_bit(member.alignment) || member.alignment < part.alignment) {
        source_.fail(align->arguments[0]->span, "@align must be a power of two, and at least the {} of {}",
                     part.alignment, part.name());
      }
    }
    if (const Attribute* size = find(declared->attributes, "size")) {
      member.size = attribute_number(*size);
      if (part.is_open) source_.fail(size->name, "@size does not apply to a run-time array");
      if (member.size < part.size)
        source_.fail(size->arguments[0]->span, "@size must be at least the {} of {}", part.size, part.name());
    }
  }
  symbol.type = &types_.structure(symbol.name, std::move(members));
  require_within_limits(symbol.name, *symbol.type);
}

void Checker::function(Symbol& symbol) {
  const bool is_entry = symbol.has("compute");
  attributes(symbol.attributes, is_entry ? "compute workgroup_size diagnostic " : "must_use diagnostic ",
             is_entry ? "a compute shader" : "a function without @compute");
  attributes(symbol.result_attributes, "", "this result");
  for (Symbol* parameter : symbol.members) {
    attributes(parameter->attributes, is_entry ? "builtin " : "", "this parameter");
    const Type& taken = *(parameter->type = &type(*parameter->declared_type));
    if (taken.kind == Type::pointer) {
      parameter->root = parameter;
    } else if (!taken.is_constructible) {
      source_.fail(parameter->declared_type->span, "a parameter cannot be {}; pass a pointer", taken.name());
    }
  }
  symbol.type = symbol.declared_type != nullptr ? &type(*symbol.declared_type) : &types_.scalar(Type::none);
  if (symbol.declared_type != nullptr && !symbol.type->is_constructible) {
    source_.fail(symbol.declared_type->span, "a function cannot return {}", symbol.type->name());
  }
  if (symbol.declared_type == nullptr && symbol.has("must_use")) source_.fail(symbol.name, "@must_use needs a result");
  if (is_entry) entry_point(symbol);

  function_ = &symbol;
  if ((statement(*symbol.body) & goes_on) != 0 && symbol.declared_type != nullptr) {
    source_.fail(symbol.name, "'{}' can reach its end without returning {}", symbol.name, symbol.type->name());
  }
  function_ = nullptr;
}

}  // namespace weft::wgsl
