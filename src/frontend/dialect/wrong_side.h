// When code may name a function of the other side.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include "frontend/dialect/lessons.h"
#include "frontend/dialect/sema_hooks.h"
#include "nvcc/options.h"

namespace heddle::frontend {

/// To clang, a host function cannot see a device function at all, nor the reverse, and both passes check both sides.
/// To nvcc only a call is a fault, and only in the pass that compiles the caller. A `__host__ __device__` function may
/// even make such a call, as long as it is not reached.
///
/// clang is closest to that within `__host__ __device__` functions: it sees everything, and files wrong-side references
/// for later. So a function with Lesson::NamesOtherSide passes for one while its body is analysed, and the filed faults
/// are judged by nvcc's rules at the end.
class WrongSide {
 public:
  WrongSide(clang::Sema& sema, const nvcc::Options& options, const Lessons& lessons)
      : sema_(sema), options_(options), lessons_(lessons) {}

  /// `#pragma nv_exec_check_disable`: the next function draws no warning.
  void spare_next_function() { spares_next_ = true; }

  void begin_function(clang::FunctionDecl* function);

  /// These enclose the parsing of a body with the lesson, and the instantiation of any body.
  void begin_body(clang::FunctionDecl* function);
  void end_body(clang::FunctionDecl* function);

  /// Call when a declaration is complete or a function has been instantiated.
  void finish_declaration() { take_deferred_diagnostics(sema_, deferred_); }

  /// Call at the end of the file, before Sema finishes the translation unit.
  void finish_parsing();

  /// Call last: reports the faults of the functions that turned out to be needed on this side.
  void report_faults();

 private:
  /// What a function was before its body began.
  struct Original {
    clang::FunctionDecl* function;
    clang::TemplateSpecializationKind kind;
    std::optional<std::vector<clang::Attr*>> spaces;  ///< If it has been given others.
  };

  bool is_tolerated(const clang::FunctionDecl* function, const clang::PartialDiagnosticAt& fault) const;
  void warn_of_host_code(const clang::FunctionDecl* function, clang::SourceLocation location) const;

  clang::Sema& sema_;
  const nvcc::Options& options_;
  const Lessons& lessons_;
  std::vector<Original> open_bodies_;
  llvm::DenseSet<const clang::FunctionDecl*> disguised_;
  llvm::DenseSet<clang::FunctionDecl*> passing_for_inline_;
  llvm::DenseSet<const clang::FunctionDecl*> spared_;
  DeferredDiagnostics deferred_;
  bool spares_next_ = false;
};

}  // namespace heddle::frontend
