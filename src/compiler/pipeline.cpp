#include "compiler/pipeline.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Target/TargetMachine.h>

#include <cstdio>
#include <ctime>

#include "abi/quick_abi.h"
#include "compiler/choose_tier.h"
#include "compiler/flush_marks.h"
#include "compiler/link/link.h"
#include "compiler/lower/lower.h"
#include "compiler/quick/quick_code.h"
#include "compiler/target.h"
#include "compiler/thread_ir.h"

namespace heddle::compiler {
namespace {

Result<std::unique_ptr<llvm::Module>> parse_thread_ir(const std::string& text, llvm::LLVMContext& context) {
  llvm::SMDiagnostic problem;
  std::unique_ptr<llvm::Module> module = llvm::parseAssemblyString(text, problem, context);
  if (!module) return Status::error("line " + std::to_string(problem.getLineNo()) + ": " + problem.getMessage().str());
  const llvm::Function* kernel = module->getFunction(kKernelFunction);
  if (!kernel || kernel->isDeclaration()) return Status::error("thread IR must define a function named `kernel`");
  return module;
}

Status verify(const llvm::Module& module, std::string_view pass) {
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  if (!llvm::verifyModule(module, &stream)) return {};
  return Status::error("a bug in Heddle: the IR is invalid after " + std::string(pass) + ": " + problems);
}

template <class Record>
void export_record(llvm::Module& module, const char* name, const Record& record, const std::string& trailer = {}) {
  std::string bytes = std::string(reinterpret_cast<const char*>(&record), sizeof record) + trailer;
  llvm::Constant* value = llvm::ConstantDataArray::getString(module.getContext(), bytes);
  llvm::GlobalVariable* symbol = module.getOrInsertGlobal(name, value->getType());
  symbol->setInitializer(value);
  symbol->setConstant(true);
  symbol->setAlignment(llvm::Align(alignof(Record)));
}

bool has_locked_updates(const llvm::Module& module) {
  return llvm::any_of(module, [](const llvm::Function& function) {
    return llvm::any_of(llvm::instructions(function), llvm::IsaPred<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>);
  });
}

}  // namespace

Pipeline::Pipeline(const Options& options, const Request& request)
    : options_(options), request_(request), context_(std::make_unique<llvm::LLVMContext>()) {}

Pipeline::~Pipeline() = default;

void Pipeline::step(std::string_view name, const std::function<Status()>& action) {
  if (stopped_ || !status_.ok()) return;
  std::clock_t start = std::clock();
  status_ = action();
  double milliseconds = 1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  if (request_.time_passes)
    std::fprintf(stderr, "%10.2f ms  %-20s %8u instructions\n", milliseconds, std::string(name).c_str(),
                 module_ ? module_->getInstructionCount() : 0);
  // Code generation would turn invalid IR into a crash or a wrong result, so its input is always checked.
  if (status_.ok() && module_ && (request_.verify_each || name == "schedule" || name == "make-resumption"))
    status_ = verify(*module_, name);
  stopped_ = name == request_.stop_after;
  passes_ += (passes_.empty() ? "" : ", ") + std::string(name);
}

void Pipeline::lower(const Source& source) {
  step("lower", [&]() -> Status {
    HEDDLE_ASSIGN(target_, create_target(options_, options_.debug ? Effort::None : Effort::Full));
    const auto* ir = std::get_if<ThreadIrText>(&source);
    context_->setDiscardValueNames(!ir && request_.product == Product::SharedObject && request_.stop_after.empty());
    HEDDLE_ASSIGN(module_, ir ? parse_thread_ir(ir->text, *context_)
                              : lower_kernel(*std::get<const ptx::Module*>(source), options_, *context_));
    module_->setTargetTriple(target_->getTargetTriple());
    module_->setDataLayout(target_->createDataLayout());
    declare_flushing_mode(*module_);
    return {};
  });
}

void Pipeline::run(std::string_view name, Pass& pass) {
  step(name, [&] {
    pass(*module_, options_);
    return Status();
  });
}

void Pipeline::run(std::string_view name, FalliblePass& pass) {
  step(name, [&] { return pass(*module_, options_); });
}

void Pipeline::run(std::string_view name, TargetPass& pass) {
  step(name, [&] {
    pass(*module_, *target_);
    return Status();
  });
}

void Pipeline::schedule(Scheduler& scheduler, const std::string& trailer) {
  step("schedule", [&]() -> Status {
    HEDDLE_ASSIGN(abi::KernelInfo info, scheduler(*module_->getFunction(kKernelFunction), options_));
    info.abi_version = options_.abi_version;
    info.spans_cluster = module_->getNamedMetadata(kSpansClusterMetadata) != nullptr;
    info.flushes = module_->getNamedMetadata(kFlushingModeMetadata) != nullptr;
    declare_flushing_mode(*module_);
    if (info.atomics == abi::Atomics::None && has_locked_updates(*module_)) info.atomics = abi::Atomics::Locked;
    if (options_.explanation && info.scheduler == abi::Scheduler::Coroutine)
      *options_.explanation = std::string("coroutine ") + info.reason + "\n";
    export_record(*module_, abi::kInfoSymbol, info, trailer);
    return {};
  });
}

Tier Pipeline::choose_tier() {
  if (status_.ok() && !stopped_) tier_ = compiler::choose_tier(*module_, options_);
  if (request_.tier) *request_.tier = tier_;
  return tier_;
}

Result<std::string> Pipeline::finish() {
  HEDDLE_TRY(status_);
  if (!stopped_ && !request_.stop_after.empty())
    return Status::error("there is no pass `" + request_.stop_after + "` to stop after; the passes are " + passes_);
  std::string product;
  if (stopped_ || request_.product == Product::Llvm) {
    llvm::raw_string_ostream(product) << *module_;
    return product;
  }
  step("generate-code", [&]() -> Status {
    HEDDLE_ASSIGN(product, generate());
    module_.reset();
    return {};
  });
  HEDDLE_TRY(status_);
  return product;
}

Result<std::string> Pipeline::generate() {
  bool assembly = request_.product == Product::Assembly;
  drop_flush_marks(*module_);
  if (tier_ == Tier::Quick) {
    abi::QuickProgram program{.tuning_microseconds = estimate_tuning_microseconds(*module_)};
    if (module_->getFunction(abi::kRunBlocksSymbol)) {
      if (assembly) return Status::error("this kernel's quick code is a table of steps, which has no assembly");
      return make_quick_code(*module_, options_, program.tuning_microseconds);
    }
    export_record(*module_, abi::kQuickSymbol, program);
    HEDDLE_ASSIGN(target_, create_target(options_, Effort::None));
  }
  std::string code = generate_code(*module_, *target_, assembly);
  return assembly ? code : link_shared_object(ObjectCode::read(code));
}

}  // namespace heddle::compiler
