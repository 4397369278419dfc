// Group memory through which elements of several types pass in turn.
#pragma once

#include "algorithms/sort/columns.hpp"

namespace weft::sorting {

/// It has a plane for each word of an element, so that neighbouring slots lie in neighbouring banks.
class Stage {
 public:
  Stage(std::uint32_t slots, std::uint32_t planes)
      : slots_(slots), words_(Shared<std::uint32_t>::uninitialized(slots * planes)) {}

  Ref<std::uint32_t> word(const Count& index) const { return words_.unchecked(index); }

  void put(const Count& slot, Value element) const {
    const std::vector<Value> words = trace::words_of(element);
    for (std::uint32_t i = 0; i < words.size(); ++i) word(slot + (i * slots_)) = Count(words[i]);
  }

  Value get(const Count& slot, Type type) const {
    std::vector<Value> words((type.size() + 3) / 4);
    for (std::uint32_t i = 0; i < words.size(); ++i) words[i] = untyped(word(slot + (i * slots_)));
    return trace::from_words(type, words);
  }

 private:
  std::uint32_t slots_;
  Shared<std::uint32_t> words_;
};

}  // namespace weft::sorting
