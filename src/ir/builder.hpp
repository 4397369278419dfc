// Appends nodes to a module, checking, folding and merging them as it goes.
#pragma once

#include <concepts>
#include <memory_resource>
#include <optional>
#include <span>
#include <unordered_map>

#include "ir/ir.hpp"

namespace weft::ir {

class Builder;

/// A node together with its builder, so that passes can write formulas.
struct Expr {
  Builder* builder = nullptr;
  Id id = 0;

  operator Id() const { return id; }
  explicit operator bool() const { return id != 0; }
  /// Valid until the next node is added.
  const Node& node() const;
  Type type() const { return node().type; }
  /// The bits of a scalar constant.
  std::optional<std::uint64_t> constant() const;
  Expr operand(std::size_t index) const { return {builder, node().operands[index]}; }
  bool is(Op op) const { return node().code == Code::compute && node().op == op; }
};

class Builder {
 public:
  explicit Builder(Interface interface = {});
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  Module& module() { return module_; }
  const Module& module() const { return module_; }
  /// Makes room for about this many nodes.
  void reserve(std::size_t nodes);
  Module finish() { return std::move(module_); }
  Expr operator[](Id id) { return {this, id}; }

  /// Appends a node without blocks, or finds one that gives the same value. Throws CompileError if it is ill-typed.
  Expr add(Node node);

  Expr constant(Type type, std::uint64_t bits);
  /// The value of this type that is nearest to `value`. An integer wraps.
  Expr number(Type type, std::integral auto value) {
    return type.is_float() ? number(type, static_cast<double>(value))
                           : constant(type, static_cast<std::uint64_t>(value));
  }
  Expr number(Type type, double value);
  Expr u32(std::uint64_t value) { return constant(Type::u32, value); }
  Expr truth(bool value) { return constant(Type::boolean, value ? 1 : 0); }

  /// `result` is needed only by the operations that do not imply it.
  Expr compute(Op op, std::vector<Id> operands, Type result = {});
  Expr compose(Type type, std::vector<Id> parts);
  Expr extract(Id aggregate, std::uint32_t part);
  Expr builtin(Builtin builtin, std::uint32_t axis = 0);
  Expr argument(Input input, std::uint32_t parameter = 0, std::uint64_t offset = 0);

  Expr variable(Type type);
  Expr variable_holding(Id initial);
  Expr member(Id place, std::uint32_t part);
  Expr element(Id place, Id index, Bounds bounds);
  Expr load(Id place);
  void store(Id place, Id value);

  /// Accesses with no guard.
  Expr read(Id memory, Id index, Access access);
  void write(Id memory, Id index, Access access, Id value);

  /// Appends an if_ or a loop with empty blocks, to be filled between `enter` and `leave`.
  Id add_if(Id condition);
  Id add_loop();
  void enter(Id owner, std::size_t which);
  void leave();
  /// Enters the else block of `branch`, which is in the current block, and moves into it all that follows `branch`.
  void enter_else_with_tail(Id branch);
  void jump(Code code) { add({.code = code}); }
  void barrier(Scope scope = Scope::group) { add({.code = Code::barrier, .scope = scope}); }

  template <class Body>
  void inside(Id owner, std::size_t which, const Body& body) {
    enter(owner, which);
    body();
    leave();
  }
  template <class Then>
  void if_(Id condition, const Then& then) {
    inside(add_if(condition), 0, then);
  }
  template <class Then, class Else>
  void if_(Id condition, const Then& then, const Else& otherwise) {
    const Id branch = add_if(condition);
    inside(branch, 0, then);
    inside(branch, 1, otherwise);
  }
  void jump_if(Id condition, Code code);
  /// Calls `body(i)` in a loop over the u32s from `begin` up to `end`.
  template <class Body>
  void for_(Id begin, Id end, std::uint32_t step, const Body& body) {
    const Expr counter = variable_holding(begin);
    const Id loop = add_loop();
    inside(loop, 0, [&] {
      const Expr i = load(counter);
      jump_if(compute(Op::less_equal, {end, i}), Code::break_);
      body(i);
    });
    inside(loop, 1, [&] { store(counter, compute(Op::add, {load(counter), u32(step)})); });
  }

  BlockId current_block() const { return open_.back(); }
  bool is_visible(Id id) const { return blocks_[module_[id].parent].open; }
  /// The if_ or loop that a block belongs to; 0 for the root.
  Id owner(BlockId block) const { return blocks_[block].owner; }
  /// Whether the current block has ended in a jump. Nodes added after that are dropped.
  bool ended() const { return blocks_[current_block()].ended; }

  /// New nodes without a site of their own get this one.
  void set_site(std::uint32_t site) { site_ = site; }
  std::uint32_t site() const { return site_; }
  /// Gives the index of a new message at the current site.
  std::uint32_t add_message(std::string format, std::vector<Type> types);
  /// Throws a CompileError that cites the current site.
  [[noreturn]] void fail(std::string_view message) const;

 private:
  struct BlockState {
    Id owner = 0;
    bool open = false;
    bool ended = false;
  };

  Id append(Node node);
  Id add_with_blocks(Node node);

  Module module_;
  std::vector<BlockState> blocks_ = {{.open = true}};
  std::vector<BlockId> open_ = {root_block};
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<Hash, Id, Hash::Fold> pure_nodes_{&arena_};
  std::uint32_t site_ = 0;
};

inline const Node& Expr::node() const { return builder->module()[id]; }

/// The type that a read of `size` bytes gives.
Type word_type(std::uint32_t size);

}  // namespace weft::ir
