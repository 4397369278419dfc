#include "backend/host/codegen/emitter.hpp"

#include <llvm/Config/llvm-config.h>

#include <algorithm>
#include <array>
#include <string>

namespace weft::host {
namespace {

bool is_vector(LLVMTypeRef type) { return WEFT_LLVM(GetTypeKind)(type) == LLVMVectorTypeKind; }

template <class Range>
unsigned count_of(const Range& range) {
  return static_cast<unsigned>(range.size());
}

template <class Lane>
Ref constant_vector(std::size_t length, const Lane& lane) {
  std::vector<Ref> lanes(length);
  for (std::size_t i = 0; i < length; ++i) lanes[i] = lane(i);
  return WEFT_LLVM(ConstVector)(lanes.data(), count_of(lanes));
}

void add_attribute(LLVMContextRef context, Ref function, LLVMAttributeIndex where, std::string_view name) {
  const unsigned kind = WEFT_LLVM(GetEnumAttributeKindForName)(name.data(), name.size());
  WEFT_LLVM(AddAttributeAtIndex)(function, where, WEFT_LLVM(CreateEnumAttribute)(context, kind, 0));
}

}  // namespace

LLVMTypeRef type_of(Ref value) { return WEFT_LLVM(TypeOf)(value); }
bool is_vector(Ref value) { return is_vector(type_of(value)); }
unsigned length_of(Ref value) { return WEFT_LLVM(GetVectorSize)(type_of(value)); }

LLVMTypeRef vector_of(LLVMTypeRef element, std::size_t length) {
  return WEFT_LLVM(VectorType)(element, static_cast<unsigned>(length));
}

LLVMTypeRef shaped_like(Ref model, LLVMTypeRef element) {
  return is_vector(model) ? vector_of(element, length_of(model)) : element;
}

Ref constant(LLVMTypeRef type, std::uint64_t value) {
  if (is_vector(type)) {
    Ref lane = constant(WEFT_LLVM(GetElementType)(type), value);
    return constant_vector(WEFT_LLVM(GetVectorSize)(type), [&](std::size_t) { return lane; });
  }
  if (WEFT_LLVM(GetTypeKind)(type) == LLVMIntegerTypeKind) {
    return WEFT_LLVM(ConstIntOfArbitraryPrecision)(type, 1, &value);
  }
  return WEFT_LLVM(ConstReal)(type, static_cast<double>(value));
}

Ref zero(LLVMTypeRef type) { return WEFT_LLVM(ConstNull)(type); }
Ref ones(LLVMTypeRef type) { return WEFT_LLVM(ConstAllOnes)(type); }

Emitter::Emitter(LLVMModuleRef module, const char* name)
    : module_(module),
      context_(WEFT_LLVM(GetModuleContext)(module)),
      builder_(WEFT_LLVM(CreateBuilderInContext)(context_), WEFT_LLVM(DisposeBuilder)) {
  std::array parameters{pointer(), pointer()};
  LLVMTypeRef type = WEFT_LLVM(FunctionType)(WEFT_LLVM(VoidTypeInContext)(context_), parameters.data(), 2, 0);
  function_ = WEFT_LLVM(AddFunction)(module, name, type);
  add_attribute(context_, function_, static_cast<LLVMAttributeIndex>(LLVMAttributeFunctionIndex), "nounwind");
  for (const LLVMAttributeIndex parameter : {1U, 2U}) add_attribute(context_, function_, parameter, "noalias");

  enter(label());
  Label start = label();
  end_of_slots_ = WEFT_LLVM(BuildBr)(builder(), start);
  enter(start);
}

Ref Emitter::parameter(unsigned index) const { return WEFT_LLVM(GetParam)(function_, index); }

LLVMTypeRef Emitter::integer(std::size_t bits) const {
  return WEFT_LLVM(IntTypeInContext)(context_, static_cast<unsigned>(bits));
}

LLVMTypeRef Emitter::half() const { return WEFT_LLVM(HalfTypeInContext)(context_); }
LLVMTypeRef Emitter::pointer() const { return WEFT_LLVM(PointerTypeInContext)(context_, 0); }

LLVMTypeRef Emitter::scalar(Type type) const {
  if (type == Type::f32) return WEFT_LLVM(FloatTypeInContext)(context_);
  if (type == Type::f64) return WEFT_LLVM(DoubleTypeInContext)(context_);
  return integer(type == Type::boolean ? 1 : type.bits());
}

Ref Emitter::binary(LLVMOpcode op, Ref a, Ref b) { return WEFT_LLVM(BuildBinOp)(builder(), op, a, b, ""); }

Ref Emitter::cast(LLVMOpcode op, Ref value, LLVMTypeRef element) {
  return WEFT_LLVM(BuildCast)(builder(), op, value, shaped_like(value, element), "");
}

Ref Emitter::resize(Ref value, std::size_t bits, bool is_signed) {
  return WEFT_LLVM(BuildIntCast2)(builder(), value, shaped_like(value, integer(bits)), is_signed ? 1 : 0, "");
}

Ref Emitter::compare(LLVMIntPredicate predicate, Ref a, Ref b) {
  return WEFT_LLVM(BuildICmp)(builder(), predicate, a, b, "");
}

Ref Emitter::compare(LLVMRealPredicate predicate, Ref a, Ref b) {
  return WEFT_LLVM(BuildFCmp)(builder(), predicate, a, b, "");
}

Ref Emitter::select(Ref condition, Ref a, Ref b) {
  return is_full(condition) ? a : WEFT_LLVM(BuildSelect)(builder(), condition, a, b, "");
}

Ref Emitter::negate(Ref real) { return WEFT_LLVM(BuildFNeg)(builder(), real, ""); }
Ref Emitter::freeze(Ref value) { return WEFT_LLVM(BuildFreeze)(builder(), value, ""); }

Ref Emitter::intrinsic(std::string_view name, std::vector<Ref> arguments, std::vector<LLVMTypeRef> overloads) {
  if (overloads.empty()) overloads.push_back(type_of(arguments[0]));
  const std::string full_name = std::string("llvm.").append(name);
  const unsigned id = WEFT_LLVM(LookupIntrinsicID)(full_name.data(), full_name.size());
  Ref function = WEFT_LLVM(GetIntrinsicDeclaration)(module_, id, overloads.data(), overloads.size());
  return WEFT_LLVM(BuildCall2)(builder(), WEFT_LLVM(GlobalGetValueType)(function), function, arguments.data(),
                               count_of(arguments), "");
}

Ref Emitter::call(Ref function, LLVMTypeRef result, std::vector<Ref> arguments) {
  std::vector<LLVMTypeRef> types(arguments.size());
  std::ranges::transform(arguments, types.begin(), type_of);
  if (result == nullptr) result = WEFT_LLVM(VoidTypeInContext)(context_);
  LLVMTypeRef type = WEFT_LLVM(FunctionType)(result, types.data(), count_of(types), 0);
  return WEFT_LLVM(BuildCall2)(builder(), type, function, arguments.data(), count_of(arguments), "");
}

Ref Emitter::splat(Ref value, std::size_t length) {
  Ref single = insert(WEFT_LLVM(GetPoison)(vector_of(type_of(value), length)), value, u32(0));
  return shuffle(single, WEFT_LLVM(GetPoison)(type_of(single)), std::vector<unsigned>(length));
}

Ref Emitter::ramp(LLVMTypeRef type, std::int64_t step) {
  return constant_vector(WEFT_LLVM(GetVectorSize)(type), [&](std::size_t lane) {
    return constant(WEFT_LLVM(GetElementType)(type), lane * static_cast<std::uint64_t>(step));
  });
}

Ref Emitter::extract(Ref vector, Ref lane) { return WEFT_LLVM(BuildExtractElement)(builder(), vector, lane, ""); }

Ref Emitter::insert(Ref vector, Ref value, Ref lane) {
  return WEFT_LLVM(BuildInsertElement)(builder(), vector, value, lane, "");
}

Ref Emitter::shuffle(Ref a, Ref b, std::span<const unsigned> picks) {
  Ref pattern = constant_vector(picks.size(), [&](std::size_t lane) { return u32(picks[lane]); });
  return WEFT_LLVM(BuildShuffleVector)(builder(), a, b, pattern, "");
}

Ref Emitter::both(Ref a, Ref b) {
  if (is_full(a)) return b;
  return is_full(b) ? a : binary(LLVMAnd, a, b);
}

Ref Emitter::bits(Ref mask) {
  LLVMTypeRef type = integer(length_of(mask));
  return is_full(mask) ? ones(type) : WEFT_LLVM(BuildBitCast)(builder(), mask, type, "");
}

Ref Emitter::any(Ref mask) { return compare(LLVMIntNE, bits(mask), zero(integer(length_of(mask)))); }
Ref Emitter::all(Ref mask) { return compare(LLVMIntEQ, bits(mask), ones(integer(length_of(mask)))); }

Ref Emitter::first(Ref mask) {
  return is_full(mask) ? u32(0) : resize(intrinsic("cttz", {bits(mask), zero(integer(1))}), 32);
}

Ref Emitter::slot(LLVMTypeRef type) {
  Label here = current();
  WEFT_LLVM(PositionBuilderBefore)(builder(), end_of_slots_);
  Ref slot = WEFT_LLVM(BuildAlloca)(builder(), type, "");
  WEFT_LLVM(SetAlignment)(slot, 16);
  enter(here);
  return slot;
}

Ref Emitter::spill(Ref vector, std::size_t place) {
  if (spills_[place] == nullptr) spills_[place] = slot(WEFT_LLVM(ArrayType)(integer(64), 128));
  store(vector, spills_[place]);
  return spills_[place];
}

Ref Emitter::offset(Ref address, Ref count, std::size_t bytes_each) {
  LLVMTypeRef unit = WEFT_LLVM(ArrayType)(integer(8), static_cast<unsigned>(bytes_each));
  return WEFT_LLVM(BuildGEP2)(builder(), unit, address, &count, 1, "");
}

Ref Emitter::load(LLVMTypeRef type, Ref address, std::size_t alignment) {
  Ref load = WEFT_LLVM(BuildLoad2)(builder(), type, address, "");
  WEFT_LLVM(SetAlignment)(load, static_cast<unsigned>(alignment));
  return load;
}

Ref Emitter::store(Ref value, Ref address, std::size_t alignment) {
  Ref store = WEFT_LLVM(BuildStore)(builder(), value, address);
  WEFT_LLVM(SetAlignment)(store, static_cast<unsigned>(alignment));
  return store;
}

Ref Emitter::masked_load(LLVMTypeRef type, Ref where, Ref mask) {
  if (!is_vector(where) && is_full(mask)) return load(type, where);
  return intrinsic(is_vector(where) ? "masked.gather" : "masked.load", {where, mask, zero(type)},
                   {type, type_of(where)});
}

void Emitter::masked_store(Ref value, Ref where, Ref mask) {
  if (!is_vector(where) && is_full(mask)) {
    store(value, where);
    return;
  }
  intrinsic(is_vector(where) ? "masked.scatter" : "masked.store", {value, where, mask},
            {type_of(value), type_of(where)});
}

Label Emitter::label() { return WEFT_LLVM(AppendBasicBlockInContext)(context_, function_, ""); }
void Emitter::enter(Label label) { WEFT_LLVM(PositionBuilderAtEnd)(builder(), label); }
Label Emitter::current() const { return WEFT_LLVM(GetInsertBlock)(builder()); }
void Emitter::jump(Label to) { WEFT_LLVM(BuildBr)(builder(), to); }

void Emitter::branch(Ref condition, Label then, Label otherwise) {
  WEFT_LLVM(BuildCondBr)(builder(), condition, then, otherwise);
}

void Emitter::jump_and_enter(Label label) {
  jump(label);
  enter(label);
}

void Emitter::require(Ref condition, Label otherwise) {
  Label next = label();
  branch(condition, next, otherwise);
  enter(next);
}

void Emitter::if_(Ref condition, FunctionRef<void()> then, FunctionRef<void()> otherwise) {
  if (is_full(condition)) {
    then();
    return;
  }
  Label second = label();
  Label end = label();
  require(condition, second);
  then();
  jump(end);
  enter(second);
  otherwise();
  jump_and_enter(end);
}

void Emitter::for_each_lane(Ref mask, FunctionRef<void(Ref)> body) {
  LLVMTypeRef type = integer(std::max(length_of(mask), 32U));
  Ref rest = slot(type);
  store(resize(bits(mask), std::max(length_of(mask), 32U)), rest);
  Label head = label();
  Label end = label();
  jump_and_enter(head);
  Ref left = load(type, rest);
  require(compare(LLVMIntNE, left, zero(type)), end);
  store(binary(LLVMAnd, left, binary(LLVMSub, left, 1)), rest);
  body(resize(intrinsic("cttz", {left, ones(integer(1))}), 32));
  jump(head);
  enter(end);
}

void Emitter::repeat(Ref count, FunctionRef<void(Ref)> body) {
  if (count == u32(1)) {
    body(u32(0));
    return;
  }
  Ref counter = slot(integer(32));
  store(u32(0), counter);
  Label head = label();
  jump_and_enter(head);
  Ref i = load(integer(32), counter);
  body(i);
  Ref next = binary(LLVMAdd, i, 1);
  store(next, counter);
  require(compare(LLVMIntEQ, next, count), head);
}

}  // namespace weft::host
