#include "frontend/device_code.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/pinned_loads.h"
#include "frontend/check/instrument.h"
#include "frontend/debug_variables.h"
#include "frontend/device_limits.h"
#include "frontend/floating_point.h"
#include "frontend/gpu_tuning.h"
#include "frontend/half_products.h"
#include "frontend/kernel_annotations.h"
#include "frontend/lenience.h"
#include "frontend/local_callees.h"
#include "frontend/matrix_loops.h"
#include "frontend/slow_passes.h"
#include "frontend/union_bytes.h"
#include "frontend/user_lines.h"
#include "frontend/whole_pairs.h"
#include "frontend/wide_copies.h"
#include "frontend/wrapping_indices.h"
#include "nvcc/targets.h"
#include "nvcc/toolkit.h"
#include "ptx/targets.h"
#include "support/gpu_models.h"

namespace heddle::frontend {
namespace {

using namespace llvm;

/// Marks the declarations of host code. A partition survives in bitcode, and means nothing to PTX.
constexpr const char* kHostPartition = "host";

/// LLVM's settings for device code.
constexpr const char* kLlvmFlags[] = {
    // PTX has no library to call for __int128.
    "-expand-div-rem-bits=64",
    "-expand-fp-convert-bits=64",
    "-enable-memcpyopt-without-libcalls",
    // It would undo `keep_vector_stores_whole`.
    "-disable-vector-combine",
    // SimplifyCFG would copy the short piece between two tests of one condition into both arms of the first, and the
    // lanes of a warp would no longer meet for it: `if (lane == 0) *cell = x;  y = *cell;  if (lane == 0) ...`.
    "-simplifycfg-max-small-block-size=0",
    // Like nvcc, unroll fixed-count loops generously: that keeps their arrays in registers.
    "-unroll-threshold=1200",
    "-pragma-unroll-threshold=200000",
    // Other loops stay whole, which suits the CPU. See `tune_for_gpus`.
    "-unroll-runtime=false",
    "-unroll-allow-partial=false",
};

/// LLVM's own limit at -O2, and for `#pragma unroll` too. With it, one of ggml's files of quantized matrix products
/// has 71,000 instructions where it had 179,000, and all later steps take time in proportion.
constexpr const char* kLittleUnrollingFlags[] = {"-unroll-threshold=150", "-pragma-unroll-threshold=150"};

bool unrolls_little(const Options& options) { return options.fast_compile >= nvcc::FastCompile::LittleUnrolling; }

bool is_kernel(const Function& function) { return function.getCallingConv() == CallingConv::PTX_Kernel; }

void fail_with_message(IRBuilder<>& builder, const std::string& message) {
  Module& module = *builder.GetInsertBlock()->getModule();
  Type* pointer = builder.getPtrTy();
  FunctionCallee fail = module.getOrInsertFunction("__assertfail", builder.getVoidTy(), pointer, pointer,
                                                   builder.getInt32Ty(), pointer, builder.getInt64Ty());
  auto text = [&](StringRef value) { return builder.CreateGlobalString(value, "message"); };
  std::string function = demangle(builder.GetInsertBlock()->getParent()->getName());
  builder.CreateCall(fail, {text(message), text(module.getSourceFileName()), builder.getInt32(0), text(function),
                            builder.getInt64(1)});
}

void fail_on_use_of_host_code(GlobalValue& symbol) {
  std::string message = "device code cannot use " + demangle(symbol.getName()) + ", which is host code";
  convertUsersOfConstantsToInstructions({&symbol});
  for (User* user : SmallSetVector<User*, 8>(symbol.user_begin(), symbol.user_end())) {
    auto* instruction = dyn_cast<Instruction>(user);
    auto* call = dyn_cast<CallBase>(user);
    // Taking an address is harmless.
    bool is_call = call && call->getCalledOperand() == &symbol;
    if (!instruction || isa<PHINode>(user) || (isa<Function>(symbol) && !is_call)) continue;
    IRBuilder<> builder(instruction);
    fail_with_message(builder, message);
    builder.CreateIntrinsic(Intrinsic::trap, {});
    if (!is_call) continue;
    if (!call->getType()->isVoidTy()) call->replaceAllUsesWith(PoisonValue::get(call->getType()));
    call->eraseFromParent();
  }
  symbol.replaceAllUsesWith(Constant::getNullValue(symbol.getType()));
  symbol.eraseFromParent();
}

void annotate_as_managed(GlobalValue& variable) {
  LLVMContext& context = variable.getContext();
  Metadata* operands[] = {ValueAsMetadata::get(&variable), MDString::get(context, "managed"),
                          ValueAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), 1))};
  variable.getParent()->getOrInsertNamedMetadata("nvvm.annotations")->addOperand(MDNode::get(context, operands));
}

/// clang puts every `const` variable in constant memory, which is small, and slow when lanes read different elements.
void move_to_global_memory(GlobalVariable& variable) {
  auto* moved =
      new GlobalVariable(*variable.getParent(), variable.getValueType(), variable.isConstant(), variable.getLinkage(),
                         variable.hasInitializer() ? variable.getInitializer() : nullptr, "", &variable,
                         GlobalValue::NotThreadLocal, kGlobalSpace);
  moved->copyAttributesFrom(&variable);
  moved->takeName(&variable);
  variable.replaceAllUsesWith(ConstantExpr::getAddrSpaceCast(moved, variable.getType()));
  variable.eraseFromParent();
}

/// LLVM copies inline assembly unread, so its faults would otherwise wait for the first launch.
Status check_inline_assembly(const std::string& ptx, uint32_t granted) {
  Result<ptx::Module> parsed =
      ptx.find("// begin inline asm") == std::string::npos ? ptx::Module() : ptx::parse_for_own_target(ptx, granted);
  if (parsed.ok()) return {};
  std::string message = parsed.status().message();
  SmallVector<StringRef> lines;
  StringRef(ptx).split(lines, '\n');
  size_t number = 0;
  StringRef rest = message;
  if (!rest.consume_front("line ") || rest.consumeInteger(10, number) || number - 1 >= lines.size())
    return Status::error(message);
  return Status::error("in the PTX `" + lines[number - 1].trim().str() + "`" + rest.str());
}

/// Release 0.1.0 took the instructions of 8.0 for any target, so those only draw a warning. Tells if there are any.
Result<bool> needs_newer_target(const std::string& ptx, const Options& options) {
  // Checked code borrows `cp.async` (cuda_pipeline_primitives.h), and runs only on the CPU.
  Status strict = check_inline_assembly(ptx, options.tool == "check" ? models::kOldestOnCpu : 0);
  if (strict.ok()) return false;
  HEDDLE_TRY(options.warnings_are_errors ? strict : check_inline_assembly(ptx, models::kOldestOnCpu));
  if (!options.no_warnings) errs() << "heddle-nvcc: warning: nvcc would refuse this: " << strict.message() << "\n";
  return true;
}

/// A GPU's driver holds the instructions to the target that the text names.
std::string with_target(std::string ptx, int capability) {
  constexpr std::string_view kDirective = "\n.target sm_";
  size_t at = ptx.find(kDirective) + kDirective.size();
  return ptx.replace(at, ptx.find_first_of(",\n", at) - at, std::to_string(capability));
}

void apply_kernel_flags(Function& kernel, const Options& options) {
  if (options.max_registers && !kernel.hasFnAttribute("nvvm.maxntid") && !kernel.hasFnAttribute("nvvm.maxnreg")) {
    kernel.addFnAttr("nvvm.maxnreg", std::to_string(options.max_registers));
  }
  for (Argument& parameter : kernel.args()) {
    if (options.restrict_kernel_pointers && parameter.getType()->isPointerTy() && !parameter.hasByValAttr()) {
      parameter.addAttr(Attribute::NoAlias);
    }
  }
}

/// The C++ runtime's functions that clang refers to on its own, in virtual tables and for static variables.
void define_language_support(Module& module) {
  for (const char* name : {"__cxa_pure_virtual", "__cxa_deleted_virtual"}) {
    Function* function = module.getFunction(name);
    if (!function || !function->isDeclaration()) continue;
    IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", function));
    builder.CreateIntrinsic(Intrinsic::trap, {});
    builder.CreateUnreachable();
    function->setLinkage(GlobalValue::InternalLinkage);
  }
}

Status link_device_library(Module& module) {
  std::string path = nvcc::home() / "lib/heddle/devicelib.bc";
  SMDiagnostic error;
  std::unique_ptr<Module> library = getLazyIRFileModule(path, error, module.getContext());
  if (!library) return Status::error("cannot read the device library `" + path + "`: " + error.getMessage().str());
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  // A library with flags of its own, but without the program's float modes, would turn those off.
  if (Error failure = library->materializeMetadata()) return Status::error(toString(std::move(failure)));
  if (NamedMDNode* flags = library->getModuleFlagsMetadata()) library->eraseNamedMetadata(flags);
  auto hide = [](Module& linked, const StringSet<>& names) {
    for (StringRef name : names.keys()) {
      auto* symbol = cast<GlobalObject>(linked.getNamedValue(name));
      symbol->setLinkage(GlobalValue::InternalLinkage);
      symbol->setComdat(nullptr);
    }
  };
  if (Linker::linkModules(module, std::move(library), Linker::LinkOnlyNeeded, hide)) {
    return Status::error("cannot link the device library");
  }
  return {};
}

void hide_all_but_kernels(Module& module) {
  for (Function& function : module) {
    if (function.isDeclaration() || is_kernel(function)) continue;
    function.setLinkage(GlobalValue::InternalLinkage);
    function.setComdat(nullptr);
  }
}

std::string ptx_feature(const Options& options) {
  return "+ptx" + std::to_string(nvcc::working_ptx_version(options.target));
}

/// Functions inline into one another only if they are for the same target.
void set_target(Module& module, const Options& options) {
  std::string cpu = options.target.name();
  for (Function& function : module) {
    if (function.isIntrinsic()) continue;
    function.addFnAttr("target-cpu", cpu);
    function.addFnAttr("target-features", ptx_feature(options) + ",+" + cpu);
  }
}

Status set_llvm_flags(const Options& options) {
  std::vector<const char*> arguments = {"heddle-nvcc"};
  append_range(arguments, kLlvmFlags);
  if (unrolls_little(options)) append_range(arguments, kLittleUnrollingFlags);
  for (const std::string& flag : options.llvm_flags) arguments.push_back(flag.c_str());
  std::string error;
  raw_string_ostream stream(error);
  return cl::ParseCommandLineOptions(arguments.size(), arguments.data(), "", &stream) ? Status() : Status::error(error);
}

void optimize(Module& module, TargetMachine& machine, bool for_debugging) {
  PipelineTuningOptions tuning;
  tuning.SLPVectorization = tuning.LoopVectorization = tuning.LoopInterleaving = false;  // Threads are the vectors.
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager call_graph;
  ModuleAnalysisManager modules;
  PassBuilder builder(&machine, tuning);
  keep_long_matrix_loops(builder);
  inline_callees_of_locals(builder);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(call_graph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, call_graph, modules);
  ModulePassManager passes = for_debugging ? builder.buildO0DefaultPipeline(OptimizationLevel::O0)
                                           : builder.buildPerModuleDefaultPipeline(OptimizationLevel::O3);
  passes.addPass(GlobalDCEPass());
  compiler::PinnedLoads pinned(module);
  passes.run(module, modules);
}

/// The driver, or the CPU back end, provides these when it loads the PTX.
bool is_provided_by_loader(const GlobalValue& symbol) {
  StringRef name = symbol.getName();
  return symbol.getAddressSpace() == kSharedSpace || name.starts_with("llvm.") || name.starts_with("cuda") ||
         name.starts_with("__cuda") || name.starts_with("__heddle") ||
         is_contained({"vprintf", "malloc", "free", "__assertfail", "__nvvm_reflect"}, name);
}

Status check_all_defined(Module& module, const Options& options) {
  for (GlobalValue& symbol : module.global_values()) {
    symbol.removeDeadConstantUsers();
    if (!symbol.isDeclaration() || symbol.use_empty()) continue;
    // libcu++ calls such a function to stop the build, and its name says why.
    if (symbol.getName().starts_with("__cuda_ptx_"))
      return Status::error("device code uses `" + symbol.getName().str() + "`, since cuda::ptx lacks that on " +
                           options.target.name() + "; give -arch a target that has it");
    if (is_provided_by_loader(symbol)) continue;
    return Status::error("device code uses `" + demangle(symbol.getName()) + "`, which has no definition" +
                         (options.relocatable ? "" : "; if another file has it, compile both with -rdc=true"));
  }
  return {};
}

Result<std::unique_ptr<TargetMachine>> create_machine(const Module& module, const std::string& cpu,
                                                      const Options& options) {
  std::string error;
  const Target* target = TargetRegistry::lookupTarget(module.getTargetTriple(), error);
  if (!target) return Status::error(error);
  TargetOptions target_options;
  target_options.AllowFPOpFusion = FPOpFusion::Strict;
  target_options.MCOptions.AsmVerbose = true;
  target_options.MCOptions.MCUseDwarfDirectory = MCTargetOptions::DisableDwarfDirectory;
  return std::unique_ptr<TargetMachine>(target->createTargetMachine(
      module.getTargetTriple(), cpu, ptx_feature(options), target_options, Reloc::Static, std::nullopt,
      options.device_debug || unrolls_little(options) ? CodeGenOptLevel::Less : CodeGenOptLevel::Aggressive));
}

std::string print_ptx(Module& module, TargetMachine& machine) {
  hide_wrapping_indices(module);
  SlowPassGate gate(module);
  SmallString<0> ptx;
  raw_svector_ostream stream(ptx);
  legacy::PassManager passes;
  passes.add(new TargetLibraryInfoWrapperPass(module.getTargetTriple()));
  machine.addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::AssemblyFile);
  passes.run(module);
  return std::string(ptx);
}

}  // namespace

Status prepare_device_module(Translation& translation, const Options& options) {
  Module& module = *translation.module;
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    // Dynamic shared memory is declared in many places, and any of them may need it aligned for a vector.
    if (variable.getAddressSpace() == kSharedSpace && variable.isDeclaration())
      variable.setAlignment(std::max(variable.getAlign().valueOrOne(), Align(16)));
    if (variable.getAddressSpace() == kConstantSpace && !is_contained(translation.constant, variable.getName()))
      move_to_global_memory(variable);
  }
  HEDDLE_TRY(apply_kernel_annotations(module, options.target.capability));
  for (const std::string& name : translation.managed) {
    if (!module.getNamedValue(name)->isDeclaration()) annotate_as_managed(*module.getNamedValue(name));
  }
  // Only marked for now: the device library may define the name, as it does sinf.
  for (const std::string& name : translation.other_side) {
    GlobalValue* symbol = module.getNamedValue(name);
    if (!is_provided_by_loader(*symbol)) symbol->setPartition(kHostPartition);
  }
  for (Function& function : module) {
    if (is_kernel(function) && !function.isDeclaration()) apply_kernel_flags(function, options);
  }
  keep_bytes_of_unions(module);
  mark_float_modes(module, options);
  if (options.tool == "check") mark_as_checked(module);
  return check_constants_are_not_written(module);
}

Result<std::string> compile_to_ptx(Module& module, const Options& options, Externals externals, Texts texts) {
  HEDDLE_TRY(set_llvm_flags(options));
  std::string cpu = options.target.name();
  HEDDLE_ASSIGN(auto machine, create_machine(module, cpu, options));

  auto link_library = [&] { return link_device_library(module); };
  if (externals == Externals::Refused && is_checked(module)) hide_all_but_kernels(module);
  HEDDLE_TRY(is_checked(module) ? instrument_device_code(module, link_library) : link_library());
  for (GlobalValue& symbol : make_early_inc_range(module.global_values())) {
    if (symbol.isDeclaration() && symbol.getPartition() == kHostPartition) fail_on_use_of_host_code(symbol);
  }
  define_language_support(module);
  if (externals == Externals::Refused) hide_all_but_kernels(module);
  set_target(module, options);
  spread_denormal_mode(module);
  keep_vector_stores_whole(module);
  saturate_conversions(module);
  optimize(module, *machine, options.device_debug);
  select_conversions(module);
  align_local_arrays(module);
  compare_pointers_as_signed(module);
  widen_small_copies(module);
  make_rounding_explicit(module);
  keep_pairs_whole(module);
  fuse_half_products(module, options.fuse_multiply_add);
  describe_variables(module);
  if (options.tool == "profile") move_to_user_lines(module);
  if (externals == Externals::Refused && options.phase != nvcc::Phase::Ptx)
    HEDDLE_TRY(check_all_defined(module, options));

  HEDDLE_TRY(check_device_limits(module));

  bool is_tuned = texts == Texts::AlsoForGpus && !options.device_debug && options.tool.empty() &&
                  options.fast_compile == nvcc::FastCompile::Off;
  std::unique_ptr<Module> tuned = is_tuned ? CloneModule(module) : nullptr;
  std::string ptx = print_ptx(module, *machine);
  HEDDLE_ASSIGN(bool is_raised, options.phase == nvcc::Phase::Ptx ? false : needs_newer_target(ptx, options));
  auto finish = [&](const std::string& text) { return is_raised ? with_target(text, models::kOldestOnCpu) : text; };
  if (!tuned) return finish(ptx);
  tune_for_gpus(*tuned, *machine);
  HEDDLE_ASSIGN(machine, create_machine(*tuned, cpu, options));  // It reads LLVM's options once.
  return finish(ptx) + '\0' + finish(print_ptx(*tuned, *machine));
}

}  // namespace heddle::frontend
