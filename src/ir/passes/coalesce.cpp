// A wide read may take in bytes that nothing asked for, since an aligned access never leaves the block of memory that
// one of its bytes is in. A wide write covers only bytes that were written.
#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "ir/bytes.hpp"
#include "ir/passes/access_runs.hpp"
#include "ir/passes/passes.hpp"
#include "ir/rewriter.hpp"

namespace weft::ir {
namespace {

/// One wide access, and those that it stands for, with offsets from its start.
struct Window {
  const AccessRun* run;
  std::uint64_t offset;
  std::uint32_t size;
  std::vector<PlacedAccess> accesses;
  std::vector<Expr> words = {};  // Once a read has been emitted.
};

class Coalesce : public Rewriter {
 public:
  Coalesce(const Module& module, const Target& target)
      : Rewriter(module), runs_(find_access_runs(module, target.max_access_bytes)) {
    for (const AccessRun& run : runs_) {
      std::map<std::uint64_t, std::vector<PlacedAccess>> aligned;
      for (PlacedAccess access : run.accesses) {
        if (access.size >= run.alignment) continue;
        const std::uint64_t position = access.offset + run.residue;
        access.offset = position % run.alignment;
        aligned[position - access.offset].push_back(access);
      }
      for (auto& [start, accesses] : aligned) choose({&run, start - run.residue, run.alignment, std::move(accesses)});
    }
  }

 private:
  /// Takes the window, or else tries its halves.
  void choose(Window window) {
    const bool in_array = in[window.run->origin.memory].code != Code::buffer;
    if (window.accesses.size() < 2 || (in_array && window.size != wide_access_bytes)) return;
    const std::uint32_t half = window.size / 2;
    std::array halves{Window{window.run, window.offset, half, {}}, Window{window.run, window.offset + half, half, {}}};
    std::uint32_t bytes = 0;
    for (const PlacedAccess& access : window.accesses) {
      if (access.size == window.size) return;
      halves[access.offset / half].accesses.push_back({access.id, access.offset % half, access.size});
      bytes += access.size;
    }
    const bool spans = !halves[0].accesses.empty() && !halves[1].accesses.empty();
    // An array has no size between a word and the whole window, and one read is cheaper than two.
    if (window.run->code == Code::read ? spans || in_array : bytes == window.size) {
      for (const PlacedAccess& access : window.accesses) window_of_[access.id] = windows_.size();
      windows_.push_back(std::move(window));
    } else {
      for (Window& part : halves) choose(std::move(part));
    }
  }

  Id rewrite(Id id, const Node& node) override {
    const auto found = window_of_.find(id);
    if (found == window_of_.end()) return copy(node);
    Window& window = windows_[found->second];
    if (node.code == Code::write) {
      if (id == window.accesses.back().id) write(window);
      return 0;
    }
    if (window.words.empty()) window.words = read(window);
    const PlacedAccess& access = *std::ranges::find(window.accesses, id, &PlacedAccess::id);
    return unpack([&](std::uint64_t i) { return window.words[i]; }, access.offset, access.size);
  }

  Node wide_access(const Window& window) {
    const Origin& origin = window.run->origin;
    Expr index = origin.index == 0 ? b.constant(origin.bias >> 32 == 0 ? Type::u32 : Type::u64, origin.bias)
                                   : map(origin.index) + origin.bias;
    Access access{window.offset, origin.stride, window.size};
    if (in[origin.memory].code != Code::buffer) index = index + (std::exchange(access.offset, 0) / origin.stride);
    return {
        .code = window.run->code, .operands = {map(origin.memory), index, map(window.run->guard)}, .access = access};
  }

  std::vector<Expr> read(const Window& window) {
    Node node = wide_access(window);
    node.type = word_type(window.size);
    const Expr value = b.add(std::move(node));
    if (window.size <= 4) return {value};
    if (window.size == 8) return {low_word(value), high_word(value)};
    return {b.extract(value, 0), b.extract(value, 1), b.extract(value, 2), b.extract(value, 3)};
  }

  void write(const Window& window) {
    std::vector<Piece> pieces;
    for (const PlacedAccess& access : window.accesses) {
      pieces.push_back({access.offset, access.size, operand(in[access.id], value_operand)});
    }
    const std::vector<Expr> words = pack_words(b, pieces, window.size);
    Expr value = words[0];
    if (window.size == 8) value = join_words(words[0], words[1]);
    if (window.size == 16) value = b.compose(word_type(window.size), {words.begin(), words.end()});
    Node node = wide_access(window);
    node.operands.push_back(value);
    b.add(std::move(node));
  }

  std::vector<AccessRun> runs_;
  std::vector<Window> windows_;
  std::unordered_map<Id, std::size_t> window_of_;
};

}  // namespace

Module coalesce(const Module& module, const Target& target) { return Coalesce(module, target).run(); }

}  // namespace weft::ir
