#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cstring>

#include "api/wgsl_layout.hpp"
#include "runtime/context.hpp"
#include "weft/error.hpp"
#include "weft/wgsl.hpp"
#include "wgsl/compile.hpp"

namespace weft {

/// Turns the caller's arguments into those of the IR's parameters.
class WgslKernel::Shader {
 public:
  explicit Shader(wgsl::Compiled compiled)
      : entry_point(std::move(compiled.entry_point)),
        warnings(std::move(compiled.warnings)),
        parameters_(compiled.module.parameters),
        passings_(std::move(compiled.passings)),
        accepted_(passings_.size()) {
    kernel = AnyKernel(std::move(compiled.module));
  }

  void launch(const Grid& grid, std::span<const Argument> given) const {
    if (given.size() != passings_.size()) refuse_count(given.size());
    static constexpr std::uint32_t unused = 0;
    std::vector<Argument> arguments(parameters_.size(), unused);
    std::vector<AnySlice> slices(parameters_.size());
    std::vector<std::vector<std::byte>> padded;
    const AnySlice* idle = nullptr;
    for (std::size_t i = 0; i < given.size(); ++i) {
      const AnySlice* slice = given[i].slice;
      if (slice != nullptr && slice->type() == Type::none) refuse(i, "the slice has no buffer");
      if (!passings_[i].is_used) {
        if (slice != nullptr) idle = slice;
      } else if (slice == nullptr) {
        arguments[i] = {parameters_[i].type, host_value(i, given[i], padded)};
      } else {
        check_slice(i, *slice);
        check_overlaps(i, given);
        arguments[i] = slices[i] = main_part(i, *slice);
        if (const std::uint32_t head = passings_[i].head) arguments[head] = slices[head] = part(*slice, 0, head, 1);
      }
    }
    if (idle == nullptr || grid.device) return kernel.launch(grid, arguments);
    Grid placed = grid;
    placed.device = idle->device();
    kernel.launch(placed, arguments);
  }

  AnyKernel kernel;
  WgslEntryPoint entry_point;
  std::vector<std::string> warnings;

 private:
  template <class... T>
  [[noreturn]] void refuse(std::size_t argument, fmt::format_string<T...> format, T&&... values) const {
    throw InvalidArgument(fmt::format("kernel {}: argument {}, for {}: {}", kernel.name(), argument + 1,
                                      to_string(entry_point.bindings[argument]),
                                      fmt::format(format, std::forward<T>(values)...)));
  }

  [[noreturn]] void refuse_count(std::size_t given) const {
    std::vector<std::string> names;
    for (const WgslBinding& binding : entry_point.bindings) names.push_back(to_string(binding));
    throw InvalidArgument(fmt::format("kernel {}: it takes {} arguments, not {}{}{}", kernel.name(), names.size(),
                                      given, names.empty() ? "" : ": one each for ", fmt::join(names, ", ")));
  }

  void check_layout(std::size_t i, Type type, bool is_slice) const {
    const std::uint64_t key = type.hash() + (is_slice ? 0 : 1U << 31);
    if (accepted_[i].load(std::memory_order_relaxed) == key) return;
    const std::string difference =
        (is_slice ? difference_from_elements : difference_from_value)(entry_point.bindings[i], type);
    if (!difference.empty()) refuse(i, "the layouts differ: {}", difference);
    accepted_[i].store(key, std::memory_order_relaxed);
  }

  const void* host_value(std::size_t i, const Argument& argument, std::vector<std::vector<std::byte>>& padded) const {
    const std::size_t bytes = entry_point.bindings[i].fixed_bytes;
    if (argument.view != nullptr || parameters_[i].kind != ParameterKind::value)
      refuse(i, "it needs a buffer or a slice");
    check_layout(i, argument.type, false);
    if (argument.type.size() >= bytes) return argument.value;
    if (is_bytes(argument.type)) refuse(i, "the value has {} bytes, but needs {}", argument.type.size(), bytes);
    // The shader's struct has more padding at its end.
    return std::memcpy(padded.emplace_back(bytes).data(), argument.value, argument.type.size());
  }

  void check_slice(std::size_t i, const AnySlice& slice) const {
    const WgslBinding& binding = entry_point.bindings[i];
    if (parameters_[i].writable && !slice.writable()) refuse(i, "the shader writes to it, but the slice is read-only");
    const std::size_t bytes = slice.capacity_bytes();
    const std::size_t needed = binding.fixed_bytes + binding.stride;
    const bool is_short = bytes < needed && bytes != binding.fixed_bytes;
    // A struct of another layout is likely to be short too, and its layout is the better thing to be told of.
    if (!is_short || slice.type().is_aggregate()) check_layout(i, slice.type(), true);
    if (is_short) refuse(i, "the buffer has {} bytes, but {} needs at least {}", bytes, binding.type_name, needed);
    if (runtime::location_of(slice).address() % binding.type.alignment() != 0) {
      refuse(i, "the slice starts at byte {}, which is not a multiple of {}", slice.byte_offset(),
             binding.type.alignment());
    }
    if (slice.is_counted() && (binding.fixed_bytes != 0 || binding.stride != slice.type().size())) {
      refuse(i, "a counted slice binds only to a run-time array with elements of its own size; pass uncounted()");
    }
  }

  void check_overlaps(std::size_t later, std::span<const Argument> given) const {
    const auto reach = [&](std::size_t i) {
      runtime::Region region = runtime::addresses_of(*given[i].slice);
      if (entry_point.bindings[i].stride == 0) region.end = region.begin + entry_point.bindings[i].fixed_bytes;
      return region;
    };
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      if (given[earlier].slice == nullptr || !passings_[earlier].is_used) continue;
      if ((parameters_[earlier].writable || parameters_[later].writable) && reach(earlier).overlaps(reach(later))) {
        refuse(later, "it overlaps {}, and the shader writes to one of them", to_string(entry_point.bindings[earlier]));
      }
    }
  }

  AnySlice part(const AnySlice& slice, std::size_t offset, std::size_t parameter, std::size_t length) const {
    return {slice.allocation().shared_from_this(), slice.byte_offset() + offset, parameters_[parameter].type, length};
  }

  AnySlice main_part(std::size_t i, const AnySlice& slice) const {
    const WgslBinding& binding = entry_point.bindings[i];
    if (binding.stride == 0) return part(slice, 0, i, 1);
    const AnySlice elements =
        part(slice, binding.fixed_bytes, i, (slice.capacity_bytes() - binding.fixed_bytes) / binding.stride);
    return slice.is_counted() ? elements.first(slice.count()) : elements;
  }

  std::vector<ir::Parameter> parameters_;
  std::vector<wgsl::Passing> passings_;
  mutable std::vector<std::atomic<std::uint64_t>> accepted_;  // By argument: the last C++ type whose layout fitted.
};

WgslKernel::WgslKernel(std::string_view source, const WgslOptions& options)
    : shader_(std::make_shared<Shader>(wgsl::compile(source, options))) {
  std::ranges::copy(shader_->entry_point.threads, grid_.threads.size.begin());
  grid_.threads.dimensions = 3;
}

const WgslKernel::Shader& WgslKernel::shader() const {
  if (!shader_) throw InvalidArgument("this kernel has no source: it was default-constructed or moved from");
  return *shader_;
}

WgslKernel WgslKernel::with(Grid grid) const {
  grid.threads = grid_.threads;
  grid.device = grid_.device;
  WgslKernel copy;
  copy.shader_ = shader_;
  copy.grid_ = std::move(grid);
  return copy;
}

WgslKernel WgslKernel::on(const Device& device) const {
  WgslKernel copy = *this;
  copy.grid_.device = device;
  return copy;
}

void WgslKernel::launch(std::span<const Argument> arguments) const { shader().launch(grid_, arguments); }
void WgslKernel::prepare(const Device& device) const { shader().kernel.prepare(device, grid_, {}); }
const std::string& WgslKernel::name() const { return shader().kernel.name(); }
const WgslEntryPoint& WgslKernel::entry_point() const { return shader().entry_point; }
const std::vector<std::string>& WgslKernel::warnings() const { return shader().warnings; }
std::string WgslKernel::dump() const { return shader().kernel.dump(); }

}  // namespace weft
