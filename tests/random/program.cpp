#include "random/program.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "random/arithmetic.hpp"

namespace weft::test::random {
namespace {

template <class Enum>
std::string name_in(std::initializer_list<const char*> names, Enum value) {
  return std::data(names)[static_cast<std::size_t>(value)];
}

#define WEFT_RANDOM_NAME(name, ...) #name,
std::string name_of(Op op) { return name_in({WEFT_OPS(WEFT_RANDOM_NAME)}, op); }
std::string name_of(Kind kind) { return name_in({WEFT_RANDOM_KINDS(WEFT_RANDOM_NAME)}, kind); }
#undef WEFT_RANDOM_NAME

std::string to_text(const Path& path) {
  std::string text = fmt::format(" m{}", path.object);
  for (const Step& step : path.steps) {
    text += step.index == 0
                ? fmt::format(".{}", step.part)
                : fmt::format("[r{} {}]", step.index, name_in({"fault", "ignore", "unchecked"}, step.bounds));
  }
  return text;
}

std::string details_of(const Statement& statement) {
  switch (statement.kind) {
    case Kind::constant: return " " + scalar_text(statement.type, statement.number);
    case Kind::builtin:
    case Kind::extract: return fmt::format(" {}", statement.number);
    case Kind::declare:
    case Kind::load:
    case Kind::store:
    case Kind::atomic: return to_text(statement.path);
    case Kind::subgroup_collective:
    case Kind::group_collective: return " " + name_of(statement.op);
    default: return {};
  }
}

void append(std::string& text, const Block& block, std::size_t indent) {
  for (const Statement& statement : block) {
    text.append(indent, ' ');
    if (statement.result != 0) text += fmt::format("r{}: {} = ", statement.result, statement.type.name());
    text += random::name_of(statement) + details_of(statement);
    for (const Register operand : statement.operands) text += fmt::format(" r{}", operand);
    text += '\n';
    append(text, statement.body, indent + 2);
    if (!statement.otherwise.empty()) text.append(indent, ' ').append("else\n");
    append(text, statement.otherwise, indent + 2);
  }
}

void note_uses(const Block& block, std::set<Register>& used) {
  for (const Statement& statement : block) {
    used.insert(statement.operands.begin(), statement.operands.end());
    for (const Step& step : statement.path.steps) used.insert(step.index);
    note_uses(statement.body, used);
    note_uses(statement.otherwise, used);
  }
}

class Prober {
 public:
  Prober(const Program& program, bool all) : object_(program.objects.size()), per_item_(program.per_item) {
    if (!all) note_uses(program.body, skipped_);
  }

  void add_stores(Block& block) {
    Block probed;
    for (Statement& statement : block) {
      add_stores(statement.body);
      add_stores(statement.otherwise);
      const Statement& last = probed.emplace_back(std::move(statement));
      if (last.result == 0 || last.kind == Kind::for_ || skipped_.contains(last.result)) continue;
      Path path{object_, {{.part = static_cast<std::uint32_t>(fields_.size())}}};
      if (!per_item_) path.steps.insert(path.steps.begin(), {.index = own_number});
      fields_.push_back({fmt::format("r{}", last.result), last.type, 0});
      probed.push_back({.kind = Kind::store, .operands = {last.result}, .path = path});
    }
    block = std::move(probed);
  }

  const std::vector<Field>& fields() const { return fields_; }

 private:
  std::size_t object_;
  bool per_item_;
  std::set<Register> skipped_;
  std::vector<Field> fields_;
};

std::size_t round_up(std::size_t size, std::size_t alignment) { return (size + alignment - 1) / alignment * alignment; }

}  // namespace

std::string name_of(const Statement& statement) {
  const std::string kind = name_of(statement.kind) + " ";
  switch (statement.kind) {
    case Kind::compute: return name_of(statement.op);
    case Kind::atomic:
      return kind + name_in({"load", "store", "exchange", "compare_exchange", "add", "min", "max", "and", "or", "xor"},
                            statement.atomic);
    case Kind::builtin:
      return name_in({"group_id", "groups", "thread_id", "threads", "thread_index", "subgroup_id", "subgroup_thread_id",
                      "subgroup_threads", "item_id", "items"},
                     statement.builtin);
    case Kind::subgroup_collective:
    case Kind::group_collective: return kind + name_in({"reduce", "inclusive", "exclusive"}, statement.collective);
    default: return name_of(statement.kind);
  }
}

std::string to_text(const Program& program) {
  std::string text = program.per_item ? fmt::format("{} items", program.threads[0])
                                      : fmt::format("{} groups of {} threads", program.groups, program.threads);
  text += fmt::format("; r{} is the thread's number among all\n", own_number);
  for (std::size_t i = 0; i < program.objects.size(); ++i) {
    const Object& object = program.objects[i];
    const std::string storage =
        name_in({"variable", "shared", "value", "value on the device", "spec", "item", "global"}, object.storage);
    text += fmt::format("m{}: {} {} x {} at {}, in the memory of m{}\n", i, storage, object.type.name(), object.length,
                        object.offset, object.memory);
  }
  append(text, program.body, 0);
  return text;
}

Program with_probes(Program program, bool all) {
  Prober prober(program, all);
  prober.add_stores(program.body);
  if (prober.fields().empty()) return program;
  const Type type = struct_of(prober.fields());
  program.objects.push_back({.storage = program.per_item ? Storage::item : Storage::global,
                             .type = type,
                             .length = program.all_threads(),
                             .writable = true,
                             .memory = program.objects.size(),
                             .initial = Scalars(type.scalars() * program.all_threads())});
  return program;
}

std::vector<Leaf> leaves_of(Type type) {
  if (type.is_scalar()) return {{type, 0, ""}};
  std::vector<Leaf> leaves;
  for (std::uint32_t i = 0; i < type.parts(); ++i) {
    const std::string name =
        type.kind() == Type::array ? fmt::format("[{}]", i) : fmt::format(".{}", type.field_name(i));
    for (const Leaf& leaf : leaves_of(type.part(i))) {
      leaves.push_back({leaf.type, type.offset(i) + leaf.offset, name + leaf.name});
    }
  }
  return leaves;
}

Type struct_of(std::vector<Field> fields, std::size_t least_alignment) {
  std::size_t size = 0;
  std::size_t alignment = least_alignment;
  std::vector<std::string> names;
  for (Field& field : fields) {
    field.offset = round_up(size, field.type.alignment());
    size = field.offset + field.type.size();
    alignment = std::max(alignment, field.type.alignment());
    names.push_back(field.type.name());
  }
  return Type::struct_of(fmt::format("{{{}}}", fmt::join(names, ", ")), round_up(size, alignment), alignment, fields);
}

}  // namespace weft::test::random
