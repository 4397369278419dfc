#include <algorithm>

#include "ir/passes/passes.hpp"
#include "ir/report.hpp"
#include "ir/rewriter.hpp"

namespace weft::ir {
namespace {

/// Emits accesses to the words of the launch's report.
class Report {
 public:
  explicit Report(Builder& b)
      : b_(b),
        memory_(b.add({.code = Code::buffer,
                       .operands = {b.argument(Input::report)},
                       .value = b.module().parameters.size(),
                       .access = {.size = 4}})) {}

  Expr update(ReportWord word, AtomicOp op, std::vector<Id> operands = {}) const {
    operands.insert(operands.begin(), {memory_, b_.u32(word), b_.truth(true)});
    return b_.add({.code = Code::update,
                   .type = op == AtomicOp::store ? Type::none : Type::u32,
                   .operands = std::move(operands),
                   .atomic = op,
                   .access = {.stride = 4, .size = 4}});
  }

  void write(Expr first, std::span<const Id> words) const {
    for (std::size_t i = 0; i < words.size(); ++i) b_.write(memory_, first, {4 * i, 4, 4}, words[i]);
  }

 private:
  Builder& b_;
  Expr memory_;
};

// The report is across the bus, where a load is far cheaper than a read-modify-write. So both of these look first.

void write_fault(Builder& b, std::vector<Id> operands) {
  const Report report(b);
  b.if_(equal(report.update(fault_claim, AtomicOp::load), 0), [&] {
    b.if_(equal(report.update(fault_claim, AtomicOp::compare_exchange, {b[operands[0]] + 1, b.u32(0)}), 0), [&] {
      if (!b.module().per_item) operands[1] = (linear_group_id(b) * b.module().layout.threads) + b[operands[1]];
      report.write(b.u32(fault_thread), std::span(operands).subspan(1));
    });
  });
}

void write_print(Builder& b, const std::vector<Id>& operands, std::uint32_t log_start) {
  const Report report(b);
  b.if_(equal(report.update(log_dropped, AtomicOp::load), 0), [&] {
    const Expr position = report.update(log_cursor, AtomicOp::add, {b.u32(operands.size())});
    b.if_(
        position < log_capacity, [&] { report.write(position + log_start, operands); },
        [&] { report.update(log_dropped, AtomicOp::store, {b.u32(1)}); });
  });
}

}  // namespace

Module write_reports(const Module& module) {
  std::uint32_t fault_words = 0;
  bool prints = false;
  walk(module, root_block, [&](Id, const Node& node) {
    if (node.code != Code::fault && node.code != Code::print) return;
    fault_words = std::max(fault_words, static_cast<std::uint32_t>(fault_values + node.operands.size()));
    prints = prints || node.code == Code::print;
  });
  Module result = rewrite_nodes(module, [&](Builder& b, Node node) -> Id {
    if (node.code == Code::fault) {
      write_fault(b, node.operands);
    } else if (node.code == Code::print) {
      write_print(b, node.operands, fault_words);
    } else {
      return b.add(std::move(node));
    }
    return 0;
  });
  result.layout.fault_words = fault_words;
  result.layout.prints = prints;
  return result;
}

}  // namespace weft::ir
