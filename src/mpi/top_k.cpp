// Each rank finds its own best. Those are merged up a binary tree of ranks, and the winners go down it again.
#include <bit>

#include "algorithms/sort/arguments.hpp"
#include "mpi/layout.hpp"
#include "mpi/records.hpp"
#include "weft/mpi/sort.hpp"

namespace weft::mpi {
namespace {

/// At each `step` of the tree, a rank is the parent of the one that far after it, or the child of the one before.
struct Tree {
  std::size_t rank;
  std::size_t size;

  bool is_parent(std::size_t step) const { return rank % (2 * step) == 0 && rank + step < size; }
  bool is_child(std::size_t step) const { return rank % (2 * step) == step; }
};

/// Only the first rank's result is of all.
Records merge_upwards(const Ranks& ranks, Records own, const Layout& layout, std::size_t k, const Ordering& ordering) {
  const Tree tree{ranks.rank(), ranks.size()};
  for (std::size_t step = 1; step < tree.size; step *= 2) {
    Exchange exchange(ranks);
    if (tree.is_child(step)) own.send(exchange, tree.rank - step);
    if (!tree.is_parent(step)) {
      exchange.run();
      continue;
    }
    const Range under_child{layout.of(tree.rank + step).begin,
                            layout.of(std::min(tree.rank + (2 * step), tree.size) - 1).end};
    const Records later = own.allocate(std::min<std::uint64_t>(k, under_child.length()));
    later.receive(exchange, tree.rank + step);
    exchange.run();
    const Records both = own.allocate(own.size() + later.size());
    own.merge_to(later, both, ordering);
    own = both.slice(0, std::min(k, both.size()));
  }
  return own;
}

void hand_down(const Ranks& ranks, const Records& best) {
  const Tree tree{ranks.rank(), ranks.size()};
  for (std::size_t step = std::bit_floor(tree.size - 1); step != 0; step /= 2) {
    Exchange exchange(ranks);
    if (tree.is_parent(step)) best.send(exchange, tree.rank + step);
    if (tree.is_child(step)) best.receive(exchange, tree.rank - step);
    exchange.run();
  }
}

Keyed find_best(const Ranks& ranks, std::string_view name, const Keyed& input, const Records& output,
                const TopKOptions& options) {
  const std::size_t k = output.size();
  ranks.agree(Terms(name)
                  .add_type("the key type", output.keys().type())
                  .add_type("the value type", output.columns().values.type())
                  .add("k", k)
                  .add("smallest", options.smallest ? "true" : "false"));
  const Records own = output.allocate(std::min(k, input.keys.size()));
  if (output.has_values()) {
    weft::top_k_by_key(input.keys, input.values, own.keys(), own.columns().values, options);
  } else {
    weft::top_k(input.keys, own.keys(), options);
  }
  const Layout layout(ranks, own.size());
  const Records merged = merge_upwards(ranks, own, layout, k, {{.descending = !options.smallest}});
  const Records best = output.slice(0, std::min<std::uint64_t>(k, layout.total()));
  if (ranks.rank() == 0) merged.copy_to(best);
  hand_down(ranks, best);
  best.keys().device().wait();
  return best.columns();
}

}  // namespace

AnySlice detail::top_k(const Ranks& ranks, const AnySlice& keys, const AnySlice& best, const TopKOptions& options) {
  return find_best(ranks, "top_k", {keys}, Records({best.require(best.type(), true).uncounted()}), options).keys;
}

Keyed detail::top_k_by_key(const Ranks& ranks, const Keyed& pairs, const Keyed& best, const TopKOptions& options) {
  const Keyed outputs{best.keys.uncounted(), best.values.uncounted()};
  // The outputs must suit each other as the columns of a sort do.
  sorting::check_sort("top_k_by_key", {outputs, outputs}, sorting::Wanted::pairs);
  return find_best(ranks, "top_k_by_key", pairs, Records(outputs), options);
}

}  // namespace weft::mpi
