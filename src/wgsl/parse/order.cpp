#include <algorithm>

#include "wgsl/parse/parser.hpp"

namespace weft::wgsl {
namespace {

/// Of a name that the module does not declare.
bool belongs_to_graphics(std::string_view name) {
  constexpr std::array prefixes{"texture_", "dpdx", "dpdy", "fwidth", "rayQuery"};
  constexpr std::array names{"sampler", "sampler_comparison", "binding_array", "acceleration_structure", "ray_query"};
  const bool is_texture_function = name.starts_with("texture") && name.size() > 7 && name[7] >= 'A' && name[7] <= 'Z';
  return is_texture_function || std::ranges::contains(names, name) ||
         std::ranges::any_of(prefixes, [&](const char* prefix) { return name.starts_with(prefix); });
}

void resolve_mentions(Module& module) {
  std::unordered_map<std::string_view, Symbol*> by_name;
  for (Symbol* global : module.globals) {
    if (global->kind == Symbol::assertion) continue;
    const auto [known, is_new] = by_name.emplace(global->name, global);
    if (is_new) continue;
    module.source.fail(global->name, "'{}' is already declared, on line {}", global->name,
                       module.source.line(known->second->name));
  }
  for (const Symbol* global : module.globals) {
    for (Expression* mention : global->mentions) {
      if (const auto found = by_name.find(mention->word); found != by_name.end()) mention->symbol = found->second;
    }
  }
}

void note_graphics(Symbol& global) {
  for (const Expression* mention : global.mentions) {
    if (mention->symbol != nullptr && !mention->symbol->graphics.empty()) {
      global.graphics = mention->symbol->kind == Symbol::variable ? mention->word : mention->symbol->graphics;
      return;
    }
    if (mention->symbol == nullptr && global.graphics.empty() && belongs_to_graphics(mention->word)) {
      global.graphics = mention->word;
    }
  }
}

}  // namespace

// A search with a stack of its own, since a chain of declarations may be as long as the source.
void order_globals(Module& module) {
  resolve_mentions(module);
  enum State : std::uint8_t { unseen, open, placed };
  std::vector<State> states(module.symbols.size());
  std::vector<std::pair<Symbol*, std::size_t>> path;  // Each with its next mention.
  std::vector<Symbol*> ordered;
  const auto enter = [&](Symbol* symbol) {
    if (states[symbol->number] != unseen) return;
    states[symbol->number] = open;
    path.emplace_back(symbol, 0);
  };
  for (Symbol* start : module.globals) {
    for (enter(start); !path.empty();) {
      auto& [symbol, next] = path.back();
      if (next == symbol->mentions.size()) {
        states[symbol->number] = placed;
        note_graphics(*symbol);
        ordered.push_back(symbol);
        path.pop_back();
        continue;
      }
      const Expression& mention = *symbol->mentions[next++];
      if (mention.symbol == nullptr) continue;
      if (states[mention.symbol->number] == open) {
        module.source.fail(mention.word, "'{}' {} itself{}, and WGSL has no recursion", mention.word,
                           mention.symbol->kind == Symbol::function ? "calls" : "is defined by",
                           mention.symbol == symbol ? "" : fmt::format(" through '{}'", symbol->name));
      }
      enter(mention.symbol);
    }
  }
  module.globals = std::move(ordered);
}

}  // namespace weft::wgsl
