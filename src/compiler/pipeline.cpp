#include "compiler/pipeline.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Target/TargetMachine.h>

#include <chrono>
#include <cstdio>

#include "compiler/lower/lower.h"
#include "compiler/target.h"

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

void export_info(llvm::Module& module, const abi::KernelInfo& info, const std::string& trailer) {
  std::string bytes = std::string(reinterpret_cast<const char*>(&info), sizeof info) + trailer;
  llvm::Constant* value = llvm::ConstantDataArray::getString(module.getContext(), bytes);
  llvm::GlobalVariable* symbol = module.getOrInsertGlobal(abi::kInfoSymbol, value->getType());
  symbol->setInitializer(value);
  symbol->setConstant(true);
  symbol->setAlignment(llvm::Align(alignof(abi::KernelInfo)));
}

}  // namespace

Pipeline::Pipeline(const Options& options, const Request& request)
    : options_(options), request_(request), context_(std::make_unique<llvm::LLVMContext>()) {}

Pipeline::~Pipeline() = default;

void Pipeline::step(std::string_view name, const std::function<Status()>& action) {
  if (stopped_ || !status_.ok()) return;
  auto start = std::chrono::steady_clock::now();
  status_ = action();
  std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  if (request_.time_passes) std::fprintf(stderr, "%10.2f ms  %s\n", taken.count(), std::string(name).c_str());
  // Code generation would turn invalid IR into a crash or a wrong result, so its input is always checked.
  if (status_.ok() && module_ && (request_.verify_each || name == "schedule")) status_ = verify(*module_, name);
  stopped_ = name == request_.stop_after;
  passes_ += (passes_.empty() ? "" : ", ") + std::string(name);
}

void Pipeline::lower(const Source& source) {
  step("lower", [&]() -> Status {
    HEDDLE_ASSIGN(target_, create_target(options_));
    const auto* ir = std::get_if<ThreadIrText>(&source);
    HEDDLE_ASSIGN(module_, ir ? parse_thread_ir(ir->text, *context_)
                              : lower_kernel(*std::get<const ptx::Module*>(source), options_, *context_));
    module_->setTargetTriple(target_->getTargetTriple());
    module_->setDataLayout(target_->createDataLayout());
    return {};
  });
}

void Pipeline::run(std::string_view name, Pass& pass) {
  step(name, [&] {
    pass(*module_, options_);
    return Status();
  });
}

void Pipeline::schedule(Scheduler& scheduler, const std::string& trailer) {
  step("schedule", [&]() -> Status {
    HEDDLE_ASSIGN(abi::KernelInfo info, scheduler(*module_->getFunction(kKernelFunction), options_, *target_));
    info.abi_version = options_.abi_version;
    if (options_.explanation && info.scheduler == abi::Scheduler::Coroutine)
      *options_.explanation = std::string("coroutine ") + info.reason + "\n";
    export_info(*module_, info, trailer);
    return {};
  });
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
  step("generate-code", [&] {
    product = generate_code(*module_, *target_, request_.product == Product::Assembly);
    module_.reset();
    return Status();
  });
  if (request_.product == Product::SharedObject) {
    step("link", [&]() -> Status {
      HEDDLE_ASSIGN(product, link_shared_object(product));
      return {};
    });
  }
  HEDDLE_TRY(status_);
  return product;
}

}  // namespace heddle::compiler
