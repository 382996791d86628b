#include "frontend/dialect/execution_spaces.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Sema/Sema.h>

#include "frontend/dialect/sema_hooks.h"

namespace heddle::frontend {
namespace {

using namespace clang;

bool is_explicit_specialization(const FunctionDecl* function) {
  unsigned lists = function->getNumTemplateParameterLists();
  return lists && !function->getDescribedFunctionTemplate() && function->getTemplateParameterList(lists - 1)->empty();
}

/// Host code asks what a functor returns, with decltype or std::invoke_result, and sets constants by `constexpr`
/// functions. clang would find no viable call, so such `__device__` functions pass for ones of both sides.
void show_to_host(FunctionDecl* function) {
  bool is_wanted = function->getOverloadedOperator() == OO_Call || function->isConstexpr();
  if (is_wanted && is_device_only(function) && !in_system_header(function))
    function->addAttr(CUDAHostAttr::CreateImplicit(function->getASTContext()));
}

/// A program written for an older GPU or toolkit defines what that one lacked, such as atomicAdd for double. An
/// `enable_if` makes the program's function a separate overload that wins over Heddle's.
void replace_built_in(FunctionDecl* function, const FunctionDecl* built_in) {
  bool both_for_device = written_space(function).device && written_space(built_in).device;
  if (!both_for_device || !built_in->isDefined() || built_in->isExternC() || isa<CXXMethodDecl>(function)) return;
  if (function->hasAttr<EnableIfAttr>() || function->isTemplated()) return;
  ASTContext& context = function->getASTContext();
  Expr* always = CXXBoolLiteralExpr::Create(context, true, context.BoolTy, function->getLocation());
  function->addAttr(EnableIfAttr::CreateImplicit(context, always, ""));
}

}  // namespace

void ExecutionSpaces::begin_function(FunctionDecl* function) {
  if (isa<CXXDeductionGuideDecl>(function)) {  // clang's guides serve both sides.
    function->dropAttrs<CUDAHostAttr, CUDADeviceAttr>();
    return;
  }
  if (isLambdaCallOperator(function)) {
    check_lambda(cast<CXXMethodDecl>(function));
  } else if (!in_system_header(function)) {
    if (lessons_.has(function->getLocation(), Lesson::HostAndDevice))
      add_space(function, {.host = true, .device = true});
    merge_with_earlier_declarations(function);
  }
  if (function != twin_of_host_function_) show_to_host(function);
  if (function->isTemplated()) template_spaces_[function->getLocation()] = written_space(function);
  if (is_device_only(function)) device_functions_.push_back(function);
}

bool ExecutionSpaces::is_in_device_function(SourceLocation location) const {
  return location.isValid() && llvm::any_of(llvm::reverse(device_functions_), [&](const FunctionDecl* function) {
           return function->doesThisDeclarationHaveABody() &&
                  sema_.SourceMgr.isPointWithin(location, function->getLocation(), function->getEndLoc());
         });
}

void ExecutionSpaces::check_lambda(const CXXMethodDecl* call_operator) const {
  if (options_.extended_lambda || in_system_header(call_operator) || !is_extended_lambda(call_operator)) return;
  report(sema_, DiagnosticIDs::Error, call_operator->getLocation(),
         "a __device__ lambda in host code needs the flag --extended-lambda");
}

void ExecutionSpaces::merge_with_earlier_declarations(FunctionDecl* function) {
  if (function->isInvalidDecl() || function->getType().isNull()) return;
  DeclContext* context = function->getDeclContext()->getRedeclContext();
  if (context->isFunctionOrMethod()) context = context->getEnclosingNamespaceContext();
  std::vector<Space> templates;
  for (NamedDecl* found : context->lookup(function->getDeclName())) {
    FunctionDecl* earlier = found->getAsFunction();
    if (!earlier || earlier->isImplicit() || earlier->isInvalidDecl()) continue;
    if (is_explicit_specialization(function) && earlier->getDescribedFunctionTemplate()) {
      templates.push_back(written_space(earlier));
    } else if (!sema_.IsOverload(function, earlier, /*UseMemberUsingDeclRules=*/false, /*ConsiderCudaAttrs=*/false)) {
      if (in_system_header(earlier)) twin_of_host_function_ = function;
      in_system_header(earlier) ? replace_built_in(function, earlier) : merge(function, earlier);
    }
  }
  if (!templates.empty() && llvm::all_equal(templates) && written_space(function) == Space())
    add_space(function, templates[0]);
}

void ExecutionSpaces::merge(FunctionDecl* function, FunctionDecl* earlier) {
  Space now = written_space(function);
  Space before = written_space(earlier);
  if (before.global && !now.global && !function->getFriendObjectKind())
    report(sema_, DiagnosticIDs::Error, function->getLocation(), "a kernel is redeclared here without __global__");
  if (now == Space()) return add_space(function, before);
  bool was_host = before == Space() || before == Space{.host = true};
  if (now.global || before.global) return;
  // Two definitions, one for each side, are clang's own way to overload, and code written for clang uses it.
  if (before != Space() && now.host != before.host && now.device != before.device && earlier->isDefined()) {
    if (before.device) earlier->dropAttr<CUDAHostAttr>();  // The host has its own, and needs no showing.
    twin_of_host_function_ = function;
    return;
  }
  Space both = {now.host || before.host || was_host, now.device || before.device, false};
  add_space(function, both);
  for (FunctionDecl* declaration : earlier->redecls()) {
    if (both.host && both.device && written_space(declaration) != both)
      lessons_.learn(declaration->getLocation(), Lesson::HostAndDevice);
    add_space(declaration, both);
  }
}

void answer_lambda_traits(TagDecl* tag) {
  auto* trait = dyn_cast<ClassTemplateSpecializationDecl>(tag);
  if (!trait || trait->getName() != "__heddle_extended_lambda") return;
  const CXXRecordDecl* closure = trait->getTemplateArgs()[0].getAsType()->getAsCXXRecordDecl();
  if (!closure || !closure->isLambda() || !is_extended_lambda(closure->getLambdaCallOperator())) return;
  ASTContext& context = tag->getASTContext();
  const char* answer = written_space(closure->getLambdaCallOperator()).host ? "host_and_device" : "device_only";
  auto* enumerator = trait->lookup(&context.Idents.get(answer)).find_first<EnumConstantDecl>();
  llvm::APSInt value = enumerator->getInitVal();
  enumerator->setInitVal(context, ++value);
}

}  // namespace heddle::frontend
