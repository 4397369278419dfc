#include "trace/tracer.hpp"

#include <fmt/format.h>

#include <atomic>
#include <utility>

#include "weft/error.hpp"

namespace weft::trace {
namespace {

thread_local Tracer* current_tracer = nullptr;
std::atomic<std::uint32_t> traces{0};

}  // namespace

Tracer::Tracer(ir::Interface interface, Where where)
    : builder_(std::move(interface)), serial_(++traces), outer_(std::exchange(current_tracer, this)) {
  builder_.module().sites[0] = {where.file_name(), where.line()};
}

Tracer::~Tracer() { current_tracer = outer_; }

Tracer& Tracer::current() {
  if (current_tracer == nullptr) throw CompileError("a device value is made or used outside any kernel");
  return *current_tracer;
}

void Tracer::at(Where where) {
  std::vector<ir::Site>& sites = builder_.module().sites;
  const auto [entry, is_new] = sites_.try_emplace({where.line(), where.file_name()}, sites.size());
  if (is_new) sites.push_back({where.file_name(), where.line()});
  builder_.set_site(entry->second);
}

ir::Expr Tracer::resolve(Link link) {
  if (link.node == 0) builder_.fail("an empty value is used");
  if (link.trace != serial_) builder_.fail("a value is used outside the kernel that made it");
  if (!builder_.is_visible(link.node)) {
    const ir::Module& module = builder_.module();
    const ir::Node& owner = module[builder_.owner(module[link.node].parent)];
    builder_.fail(fmt::format("a value is used outside its block, the {} at {}; carry it out in a weft::Var",
                              owner.code == ir::Code::loop ? "loop" : "branch", module.sites[owner.site].text()));
  }
  return builder_[link.node];
}

void Tracer::capture_into(std::vector<std::uint32_t>& words, std::size_t first) {
  captured_ = &words;
  first_captured_ = first;
}

ir::Expr Tracer::host_number(Type type, std::uint64_t bits) {
  if (captured_ == nullptr) return builder_.constant(type, bits);
  const std::size_t number = first_captured_ + captured_->size();
  captured_->push_back(static_cast<std::uint32_t>(bits));
  if (type.size() == 8) captured_->push_back(static_cast<std::uint32_t>(bits >> 32));
  return builder_.add({.code = ir::Code::spec, .type = type, .value = number});
}

ir::Expr Tracer::pinned(ir::Expr value) {
  if (captured_ == nullptr || value.node().code != ir::Code::spec || value.node().value < first_captured_) return value;
  const auto words = std::span(*captured_).subspan(value.node().value - first_captured_);
  return builder_.constant(value.type(), words[0] | (value.type().size() == 8 ? std::uint64_t{words[1]} << 32 : 0));
}

void at(Where where) {
  if (current_tracer == nullptr) {
    throw CompileError(
        fmt::format("{}:{}: a device value is made or used outside any kernel", where.file_name(), where.line()));
  }
  current_tracer->at(where);
}

ir::Module trace_kernel(KernelKind kind, FunctionRef<void()> body, const KernelOptions& options, Where where) {
  ir::Interface interface;
  const std::string_view file = where.file_name();
  interface.name = options.name;
  if (interface.name.empty()) interface.name = fmt::format("{}:{}", file.substr(file.rfind('/') + 1), where.line());
  interface.per_item = kind == KernelKind::item;
  interface.fast_math = options.fast_math;
  Tracer tracer(std::move(interface), where);
  body();
  return tracer.builder().finish();
}

}  // namespace weft::trace
