// The entry point for libFuzzer; docs/building.md says how to run it. Any exception but a diagnostic is a finding.
#include <cstdint>

#include "ir/validate.hpp"
#include "weft/error.hpp"
#include "wgsl/compile.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  const std::string_view source(reinterpret_cast<const char*>(bytes), size);
  try {
    const weft::WgslReport report = weft::inspect_wgsl(source);
    if (report.entry_points.empty()) return 0;
    weft::WgslOptions options{.entry_point = report.entry_points[0].name};
    for (const weft::WgslOverride& value : report.entry_points[0].overrides) {
      if (!value.has_default) options.overrides[value.name] = 4;
    }
    const weft::wgsl::Compiled compiled = weft::wgsl::compile(source, options);
    if (!source.contains("subgroupBarrier")) validate(compiled.module, weft::ir::Form::source);
  } catch (const weft::CompileError& error) {
    // The IR's messages have no such word, and the checker should have spoken first.
    if (!std::string_view(error.what()).contains(": error: ")) throw;
  }
  return 0;
}
