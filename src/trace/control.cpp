#include "weft/lang/control.hpp"

#include "ir/evaluate.hpp"
#include "trace/tracer.hpp"

namespace weft {

using ir::Code;
using ir::Expr;
using trace::builder;
using trace::use;

namespace {

void trace_branch(Body body, Where where) {
  const std::size_t nodes_before = builder().module().nodes.size();
  body();
  if (builder().module().nodes.size() != nodes_before) return;
  trace::at(where);
  builder().fail(
      "this branch does nothing. A native return, break or continue cannot leave it: "
      "use weft::return_, break_ or continue_");
}

ir::Id add_branch(const Val<bool>& condition, Body body, Where where) {
  trace::at(where);
  const ir::Id branch = builder().add_if(use(untyped(condition)));
  builder().inside(branch, 0, [&] { trace_branch(body, where); });
  return branch;
}

/// Runs `rest` in the last else block of a chain. What was traced since the chain's last call, which is the next
/// condition, moves there too.
void in_last_else(ir::Id branch, Body rest) {
  const ir::Module& module = builder().module();
  const std::vector<ir::Id>& otherwise = module.blocks[module[branch].blocks[1]];
  const ir::Id next = otherwise.empty() ? 0 : otherwise.back();
  builder().enter_else_with_tail(branch);
  if (next == 0) {
    rest();
  } else {
    in_last_else(next, rest);
  }
  builder().leave();
}

void jump(Code code, Where where) {
  trace::at(where);
  builder().jump(code);
}

void jump_if(const Val<bool>& condition, Code code, Where where) {
  trace::at(where);
  builder().jump_if(use(untyped(condition)), code);
}

/// The counter's next value, which stops at `end` rather than wrap round.
Expr advance(Expr i, Expr end, Expr step, Expr descends) {
  const Type type = i.type();
  const Expr may_wrap = select(descends, end<ir::lowest_integer(type) - step, end> ir::highest_integer(type) - step);
  const Expr passes_end = bits_of(select(descends, i - end, end - i)) <= bits_of(select(descends, -step, step));
  return step.constant() == 1 ? i + 1 : select(may_wrap & passes_end, end, i + step);
}

}  // namespace

Branch if_(const Val<bool>& condition, Body body, Where where) {
  return Branch(trace::Tracer::current().link(add_branch(condition, body, where)));
}

Branch Branch::else_if(const Val<bool>& condition, Body body, Where where) && {
  in_last_else(trace::Tracer::current().resolve(first_), [&] { add_branch(condition, body, where); });
  return Branch(first_);
}

void Branch::else_(Body body, Where where) && {
  in_last_else(trace::Tracer::current().resolve(first_), [&] { trace_branch(body, where); });
}

void break_(Where where) { jump(Code::break_, where); }
void continue_(Where where) { jump(Code::continue_, where); }
void return_(Where where) { jump(Code::return_, where); }
void break_if(const Val<bool>& condition, Where where) { jump_if(condition, Code::break_, where); }
void continue_if(const Val<bool>& condition, Where where) { jump_if(condition, Code::continue_, where); }
void return_if(const Val<bool>& condition, Where where) { jump_if(condition, Code::return_, where); }

void barrier(Where where) {
  trace::at(where);
  builder().barrier(Scope::group);
}

void subgroup_barrier(Where where) {
  trace::at(where);
  builder().barrier(Scope::subgroup);
}

void trace::loop(Body body, Where where) {
  at(where);
  builder().inside(builder().add_loop(), 0, body);
}

void trace::for_(Value begin, Value end, Value step, FunctionRef<void(Value)> body, Where where) {
  at(where);
  ir::Builder& b = builder();
  Expr first = use(begin);
  Expr last = use(end);
  Expr stride = use(step);
  const Type type = first.type();
  if (stride.constant() == 0) b.fail("the step of a for_ is 0");
  const Expr descends = stride < 0;
  stride = ir::bitcast(stride, type);
  if (type.is_signed() && (descends | (first < 0)).constant() == 0) {
    // Counting unsigned tells the bounds checks that the index is never negative.
    first = bits_of(first);
    last = bits_of(ir::max(last, 0));
    stride = bits_of(stride);
  }

  const Expr counter = b.variable_holding(first);
  const ir::Id loop = b.add_loop();
  b.inside(loop, 0, [&] {
    const Expr i = b.load(counter);
    b.jump_if(select(descends, i <= last, i >= last), Code::break_);
    body(as_value(ir::bitcast(i, type)));
  });
  b.inside(loop, 1, [&] { b.store(counter, advance(b.load(counter), last, stride, descends)); });
}

}  // namespace weft
