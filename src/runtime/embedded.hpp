// Work that runs inside commands which the user submits, so that the queue never learns when.
#pragma once

#include "runtime/recording.hpp"

namespace weft::runtime {

/// Holds all memory that the work uses.
class Embedded {
 public:
  Embedded(const std::shared_ptr<Context>& context, FunctionRef<void()> work);
  ~Embedded();
  Embedded(const Embedded&) = delete;
  Embedded& operator=(const Embedded&) = delete;

  /// Hands the commands to the back end.
  void add() const;
  /// A word to set to 1 once the host can see what they wrote. It has no block if they report nothing.
  Location flag() const { return mailbox_.flag ? mailbox_.flag.location() : Location(); }

 private:
  Context& context_;
  Recording recording_;
  Mailbox mailbox_;
};

}  // namespace weft::runtime
