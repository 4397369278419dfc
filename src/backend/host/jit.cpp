#include "backend/host/jit.hpp"

#include <fmt/format.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Config/llvm-config.h>

#include <bit>

#include "backend/host/codegen/entry.hpp"
#include "runtime/backend.hpp"
#include "weft/error.hpp"

namespace weft::host {
namespace {

/// Ours is the vectoriser, so LLVM only has to tidy up and choose instructions.
constexpr const char* passes =
    "function(sroa,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,loop-mssa(loop-rotate,licm),"
    "simplifycfg)";
/// Observed kernels spend their time in the observer.
constexpr const char* quick_passes = "function(sroa,early-cse,simplifycfg)";

std::string take(char* message) {
  const Owned<char> owner(message, WEFT_LLVM(DisposeMessage));
  return message != nullptr ? message : "";
}

void check(bool failed, char* message) {
  const std::string text = take(message);
  if (failed) throw Error("LLVM: " + text);
}

void check(LLVMErrorRef error) {
  if (error == nullptr) return;
  const Owned<char> message(WEFT_LLVM(GetErrorMessage)(error), WEFT_LLVM(DisposeErrorMessage));
  throw Error(fmt::format("LLVM: {}", message.get()));
}

struct Cpu {
  std::string name;
  std::string features;
};

/// With its best instruction set, this very CPU.
Cpu cpu_for(const Isa& isa) {
  static const Cpu own = [] {
    Cpu found{take(WEFT_LLVM(GetHostCPUName)()), take(WEFT_LLVM(GetHostCPUFeatures)())};
    // AMD's SSE4a has no AVX encoding, and one such instruction among AVX ones can cost 50 ns.
    if (const std::size_t at = found.features.find("+sse4a"); at != std::string::npos) found.features[at] = '-';
    return found;
  }();
  return isa.name == best_isa().name ? own : Cpu{std::string(isa.cpu), ""};
}

Owned<LLVMOpaqueTargetMachine> machine_for(const Plan& plan) {
  LLVMTargetRef target = nullptr;
  char* message = nullptr;
  const bool failed = WEFT_LLVM(GetTargetFromTriple)(LLVM_HOST_TRIPLE, &target, &message) != 0;
  check(failed, message);
  const Cpu cpu = cpu_for(plan.isa);
  return {WEFT_LLVM(CreateTargetMachine)(target, LLVM_HOST_TRIPLE, cpu.name.c_str(), cpu.features.c_str(),
                                         plan.observed ? LLVMCodeGenLevelNone : LLVMCodeGenLevelLess, LLVMRelocPIC,
                                         LLVMCodeModelSmall),
          WEFT_LLVM(DisposeTargetMachine)};
}

void optimize(LLVMModuleRef code, LLVMTargetMachineRef machine, const char* pipeline) {
  char* message = nullptr;
  const bool broken = WEFT_LLVM(VerifyModule)(code, LLVMReturnStatusAction, &message) != 0;
  check(broken, message);
  const Owned<LLVMOpaquePassBuilderOptions> options(WEFT_LLVM(CreatePassBuilderOptions)(),
                                                    WEFT_LLVM(DisposePassBuilderOptions));
  check(WEFT_LLVM(RunPasses)(code, pipeline, machine, options.get()));
}

std::vector<std::byte> assemble(LLVMModuleRef code, LLVMTargetMachineRef machine) {
  LLVMMemoryBufferRef buffer = nullptr;
  char* message = nullptr;
  const bool failed = WEFT_LLVM(TargetMachineEmitToMemoryBuffer)(machine, code, LLVMObjectFile, &message, &buffer) != 0;
  check(failed, message);
  const Owned<LLVMOpaqueMemoryBuffer> owner(buffer, WEFT_LLVM(DisposeMemoryBuffer));
  const auto* start = reinterpret_cast<const std::byte*>(WEFT_LLVM(GetBufferStart)(buffer));
  return {start, start + WEFT_LLVM(GetBufferSize)(buffer)};
}

Owned<LLVMOrcOpaqueLLJIT> create_jit() {
  LLVMOrcLLJITRef jit = nullptr;
  check(WEFT_LLVM(OrcCreateLLJIT)(&jit, nullptr));
  return {jit, [](LLVMOrcLLJITRef done) { WEFT_LLVM(ConsumeError)(WEFT_LLVM(OrcDisposeLLJIT)(done)); }};
}

}  // namespace

ir::Hash object_key(const ir::Module& module, const Plan& plan) {
  const Cpu cpu = cpu_for(plan.isa);
  return ir::Hasher()
      .add(ir::hash_code(module), plan.lanes, plan.observed)
      .add_text(WEFT_HOST_SOURCES_HASH)
      .add_text(LLVM_VERSION_STRING)
      .add_text(cpu.name)
      .add_text(cpu.features)
      .finish();
}

std::vector<std::byte> compile_object(const ir::Module& module, const Plan& plan) {
  const Owned<LLVMOpaqueTargetMachine> machine = machine_for(plan);
  const Owned<LLVMOpaqueTargetData> layout(WEFT_LLVM(CreateTargetDataLayout)(machine.get()),
                                           WEFT_LLVM(DisposeTargetData));
  const Owned<LLVMOpaqueContext> context(WEFT_LLVM(ContextCreate)(), WEFT_LLVM(ContextDispose));
  LLVMModuleRef code = WEFT_LLVM(ModuleCreateWithNameInContext)("weft", context.get());  // The context owns it.
  WEFT_LLVM(SetTarget)(code, LLVM_HOST_TRIPLE);
  WEFT_LLVM(SetModuleDataLayout)(code, layout.get());

  emit_entry(code, module, plan);
  optimize(code, machine.get(), plan.observed ? quick_passes : passes);
  if (runtime::dumping()) {
    const std::string text = take(WEFT_LLVM(PrintModuleToString)(code));
    runtime::dump(module, "ll", std::as_bytes(std::span(text)));
  }
  std::vector<std::byte> object = assemble(code, machine.get());
  runtime::dump(module, "o", object);
  return object;
}

LinkedCode::LinkedCode(std::span<const std::byte> object) : jit_(create_jit()) {
  LLVMOrcJITDylibRef library = WEFT_LLVM(OrcLLJITGetMainJITDylib)(jit_.get());
  // LLVM turns some loops into calls of memset and memcpy.
  LLVMOrcDefinitionGeneratorRef process = nullptr;
  check(WEFT_LLVM(OrcCreateDynamicLibrarySearchGeneratorForProcess)(
      &process, WEFT_LLVM(OrcLLJITGetGlobalPrefix)(jit_.get()), nullptr, nullptr));
  WEFT_LLVM(OrcJITDylibAddGenerator)(library, process);

  const auto* start = reinterpret_cast<const char*>(object.data());
  check(WEFT_LLVM(OrcLLJITAddObjectFile)(jit_.get(), library,
                                         WEFT_LLVM(CreateMemoryBufferWithMemoryRangeCopy)(start, object.size(), "")));
  LLVMOrcExecutorAddress address = 0;
  check(WEFT_LLVM(OrcLLJITLookup)(jit_.get(), &address, entry_name));
  entry_ = std::bit_cast<Entry>(address);
}

}  // namespace weft::host
