// Leaves out one statement at a time, but none on which a program's having one right result depends.
#include <algorithm>

#include "random/program.hpp"

namespace weft::test::random {
namespace {

bool any_statement(const Block& block, FunctionRef<bool(const Statement&)> holds) {
  return std::ranges::any_of(block, [&](const Statement& statement) {
    return holds(statement) || any_statement(statement.body, holds) || any_statement(statement.otherwise, holds);
  });
}

bool uses(const Statement& user, const Statement& used) {
  if (used.kind == Kind::declare) return &user != &used && user.path.object == used.path.object;
  return used.result != 0 && (std::ranges::contains(user.operands, used.result) ||
                              std::ranges::contains(user.path.steps, used.result, &Step::index));
}

/// Barriers keep threads from racing.
bool has_barrier(const Statement& statement) {
  return any_statement({statement}, [](const Statement& part) { return part.kind == Kind::barrier; });
}

/// How many statements at the start of an open loop's body bound it: up to the first store.
std::size_t bounding_statements(const Statement& statement) {
  if (statement.kind != Kind::loop) return 0;
  return static_cast<std::size_t>(std::ranges::find_if(statement.body,
                                                       [](const Statement& part) {
                                                         return part.kind == Kind::store && part.path.steps.empty();
                                                       }) -
                                  statement.body.begin()) +
         1;
}

class Shrinker {
 public:
  Shrinker(Program& program, FunctionRef<bool(const Program&)> fails) : program_(program), fails_(fails) {}

  /// Says whether it left anything out.
  bool shrink(Block& block, std::size_t kept = 0) {
    bool shrank = false;
    for (std::size_t i = block.size(); i-- > kept;) {
      if (leave_out(block, i)) {
        shrank = true;
        continue;
      }
      shrank |= shrink(block[i].body, bounding_statements(block[i]));
      shrank |= shrink(block[i].otherwise);
    }
    return shrank;
  }

 private:
  bool leave_out(Block& block, std::size_t i) {
    const auto is_user = [&](const Statement& user) { return uses(user, block[i]); };
    if (has_barrier(block[i]) || (block[i].kind != Kind::for_ && any_statement(program_.body, is_user))) return false;
    const auto place = block.begin() + static_cast<std::ptrdiff_t>(i);
    Statement statement = std::move(*place);
    const auto next = block.erase(place);
    // The compiler would have dropped an unused result anyway.
    const bool is_pure = statement.kind <= Kind::load;
    if (is_pure || fails_(program_)) return true;
    block.insert(next, std::move(statement));
    return false;
  }

  Program& program_;
  FunctionRef<bool(const Program&)> fails_;
};

}  // namespace

Program shrunk(Program program, FunctionRef<bool(const Program&)> fails) {
  Shrinker shrinker(program, fails);
  while (shrinker.shrink(program.body)) {
  }
  return program;
}

}  // namespace weft::test::random
