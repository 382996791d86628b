#include "frontend/dialect/gxx_names.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Mangle.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "frontend/dialect/registered_names.h"
#include "frontend/dialect/space.h"
#include "nvcc/older_names.h"

namespace heddle::frontend {
namespace {

using namespace clang;

/// `target` is null for that of this pass.
std::string mangle(GlobalDecl function, LangOptions::ClangABI version, const TargetInfo* target = nullptr) {
  ASTContext& context = function.getDecl()->getASTContext();
  auto& language = const_cast<LangOptions&>(context.getLangOpts());
  LangOptions::ClangABI before = language.getClangABICompat();
  language.setClangABICompat(version);
  std::string name;
  llvm::raw_string_ostream stream(name);
  std::unique_ptr<MangleContext>(context.createMangleContext(target))->mangleName(function, stream);
  language.setClangABICompat(before);
  return name;
}

/// Empty if `name` is not the function's as clang mangles it.
std::string gxx_name(const FunctionDecl* function, StringRef name) {
  llvm::SmallVector<GlobalDecl, 2> variants;
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(function)) {
    variants = {GlobalDecl(constructor, Ctor_Complete), GlobalDecl(constructor, Ctor_Base)};
  } else {
    variants = {GlobalDecl(function)};
  }
  for (GlobalDecl variant : variants) {
    if (mangle(variant, LangOptions::ClangABI::Latest) == name) return mangle(variant, LangOptions::ClangABI::Ver17);
  }
  return "";
}

/// Depends on nothing that differs between the passes, so both rename a kernel or neither does.
std::string gxx_kernel_name(const Decl* declaration, StringRef name) {
  const auto* kernel = dyn_cast_or_null<FunctionDecl>(declaration);
  if (!kernel || !kernel->getPrimaryTemplate()) return name.str();
  const TargetInfo* device = kernel->getLangOpts().CUDAIsDevice ? nullptr : kernel->getASTContext().getAuxTargetInfo();
  GlobalDecl on_device(kernel, KernelReferenceKind::Kernel);
  if (mangle(on_device, LangOptions::ClangABI::Latest, device) != name) return name.str();
  return mangle(on_device, LangOptions::ClangABI::Ver17, device);
}

}  // namespace

void use_gxx_kernel_names(CodeGenerator& generator) {
  for (llvm::Function& function : *generator.GetModule()) {
    if (function.getCallingConv() == llvm::CallingConv::PTX_Kernel)
      function.setName(gxx_kernel_name(generator.GetDeclForMangledName(function.getName()), function.getName()));
  }
  for (const Registration& registration : registrations_of(generator)) {
    std::string name = gxx_kernel_name(registration.declaration, registration.name());
    if (name != registration.name()) registration.set_name(name);
  }
}

void use_gxx_names(CodeGenerator& generator) {
  llvm::Module& module = *generator.GetModule();
  std::vector<llvm::GlobalValue*> shared;
  for (llvm::GlobalValue& symbol : module.global_values()) {
    if (!symbol.hasLinkOnceLinkage() && !symbol.hasLocalLinkage()) shared.push_back(&symbol);
  }
  std::string renamed;
  for (llvm::GlobalValue* symbol : shared) {
    std::string clangs = symbol->getName().str();
    const auto* function = dyn_cast_or_null<FunctionDecl>(generator.GetDeclForMangledName(clangs));
    if (!function || !function->getPrimaryTemplate() || is_device_only(function)) continue;
    std::string name = gxx_name(function, clangs);
    if (name.empty() || module.getNamedValue(name)) continue;
    if (symbol->isDeclarationForLinker()) {
      symbol->setName(name);
      llvm::raw_string_ostream(renamed) << nvcc::kOlderName << name << ' ' << clangs << '\n';
    } else {
      // Weak, so that of several files that have the instance, the linker may keep any.
      auto* alias = llvm::GlobalAlias::create(llvm::GlobalValue::WeakODRLinkage, name, symbol);
      alias->setVisibility(symbol->getVisibility());
      // The alias would go with the group if the linker kept an older object's.
      if (auto* object = dyn_cast<llvm::GlobalObject>(symbol)) object->setComdat(nullptr);
    }
  }
  if (!renamed.empty()) llvm::embedBufferInModule(module, llvm::MemoryBufferRef(renamed, ""), ".heddle.older_names");
}

}  // namespace heddle::frontend
