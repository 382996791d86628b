// Sema reports a wrong-side call at once if it knows that the caller will be emitted, and otherwise files it. To get
// all of them filed, `__host__ __device__` functions pass for inline while the file is parsed, and explicit instances
// pass for implicit ones.
#include "frontend/dialect/wrong_side.h"

#include <clang/AST/ASTLambda.h>
#include <clang/Sema/Sema.h>

#include "frontend/dialect/space.h"

namespace heddle::frontend {
namespace {

using namespace clang;

void drop_spaces(FunctionDecl* function) { function->dropAttrs<CUDAHostAttr, CUDADeviceAttr, CUDAGlobalAttr>(); }

/// Returns the attributes that it had. `is_device_only` gives the same answer as before.
std::vector<Attr*> pass_for_both_sides(FunctionDecl* function) {
  std::vector<Attr*> spaces;
  llvm::copy_if(function->attrs(), std::back_inserter(spaces),
                llvm::IsaPred<CUDAHostAttr, CUDADeviceAttr, CUDAGlobalAttr>);
  bool on_device = is_device_only(function);
  drop_spaces(function);
  function->addAttr(CUDAHostAttr::CreateImplicit(function->getASTContext()));
  function->addAttr(CUDADeviceAttr::CreateImplicit(function->getASTContext()));
  if (on_device) add_space(function, {.device = true});
  return spaces;
}

/// The code generator would emit a member function that is defined in its class on whichever side refers to it.
void drop_body(const NamedDecl* declaration) {
  const auto* function = dyn_cast<FunctionDecl>(declaration);
  if (function && function->getDefinition()) const_cast<FunctionDecl*>(function->getDefinition())->setBody(nullptr);
}

/// Whether the name at `location` in `statement` is of a function that is not called there.
bool takes_address(const Stmt* statement, SourceLocation location) {
  if (!statement) return false;
  if (const auto* name = dyn_cast<DeclRefExpr>(statement))
    return isa<FunctionDecl>(name->getDecl()) && (name->getLocation() == location || name->getBeginLoc() == location);
  if (const auto* unary = dyn_cast<UnaryOperator>(statement); unary && unary->getOperatorLoc() == location)
    return unary->getOpcode() == UO_AddrOf && unary->getType()->isFunctionPointerType();
  const auto* call = dyn_cast<CallExpr>(statement);
  return llvm::any_of(statement->children(), [&](const Stmt* child) {
    return !(call && child == call->getCallee()) && takes_address(child, location);
  });
}

}  // namespace

void WrongSide::begin_function(FunctionDecl* function) {
  if (std::exchange(spares_next_, false)) spared_.insert(function);
  if (function->hasAttr<CUDAHostAttr>() && written_space(function).device && !function->isInlined() &&
      !function->isTemplated() && !function->isMain() && !isLambdaCallOperator(function)) {
    function->setImplicitlyInline();
    passing_for_inline_.insert(function);
  }
}

void WrongSide::begin_body(FunctionDecl* function) {
  Original& original = open_bodies_.emplace_back(function, function->getTemplateSpecializationKind());
  if (original.kind == TSK_ExplicitInstantiationDefinition) set_kind_of_instance(function, TSK_ImplicitInstantiation);
  if (lessons_.size() == 0 || !lessons_.has(pattern_of(function)->getLocation(), Lesson::NamesOtherSide)) return;
  original.spaces = pass_for_both_sides(function);
  if (!function->isTemplateInstantiation() && !function->isTemplated()) pass_for_undefined(function);
  disguised_.insert(function->getCanonicalDecl());
}

void WrongSide::end_body(FunctionDecl* function) {
  if (open_bodies_.empty() || open_bodies_.back().function != function) return;  // The parser skipped a broken part.
  Original original = std::move(open_bodies_.back());
  open_bodies_.pop_back();
  if (original.kind == TSK_ExplicitInstantiationDefinition) set_kind_of_instance(function, original.kind);
  if (!original.spaces) return;
  drop_spaces(function);
  for (Attr* space : *original.spaces) function->addAttr(space);
}

void WrongSide::finish_parsing() {
  auto is_really_inline = [&](FunctionDecl* f) { return f->isInlined() && !passing_for_inline_.contains(f); };
  for (FunctionDecl* function : passing_for_inline_) {
    if (llvm::none_of(function->redecls(), is_really_inline)) function->setImplicitlyInline(false);
  }
  finish_declaration();
}

void WrongSide::report_faults() {
  finish_declaration();
  bool on_host = !sema_.getLangOpts().CUDAIsDevice;
  DeferredDiagnostics faults;
  for (auto& [function, diagnostics] : deferred_) {
    if (on_host && is_device_only(function)) {
      if (function->hasAttr<CUDAHostAttr>()) drop_body(function);
      continue;
    }
    bool is_disguised = disguised_.contains(function);
    if (is_disguised && !on_host && !is_device_only(function->getMostRecentDecl())) continue;
    bool kept = false;  // A note shares the fate of the error before it.
    for (const PartialDiagnosticAt& fault : diagnostics) {
      const auto& [location, diagnostic] = fault;
      if (!sema_.Diags.getDiagnosticIDs()->isNote(diagnostic.getDiagID())) kept = !is_tolerated(function, fault);
      if (!kept) continue;
      if (is_disguised && diagnostic.getDiagID() == diag::err_ref_bad_target)
        set_caller_of_wrong_side(sema_, diagnostic, function);
      // nvcc checks every host function, and only those device functions that are used.
      if (is_disguised && on_host) {
        diagnostic.Emit(sema_.Diags.Report(location, diagnostic.getDiagID()));
      } else {
        faults[function].push_back(fault);
      }
    }
  }
  report_if_emitted(sema_, faults);
}

bool WrongSide::is_tolerated(const FunctionDecl* function, const PartialDiagnosticAt& fault) const {
  const auto& [location, diagnostic] = fault;
  Space space = written_space(function);
  bool is_host_device = space.host && space.device;
  bool is_instance = function->getTemplateSpecializationKind() != TSK_Undeclared;
  bool is_constexpr = function->isConstexpr() && !isLambdaCallOperator(function);
  bool on_device = sema_.getLangOpts().CUDAIsDevice;
  if (diagnostic.getDiagID() == diag::err_cuda_device_exceptions && is_constexpr && !space.device) return true;
  if (diagnostic.getDiagID() != diag::err_ref_bad_target) return false;
  if (options_.cross_space_calls_are_errors && !is_instance && !spared_.contains(function)) return false;
  if (on_device) {
    // clang gives both sides a member that is defaulted outside its class template.
    bool is_generated = function->isDefaulted() && is_instance;
    if (is_host_device) warn_of_host_code(function, location);
    return is_host_device || is_generated ||
           (is_constexpr && (!space.device || function->getOverloadedOperator() == OO_Call));
  }
  bool tolerated = (is_host_device && is_instance) || takes_address(function->getBody(), location);
  if (tolerated) drop_body(subject_of_wrong_side(diagnostic));
  return tolerated;
}

/// Templates are spared, as libraries spare theirs with `#pragma nv_exec_check_disable`.
void WrongSide::warn_of_host_code(const FunctionDecl* function, SourceLocation location) const {
  if (options_.no_warnings || function->isTemplated() || function->isTemplateInstantiation() ||
      in_system_header(function))
    return;
  if (llvm::any_of(function->redecls(), [&](const FunctionDecl* each) { return spared_.contains(each); })) return;
  report(sema_, options_.warnings_are_errors ? DiagnosticIDs::Error : DiagnosticIDs::Warning, location,
         "__host__ __device__ function %0 uses host code here; a kernel that gets this far will fail", function);
}

}  // namespace heddle::frontend
