#include "ir/evaluate.hpp"
#include "trace/tracer.hpp"
#include "weft/lang/collective.hpp"

namespace weft {

Value Operator::apply_if(const Val<bool>& condition, Value a, Value b, Value otherwise) const {
  if (is_built_in()) return trace::compute(Op::select, untyped(condition), (*this)(a, b), otherwise);
  const Place result = trace::variable(otherwise);
  trace::builder().if_(trace::use(untyped(condition)), [&] { result.store((*this)(a, b)); });
  return result.load();
}

Value Operator::identity(Type type) const {
  return trace::as_value(trace::map_scalars(trace::use(trace::zero(type)), [&](ir::Expr x) {
    return trace::builder().constant(x.type(), ir::identity(op_, x.type()));
  }));
}

}  // namespace weft
