// Listens to the diagnostics for errors that nvcc would not have given.
#pragma once

#include <clang/Basic/Diagnostic.h>

#include "frontend/dialect/execution_spaces.h"
#include "frontend/dialect/lessons.h"

namespace heddle::frontend {

/// After some such errors the syntax tree is as it should be, so they become warnings. The rest teach a lesson.
///
/// While this lives, it stands between Sema and its diagnostics' client. The client's count of errors is the true one.
class Learner : public clang::ForwardingDiagnosticConsumer {
 public:
  Learner(clang::Sema& sema, const nvcc::Options& options, const ExecutionSpaces& spaces, Lessons& lessons);
  ~Learner() override;

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override;

  /// Sema marks a function invalid after its error has been forgiven. Call this before anything can use the function.
  void restore_forgiven_function();

 private:
  bool in_device_code() const;
  bool instantiates_device_code() const;
  bool is_for_host_compiler_alone(const clang::Diagnostic& diagnostic) const;
  bool forgives_non_literal_variable(const clang::Diagnostic& error);
  bool is_forgiven(const clang::Diagnostic& error) const;
  void show(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic, bool starts_message);
  void learn_from_error(const clang::Diagnostic& error);
  void learn_from_note(const clang::Diagnostic& note);
  void learn_of_current_function(Lesson lesson);
  void learn_of_void_pointers(const clang::Diagnostic& error);
  void learn_space_of_template(clang::SourceLocation location);

  clang::Sema& sema_;
  const nvcc::Options& options_;
  const ExecutionSpaces& spaces_;
  Lessons& lessons_;
  const Lessons applied_;  ///< Those that this parse began with.
  clang::DiagnosticConsumer& client_;
  std::unique_ptr<clang::DiagnosticConsumer> owned_client_;
  unsigned last_error_ = 0;  ///< The ID of the error to which notes now belong, or 0.
  clang::SourceLocation last_error_location_;
  clang::FunctionDecl* forgiven_function_ = nullptr;
  bool shows_notes_ = true;
};

}  // namespace heddle::frontend
