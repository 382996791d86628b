#include "frontend/dialect/builtin_variables.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

namespace heddle::frontend {
namespace {

using namespace llvm;

constexpr unsigned kAxes = 3;
constexpr unsigned kAxisBytes = 4;

struct BuiltinVariable {
  StringLiteral name;
  Intrinsic::ID registers[kAxes];
};

#define REGISTERS(name)                                                                \
  {Intrinsic::nvvm_read_ptx_sreg_##name##_x, Intrinsic::nvvm_read_ptx_sreg_##name##_y, \
   Intrinsic::nvvm_read_ptx_sreg_##name##_z}
constexpr BuiltinVariable kBuiltinVariables[] = {{"threadIdx", REGISTERS(tid)},
                                                 {"blockIdx", REGISTERS(ctaid)},
                                                 {"blockDim", REGISTERS(ntid)},
                                                 {"gridDim", REGISTERS(nctaid)}};
#undef REGISTERS

/// `address` is `offset` bytes into the variable.
void replace_loads(Constant* address, int64_t offset, const BuiltinVariable& builtin, const DataLayout& layout) {
  for (User* user : make_early_inc_range(address->users())) {
    auto* load = dyn_cast<LoadInst>(user);
    if (load && load->getType()->isIntegerTy(32) && offset % kAxisBytes == 0 && uint64_t(offset) / kAxisBytes < kAxes) {
      load->replaceAllUsesWith(IRBuilder<>(load).CreateIntrinsic(builtin.registers[offset / kAxisBytes], {}));
      load->eraseFromParent();
    } else if (auto* derived = dyn_cast<ConstantExpr>(user); derived && derived->getType()->isPointerTy()) {
      APInt bytes(layout.getIndexTypeSizeInBits(derived->getType()), 0);
      if (isa<GlobalVariable>(derived->stripAndAccumulateConstantOffsets(layout, bytes, true)))
        replace_loads(derived, bytes.getSExtValue(), builtin, layout);
    }
  }
}

/// Gives each instruction that uses the variable the address that `make` returns for it, and erases the variable.
void replace_address(GlobalVariable& variable, function_ref<Value*(Instruction& user)> make) {
  convertUsersOfConstantsToInstructions({&variable});
  for (Use& use : make_early_inc_range(variable.uses())) {
    if (auto* user = dyn_cast<Instruction>(use.getUser())) use.set(make(*user));
  }
  variable.replaceAllUsesWith(Constant::getNullValue(variable.getType()));
  variable.eraseFromParent();
}

/// A program's own `threadIdx` is a definition, or has a mangled name.
GlobalVariable* find(Module& module, const BuiltinVariable& builtin) {
  GlobalVariable* variable = module.getNamedGlobal(builtin.name);
  return variable && variable->isDeclaration() ? variable : nullptr;
}

Value* make_local_copy(Function& function, const BuiltinVariable& builtin) {
  IRBuilder<> builder(&function.getEntryBlock().front());
  Value* copy = builder.CreateAlloca(ArrayType::get(builder.getInt32Ty(), kAxes));
  for (unsigned axis = 0; axis < kAxes; axis++) {
    builder.CreateStore(builder.CreateIntrinsic(builtin.registers[axis], {}),
                        builder.CreateConstInBoundsGEP1_32(builder.getInt32Ty(), copy, axis));
  }
  return copy;
}

}  // namespace

bool is_builtin_variable(StringRef name) {
  return any_of(kBuiltinVariables, [&](const BuiltinVariable& builtin) { return builtin.name == name; });
}

void read_special_registers(Module& module) {
  for (const BuiltinVariable& builtin : kBuiltinVariables) {
    GlobalVariable* variable = find(module, builtin);
    if (!variable) continue;
    replace_loads(variable, 0, builtin, module.getDataLayout());
    // clang reaches a device variable through a cast to the generic space, where local memory is too.
    auto* generic = new GlobalVariable(module, variable->getValueType(), true, GlobalValue::ExternalLinkage, nullptr);
    variable->replaceAllUsesWith(ConstantExpr::getAddrSpaceCast(generic, variable->getType()));
    variable->eraseFromParent();
    DenseMap<Function*, Value*> copies;
    replace_address(*generic, [&](Instruction& user) {
      Value*& copy = copies[user.getFunction()];
      return copy ? copy : copy = make_local_copy(*user.getFunction(), builtin);
    });
  }
}

std::vector<std::string> replace_builtin_variables_on_host(Module& module) {
  std::vector<std::string> names;
  for (const BuiltinVariable& builtin : kBuiltinVariables) {
    GlobalVariable* variable = find(module, builtin);
    if (!variable) continue;
    names.push_back(("_Z" + Twine(builtin.name.size()) + builtin.name).str());
    FunctionCallee stand_in = module.getOrInsertFunction(names.back(), variable->getType());
    replace_address(*variable, [&](Instruction& user) -> Value* {
      if (isa<PHINode>(user)) return Constant::getNullValue(variable->getType());
      return IRBuilder<>(&user).CreateCall(stand_in);
    });
  }
  return names;
}

}  // namespace heddle::frontend
