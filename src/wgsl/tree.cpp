#include "wgsl/tree.hpp"

#include <algorithm>

#include "wgsl/limits.hpp"

namespace weft::wgsl {

const Attribute* find(const Attributes& attributes, std::string_view name) {
  const auto found = std::ranges::find(attributes, name, &Attribute::name);
  return found == attributes.end() ? nullptr : &*found;
}

std::span<std::uint64_t> Module::new_constant(Span where, std::uint64_t scalars) {
  if (scalars > max_constant_scalars) {
    source.fail(where, "this constant has {} scalars; the limit is {}", scalars, max_constant_scalars);
  }
  source.spend(where, scalars);
  const std::span bits(std::pmr::polymorphic_allocator<std::uint64_t>(&constants).allocate(scalars), scalars);
  std::ranges::fill(bits, 0);
  return bits;
}

std::vector<Symbol*> mentioned_by(Module& module, const Symbol& declaration) {
  std::vector<bool> is_mentioned(module.symbols.size());
  is_mentioned[declaration.number] = true;
  std::vector<Symbol*> found;
  for (auto global = module.globals.rbegin(); global != module.globals.rend(); ++global) {
    if (!is_mentioned[(*global)->number]) continue;
    found.push_back(*global);
    module.source.spend(declaration.name, (*global)->mentions.size());
    for (const Expression* mention : (*global)->mentions) {
      if (mention->symbol != nullptr) is_mentioned[mention->symbol->number] = true;
    }
  }
  module.source.spend(declaration.name, module.symbols.size() / 8);
  std::ranges::reverse(found);
  return found;
}

}  // namespace weft::wgsl
