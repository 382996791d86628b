// nvcc's rules for declaring `__host__` and `__device__` functions, on top of clang's.
#pragma once

#include "frontend/dialect/lessons.h"
#include "frontend/dialect/space.h"
#include "nvcc/options.h"

namespace clang {
class Sema;
}

namespace heddle::frontend {

/// To clang, a function's execution space is part of its signature. To nvcc it is the union of what the declarations
/// say.
class ExecutionSpaces {
 public:
  ExecutionSpaces(clang::Sema& sema, const nvcc::Options& options, Lessons& lessons)
      : sema_(sema), options_(options), lessons_(lessons) {}

  /// Call before Sema compares `function` with earlier declarations.
  void begin_function(clang::FunctionDecl* function);

  /// The space of the template, or member of one, that is declared at `location`.
  Space space_of_template(clang::SourceLocation location) const { return template_spaces_.lookup(location); }

  /// Whether `location` is within a device function that has been parsed.
  bool is_in_device_function(clang::SourceLocation location) const;

 private:
  void check_lambda(const clang::CXXMethodDecl* call_operator) const;
  void merge_with_earlier_declarations(clang::FunctionDecl* function);
  void merge(clang::FunctionDecl* function, clang::FunctionDecl* earlier);

  clang::Sema& sema_;
  const nvcc::Options& options_;
  Lessons& lessons_;
  const clang::FunctionDecl* twin_of_host_function_ = nullptr;  ///< The last one that was declared.
  std::vector<const clang::FunctionDecl*> device_functions_;
  llvm::DenseMap<clang::SourceLocation, Space> template_spaces_;
};

/// Answers the `__nv_is_extended_*` traits, if `tag` is an instance of their class.
void answer_lambda_traits(clang::TagDecl* tag);

}  // namespace heddle::frontend
