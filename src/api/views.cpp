// Building views, and refusing those that make no sense.
#include <fmt/format.h>

#include "api/view_node.hpp"
#include "ir/hash.hpp"
#include "weft/error.hpp"

namespace weft {
namespace {

std::uint32_t countable(std::size_t size) {
  if (size > UINT32_MAX) throw InvalidArgument(fmt::format("{} elements are past the limit of {}", size, UINT32_MAX));
  return static_cast<std::uint32_t>(size);
}

void require_positions(std::string_view name, const AnyView& view) {
  if (!view.node().filtered) return;
  throw InvalidArgument(fmt::format("{}: the elements of a filtered view have no positions; compact it first", name));
}

}  // namespace

AnyView::AnyView(ViewNode node) {
  ir::Hasher hasher;
  hasher.add(node.kind, node.type.hash(), node.function.key());
  node.filtered = node.kind == ViewNode::filter;
  for (const AnyView& input : node.inputs) {
    if (input.device() != node.device) {
      throw InvalidArgument(fmt::format("a view cannot read from both {} and {}; move one with to()",
                                        node.device.info().id, input.device().info().id));
    }
    hasher.add(input.node().key);
    node.filtered = node.filtered || input.node().filtered;
  }
  node.key = hasher.finish().low;
  node_ = std::make_shared<const ViewNode>(std::move(node));
}

AnyView::AnyView(const AnySlice& slice)
    : AnyView(ViewNode{.kind = ViewNode::slice,
                       .device = slice.device(),
                       .type = slice.type(),
                       .capacity = countable(slice.capacity()),
                       .elements = slice}) {}

AnyView AnyView::iota(const Device& device, std::size_t size, AnyScalar first) {
  const Type type = first.type();
  if (!type.is_integer() && !type.is_float())
    throw InvalidArgument(fmt::format("iota cannot count in {}", type.name()));
  return AnyView(ViewNode{ViewNode::iota, device, type, countable(size), {}, {}, std::move(first)});
}

AnyView AnyView::repeat(const Device& device, std::size_t size, AnyScalar value) {
  const Type type = value.type();
  return AnyView(ViewNode{ViewNode::repeat, device, type, countable(size), {}, {}, std::move(value)});
}

AnyView AnyView::zip(std::span<const AnyView> parts) {
  if (parts.empty()) throw InvalidArgument("zip: there is nothing to zip");
  std::vector<Type> types;
  for (const AnyView& part : parts) {
    require_positions("zip", part);
    if (part.capacity() != parts[0].capacity()) {
      throw InvalidArgument(fmt::format("zip: part {} has {} elements, but part 1 has {}", types.size() + 1,
                                        part.capacity(), parts[0].capacity()));
    }
    types.push_back(part.type());
  }
  return AnyView(ViewNode{
      ViewNode::zip, parts[0].device(), tuple_type(types), parts[0].node().capacity, {parts.begin(), parts.end()}});
}

AnyView AnyView::gather(const AnyView& values, const AnyView& indices) {
  require_positions("gather", values);
  if (!indices.type().is_integer())
    throw InvalidArgument(fmt::format("gather: an index cannot be {}", indices.type().name()));
  return AnyView(
      ViewNode{ViewNode::gather, values.device(), values.type(), indices.node().capacity, {indices, values}});
}

AnyView AnyView::transform(AnyFunction function) const {
  const Type result = function.result();
  return AnyView(
      ViewNode{ViewNode::transform, device(), result, node_->capacity, {*this}, {}, {}, std::move(function)});
}

AnyView AnyView::filter(AnyFunction predicate) const {
  if (predicate.result() != Type::boolean)
    throw InvalidArgument(fmt::format("filter: the predicate gives {}, not bool", predicate.result().name()));
  return AnyView(ViewNode{ViewNode::filter, device(), type(), node_->capacity, {*this}, {}, {}, std::move(predicate)});
}

const Device& AnyView::device() const { return node_->device; }
Type AnyView::type() const { return node_->type; }
std::size_t AnyView::capacity() const { return node_->capacity; }

}  // namespace weft
