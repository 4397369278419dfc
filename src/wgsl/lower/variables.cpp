// The entry point's inputs and memory.
#include <algorithm>

#include "wgsl/limits.hpp"
#include "wgsl/lower/lowering.hpp"
#include "wgsl/operations/builtin_values.hpp"

namespace weft::wgsl {
namespace {

/// WGSL asks no more of these than Vulkan does of a GPU: neither the last bits, nor a NaN from 0 times infinity.
void relax_floats(ir::Module& module) {
  constexpr std::array relaxed{Op::mul, Op::div, Op::fma, Op::sin, Op::cos, Op::exp, Op::log, Op::log2};
  for (ir::Node& node : module.nodes) {
    if (node.code == ir::Code::compute && node.type.is_float() && std::ranges::contains(relaxed, node.op))
      node.value = 1;
  }
}

}  // namespace

ir::Module lower(Module& module, std::span<Symbol* const> used, ir::Interface interface,
                 std::span<const Parameters> parameters) {
  return Lowering(module, std::move(interface)).run(used, parameters);
}

Lowering::Level::Level(Lowering& lowering, Span where) : depth_(lowering.depth_) {
  Source& source = lowering.source_;
  source.spend(where, 4);
  if (++depth_ > max_inlined_nesting)
    source.fail(where, "with its calls inlined, this is nested over {} deep", max_inlined_nesting);
  if (lowering.b_.module().nodes.size() > max_inlined_nodes) {
    source.fail(where, "with its calls inlined, the shader has over {} operations", max_inlined_nodes);
  }
}

ir::Module Lowering::run(std::span<Symbol* const> used, std::span<const Parameters> parameters) {
  for (const Parameters& own : parameters) bind_parameters(own);
  for (const Symbol* symbol : used) {
    const Level level(*this, symbol->name);
    if (symbol->kind == Symbol::variable && !is_bound(symbol->view->space)) declare(*symbol);
    for (const Expression* indexed : symbol->tables) {
      const Level inner(*this, indexed->span);
      if (Expr& filled = table(*indexed); !filled) filled = variable_holding(*indexed->type, constant(*indexed));
    }
  }
  const Symbol& entry = *used.back();
  for (const auto& [parameter, input] : entry.inputs) {
    const BuiltinValue& builtin = builtin_value_of(*input);
    for (std::uint32_t axis = 0; axis < builtin.components; ++axis)
      values_[parameter->number].push_back(builtin.formula(b_, axis));
  }
  context_.is_entry = true;
  statement(*entry.body);
  relax_floats(b_.module());
  return b_.finish();
}

void Lowering::bind_parameters(const Parameters& parameters) {
  const auto node = [&](std::uint32_t number, IrType type) {
    return b_.add({.code = ir::Code::parameter, .type = type, .value = number});
  };
  const auto single = [&](std::uint32_t number) {
    const ir::Parameter& parameter = b_.module().parameters[number];
    if (parameter.kind == ParameterKind::value) return node(number, parameter.type);
    return b_.element(node(number, IrType::array_of(parameter.type, 0)), b_.u32(0), Bounds::unchecked);
  };
  const Type& type = *parameters.variable->type;
  Scalars& places = values_[parameters.variable->number];
  if (!type.is_open) {
    places = {single(parameters.main)};
  } else if (type.kind == Type::array) {
    places = {node(parameters.main, type.in_ir())};
  } else {
    const Expr end = node(parameters.main, type.members.back().type->in_ir());
    places = {type.members.size() == 1 ? end : single(parameters.head), end};
  }
}

void Lowering::declare(const Symbol& symbol) {
  if (symbol.kind == Symbol::let) return bind(symbol, value(*symbol.initializer));
  if (symbol.kind != Symbol::variable) return;
  const IrType type = symbol.type->in_ir();
  Expr made;
  if (symbol.view->space == Space::workgroup) {
    const Expr one =
        b_.add({.code = ir::Code::shared, .type = IrType::array_of(type, 0), .operands = {b_.u32(1)}, .value = 1});
    made = b_.element(one, b_.u32(0), Bounds::unchecked);
  } else if (symbol.initializer != nullptr) {
    made = variable_holding(*symbol.type, value(*symbol.initializer));
  } else {
    made = b_.variable_holding(b_.constant(type, 0));
  }
  values_[symbol.number] = {made};
}

void Lowering::bind(const Symbol& symbol, Scalars scalars) {
  // Indexing needs a place, and one made here is filled once however often it is indexed.
  values_[symbol.number] =
      symbol.type->has_array ? Scalars{variable_holding(*symbol.type, scalars)} : std::move(scalars);
}

Expr Lowering::variable_holding(const Type& type, const Scalars& scalars) {
  if (std::ranges::all_of(scalars, [](Expr x) { return x.constant() == 0; }))
    return b_.variable_holding(b_.constant(type.in_ir(), 0));
  const Expr made = b_.variable(type.in_ir());
  store(made, scalars);
  return made;
}

Expr& Lowering::table(const Expression& constant) {
  source_.spend(constant.span, constant.value.size() / 16);
  return tables_[{constant.type, {reinterpret_cast<const char*>(constant.value.data()), constant.value.size_bytes()}}];
}

void Lowering::store(Expr place, std::span<const Expr> scalars) {
  const IrType type = place.type();
  if (type.is_scalar()) return b_.store(place, scalars[0]);
  for (std::uint32_t i = 0; i < type.parts(); ++i) {
    const std::size_t count = type.part(i).scalars();
    store(b_.member(place, i), scalars.first(count));
    scalars = scalars.subspan(count);
  }
}

}  // namespace weft::wgsl
