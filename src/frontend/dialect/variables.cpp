#include "frontend/dialect/variables.h"

#include <clang/Sema/Sema.h>

#include "frontend/dialect/builtin_variables.h"
#include "frontend/dialect/sema_hooks.h"
#include "frontend/dialect/space.h"

namespace heddle::frontend {
namespace {

using namespace clang;

bool is_real_constant(const VarDecl* variable) {
  QualType type = variable->getType();
  return type.isConstQualified() && !type.isVolatileQualified() && type->isRealFloatingType() &&
         !variable->isStaticDataMember() && !is_written<CUDAConstantAttr>(variable) &&
         !is_written<CUDADeviceAttr>(variable);
}

/// nvcc lets a `const float` be part of a constant expression, as a `const int` can be.
void promote_real_constants(Decl* declaration) {
  if (isa<NamespaceDecl, LinkageSpecDecl>(declaration)) {
    for (Decl* member : cast<DeclContext>(declaration)->noload_decls()) promote_real_constants(member);
  }
  auto* variable = dyn_cast<VarDecl>(declaration);
  if (!variable || variable->isTemplated() || variable->isInvalidDecl() || !variable->hasInit()) return;
  if (is_real_constant(variable) && variable->hasConstantInitialization()) variable->setConstexpr(true);
}

}  // namespace

void Variables::begin_variable(VarDecl* variable) {
  finish_local_constant();
  if (variable->hasAttr<CUDASharedAttr>()) return skip_shared_constructor(variable);
  bool on_device = variable->hasAttr<CUDADeviceAttr>() || variable->hasAttr<CUDAConstantAttr>();
  if (on_device && variable->hasExternalStorage() && variable->isFileVarDecl() && !options_.relocatable &&
      !is_builtin_variable(variable->getName()))
    externs_.push_back(variable);
  if (on_device || !variable->isLocalVarDecl() || !is_device_only(dyn_cast<FunctionDecl>(variable->getDeclContext())))
    return;
  if (is_real_constant(variable)) local_constant_ = variable;
  // clang would have the host construct it.
  bool is_object = sema_.Context.getBaseElementType(variable->getType())->isRecordType() &&
                   !variable->getType().isConstant(sema_.Context);
  if (is_object && variable->isStaticLocal()) write_attribute<CUDADeviceAttr>(variable);
}

void Variables::finish_local_constant() {
  if (!local_constant_ || !local_constant_->hasInit()) return;
  VarDecl* variable = std::exchange(local_constant_, nullptr);
  if (variable->isInvalidDecl() || variable->getInit()->isInstantiationDependent() ||
      !variable->getInit()->isCXX11ConstantExpr(sema_.Context))
    return;
  SmallVector<PartialDiagnosticAt> notes;
  variable->setConstexpr(variable->checkForConstantInitialization(notes));
}

void Variables::finish_declaration(Decl* declaration) const {
  complete_shared_types(declaration);
  promote_real_constants(declaration);
}

/// Without -rdc no other file can define a device variable, so nvcc takes the declaration for a definition.
void Variables::define_externs() const {
  for (VarDecl* variable : externs_) {
    if (variable->hasDefinition() || !variable->isUsed() || variable->getType()->isIncompleteType()) continue;
    variable->setStorageClass(SC_None);
    if (options_.no_warnings) continue;
    report(sema_, options_.warnings_are_errors ? DiagnosticIDs::Error : DiagnosticIDs::Warning, variable->getLocation(),
           "this file gets its own copy of extern %0; to share one, compile with -rdc=true", variable);
  }
}

/// nvcc skips the constructor of a `__shared__` variable, where clang refuses one that does anything. So the variable
/// is an `int` until its declaration ends.
void Variables::skip_shared_constructor(VarDecl* variable) {
  if (variable->hasExternalStorage() || isa<ParmVarDecl>(variable)) return;
  QualType type = variable->getType();
  QualType element = sema_.Context.getBaseElementType(type);
  if (variable->isLocalVarDecl() && variable->isTemplated()) leave_instances_unconstructed(variable);
  if (!element->isRecordType() || type->isDependentType() || !sema_.isCompleteType(variable->getLocation(), type))
    return;
  disguised_shared_.emplace_back(variable, type);
  variable->setType(sema_.Context.IntTy);
}

void Variables::end_shared_declaration() {
  for (auto [variable, type] : std::exchange(disguised_shared_, {})) variable->setType(type);
}

/// What Sema would have done for the instances as it constructed them.
void Variables::complete_shared_types(Decl* declaration) const {
  auto* variable = dyn_cast<VarDecl>(declaration);
  if (variable && is_left_unconstructed(variable) && !variable->isTemplated()) {
    sema_.RequireCompleteType(variable->getLocation(), variable->getType(), diag::err_typecheck_decl_incomplete_type);
  } else if (auto* function = dyn_cast<FunctionDecl>(declaration)) {
    for (Decl* local : function->noload_decls()) complete_shared_types(local);
  }
}

}  // namespace heddle::frontend
