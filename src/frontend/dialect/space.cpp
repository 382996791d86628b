#include "frontend/dialect/space.h"

#include <clang/AST/ASTLambda.h>
#include <clang/Basic/SourceManager.h>

namespace heddle::frontend {

using namespace clang;

Space written_space(const Decl* function) {
  return {is_written<CUDAHostAttr>(function), is_written<CUDADeviceAttr>(function),
          is_written<CUDAGlobalAttr>(function)};
}

void add_space(FunctionDecl* function, Space space) {
  if (space.host) write_attribute<CUDAHostAttr>(function);
  if (space.device) write_attribute<CUDADeviceAttr>(function);
  if (space.global) write_attribute<CUDAGlobalAttr>(function);
}

bool is_device_only(const FunctionDecl* function) {
  Space space = function ? written_space(function) : Space();
  return space.global || (space.device && !space.host);
}

bool host_needs_no_body(const FunctionDecl* function) {
  return is_device_only(function) && !function->isConstexpr() && !isLambdaCallOperator(function) &&
         !function->getDeclaredReturnType()->getContainedDeducedType();
}

bool is_plain_host(const FunctionDecl* function) {
  return !function->hasAttr<CUDADeviceAttr>() && !function->hasAttr<CUDAGlobalAttr>();
}

bool is_extended_lambda(const CXXMethodDecl* call_operator) {
  if (!written_space(call_operator).device) return false;
  for (const DeclContext* context = call_operator->getParent(); context; context = context->getParent()) {
    const auto* function = dyn_cast<FunctionDecl>(context);
    if (!function) continue;
    if (is_device_only(function)) return false;
    if (!isLambdaCallOperator(function)) return true;
  }
  return false;
}

bool in_system_header(const Decl* declaration) {
  return declaration->getASTContext().getSourceManager().isInSystemHeader(declaration->getLocation());
}

const FunctionDecl* pattern_of(const FunctionDecl* function) {
  const FunctionDecl* pattern = function->getTemplateInstantiationPattern();
  return pattern ? pattern : function;
}

}  // namespace heddle::frontend
