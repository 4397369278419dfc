// Writes a random program, one statement after another. Its parts are in generate_*.cpp.
#pragma once

#include <functional>
#include <random>

#include "random/arithmetic.hpp"

namespace weft::test::random {

inline bool is_integer(Type type) { return type.is_integer(); }

class Generator {
 public:
  Generator(std::uint64_t seed, const Features& features) : engine_(seed), features_(features) {}
  Program generate();

 private:
  /// How threads may touch an object without racing.
  enum class Access : std::uint8_t {
    any,       ///< It is read-only, or each thread has its own.
    own_rows,  ///< Each thread has some of the elements.
    contested  ///< All threads update it by one commutative atomic operation.
  };
  struct Visible {
    std::size_t object;
    Access access = Access::any;
    AtomicOp update = {};
  };
  struct Target {
    Path path;
    Type type;
  };
  struct Rows {
    Register first;
    std::uint32_t count;
  };
  /// What holds at the point where the next statement goes.
  struct Scope {
    Block* block = nullptr;
    std::vector<Register> registers = {own_number};
    std::vector<Visible> objects;
    int depth = 0;
    bool uniform = true;    ///< All threads of the group get here together.
    bool may_jump = false;  ///< There is a loop to break out of, and no barrier in it.
  };
  using Filter = bool (*)(Type);

  // A seed must give one program under any compiler, so two draws are never arguments of one call, except in braces.
  std::uint32_t below(std::size_t limit) { return static_cast<std::uint32_t>(engine_() % limit); }
  bool one_in(std::size_t count) { return below(count) == 0; }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return std::data(choices)[below(choices.size())];
  }

  // generate_values.cpp
  Type scalar_type(Filter accepts = [](Type) { return true; });
  Type any_type(int depth = 2);
  Bits random_scalar(Type type);
  Register emit(Statement statement);
  Type type_of(Register name) const { return program_.registers[name]; }
  Register constant(Type type, Exact number);
  Register compute(Op op, std::vector<Register> operands, Type result = {});
  Register with_constant(Op op, Register a, Exact number) { return compute(op, {a, constant(type_of(a), number)}); }
  Register builtin(Builtin builtin, std::uint32_t axis = 0);
  /// A visible register, more often a recent one; 0 if none suits.
  Register find(const std::function<bool(Type)>& accepts);
  Register value(Type type);
  Register scalar(Filter accepts);
  Register convert(Register from, Type to);
  /// Zero in place of a float so small that it could lead to a denormal.
  Register tame(Register x);
  /// A whole number from 0 to `mask`.
  Register small(Type type, std::uint32_t mask);
  Register condition();
  void integer_operation();
  void float_operation();
  void conversion();
  void aggregate_operation();

  // generate_memory.cpp
  void declare_objects();
  void add_object(Object object, Access access = Access::any);
  Register index_below(std::uint32_t length);
  Step step_into(std::uint32_t length);
  Rows own_rows(const Object& object);
  Step own_row(const Object& object);
  Target target_in(const Visible& visible, bool to_scalar);
  Target descend(Target target, bool to_scalar);
  const Visible* find_object(const std::function<bool(const Object&, Access)>& accepts);
  void declare_variable();
  void load();
  void store();
  void access(const Target& target, bool stores);
  void neighbouring_accesses();
  void guarded_access();
  void atomic();
  void exchange();

  // generate.cpp
  void statement();
  void nest(Block& block, bool uniform, const std::function<void()>& write);
  void fill(Block& block, bool uniform, const std::function<void()>& prologue = [] {});
  void query();
  Register uniform_number();
  void branch();
  void counted_loop();
  void open_loop();
  void jump();
  void collective();

  std::mt19937_64 engine_;
  Features features_;
  Program program_;
  Scope scope_;
  int budget_ = 0;            ///< Statements still to be written.
  bool cooperative_ = false;  ///< The kernel has barriers and collectives, so no thread returns early.
};

}  // namespace weft::test::random
