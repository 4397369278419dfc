#include "ir/builder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ir/evaluate.hpp"
#include "ir/fold.hpp"
#include "ir/validate.hpp"
#include "weft/error.hpp"

namespace weft::ir {

std::optional<std::uint64_t> Expr::constant() const {
  if (node().code != Code::constant || !type().is_scalar()) return std::nullopt;
  return node().value;
}

Type word_type(std::uint32_t size) {
  static const Type four_words = Type::array_of(Type::u32, 4);
  if (size == 16) return four_words;
  return size == 8 ? Type::u64 : Type::u32;
}

Builder::Builder(Interface interface) { static_cast<Interface&>(module_) = std::move(interface); }

void Builder::reserve(std::size_t nodes) {
  module_.nodes.reserve(nodes);
  pure_nodes_.reserve(nodes);
}

Expr Builder::add(Node node) {
  if (const std::string problem = type_error(module_, node); !problem.empty()) fail(problem);
  if (const Id simpler = fold(*this, node)) return {this, simpler};
  if (traits(node.code).effect != Effect::pure) return {this, append(std::move(node))};

  // An element keeps its own site, because the earlier one may turn out to be unused.
  Hash key = hash(node);
  if (node.code == Code::element) key.low ^= node.site != 0 ? node.site : site_;
  Id& known = pure_nodes_[key];
  if (known == 0 || !is_visible(known)) known = append(std::move(node));
  return {this, known};
}

Id Builder::append(Node node) {
  const auto id = static_cast<Id>(module_.nodes.size());
  if (node.site == 0) node.site = site_;
  if (node.code == Code::constant) {
    node.parent = root_block;
  } else {
    node.parent = current_block();
    if (!ended()) module_.blocks[node.parent].push_back(id);
    if (is_jump(node.code)) blocks_[node.parent].ended = true;
  }
  module_.nodes.push_back(std::move(node));
  return id;
}

Expr Builder::constant(Type type, std::uint64_t bits) {
  return add({.code = Code::constant, .type = type, .value = type.is_scalar() ? wrap(type, bits) : 0});
}

Expr Builder::number(Type type, double value) { return constant(type, from_double(type, value)); }

Expr Builder::compute(Op op, std::vector<Id> operands, Type result) {
  if (traits(op).result == OpTraits::truth) result = Type::boolean;
  if (traits(op).result == OpTraits::same) result = module_[operands.back()].type;
  return add({.code = Code::compute, .type = result, .operands = std::move(operands), .op = op});
}

Expr Builder::compose(Type type, std::vector<Id> parts) {
  return add({.code = Code::compose, .type = type, .operands = std::move(parts)});
}

Expr Builder::extract(Id aggregate, std::uint32_t part) {
  const Type type = module_[aggregate].type;
  if (part >= type.parts()) fail(fmt::format("index {} is out of range for {}", part, type.name()));
  return add({.code = Code::extract, .type = type.part(part), .operands = {aggregate}, .value = part});
}

Expr Builder::builtin(Builtin builtin, std::uint32_t axis) {
  return add({.code = Code::builtin, .type = Type::u32, .value = axis, .builtin = builtin});
}

Expr Builder::argument(Input input, std::uint32_t parameter, std::uint64_t offset) {
  const bool is_address = input == Input::address || input == Input::count || input == Input::sizes ||
                          input == Input::report || input == Input::argument_block;
  return add({.code = Code::argument,
              .type = is_address ? Type::u64 : Type::u32,
              .value = parameter,
              .input = input,
              .access = {.offset = offset}});
}

Expr Builder::variable(Type type) { return add({.code = Code::variable, .type = type}); }

Expr Builder::variable_holding(Id initial) {
  const Expr place = variable(module_[initial].type);
  store(place, initial);
  return place;
}

Expr Builder::member(Id place, std::uint32_t part) {
  const Type type = module_[place].type;
  if (part >= type.parts()) fail(fmt::format("index {} is out of range for {}", part, type.name()));
  return add({.code = Code::member, .type = type.part(part), .operands = {place}, .value = part});
}

Expr Builder::element(Id place, Id index, Bounds bounds) {
  const Type type = module_[place].type;
  if (type.kind() != Type::array) fail(fmt::format("{} cannot be indexed", type.name()));
  return add({.code = Code::element, .type = type.part(0), .operands = {place, index}, .bounds = bounds});
}

Expr Builder::load(Id place) { return add({.code = Code::load, .type = module_[place].type, .operands = {place}}); }

void Builder::store(Id place, Id value) { add({.code = Code::store, .operands = {place, value}}); }

Expr Builder::read(Id memory, Id index, Access access) {
  return add(
      {.code = Code::read, .type = word_type(access.size), .operands = {memory, index, truth(true)}, .access = access});
}

void Builder::write(Id memory, Id index, Access access, Id value) {
  add({.code = Code::write, .operands = {memory, index, truth(true), value}, .access = access});
}

Id Builder::add_with_blocks(Node node) {
  if (const std::string problem = type_error(module_, node); !problem.empty()) fail(problem);
  for (BlockId& block : node.blocks) {
    block = static_cast<BlockId>(blocks_.size());
    blocks_.push_back({.owner = static_cast<Id>(module_.nodes.size())});
    module_.blocks.emplace_back();
  }
  return append(std::move(node));
}

Id Builder::add_if(Id condition) { return add_with_blocks({.code = Code::if_, .operands = {condition}}); }

Id Builder::add_loop() { return add_with_blocks({.code = Code::loop}); }

void Builder::enter(Id owner, std::size_t which) {
  open_.push_back(module_[owner].blocks[which]);
  blocks_[current_block()].open = true;
}

void Builder::leave() {
  blocks_[current_block()].open = false;
  open_.pop_back();
}

void Builder::enter_else_with_tail(Id branch) {
  std::vector<Id>& outer = module_.blocks[current_block()];
  const auto tail = std::ranges::upper_bound(outer, branch);
  enter(branch, 1);
  for (auto id = tail; id != outer.end(); ++id) {
    module_.nodes[*id].parent = current_block();
    module_.blocks[current_block()].push_back(*id);
  }
  outer.erase(tail, outer.end());
}

void Builder::jump_if(Id condition, Code code) {
  if_(condition, [&] { jump(code); });
}

std::uint32_t Builder::add_message(std::string format, std::vector<Type> types) {
  const auto same = [&](const Message& other) {
    return other.site == site_ && other.format == format && other.types == types;
  };
  const auto number = static_cast<std::size_t>(std::ranges::find_if(module_.messages, same) - module_.messages.begin());
  if (number == module_.messages.size()) module_.messages.push_back({site_, std::move(format), std::move(types)});
  return static_cast<std::uint32_t>(number);
}

void Builder::fail(std::string_view message) const { throw_compile_error(module_, site_, message); }

}  // namespace weft::ir
