#include "frontend/pointer_casts.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>

namespace heddle::frontend {
namespace {

using namespace clang;

/// The variable that an address lies in, if the expression itself shows that.
VarDecl* variable_around(Expr* address) {
  Expr* part = address->IgnoreParenImpCasts();
  if (auto* name = dyn_cast<DeclRefExpr>(part)) {
    auto* variable = dyn_cast<VarDecl>(name->getDecl());
    return variable && variable->hasGlobalStorage() && !variable->getType()->hasPointerRepresentation() ? variable
                                                                                                        : nullptr;
  }
  if (auto* element = dyn_cast<ArraySubscriptExpr>(part)) return variable_around(element->getBase());
  if (auto* member = dyn_cast<MemberExpr>(part)) return variable_around(member->getBase());
  if (auto* sum = dyn_cast<BinaryOperator>(part); sum && sum->isAdditiveOp()) return variable_around(sum->getLHS());
  auto* unary = dyn_cast<UnaryOperator>(part);
  return unary && unary->getOpcode() == UO_AddrOf ? variable_around(unary->getSubExpr()) : nullptr;
}

void trust(ExplicitCastExpr& cast) {
  if (cast.getCastKind() != CK_BitCast || !cast.getType()->isPointerType()) return;
  QualType target = cast.getType()->getPointeeType();
  Expr* address = cast.getSubExpr();
  VarDecl* variable = variable_around(address);
  if (!variable || !target->isObjectType() || target->isIncompleteType()) return;

  ASTContext& context = variable->getASTContext();
  CharUnits alignment = context.getTypeAlignInChars(target);
  if (context.getDeclAlign(variable) < alignment) {
    Expr* bytes = IntegerLiteral::Create(context, llvm::APInt(32, alignment.getQuantity()), context.IntTy, {});
    for (VarDecl* each : variable->redecls()) each->addAttr(AlignedAttr::CreateImplicit(context, true, bytes));
  }
  cast.setSubExpr(UnaryOperator::Create(context, address, UO_Plus, address->getType(), VK_PRValue, OK_Ordinary,
                                        address->getExprLoc(), false, {}));
}

void visit(Stmt* body) {
  llvm::SmallVector<Stmt*> work = {body};
  while (!work.empty()) {
    Stmt* statement = work.pop_back_val();
    if (!statement) continue;
    if (auto* cast = dyn_cast<ExplicitCastExpr>(statement); cast && !cast->isInstantiationDependent()) trust(*cast);
    llvm::append_range(work, statement->children());
  }
}

}  // namespace

void trust_pointer_casts(Decl* declaration) {
  if (declaration->isTemplated() || declaration->isInvalidDecl()) return;
  if (auto* function = dyn_cast<FunctionDecl>(declaration)) {
    if (function->doesThisDeclarationHaveABody()) visit(function->getBody());
  } else if (auto* context = dyn_cast<DeclContext>(declaration)) {
    for (Decl* member : context->noload_decls()) trust_pointer_casts(member);
  }
}

}  // namespace heddle::frontend
