#include "ir/uniformity.hpp"

#include <algorithm>

namespace weft::ir {
namespace {

Flow worst(Flow a, Flow b) { return b.spread > a.spread ? b : a; }

/// Spreads only ever widen, so sweeping until nothing changes ends.
class Analysis {
 public:
  explicit Analysis(const Module& module)
      : module_(module),
        result_{std::vector<Spread>(module.nodes.size()), std::vector<Flow>(module.nodes.size())},
        contents_(module.nodes.size()),
        depth_(module.nodes.size()),
        breaks_(module.nodes.size()),
        returns_(module.nodes.size()) {}

  Uniformity run() {
    while (changed_) {
      changed_ = false;
      returned_ = {};
      sweep(root_block);
    }
    return std::move(result_);
  }

 private:
  /// An if_ or a loop that the sweep is inside, and how it has split the threads that entered it.
  struct Frame {
    Id owner;
    Flow split;
  };

  void widen(Spread& spread, Spread to) {
    changed_ = changed_ || to > spread;
    spread = std::max(spread, to);
  }

  void widen(Flow& flow, Flow to) {
    changed_ = changed_ || to.spread > flow.spread;
    flow = worst(flow, to);
  }

  Flow split_since(std::size_t depth) const {
    Flow flow;
    for (; depth < frames_.size(); ++depth) flow = worst(flow, frames_[depth].split);
    return flow;
  }

  void sweep(BlockId block) {
    for (const Id id : module_.blocks[block]) {
      const Node& node = module_[id];
      result_.flow[id] = worst(split_since(0), returned_);
      depth_[id] = frames_.size();
      if (node.code == Code::if_) {
        sweep_if(id, node);
      } else if (node.code == Code::loop) {
        sweep_loop(id, node);
      } else if (is_jump(node.code)) {
        jump(node.code);
      } else if (node.code == Code::store) {
        store(node);
      } else {
        widen(result_.value[id], spread_of(id, node));
      }
    }
  }

  void sweep_if(Id id, const Node& node) {
    frames_.push_back({id, {result_.value[node.operands[0]], id}});
    for (const BlockId block : node.blocks) sweep(block);
    frames_.pop_back();
  }

  void sweep_loop(Id id, const Node& node) {
    returned_ = worst(returned_, returns_[id]);
    frames_.push_back({id, breaks_[id]});
    sweep(node.blocks[0]);
    frames_.back().split = breaks_[id];  // Threads that continued early are back.
    sweep(node.blocks[1]);
    frames_.pop_back();
    widen(returns_[id], returned_);
  }

  void jump(Code code) {
    if (code == Code::return_) {
      returned_ = worst(returned_, split_since(0));
      return;
    }
    for (std::size_t depth = frames_.size(); depth-- > 0;) {
      Frame& frame = frames_[depth];
      if (module_[frame.owner].code != Code::loop) continue;
      frame.split = split_since(depth);
      if (code == Code::break_) widen(breaks_[frame.owner], frame.split);
      return;
    }
  }

  // Threads that never reached the declaration, or have returned, cannot load the variable, so they do not count.
  void store(const Node& node) {
    const Id root = root_of(module_, node.operands[0]);
    if (module_[root].code != Code::variable) return;
    widen(contents_[root], std::max(of_operands(node), split_since(depth_[root]).spread));
  }

  Spread of_operands(const Node& node) const {
    Spread spread = Spread::group;
    for (const Id operand : node.operands) spread = std::max(spread, result_.value[operand]);
    return spread;
  }

  /// Of what a load from one address gives. Memory that can change may do so between two subgroups.
  Spread of_memory(const Node& root) const {
    if (root.code == Code::variable) return Spread::group;
    if (root.code == Code::local_array) return Spread::thread;
    if (root.code != Code::parameter && root.code != Code::buffer) return Spread::subgroup;
    const bool writable = root.value < module_.parameters.size() && module_.parameters[root.value].writable;
    return writable ? Spread::subgroup : Spread::group;
  }

  static Spread of_builtin(Builtin builtin) {
    switch (builtin) {
      case Builtin::thread_id:
      case Builtin::thread_index:
      case Builtin::subgroup_thread_id:
      case Builtin::item_id: return Spread::thread;
      case Builtin::subgroup_id: return Spread::subgroup;
      default: return Spread::group;
    }
  }

  Spread spread_of(Id id, const Node& node) const {
    switch (node.code) {
      case Code::variable: return contents_[id];
      case Code::builtin: return of_builtin(node.builtin);
      case Code::parameter:
        return module_.parameters[node.value].kind == ParameterKind::item ? Spread::thread : Spread::group;
      case Code::uniform: return Spread::group;
      case Code::load:
      case Code::read: return std::max(of_operands(node), of_memory(module_[root_of(module_, node.operands[0])]));
      case Code::atomic:
      case Code::update:
      case Code::shuffle_up: return Spread::thread;
      case Code::ballot:
      case Code::broadcast_first: return Spread::subgroup;
      case Code::collective: return node.collective == Collective::reduce ? Spread::subgroup : Spread::thread;
      case Code::shuffle: return std::max(Spread::subgroup, result_.value[node.operands[1]]);
      default: return of_operands(node);
    }
  }

  const Module& module_;
  Uniformity result_;
  std::vector<Spread> contents_;    // By variable.
  std::vector<std::size_t> depth_;  // By node.
  std::vector<Flow> breaks_;        // By loop: how threads leave it.
  std::vector<Flow> returns_;       // By loop: how threads have returned by its end.
  std::vector<Frame> frames_;
  Flow returned_;
  bool changed_ = true;
};

}  // namespace

Uniformity analyze_uniformity(const Module& module) { return Analysis(module).run(); }

}  // namespace weft::ir
