#include "compiler/coroutine/debug_variables.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "abi/coroutine_abi.h"

namespace heddle::compiler {
namespace {

llvm::DIType* triple_type(llvm::DIBuilder& debug, llvm::DIFile* file) {
  constexpr uint32_t kBits = 32;
  llvm::DIType* word = debug.createBasicType("unsigned int", kBits, llvm::dwarf::DW_ATE_unsigned);
  llvm::SmallVector<llvm::Metadata*> members;
  for (const char* name : {"x", "y", "z"})
    members.push_back(debug.createMemberType(file, name, file, 0, kBits, kBits, kBits * members.size(),
                                             llvm::DINode::FlagZero, word));
  return debug.createStructType(file, "uint3", file, 0, 3 * kBits, kBits, llvm::DINode::FlagZero, nullptr,
                                debug.getOrCreateArray(members));
}

}  // namespace

void add_debug_variables(llvm::Function& function) {
  llvm::DISubprogram* scope = function.getSubprogram();
  if (!scope) return;
  llvm::DIBuilder debug(*function.getParent(), false, scope->getUnit());
  llvm::IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().begin());
  llvm::AllocaInst* thread = builder.CreateAlloca(builder.getPtrTy());
  llvm::Instruction* store = builder.CreateStore(function.getArg(0), thread);

  // Each is a path of fields from the thread, which the debugger follows.
  auto declare = [&](const char* name, std::initializer_list<uint64_t> path) {
    llvm::SmallVector<uint64_t> steps;
    for (uint64_t offset : path) steps.append({llvm::dwarf::DW_OP_deref, llvm::dwarf::DW_OP_plus_uconst, offset});
    llvm::DIFile* file = scope->getFile();
    debug.insertDeclare(thread, debug.createAutoVariable(scope, name, file, scope->getLine(), triple_type(debug, file)),
                        debug.createExpression(steps),
                        llvm::DILocation::get(function.getContext(), scope->getLine(), 0, scope), store->getIterator());
  };
  using namespace abi;
  declare("threadIdx", {offsetof(Thread, index)});
  declare("blockIdx", {offsetof(Thread, block), offsetof(Block, index)});
  declare("blockDim",
          {offsetof(Thread, block), offsetof(Block, worker), offsetof(Worker, launch), offsetof(Launch, block)});
  declare("gridDim",
          {offsetof(Thread, block), offsetof(Block, worker), offsetof(Worker, launch), offsetof(Launch, grid)});
}

}  // namespace heddle::compiler
