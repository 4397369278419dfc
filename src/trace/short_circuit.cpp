// && and || trace their right operand inside a branch.
#include "trace/tracer.hpp"
#include "weft/error.hpp"
#include "weft/lang/operators.hpp"

namespace weft::detail {
namespace {

// C++17 converts the left operand of an overloaded && before it evaluates the right one. A compiler that did not
// would silently lose the short circuit, so ask it once.
struct Flag {
  bool* raised;
};
struct RaisesFlag {
  RaisesFlag(Flag flag) { *flag.raised = true; }
};
struct Seen {
  bool raised;
};
bool operator&&(RaisesFlag /*left*/, const Seen& right) { return right.raised; }

bool converts_left_operand_first() {
  bool raised = false;
  return Flag{&raised} && Seen{raised};
}

}  // namespace

ShortCircuit::ShortCircuit(Value left, bool decides_when, Where where) {
  static const bool in_order = converts_left_operand_first();
  if (!in_order) throw Unsupported("this C++ compiler evaluates the operands of an overloaded && out of order");
  trace::at(where);
  result_ = trace::variable(left);
  const ir::Expr condition = trace::use(left);
  trace::builder().enter(trace::builder().add_if(decides_when ? ~condition : condition), 0);
}

Val<bool> ShortCircuit::finish(Value right) const {
  result_.store(right);
  trace::builder().leave();
  return Val<bool>(result_.load());
}

}  // namespace weft::detail
