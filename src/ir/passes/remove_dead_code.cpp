#include <algorithm>
#include <set>
#include <utility>

#include "ir/passes/passes.hpp"
#include "ir/rewriter.hpp"

namespace weft::ir {
namespace {

class Liveness {
 public:
  explicit Liveness(const Module& module)
      : module_(module),
        live_(module.nodes.size()),
        overwritten_(module.nodes.size()),
        stores_(module.nodes.size()),
        owner_(module.blocks.size()) {
    std::set<Id> unread;
    find_overwritten(root_block, unread);
    walk(module, root_block, [&](Id id, const Node& node) { seed(id, node); });
    while (!work_.empty()) {
      const Id id = work_.back();
      work_.pop_back();
      spread(module[id]);
    }
  }

  bool operator[](Id id) const { return live_[id]; }

 private:
  /// The thread's own memory that a node reads or writes; 0 for any other.
  Id private_memory(const Node& node) const {
    if (node.code != Code::load && node.code != Code::store && !is_access(node.code)) return 0;
    const Id root = root_of(module_, node.operands[0]);
    return module_[root].code == Code::variable || module_[root].code == Code::local_array ? root : 0;
  }

  /// Walks backwards. `unread` holds the variables that are stored to before they are next loaded.
  void find_overwritten(BlockId block, std::set<Id>& unread) {
    const std::vector<Id>& ids = module_.blocks[block];
    for (auto id = ids.rbegin(); id != ids.rend(); ++id) {
      const Node& node = module_[*id];
      if (node.code == Code::store && module_.operand(node, 0).code == Code::variable) {
        overwritten_[*id] = !unread.insert(node.operands[0]).second;
      } else if (node.code == Code::load || node.code == Code::variable) {
        unread.erase(node.code == Code::load ? private_memory(node) : *id);
      } else if (node.code == Code::if_) {
        std::set<Id> otherwise = unread;
        find_overwritten(node.blocks[0], unread);
        find_overwritten(node.blocks[1], otherwise);
        std::erase_if(unread, [&](Id variable) { return !otherwise.contains(variable); });
      } else if (node.code == Code::loop || is_jump(node.code)) {
        for (std::size_t i = 0; i < 2 && node.code == Code::loop; ++i) {
          unread.clear();
          find_overwritten(node.blocks[i], unread);
        }
        unread.clear();
      }
    }
  }

  void seed(Id id, const Node& node) {
    if (has_blocks(node.code)) owner_[node.blocks[0]] = owner_[node.blocks[1]] = id;
    if (traits(node.code).effect != Effect::effect || node.code == Code::if_ || overwritten_[id]) return;
    if (const Id memory = private_memory(node)) {
      stores_[memory].push_back(id);
    } else {
      mark(id);
    }
  }

  void mark(Id id) {
    if (!live_[id]) work_.push_back(id);
    live_[id] = true;
  }

  void spread(const Node& node) {
    for (const Id operand : node.operands) mark(operand);
    if (node.parent != root_block) mark(owner_[node.parent]);
    if (node.code != Code::load && node.code != Code::read) return;
    for (const Id store : std::exchange(stores_[private_memory(node)], {})) mark(store);
  }

  const Module& module_;
  std::vector<bool> live_;
  std::vector<bool> overwritten_;
  std::vector<std::vector<Id>> stores_;  // By private memory, until something reads it.
  std::vector<Id> owner_;                // By block.
  std::vector<Id> work_;
};

class Sweep : public Rewriter {
 public:
  explicit Sweep(const Module& module) : Rewriter(module), live_(module) {}

 private:
  Id rewrite(Id id, const Node& node) override { return live_[id] ? copy(node) : 0; }

  Liveness live_;
};

}  // namespace

Module remove_dead_code(const Module& module) { return Sweep(module).run(); }

}  // namespace weft::ir
