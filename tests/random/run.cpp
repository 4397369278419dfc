// Traces a program through the untyped layer of the language, and launches it.
#include <cstring>
#include <map>

#include "random/program.hpp"
#include "support/data.hpp"
#include "weft/weft.hpp"

namespace weft::test::random {
namespace {

class Tracer {
 public:
  explicit Tracer(const Program& program) : program_(program), values_(program.registers.size()) {}

  void trace_kernel() {
    for (const Object& object : program_.objects) places_.push_back(declare(object));
    values_[own_number] = untyped(program_.per_item ? ItemIndex().item_id() : Thread().global_id());
    trace_block(program_.body);
  }

 private:
  static Place declare(const Object& object) {
    switch (object.storage) {
      case Storage::variable: return {};
      case Storage::shared: return trace::shared(object.type, untyped(object.length), true);
      case Storage::spec: return trace::variable(trace::spec_parameter(object.type));
      case Storage::item: return trace::parameter(ParameterKind::item, object.type, object.writable);
      case Storage::global: return trace::parameter(ParameterKind::global, object.type, object.writable);
      default: return trace::parameter(ParameterKind::value, object.type);
    }
  }

  Place locate(const Path& path) const {
    Place place = places_[path.object];
    for (const Step& step : path.steps) {
      place = step.index != 0 ? place.element(values_[step.index], step.bounds) : place.part(step.part);
    }
    return place;
  }

  void trace_block(const Block& block) {
    for (const Statement& statement : block) {
      std::vector<Value> operands;
      for (const Register operand : statement.operands) operands.push_back(values_[operand]);
      if (!trace_effect(statement, operands)) values_[statement.result] = trace_value(statement, operands);
    }
  }

  void trace_if(const Statement& statement, const Val<bool>& condition) {
    const auto side = [&](const Block& block) {
      trace::variable(values_[own_number]);  // The language refuses a branch that does nothing.
      trace_block(block);
    };
    if_(condition, [&] { side(statement.body); }).else_([&] { side(statement.otherwise); });
  }

  bool trace_effect(const Statement& statement, const std::vector<Value>& operands) {
    const auto body = [&] { trace_block(statement.body); };
    const auto counted_body = [&](Value counter) {
      values_[statement.result] = counter;
      body();
    };
    switch (statement.kind) {
      case Kind::declare: places_[statement.path.object] = trace::variable(operands[0]); break;
      case Kind::store: locate(statement.path).store(operands[0]); break;
      case Kind::if_: trace_if(statement, Val<bool>(operands[0])); break;
      case Kind::for_: trace::for_(operands[0], operands[1], operands[2], counted_body); break;
      case Kind::loop: trace::loop(body); break;
      case Kind::break_: break_(); break;
      case Kind::continue_: continue_(); break;
      case Kind::return_: return_(); break;
      case Kind::barrier: barrier(); break;
      default: return false;
    }
    return true;
  }

  Value trace_value(const Statement& statement, std::vector<Value> operands) const {
    const std::size_t count = operands.size();
    if (statement.kind == Kind::compose) return trace::compose(statement.type, operands);
    operands.resize(3);
    const Value a = operands[0];
    const Value b = operands[1];
    switch (statement.kind) {
      case Kind::constant: return trace::constant(statement.type, &statement.number);
      case Kind::builtin: return trace::builtin(statement.builtin, static_cast<std::uint32_t>(statement.number));
      case Kind::saturate: return trace::saturate(a, statement.type);
      case Kind::extract: return a.part(static_cast<std::uint32_t>(statement.number));
      case Kind::pick: return trace::element(a, {}, b, Where::current());
      case Kind::load: return locate(statement.path).load();
      case Kind::atomic: return locate(statement.path).atomic(statement.atomic, a, MemoryOrder::relaxed, b);
      case Kind::ballot: return trace::ballot(a);
      case Kind::broadcast_first: return trace::broadcast_first(a);
      case Kind::shuffle: return trace::shuffle(a, b);
      case Kind::subgroup_collective: return trace::subgroup_collective(statement.collective, statement.op, a);
      case Kind::group_broadcast: return trace::group_broadcast(a, Val<std::uint32_t>(b), Where::current());
      case Kind::group_collective:
        return trace::group_collective(statement.collective, statement.op, a, b, Where::current());
      default: break;
    }
    if (statement.op == Op::convert) return trace::convert(a, statement.type);
    if (statement.op == Op::bitcast) return trace::bitcast(a, statement.type);
    if (count == 3) return trace::compute(statement.op, a, b, operands[2]);
    return count == 2 ? trace::compute(statement.op, a, b) : trace::compute(statement.op, a);
  }

  const Program& program_;
  std::vector<Value> values_;
  std::vector<Place> places_;
};

/// An argument's bytes, between bytes that must not change.
class Operand {
 public:
  Operand(const Object& object, const Device& device)
      : object_(object),
        leaves_(leaves_of(object.type)),
        begin_(object.offset * object.type.size()),
        bytes_(random_bits<std::uint8_t>(begin_ + ((object.length + 2) * object.type.size()))) {
    for (std::size_t i = 0; i < object.initial.size(); ++i)
      std::memcpy(&bytes_[offset(i)], &object.initial[i], size(i));
    if (object.storage == Storage::value || object.storage == Storage::spec) return;
    buffer_ = Buffer<std::uint8_t>(device, bytes_);
    slice_ = buffer_.untyped().bitcast(object.type).slice(object.offset, object.length);
  }

  Argument argument() const { return slice_.empty() ? Argument(object_.type, &bytes_[begin_]) : Argument(slice_); }

  Scalars read() const {
    Scalars scalars = object_.initial;
    if (slice_.empty()) return scalars;
    std::vector<std::uint8_t> after = buffer_.to_vector();
    for (std::size_t i = 0; i < scalars.size(); ++i) std::memcpy(&scalars[i], &after[offset(i)], size(i));
    std::memcpy(&after[begin_], &bytes_[begin_], slice_.size_bytes());
    EXPECT_TRUE(same_bytes(after, bytes_)) << "memory outside a slice has changed";
    return scalars;
  }

 private:
  std::size_t size(std::size_t scalar) const { return leaves_[scalar % leaves_.size()].type.size(); }
  std::size_t offset(std::size_t scalar) const {
    return begin_ + (scalar / leaves_.size() * object_.type.size()) + leaves_[scalar % leaves_.size()].offset;
  }

  const Object& object_;
  std::vector<Leaf> leaves_;
  std::size_t begin_;
  std::vector<std::uint8_t> bytes_;
  Buffer<std::uint8_t> buffer_;
  AnySlice slice_;
};

Extent extent_of(const std::array<std::uint32_t, 3>& size) {
  std::uint8_t dimensions = 3;
  while (dimensions > 1 && size.at(dimensions - 1) == 1) --dimensions;
  return {{size[0], size[1], size[2]}, dimensions};
}

}  // namespace

Memory run(const Program& program, const Device& device) {
  const AnyKernel kernel(program.per_item ? KernelKind::item : KernelKind::group,
                         [&] { Tracer(program).trace_kernel(); });
  std::map<std::size_t, Operand> operands;
  std::vector<Argument> arguments;
  for (const Object& object : program.objects) {
    if (object.is_parameter())
      arguments.push_back(operands.try_emplace(object.memory, object, device).first->second.argument());
  }
  kernel.launch(
      program.per_item ? Grid{} : Grid{.threads = extent_of(program.threads), .groups = extent_of(program.groups)},
      arguments);

  Memory memory(program.objects.size());
  for (const auto& [index, operand] : operands) memory[index] = operand.read();
  return memory;
}

}  // namespace weft::test::random
