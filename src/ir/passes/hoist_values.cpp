// A kernel often reads one member of a value to decide whether it needs the next, and would wait for memory each time.
#include <map>

#include "ir/passes/passes.hpp"
#include "ir/rewriter.hpp"

namespace weft::ir {
namespace {

/// A larger value would hold too many registers.
constexpr std::size_t max_hoisted_bytes = 32;

class HoistValues : public Rewriter {
 public:
  explicit HoistValues(const Module& module) : Rewriter(module) {
    walk(in, root_block, [&](Id id, const Node& node) {
      if (is_hoisted(node)) reads_[node.operands[memory_operand]].push_back(id);
    });
  }

 private:
  bool is_hoisted(const Node& node) const {
    if (node.code != Code::read || in.operand(node, index_operand).code != Code::constant) return false;
    const Node& memory = in.operand(node, memory_operand);
    if (memory.code != Code::buffer || memory.parent != root_block || memory.value >= in.parameters.size() ||
        in.operand(memory, 0).code != Code::argument) {
      return false;
    }
    const Parameter& parameter = in.parameters[memory.value];
    return parameter.kind == ParameterKind::value && parameter.type.size() <= max_hoisted_bytes &&
           offset_of(node) + node.access.size <= parameter.type.size();
  }

  std::uint64_t offset_of(const Node& read) const {
    return (in.operand(read, index_operand).value * read.access.stride) + read.access.offset;
  }

  Id rewrite(Id id, const Node& node) override {
    if (is_hoisted(node)) return select(operand(node, guard_operand), b[hoisted_.at(id)], b.constant(node.type, 0));
    const Id copied = copy(node);
    if (!reads_.contains(id)) return copied;
    std::map<std::pair<std::uint64_t, std::uint32_t>, Id> made;
    for (const Id read : reads_.at(id)) {
      const Access access{offset_of(in[read]), in[read].access.stride, in[read].access.size};
      Id& value = made[{access.offset, access.size}];
      if (value == 0) value = b.read(b[copied], b.u32(0), access);
      hoisted_[read] = value;
    }
    return copied;
  }

  std::map<Id, std::vector<Id>> reads_;  // By buffer.
  std::map<Id, Id> hoisted_;
};

}  // namespace

Module hoist_values(const Module& module) { return HoistValues(module).run(); }

}  // namespace weft::ir
