// Writes one LLVM function. It knows nothing of Weft's IR.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "backend/host/llvm.hpp"
#include "weft/function_ref.hpp"
#include "weft/type.hpp"

namespace weft::host {

using Ref = LLVMValueRef;
using Label = LLVMBasicBlockRef;

LLVMTypeRef type_of(Ref value);
bool is_vector(Ref value);
/// Of a vector.
unsigned length_of(Ref value);
LLVMTypeRef vector_of(LLVMTypeRef element, std::size_t length);
/// `element`, or a vector of it as long as `model` if that is one.
LLVMTypeRef shaped_like(Ref model, LLVMTypeRef element);

/// A vector type gets the value in every lane.
Ref constant(LLVMTypeRef type, std::uint64_t value);
Ref zero(LLVMTypeRef type);
Ref ones(LLVMTypeRef type);
/// Whether a bool or a mask is the constant true.
inline bool is_full(Ref mask) { return mask == ones(type_of(mask)); }

class Emitter {
 public:
  /// Adds a function of two pointers that overlap nothing else, and starts in it.
  Emitter(LLVMModuleRef module, const char* name);
  Ref parameter(unsigned index) const;

  LLVMTypeRef integer(std::size_t bits) const;
  LLVMTypeRef half() const;
  LLVMTypeRef pointer() const;
  LLVMTypeRef scalar(Type type) const;
  Ref u32(std::uint64_t value) const { return constant(integer(32), value); }
  Ref i64(std::int64_t value) const { return constant(integer(64), static_cast<std::uint64_t>(value)); }

  // Arithmetic, on scalars and vectors alike.

  Ref binary(LLVMOpcode op, Ref a, Ref b);
  Ref binary(LLVMOpcode op, Ref a, std::uint64_t b) { return binary(op, a, constant(type_of(a), b)); }
  /// `element` is the type of each lane of the result.
  Ref cast(LLVMOpcode op, Ref value, LLVMTypeRef element);
  Ref resize(Ref value, std::size_t bits, bool is_signed = false);
  Ref compare(LLVMIntPredicate predicate, Ref a, Ref b);
  Ref compare(LLVMRealPredicate predicate, Ref a, Ref b);
  Ref select(Ref condition, Ref a, Ref b);
  Ref negate(Ref real);
  Ref freeze(Ref value);
  /// Calls "llvm." and then `name`. An intrinsic with no `overloads` given is overloaded on its first argument.
  Ref intrinsic(std::string_view name, std::vector<Ref> arguments, std::vector<LLVMTypeRef> overloads = {});
  /// Gives nothing if `result` is null.
  Ref call(Ref function, LLVMTypeRef result, std::vector<Ref> arguments);

  // Vectors and masks.

  Ref splat(Ref value, std::size_t length);
  /// 0, step, 2 step and so on, as a vector of `type`.
  static Ref ramp(LLVMTypeRef type, std::int64_t step);
  Ref extract(Ref vector, Ref lane);
  Ref insert(Ref vector, Ref value, Ref lane);
  /// Picks from the lanes of `a`, followed by those of `b`.
  Ref shuffle(Ref a, Ref b, std::span<const unsigned> picks);
  Ref both(Ref a, Ref b);
  Ref invert(Ref value) { return binary(LLVMXor, value, ones(type_of(value))); }
  /// An integer with a bit for each lane.
  Ref bits(Ref mask);
  Ref any(Ref mask);
  Ref all(Ref mask);
  /// The u32 number of the first lane that is on, or of lanes if none is.
  Ref first(Ref mask);

  // Memory.

  /// Room on the stack, which becomes a register if it is only loaded and stored whole.
  Ref slot(LLVMTypeRef type);
  /// Stores a vector of up to 128 lanes in one of a few places on the stack that the whole function shares, and gives
  /// its address. It lasts until the next vector is put in the same `place`.
  Ref spill(Ref vector, std::size_t place);
  /// `count` is a signed integer or a vector of them.
  Ref offset(Ref address, Ref count, std::size_t bytes_each = 1);
  Ref load(LLVMTypeRef type, Ref address, std::size_t alignment = 1);
  Ref store(Ref value, Ref address, std::size_t alignment = 1);
  /// These touch only the lanes of `mask`, and give zero in the others. `where` is one address, or one for each lane.
  Ref masked_load(LLVMTypeRef type, Ref where, Ref mask);
  void masked_store(Ref value, Ref where, Ref mask);

  // Control flow.

  Label label();
  /// Code goes on at the end of `label`.
  void enter(Label label);
  Label current() const;
  void jump(Label to);
  void branch(Ref condition, Label then, Label otherwise);
  void jump_and_enter(Label label);
  /// Jumps to `otherwise` unless the condition holds.
  void require(Ref condition, Label otherwise);
  void if_(Ref condition, FunctionRef<void()> then, FunctionRef<void()> otherwise = [] {});
  /// Calls `body(lane)` in a loop over the lanes that are on.
  void for_each_lane(Ref mask, FunctionRef<void(Ref)> body);
  /// Calls `body(i)` in a loop over the u32s below `count`, which is not 0.
  void repeat(Ref count, FunctionRef<void(Ref)> body);

  LLVMBuilderRef builder() const { return builder_.get(); }

 private:
  LLVMModuleRef module_;
  LLVMContextRef context_;
  Owned<LLVMOpaqueBuilder> builder_;
  Ref function_;
  Ref end_of_slots_;
  std::array<Ref, 4> spills_ = {};
};

}  // namespace weft::host
