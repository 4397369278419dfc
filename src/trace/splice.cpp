#include "trace/splice.hpp"

#include <algorithm>

namespace weft::trace {
namespace {

class Splicer {
 public:
  Splicer(const ir::Module& module, FunctionRef<ir::Id(const ir::Node&)> input)
      : in_(module), input_(input), mapped_(module.nodes.size()) {
    std::vector<ir::Site>& sites = b_.module().sites;
    for (const ir::Site& site : module.sites) {
      const auto same = [&](const ir::Site& known) { return known.line == site.line && known.file == site.file; };
      sites_.push_back(static_cast<std::uint32_t>(std::ranges::find_if(sites, same) - sites.begin()));
      if (sites_.back() == sites.size()) sites.push_back(site);
    }
  }

  void copy_block(ir::BlockId block) {
    for (const ir::Id id : in_.blocks[block]) {
      b_.set_site(sites_[in_[id].site]);
      mapped_[id] = copy(in_[id]);
    }
  }

  ir::Id map(ir::Id id) {
    return in_[id].code == ir::Code::constant ? b_.constant(in_[id].type, in_[id].value).id : mapped_[id];
  }

 private:
  ir::Id copy(ir::Node node) {
    if (node.code == ir::Code::parameter || node.code == ir::Code::spec) return input_(node);
    if (ir::has_blocks(node.code)) {
      const ir::Id owner = node.code == ir::Code::if_ ? b_.add_if(map(node.operands[0])) : b_.add_loop();
      for (std::size_t which = 0; which < 2; ++which) b_.inside(owner, which, [&] { copy_block(node.blocks[which]); });
      return owner;
    }
    const bool sends = node.code == ir::Code::print || node.code == ir::Code::fault;
    const ir::Message* message = sends ? &in_.messages[in_.operand(node, 0).value] : nullptr;
    for (ir::Id& operand : node.operands) operand = map(operand);
    if (sends) node.operands[0] = b_.u32(b_.add_message(message->format, message->types));
    node.site = 0;
    return b_.add(std::move(node));
  }

  const ir::Module& in_;
  FunctionRef<ir::Id(const ir::Node&)> input_;
  ir::Builder& b_ = builder();
  std::vector<ir::Id> mapped_;
  std::vector<std::uint32_t> sites_;
};

}  // namespace

ir::Id splice(const ir::Module& module, FunctionRef<ir::Id(const ir::Node&)> input, ir::Id result) {
  const std::uint32_t site = builder().site();
  Splicer splicer(module, input);
  splicer.copy_block(ir::root_block);
  builder().set_site(site);
  return result == 0 ? 0 : splicer.map(result);
}

}  // namespace weft::trace
