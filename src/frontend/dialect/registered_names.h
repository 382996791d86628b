// The names under which the host pass registers kernels and device variables. They must be those of the device pass.
#pragma once

#include <clang/AST/Decl.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <vector>

namespace heddle::frontend {

/// A call of __cudaRegisterFunction or __cudaRegisterVar.
struct Registration {
  static constexpr unsigned kSymbol = 1;
  static constexpr unsigned kNames[] = {2, 3};

  llvm::StringRef name() const {
    const llvm::Constant* text = llvm::cast<llvm::GlobalVariable>(call->getArgOperand(kNames[0]))->getInitializer();
    return llvm::cast<llvm::ConstantDataArray>(text)->getAsCString();
  }

  void set_name(llvm::StringRef name) const {
    llvm::Constant* text = llvm::ConstantDataArray::getString(call->getContext(), name);
    auto* variable =
        new llvm::GlobalVariable(*call->getModule(), text->getType(), true, llvm::GlobalValue::PrivateLinkage, text);
    for (unsigned argument : kNames) call->setArgOperand(argument, variable);
  }

  llvm::CallBase* call;
  const clang::NamedDecl* declaration;
};

inline std::vector<Registration> registrations_of(clang::CodeGenerator& generator) {
  std::vector<Registration> registrations;
  llvm::Function* registrar = generator.GetModule()->getFunction("__cuda_register_globals");
  if (!registrar) return registrations;
  for (llvm::Instruction& instruction : registrar->front()) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (!call) continue;
    if (const clang::Decl* found =
            generator.GetDeclForMangledName(call->getArgOperand(Registration::kSymbol)->getName()))
      registrations.push_back({call, llvm::cast<clang::NamedDecl>(found)});
  }
  return registrations;
}

}  // namespace heddle::frontend
