#include "compiler/coroutine/schedule_coroutines.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "compiler/coroutine/debug_variables.h"
#include "compiler/coroutine/fiber_function.h"
#include "compiler/coroutine/place_stops.h"
#include "compiler/thread_ir.h"

namespace heddle::compiler {
namespace {

/// Moves the body of `old` into a function that takes the thread first.
llvm::Function* with_thread_argument(llvm::Function& old) {
  llvm::SmallVector<llvm::Type*> parameters = {llvm::PointerType::getUnqual(old.getContext())};
  llvm::append_range(parameters, old.getFunctionType()->params());
  auto* type = llvm::FunctionType::get(old.getReturnType(), parameters, false);
  llvm::Function* function = llvm::Function::Create(type, llvm::Function::InternalLinkage, "", old.getParent());
  function->takeName(&old);
  function->addFnAttr(llvm::Attribute::NullPointerIsValid);
  function->setDoesNotThrow();
  function->setUWTableKind(llvm::UWTableKind::Default);
  function->setSubprogram(old.getSubprogram());
  function->splice(function->begin(), &old);
  for (llvm::Argument& argument : old.args()) argument.replaceAllUsesWith(function->getArg(argument.getArgNo() + 1));
  return function;
}

void redirect_calls(llvm::Function& old, llvm::Function& function) {
  for (llvm::User* user : llvm::make_early_inc_range(old.users())) {
    auto* call = llvm::cast<llvm::CallInst>(user);
    llvm::SmallVector<llvm::Value*> arguments = {call->getFunction()->getArg(0)};
    llvm::append_range(arguments, call->args());
    auto* replacement = llvm::CallInst::Create(&function, arguments, "", call->getIterator());
    replacement->setDebugLoc(call->getDebugLoc());
    call->replaceAllUsesWith(replacement);
    call->eraseFromParent();
  }
}

/// Returns the functions that have bodies, with the kernel first.
std::vector<llvm::Function*> pass_thread_everywhere(llvm::Function& kernel) {
  std::vector<llvm::Function*> originals = {&kernel};
  for (llvm::Function& function : *kernel.getParent())
    if (&function != &kernel && !function.isDeclaration()) originals.push_back(&function);
  std::vector<llvm::Function*> functions(originals.size());
  llvm::transform(originals, functions.begin(), [](llvm::Function* old) { return with_thread_argument(*old); });
  for (auto [old, function] : llvm::zip(originals, functions)) {
    redirect_calls(*old, *function);
    old->eraseFromParent();
  }
  return functions;
}

/// An upper bound, which costs only address space: every value might get a spill slot of its own.
uint64_t frame_bytes(const llvm::Function& function) {
  uint64_t bytes = 256;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    const llvm::DataLayout& layout = function.getDataLayout();
    if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
      bytes +=
          variable->getAllocationSize(layout).value_or(llvm::TypeSize::getZero()) + 2 * variable->getAlign().value();
    else if (!instruction.getType()->isVoidTy())
      bytes += 2 * std::max<uint64_t>(layout.getTypeAllocSize(instruction.getType()), 8);
  }
  return bytes;
}

}  // namespace

abi::KernelInfo schedule_coroutines(llvm::Function& kernel, const Options& options, std::string_view reason) {
  llvm::Module& module = *kernel.getParent();
  std::vector<llvm::Function*> functions = pass_thread_everywhere(kernel);
  llvm::Function* entry = functions.front();
  entry->setName(abi::kRunThreadSymbol);
  entry->setLinkage(llvm::Function::ExternalLinkage);
  entry->setDSOLocal(true);

  abi::KernelInfo info{
      .abi_version = abi::kKernelAbiVersion, .scheduler = abi::Scheduler::Coroutine, .batch_blocks = 1};
  reason.copy(info.reason, sizeof info.reason - 1);
  Stops stops = place_stops(module);
  for (const auto& [instruction, position] : stops.at)
    info.may_wait |= primitive_of(instruction) == Primitive::Poll || primitive_of(instruction) == Primitive::Pause;
  for (llvm::Function* function : functions) {
    rewrite_for_fiber(*function, stops, function == entry);
    if (options.debug) add_debug_variables(*function);
    info.scratch_bytes += frame_bytes(*function);
  }
  return info;
}

}  // namespace heddle::compiler
