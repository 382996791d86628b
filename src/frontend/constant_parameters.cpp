#include "frontend/constant_parameters.h"

#include <clang/AST/DeclCXX.h>
#include <llvm/IR/Module.h>

namespace heddle::frontend {
namespace {

using namespace clang;

bool has_map_inside(const CXXRecordDecl& record) {
  auto has_map = [](QualType type) {
    const CXXRecordDecl* part = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    return part && ((part->getIdentifier() && part->getName() == "CUtensorMap_st") || has_map_inside(*part));
  };
  return llvm::any_of(record.bases(), [&](const CXXBaseSpecifier& base) { return has_map(base.getType()); }) ||
         llvm::any_of(record.fields(), [&](const FieldDecl* field) { return has_map(field->getType()); });
}

}  // namespace

void keep_maps_in_parameters(CodeGenerator& generator) {
  for (llvm::Function& kernel : *generator.GetModule()) {
    if (kernel.getCallingConv() != llvm::CallingConv::PTX_Kernel || kernel.isDeclaration()) continue;
    const auto* source = dyn_cast_or_null<FunctionDecl>(generator.GetDeclForMangledName(kernel.getName()));
    if (!source || !source->getDefinition() || source->getNumParams() != kernel.arg_size()) continue;
    for (auto [argument, parameter] : llvm::zip_equal(kernel.args(), source->getDefinition()->parameters())) {
      const CXXRecordDecl* record = parameter->getType()->getAsCXXRecordDecl();
      if (argument.hasByValAttr() && parameter->getType().isConstQualified() && record && !record->hasMutableFields() &&
          has_map_inside(*record))
        argument.addAttr(llvm::Attribute::get(kernel.getContext(), "nvvm.grid_constant"));
    }
  }
}

}  // namespace heddle::frontend
