// Parameters, variables and group memory, and accesses to them that do not race.
#include "random/generator.hpp"

namespace weft::test::random {
namespace {}  // namespace

void Generator::add_object(Object object, Access access) {
  object.memory = program_.objects.size();
  if (object.is_parameter()) {
    object.offset = one_in(2) ? 0 : below(4);
    const std::vector<Leaf> leaves = leaves_of(object.type);
    for (std::uint32_t i = 0; i < object.length; ++i) {
      for (const Leaf& leaf : leaves)
        object.initial.push_back(access == Access::contested ? 0 : random_scalar(leaf.type));
    }
  }
  const AtomicOp update =
      object.type.is_float()
          ? one_of({AtomicOp::add, AtomicOp::min, AtomicOp::max})
          : one_of({AtomicOp::add, AtomicOp::min, AtomicOp::max, AtomicOp::bit_or, AtomicOp::bit_xor});
  scope_.objects.push_back({object.memory, access, update});
  program_.objects.push_back(std::move(object));
}

void Generator::declare_objects() {
  const std::uint32_t threads = program_.all_threads();
  const auto contested = [&](Storage storage) {
    const Type type = features_.int64_atomics && one_in(3) ? one_of({Type::u64, Type::i64})
                                                           : one_of({Type::u32, Type::i32, Type::f32});
    add_object({.storage = storage, .type = type, .length = 1 + below(5), .writable = true}, Access::contested);
  };

  add_object({.storage = Storage::value, .type = Type::u32});  // For uniform_number.
  add_object({.storage = one_in(3) ? Storage::device_value : Storage::value, .type = any_type(3)});
  if (one_in(2)) add_object({.storage = Storage::spec, .type = scalar_type()});
  if (!program_.per_item || one_in(2))
    add_object({.storage = Storage::global, .type = any_type(), .length = 1 + below(100)});
  if (one_in(3)) contested(Storage::global);
  if (!program_.per_item || one_in(3)) {
    add_object({.storage = Storage::global,
                .type = any_type(),
                .length = threads * one_of({1U, 2U, 3U, 4U, 8U}),
                .writable = true},
               Access::own_rows);
  }
  if (program_.per_item) {
    for (std::uint32_t i = 0, count = 1 + below(3); i < count; ++i) {
      add_object({.storage = Storage::item, .type = any_type(), .length = threads, .writable = i == 0 || one_in(3)});
    }
    if (one_in(5)) {
      scope_.objects.push_back({program_.objects.size()});
      program_.objects.push_back(Object(program_.objects.back()));
    }
    return;
  }
  const std::uint32_t rows = one_of({1U, 2U, 4U, 8U});
  Type shared = any_type();
  while (shared.size() * rows > 96) shared = any_type();  // Every device has 16 KiB.
  add_object({.storage = Storage::shared, .type = shared, .length = program_.group_threads() * rows, .writable = true},
             Access::own_rows);
  if (cooperative_ && one_in(2)) contested(Storage::shared);
}

Register Generator::index_below(std::uint32_t length) {
  const Register any = scalar([](Type type) { return type.is_integer() && !type.is_signed(); });
  if (length > all_ones(type_of(any))) return any;
  return one_in(4) ? with_constant(Op::min, any, length - 1) : with_constant(Op::rem, any, length);
}

Step Generator::step_into(std::uint32_t length) {
  if (!one_in(3)) return {.index = index_below(length), .bounds = one_in(3) ? Bounds::unchecked : Bounds::fault};
  // Indices that are only just out of range tempt the compiler to drop a check that it needs.
  Register index = scalar(is_integer);
  for (std::uint32_t steps = below(3); steps > 0; --steps) {
    const Op op = one_of({Op::rem, Op::rem, Op::bit_and, Op::min, Op::max, Op::add, Op::sub, Op::shift_right});
    index = with_constant(op, index, one_of({1U, length - 1, length, length + 1}));
  }
  return {.index = index, .bounds = Bounds::ignore};
}

Generator::Target Generator::descend(Target target, bool to_scalar) {
  while (target.type.is_aggregate() && (to_scalar || !one_in(4))) {
    const std::uint32_t part = below(target.type.parts());
    const bool varies = target.type.kind() == Type::array && !one_in(3);
    target.path.steps.push_back(varies ? step_into(target.type.parts()) : Step{.part = part});
    target.type = target.type.part(part);
  }
  return target;
}

Generator::Rows Generator::own_rows(const Object& object) {
  const bool is_shared = object.storage == Storage::shared;
  const std::uint32_t count = object.length / (is_shared ? program_.group_threads() : program_.all_threads());
  const Register owner = is_shared ? builtin(Builtin::thread_index) : own_number;
  return {count == 1 ? owner : with_constant(Op::mul, owner, count), count};
}

Step Generator::own_row(const Object& object) {
  auto [row, rows] = own_rows(object);
  if (rows > 1) {
    const Register own = one_in(4) ? with_constant(Op::rem, value(Type::u32), rows) : constant(Type::u32, below(rows));
    row = compute(Op::add, {row, own});
  }
  return {.index = row, .bounds = one_of({Bounds::fault, Bounds::ignore, Bounds::unchecked, Bounds::unchecked})};
}

Generator::Target Generator::target_in(const Visible& visible, bool to_scalar) {
  const Object& object = program_.objects[visible.object];
  Target target{{visible.object}, object.type};
  if (object.is_indexed())
    target.path.steps = {visible.access == Access::own_rows ? own_row(object) : step_into(object.length)};
  return descend(target, to_scalar);
}

const Generator::Visible* Generator::find_object(const std::function<bool(const Object&, Access)>& accepts) {
  std::vector<const Visible*> found;
  for (const Visible& visible : scope_.objects) {
    if (accepts(program_.objects[visible.object], visible.access)) found.push_back(&visible);
  }
  return found.empty() ? nullptr : found[below(found.size())];
}

void Generator::declare_variable() {
  const Register initial = one_in(2) ? find([](Type) { return true; }) : value(any_type(1));
  emit({.kind = Kind::declare, .operands = {initial}, .path = {program_.objects.size()}});
  add_object({.storage = Storage::variable, .type = type_of(initial), .writable = true});
}

void Generator::access(const Target& target, bool stores) {
  const Statement load{.kind = Kind::load, .type = target.type, .path = target.path};
  if (!stores) {
    emit(load);
    return;
  }
  Register stored = value(target.type);
  if (target.type.is_scalar() && target.type != Type::boolean && one_in(2))
    stored = compute(Op::add, {emit(load), stored});
  emit({.kind = Kind::store, .operands = {stored}, .path = target.path});
}

void Generator::load() {
  const Visible* source = find_object([](const Object&, Access use) { return use != Access::contested; });
  access(target_in(*source, false), false);
}

void Generator::store() {
  const Visible* destination =
      find_object([](const Object& object, Access use) { return object.writable && use != Access::contested; });
  access(target_in(*destination, false), true);
}

// The compiler merges these into wide accesses, and must keep the order of those that overlap.
void Generator::neighbouring_accesses() {
  const Visible* visible = find_object([](const Object&, Access use) { return use == Access::own_rows; });
  if (visible == nullptr) return;
  const Object& object = program_.objects[visible->object];
  const auto [first, rows] = own_rows(object);
  const bool mostly_stores = one_in(2);
  for (std::uint32_t i = 0, count = 2 + below(8); i < count; ++i) {
    const Step row{.index = with_constant(Op::add, first, one_in(5) ? below(rows) : i % rows),
                   .bounds = Bounds::unchecked};
    const Target whole{{visible->object, {row}}, object.type};
    const Target target = one_in(3) ? descend(whole, true) : whole;
    access(target, mostly_stores != one_in(5));
  }
}

// The compiler drops a check that a branch has already made, and must keep one that it has only nearly made.
void Generator::guarded_access() {
  const Visible* visible = find_object([](const Object& object, Access use) {
    return use == Access::any && (object.is_indexed() || object.type.kind() == Type::array);
  });
  if (visible == nullptr) return;
  const Object object = program_.objects[visible->object];
  const std::uint32_t length = object.is_indexed() ? object.length : object.type.parts();
  Register index = scalar(is_integer);
  if (one_in(2)) index = with_constant(Op::rem, index, length + 2);
  const Op test = one_of({Op::less, Op::less, Op::less_equal});
  const bool suffices = test == Op::less && !type_of(index).is_signed();
  const Target target{{visible->object, {{.index = index, .bounds = suffices ? Bounds::fault : Bounds::ignore}}},
                      object.is_indexed() ? object.type : object.type.part(0)};

  Statement branch{.kind = Kind::if_, .operands = {with_constant(test, index, length)}};
  nest(branch.body, false, [&] {
    access(target, object.writable && one_in(2));
    if (one_in(2)) store();
  });
  emit(std::move(branch));
}

void Generator::atomic() {
  const Visible* visible = find_object([](const Object&, Access access) { return access != Access::any; });
  if (visible == nullptr) return;
  const auto [path, type] = target_in(*visible, true);
  if (visible->access == Access::contested) {
    const Register operand = type.is_float() ? small(type, 3) : value(type);
    emit({.kind = Kind::atomic, .operands = {operand}, .atomic = visible->update, .path = path});
    return;
  }
  if (type.size() < 4 || (type.size() == 8 && !features_.int64_atomics)) return;
  const AtomicOp op =
      type.is_float()
          ? one_of({AtomicOp::load, AtomicOp::store, AtomicOp::exchange, AtomicOp::add, AtomicOp::min, AtomicOp::max})
          : static_cast<AtomicOp>(below(10));
  std::vector<Register> operands;
  if (op != AtomicOp::load) operands.push_back(value(type));
  if (op == AtomicOp::compare_exchange) {
    operands.push_back(one_in(2) ? value(type) : emit({.kind = Kind::load, .type = type, .path = path}));
  }
  emit({.kind = Kind::atomic,
        .type = op == AtomicOp::store ? Type() : type,
        .operands = operands,
        .atomic = op,
        .path = path});
}

// Between two barriers, a thread may read what any other wrote.
void Generator::exchange() {
  const Visible* visible = find_object([](const Object& object, Access) { return object.storage == Storage::shared; });
  const Target target = target_in({visible->object}, false);
  emit({.kind = Kind::barrier});
  emit({.kind = Kind::load, .type = target.type, .path = target.path});
  emit({.kind = Kind::barrier});
}

}  // namespace weft::test::random
