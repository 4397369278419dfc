#include "ir/passes/passes.hpp"
#include "ir/rewriter.hpp"

namespace weft::ir {
namespace {

bool depends_on_subgroups(const Node& node) {
  if (node.code == Code::builtin)
    return node.builtin == Builtin::subgroup_id || node.builtin == Builtin::subgroup_thread_id;
  return is_subgroup_operation(node.code) || (node.code == Code::barrier && node.scope == Scope::subgroup);
}

class MapGrid : public Rewriter {
 public:
  MapGrid(const Module& module, const Variant& variant) : Rewriter(module), variant_(variant) {
    if (!contains(module, root_block, depends_on_subgroups)) b.module().layout.subgroup_size = 0;
  }

 private:
  void rewrite_kernel() override {
    for (std::uint32_t axis = 0; axis < 3; ++axis) {
      const bool is_used = axis < variant_.grid_dimensions;
      const Expr groups = variant_.folded ? b.argument(Input::groups, axis) : b.builtin(Builtin::groups, axis);
      groups_[axis] = is_used ? groups : b.u32(1);
      group_id_[axis] = is_used ? b.builtin(Builtin::group_id, axis) : b.u32(0);
    }
    if (variant_.folded) unfold();
    rewrite_block(root_block);
  }

  void unfold() {
    Expr rest = linear_group_id(b);
    b.jump_if(rest > (groups_[0] * groups_[1] * groups_[2]) - 1, Code::return_);
    for (std::uint32_t axis = 0; axis < variant_.grid_dimensions; ++axis) {
      group_id_[axis] = axis + 1 == variant_.grid_dimensions ? rest : rest % groups_[axis];
      rest = rest / groups_[axis];
    }
  }

  Id rewrite(Id /*id*/, const Node& node) override {
    if (node.code != Code::builtin) return copy(node);
    // Devices promise no relation between their local index and their subgroups, so with whole subgroups the index
    // is derived from those. With a short one, lavapipe's subgroup ids are wrong, and the index must do.
    const std::uint32_t size = b.module().layout.subgroup_size;
    const bool whole_subgroups = size != 0 && in.layout.threads % size == 0;
    switch (node.builtin) {
      case Builtin::group_id: return group_id_[node.value];
      case Builtin::groups: return groups_[node.value];
      case Builtin::thread_index:
        return whole_subgroups ? Id{(b.builtin(Builtin::subgroup_id) * size) + b.builtin(Builtin::subgroup_thread_id)}
                               : copy(node);
      case Builtin::subgroup_id: return whole_subgroups ? copy(node) : Id{b.builtin(Builtin::thread_index) / size};
      default: return copy(node);
    }
  }

  const Variant& variant_;
  std::array<Expr, 3> group_id_;
  std::array<Expr, 3> groups_;
};

}  // namespace

Module map_grid(const Module& module, const Variant& variant) { return MapGrid(module, variant).run(); }

}  // namespace weft::ir
