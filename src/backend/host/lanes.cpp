#include "backend/host/lanes.hpp"

#include <algorithm>
#include <bit>
#include <optional>

namespace weft::host {
namespace {

using ir::Code;
using ir::Id;

/// Flags are only ever set and variables only ever widen, so sweeping until nothing changes ends.
class Analysis {
 public:
  Analysis(const ir::Module& module, const Lifetimes& lifetimes, std::uint32_t lanes)
      : module_(module),
        lifetimes_(lifetimes),
        lanes_(lanes),
        shapes_(module.nodes.size(), Shape::uniform()),
        partings_(module.nodes.size()),
        stored_(module.nodes.size()) {
    for (Id id = 1; id < module.nodes.size(); ++id) {
      if (module[id].code == Code::constant) shapes_[id].zeros = std::min(std::countr_zero(module[id].value), 32);
    }
  }

  Lanes run() {
    for (changed_ = lanes_ > 1; changed_;) {
      changed_ = false;
      sweep(ir::root_block);
    }
    return {std::move(shapes_), std::move(partings_)};
  }

 private:
  /// A block that the sweep is inside, and its if_ or loop.
  struct Frame {
    Id owner;
    ir::BlockId block;
  };

  void set(bool& flag) {
    changed_ = changed_ || !flag;
    flag = true;
  }

  void sweep(ir::BlockId block) {
    for (const Id id : module_.blocks[block]) {
      const ir::Node& node = module_[id];
      if (ir::has_blocks(node.code)) {
        sweep_blocks(id, node);
      } else if (ir::is_jump(node.code)) {
        jump(id, node.code);
      } else if (node.code == Code::store) {
        store(id, node.operands[0], shapes_[node.operands[1]]);
      } else {
        shapes_[id] = shape_of(id, node);
      }
    }
  }

  void sweep_blocks(Id id, const ir::Node& node) {
    if (node.code == Code::if_ && !shapes_[node.operands[0]].is_uniform()) set(partings_[id].masked);
    for (const ir::BlockId inner : node.blocks) {
      frames_.push_back({id, inner});
      sweep(inner);
      frames_.pop_back();
    }
  }

  bool waiting_at_step(const Frame& frame) const {
    return partings_[frame.owner].continues && frame.block == module_[frame.owner].blocks[0];
  }

  void jump(Id id, Code code) {
    const auto loop = std::find_if(frames_.rbegin(), frames_.rend(), [&](const Frame& frame) {
      return code != Code::return_ && module_[frame.owner].code == Code::loop;
    });
    const bool others_wait = std::any_of(frames_.rbegin(), loop, [&](const Frame& frame) {
      return partings_[frame.owner].masked || partings_[frame.owner].breaks || waiting_at_step(frame);
    });
    if (!others_wait && !(code == Code::break_ && waiting_at_step(*loop))) return;

    set(partings_[id].masked);
    std::for_each(frames_.rbegin(), loop, [&](const Frame& frame) { set(partings_[frame.owner].loses_lanes); });
    if (code == Code::break_) set(partings_[loop->owner].breaks);
    if (code == Code::continue_) set(partings_[loop->owner].continues);
  }

  /// Whether lanes that sit out a frame may load the variable when they run again. If none can, a store need not spare
  /// them; so the counter of a loop that lanes leave one by one stays a scalar.
  bool loaded_by_waiting_lanes(Id variable, const Frame& frame) const {
    if (lifetimes_.start[frame.owner] < lifetimes_.start[variable]) return false;
    const Parting& parting = partings_[frame.owner];
    if (parting.masked) return lifetimes_.end[variable] > lifetimes_.block_end[frame.block];
    const std::uint32_t loop_end = lifetimes_.block_end[module_[frame.owner].blocks[1]];
    return waiting_at_step(frame) || (parting.breaks && lifetimes_.end[variable] > loop_end);
  }

  void store(Id id, Id variable, Shape shape) {
    if (std::ranges::any_of(frames_, [&](const Frame& frame) { return loaded_by_waiting_lanes(variable, frame); })) {
      set(partings_[id].masked);
    }
    if (partings_[id].masked) shape = join(shape, {Shape::likely, shape.stride});
    std::optional<Shape>& stored = stored_[variable];
    if (stored) shape = join(*stored, shape);
    changed_ = changed_ || stored != shape;
    stored = shape;
    shapes_[variable] = shape;
  }

  Shape shape_of(Id id, const ir::Node& node) const {
    const auto uniform_if = [](bool condition) { return condition ? Shape::uniform() : Shape{}; };
    const auto is_uniform = [&](Id operand) { return shapes_[operand].is_uniform(); };
    switch (node.code) {
      case Code::compute: return computed_shape(module_, node, shapes_, lanes_);
      case Code::builtin:
        if (node.builtin != Builtin::thread_index && node.builtin != Builtin::subgroup_thread_id) break;
        return {Shape::linear, 1, module_.layout.threads > lanes_ ? std::countr_zero(lanes_) : 32};
      case Code::variable: return shapes_[id];
      case Code::load: return shapes_[node.operands[0]];
      case Code::local_array:
      case Code::update: return {};
      case Code::read: return uniform_if(std::ranges::all_of(node.operands, is_uniform));
      case Code::shuffle: return uniform_if(std::ranges::any_of(node.operands, is_uniform));
      case Code::collective: return uniform_if(node.collective == Collective::reduce);
      default: break;
    }
    return Shape::uniform();
  }

  const ir::Module& module_;
  const Lifetimes& lifetimes_;
  std::uint32_t lanes_;
  std::vector<Shape> shapes_;
  std::vector<Parting> partings_;
  std::vector<std::optional<Shape>> stored_;  // By variable.
  std::vector<Frame> frames_;
  bool changed_ = false;
};

}  // namespace

Lanes analyze_lanes(const ir::Module& module, const Lifetimes& lifetimes, std::uint32_t lanes) {
  return Analysis(module, lifetimes, lanes).run();
}

}  // namespace weft::host
