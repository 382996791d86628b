// nvcc's dialect of CUDA C++, on top of clang's. docs/dialect.md lists the differences; this folder has a file for each
// way of making them good:
//
//   before the parser    rewrite_tokens, inline_ptx, and apply_lessons for what an earlier parse has taught
//   beside Sema          execution_spaces, wrong_side, variables, and the learner, which hears the errors
//   after the generator  builtin_variables, lambda_numbers, gxx_names
//
// A repair whose meaning depends on types is made beside Sema, or at a place that Sema has pointed out.
#pragma once

#include "frontend/dialect/execution_spaces.h"
#include "frontend/dialect/lambda_numbers.h"
#include "frontend/dialect/sema_hooks.h"
#include "frontend/dialect/variables.h"
#include "frontend/dialect/wrong_side.h"

namespace heddle::frontend {

class Learner;

class Dialect : SemaListener {
 public:
  Dialect(clang::Sema& sema, const nvcc::Options& options, Lessons& lessons, LambdaNumbers& lambdas);

  /// Parses the main file, and tells Sema's consumer of each declaration. Errors may add to the lessons.
  void parse();

  /// Whether all that has been parsed is settled in the syntax tree, so that a later parse can go on from that alone.
  bool leaves_nothing_pending() const;

  /// For the consumer to call when a declaration is complete or a function has been instantiated.
  void finish_declaration(clang::Decl* declaration);

  /// For the consumer to call when a function that is defined in its class has been parsed.
  void finish_function();

  /// For the consumer to call when a class or an enumeration has been defined or instantiated.
  void finish_class(clang::TagDecl* tag) const;

 private:
  void begin_declaration(clang::Decl* declaration) override;
  void begin_instantiation(clang::FunctionDecl* function) override;
  void end_instantiation(clang::FunctionDecl* function) override;
  void reach_marker(const clang::TypedefNameDecl* marker);

  clang::Sema& sema_;
  const nvcc::Options& options_;
  Lessons& lessons_;
  LambdaNumbers& lambdas_;
  ExecutionSpaces spaces_;
  WrongSide wrong_side_;
  Variables variables_;
  const bool empties_device_instances_;
  Learner* learner_ = nullptr;  ///< While it parses.
};

}  // namespace heddle::frontend
