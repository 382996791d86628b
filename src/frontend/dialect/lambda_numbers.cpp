#include "frontend/dialect/lambda_numbers.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Mangle.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/ADT/SetVector.h>

#include "frontend/dialect/registered_names.h"
#include "frontend/dialect/space.h"

namespace heddle::frontend {
namespace {

using namespace clang;

/// The lambdas of a function in the order of the source, without those inside other lambdas.
std::vector<CXXRecordDecl*> closures_in(const DeclContext* function) {
  std::vector<CXXRecordDecl*> closures;
  for (Decl* declaration : function->noload_decls()) {
    auto* closure = dyn_cast<CXXRecordDecl>(declaration);
    if (closure && closure->isLambda() && closure->isCompleteDefinition()) closures.push_back(closure);
    // Only the host pass has OpenMP's regions.
    if (auto* region = dyn_cast<CapturedDecl>(declaration)) llvm::append_range(closures, closures_in(region));
  }
  return closures;
}

/// An ordinary lambda counts if there is an extended one inside it, since it is part of that one's name.
bool counts(const CXXRecordDecl* closure) {
  const CXXMethodDecl* call_operator = closure->getLambdaCallOperator();
  return is_extended_lambda(call_operator) || llvm::any_of(closures_in(call_operator), counts);
}

void renumber_within(const FunctionDecl* function, unsigned first) {
  std::vector<CXXRecordDecl*> closures = closures_in(function);
  auto counted = static_cast<unsigned>(llvm::count_if(closures, counts));
  if (counted == 0) return;
  unsigned next = first;
  for (CXXRecordDecl* closure : closures) {
    CXXRecordDecl::LambdaNumbering numbering = closure->getLambdaNumbering();
    // The others move up, out of the way.
    numbering.ManglingNumber = counts(closure) ? next++ : numbering.ManglingNumber + first - 1 + counted;
    numbering.DeviceManglingNumber = numbering.ManglingNumber;
    closure->setLambdaNumbering(numbering);
    renumber_within(closure->getLambdaCallOperator(), first);
  }
}

std::string device_name(const NamedDecl* declaration, MangleContext& mangler) {
  std::string name;
  llvm::raw_string_ostream stream(name);
  if (const auto* kernel = dyn_cast<FunctionDecl>(declaration)) {
    mangler.mangleName(GlobalDecl(kernel, KernelReferenceKind::Kernel), stream);
  } else {
    mangler.mangleName(GlobalDecl(cast<VarDecl>(declaration)), stream);
  }
  return name;
}

}  // namespace

void LambdaNumbers::add(const FunctionDecl* function) {
  if (!function->isTemplated() && !isLambdaCallOperator(function) && !is_device_only(function))
    functions_.push_back(function);
}

bool LambdaNumbers::has_extended() const {
  return llvm::any_of(functions_,
                      [](const FunctionDecl* function) { return llvm::any_of(closures_in(function), counts); });
}

void LambdaNumbers::renumber() const {
  for (const FunctionDecl* function : llvm::SetVector<const FunctionDecl*>(llvm::from_range, functions_))
    renumber_within(function, first_);
}

void LambdaNumbers::rename_registrations(CodeGenerator& generator) const {
  if (functions_.empty()) return;
  ASTContext& context = functions_.front()->getASTContext();
  std::unique_ptr<MangleContext> mangler(context.createMangleContext(context.getAuxTargetInfo()));

  // Each with what -rdc adds to the name of a symbol that is local to the file.
  std::vector<std::pair<Registration, std::string>> with_lambdas;
  for (const Registration& registration : registrations_of(generator)) {
    StringRef name = registration.name();
    // `Ul` starts the name of a lambda.
    if (name.starts_with("_Z") && name.contains("Ul") &&
        name.consume_front(device_name(registration.declaration, *mangler)))
      with_lambdas.emplace_back(registration, name);
  }
  if (with_lambdas.empty()) return;
  renumber();
  for (const auto& [registration, suffix] : with_lambdas)
    registration.set_name(device_name(registration.declaration, *mangler) + suffix);
}

}  // namespace heddle::frontend
