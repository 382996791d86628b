// nvcc's rules for variables: `__shared__` objects, `extern` device variables and floating-point constants.
#pragma once

#include <clang/AST/Type.h>

#include <vector>

#include "nvcc/options.h"

namespace clang {
class Sema;
class VarDecl;
}  // namespace clang

namespace heddle::frontend {

class Variables {
 public:
  Variables(clang::Sema& sema, const nvcc::Options& options) : sema_(sema), options_(options) {}

  /// Call before the variable has its initializer.
  void begin_variable(clang::VarDecl* variable);

  /// Call at the marker that follows each `__shared__` declaration.
  void end_shared_declaration();

  /// Call as the parser moves on, so that a local constant is ready by the time of its first use.
  void finish_local_constant();

  /// Call when a declaration is complete or a function has been instantiated.
  void finish_declaration(clang::Decl* declaration) const;

  /// Call at the end of the file, before Sema finishes the translation unit.
  void define_externs() const;
  bool has_externs() const { return !externs_.empty(); }

 private:
  void skip_shared_constructor(clang::VarDecl* variable);
  void complete_shared_types(clang::Decl* declaration) const;

  clang::Sema& sema_;
  const nvcc::Options& options_;
  std::vector<std::pair<clang::VarDecl*, clang::QualType>> disguised_shared_;
  std::vector<clang::VarDecl*> externs_;
  clang::VarDecl* local_constant_ = nullptr;
};

}  // namespace heddle::frontend
