#include "runtime/embedded.hpp"

#include <cstring>

namespace weft::runtime {

Embedded::Embedded(const std::shared_ptr<Context>& context, FunctionRef<void()> work)
    : context_(*context), recording_(context, work), mailbox_{recording_.blank_reports(), {}} {
  if (mailbox_.pages.empty()) return;
  mailbox_.flag = context_.allocate(sizeof(std::uint32_t), MemoryKind::host);
  std::memset(mailbox_.flag.location().host(), 0, sizeof(std::uint32_t));
  context_.reports.watch(mailbox_);
}

Embedded::~Embedded() {
  if (mailbox_.flag) context_.reports.forget(mailbox_);
}

void Embedded::add() const { recording_.add_all(mailbox_.pages); }

}  // namespace weft::runtime
