#include "frontend/device_limits.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "support/gpu_models.h"

namespace heddle::frontend {
namespace {

using namespace llvm;

uint64_t size_of(Type* type, const Module& module) { return module.getDataLayout().getTypeAllocSize(type); }

Status check(uint64_t bytes, uint64_t limit, const std::string& owner, const std::string& what,
             const std::string& advice) {
  if (bytes <= limit) return {};
  return Status::error(owner + " has " + std::to_string(bytes) + " bytes of " + what + ", and the limit is " +
                       std::to_string(limit) + "; " + advice);
}

/// Adds the functions that use `value`, directly or through their callees.
void add_users(const Value& value, SmallPtrSetImpl<const Function*>& functions) {
  for (const User* user : value.users()) {
    if (const auto* instruction = dyn_cast<Instruction>(user)) {
      const Function* function = instruction->getFunction();
      if (functions.insert(function).second && function->getCallingConv() != CallingConv::PTX_Kernel)
        add_users(*function, functions);
    } else if (isa<ConstantExpr>(user)) {
      add_users(*user, functions);
    }
  }
}

}  // namespace

Status check_device_limits(const Module& module) {
  uint64_t constant_bytes = 0;
  DenseMap<const Function*, uint64_t> shared_bytes;
  for (const GlobalVariable& variable : module.globals()) {
    if (variable.isDeclaration()) continue;
    uint64_t bytes = size_of(variable.getValueType(), module);
    if (variable.getAddressSpace() == kConstantSpace) constant_bytes += bytes;
    if (variable.getAddressSpace() != kSharedSpace) continue;
    SmallPtrSet<const Function*, 8> users;
    add_users(variable, users);
    for (const Function* user : users) shared_bytes[user] += bytes;
  }
  for (const Function& kernel : module) {
    if (kernel.getCallingConv() != CallingConv::PTX_Kernel) continue;
    std::string name = "kernel `" + demangle(kernel.getName()) + "`";
    HEDDLE_TRY(check(shared_bytes.lookup(&kernel), models::kStaticSharedBytes, name, "static shared memory",
                     "more must be dynamic, and asked for with cudaFuncSetAttribute"));
    uint64_t parameter_bytes = 0;
    for (const Argument& p : kernel.args())
      parameter_bytes += size_of(p.hasByValAttr() ? p.getParamByValType() : p.getType(), module);
    HEDDLE_TRY(check(parameter_bytes, models::kParameterBytes, name, "parameters", "pass a pointer to device memory"));
  }
  return check(constant_bytes, models::kConstantBytes, "the device code", "__constant__ variables",
               "make large tables __device__");
}

Status check_constants_are_not_written(const Module& module) {
  for (const Function& function : module) {
    for (const Instruction& instruction : instructions(function)) {
      const auto* store = dyn_cast<StoreInst>(&instruction);
      const auto* variable =
          store ? dyn_cast<GlobalVariable>(getUnderlyingObject(store->getPointerOperand())) : nullptr;
      if (!variable || variable->getAddressSpace() != kConstantSpace) continue;
      return Status::error("`" + demangle(function.getName()) + "` assigns to __constant__ variable `" +
                           demangle(variable->getName()) + "`; only the host can, with cudaMemcpyToSymbol");
    }
  }
  return {};
}

}  // namespace heddle::frontend
