#include "api/source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "weft/error.hpp"

namespace weft {
namespace {

bool is_same_range(const AnySlice& a, const AnySlice* b) {
  return b != nullptr && start_together(a, *b) && a.capacity() == b->capacity() && a.is_counted() == b->is_counted() &&
         (!a.is_counted() || start_together(a.count(), b->count()));
}

bool is_streamed(const ViewNode& node, std::size_t input) { return node.kind != ViewNode::gather || input == 0; }

void for_each_stream(const ViewNode& node, FunctionRef<void(const AnySlice&)> visit) {
  if (node.kind == ViewNode::slice) visit(node.elements);
  for (std::size_t i = 0; i < node.inputs.size() && is_streamed(node, i); ++i)
    for_each_stream(node.inputs[i].node(), visit);
}

void append(const ViewNode& node, std::vector<Argument>& arguments, const AnySlice* given) {
  for (std::size_t i = 0; i < node.inputs.size(); ++i)
    append(node.inputs[i].node(), arguments, is_streamed(node, i) ? given : nullptr);
  if (node.kind == ViewNode::slice && !is_same_range(node.elements, given)) arguments.emplace_back(node.elements);
  if (node.kind == ViewNode::iota || node.kind == ViewNode::repeat) {
    arguments.push_back(node.value.argument());
    arguments.emplace_back(node.capacity);
  }
  node.function.append_to(arguments);
}

}  // namespace

bool start_together(const AnySlice& a, const AnySlice& b) {
  return &a.allocation() == &b.allocation() && a.byte_offset() == b.byte_offset() && a.type() == b.type();
}

std::vector<AnySlice> Source::streams() const {
  std::vector<AnySlice> slices;
  for_each_stream(view_.node(), [&](const AnySlice& slice) { slices.push_back(slice); });
  return slices;
}

const AnySlice* Source::counted() const {
  const AnySlice* found = nullptr;
  for_each_stream(view_.node(), [&](const AnySlice& slice) { found = slice.is_counted() ? &slice : found; });
  return found;
}

void Source::append_to(std::vector<Argument>& arguments, const AnySlice* given) const {
  append(view_.node(), arguments, given);
}

std::uint64_t Source::streams_from(const AnySlice& slice) const {
  std::uint64_t bits = 0;
  for_each_stream(view_.node(),
                  [&](const AnySlice& stream) { bits = std::rotl(bits, 1) | (is_same_range(stream, &slice) ? 1 : 0); });
  return bits;
}

Grid Source::grid(std::uint32_t threads, std::uint32_t items_per_group, std::uint32_t min_groups,
                  std::uint32_t max_groups) const {
  if (const AnySlice* slice = counted()) {
    return {.threads = {{threads, 1, 1}, 1}, .covering = {*slice, items_per_group, min_groups, max_groups}};
  }
  const std::size_t groups = (std::size_t{capacity()} + items_per_group - 1) / items_per_group;
  return {.threads = {{threads, 1, 1}, 1},
          .groups = {{std::clamp<std::size_t>(groups, min_groups, max_groups), 1, 1}, 1},
          .device = device()};
}

void Source::require_positions(std::string_view algorithm) const {
  if (!is_filtered()) return;
  throw InvalidArgument(
      fmt::format("{}: the elements of a filtered view have no positions; compact it first", algorithm));
}

Value only_if(Value condition, Type type, FunctionRef<Value()> compute) {
  if (condition.empty()) return compute();
  const Place result = trace::variable(trace::zero(type));
  if_(Val<bool>(condition), [&] { result.store(compute()); });
  return result.load();
}

Reader::Reader(const Source& source, ParameterKind streams) : Reader(source.view().node(), streams, {}) {}

Reader::Reader(const Source& source, const AnySlice& given, Place place)
    : Reader(source.view().node(), ParameterKind::global, {&given, place}) {}

Reader::Reader(const ViewNode& node, ParameterKind streams, const Given& given) : node_(&node), streams_(streams) {
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    const ViewNode& input = node.inputs[i].node();
    inputs_.push_back(is_streamed(node, i) ? Reader(input, streams, given) : Reader(input, ParameterKind::global, {}));
  }
  if (node.kind == ViewNode::slice) {
    place_ = is_same_range(node.elements, given.slice) ? given.place : trace::parameter(streams, node.type);
  }
  if (node.kind == ViewNode::iota || node.kind == ViewNode::repeat) {
    value_ = trace::parameter(ParameterKind::value, node.type).load();
    length_ = trace::parameter(ParameterKind::value, Type::u32).load();
  }
  function_ = Callable(node.function);
}

Val<std::uint32_t> Reader::length() const {
  if (inputs_.empty()) return Val<std::uint32_t>(place_.empty() ? length_ : place_.length());
  Value shortest = untyped(inputs_[0].length());
  for (std::size_t i = 1; i < inputs_.size() && is_streamed(*node_, i); ++i)
    shortest = untyped(min(Val<std::uint32_t>(shortest), inputs_[i].length()));
  return Val<std::uint32_t>(shortest);
}

Value Reader::gathered(Value index) const {
  const Reader& values = inputs_[1];
  const Val<std::uint32_t> length = values.length();
  const Val<bool> inside = index.type().size() == 8 || index.type().is_signed()
                               ? Val<std::uint64_t>(trace::convert(index, Type::u64)) < cast<std::uint64_t>(length)
                               : Val<std::uint32_t>(trace::convert(index, Type::u32)) < length;
  const Value value = only_if(untyped(inside), node_->type,
                              [&] { return values.read(Val<std::uint32_t>(trace::convert(index, Type::u32))).value; });
  trace::check(untyped(inside), "gather: index {} is out of range for {} values", std::array{index, untyped(length)});
  return value;
}

Value Reader::at(Value index, std::span<const std::vector<Element>> inputs, std::size_t position) const {
  switch (node_->kind) {
    case ViewNode::slice: return (streams_ == ParameterKind::item ? place_ : place_.element(index)).load();
    case ViewNode::iota: return trace::compute(Op::add, value_, trace::convert(index, node_->type));
    case ViewNode::repeat: return value_;
    case ViewNode::gather: return gathered(inputs[0][position].value);
    case ViewNode::zip: {
      std::vector<Value> parts;
      for (const std::vector<Element>& input : inputs) parts.push_back(input[position].value);
      return trace::compose(node_->type, parts);
    }
    default: return function_(inputs[0][position].value);
  }
}

std::vector<Element> Reader::read(std::span<const Value> indices) const {
  std::vector<std::vector<Element>> inputs;
  for (std::size_t i = 0; i < inputs_.size() && is_streamed(*node_, i); ++i) inputs.push_back(inputs_[i].read(indices));
  const bool filters = node_->kind == ViewNode::filter;
  std::vector<Element> elements;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const Element input = inputs.empty() ? Element{} : inputs[0][i];
    const Value result =
        only_if(input.keep, filters ? Type::boolean : node_->type, [&] { return at(indices[i], inputs, i); });
    elements.push_back(filters ? Element{input.value, result} : Element{result, input.keep});
  }
  return elements;
}

}  // namespace weft
