#pragma once

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/DeclGroup.h>

#include "frontend/dialect/dialect.h"
#include "frontend/pointer_casts.h"

namespace heddle::frontend {

/// Passes what Sema tells a consumer on to the dialect, while that parses.
class DialectConsumer : public clang::ASTConsumer {
 public:
  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group) {
      if (!dialect) continue;
      dialect->finish_declaration(declaration);
      if (declaration->getLangOpts().CUDAIsDevice) trust_pointer_casts(declaration);
    }
    return true;
  }
  void HandleTagDeclDefinition(clang::TagDecl* tag) override {
    if (dialect) dialect->finish_class(tag);
  }
  void HandleInlineFunctionDefinition(clang::FunctionDecl*) override {
    if (dialect) dialect->finish_function();
  }
  void HandleInterestingDecl(clang::DeclGroupRef) override {}  // A precompiled one has been through the dialect.

  Dialect* dialect = nullptr;
};

}  // namespace heddle::frontend
