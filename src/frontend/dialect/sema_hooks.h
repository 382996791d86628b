// The ways into clang's parser and Sema that clang does not mean to offer. The rest of the dialect uses the syntax tree
// and these, so a new version of clang should need changes here alone.
#pragma once

#include <clang/Basic/PartialDiagnostic.h>
#include <clang/Sema/ParsedAttr.h>
#include <llvm/ADT/MapVector.h>

#include <vector>

namespace clang {
class FunctionDecl;
class Sema;
class VarDecl;
}  // namespace clang

namespace heddle::frontend {

class SemaListener {
 public:
  virtual ~SemaListener() = default;

  /// A function, variable or typedef has its attributes, and has not yet been compared with earlier declarations.
  virtual void begin_declaration(clang::Decl* declaration) = 0;

  /// These enclose the instantiation of a function's body, and nest.
  virtual void begin_instantiation(clang::FunctionDecl* function) = 0;
  virtual void end_instantiation(clang::FunctionDecl* function) = 0;
};

/// Tells a listener what Sema does. There may be one at a time.
class SemaHooks {
 public:
  SemaHooks(clang::Sema& sema, SemaListener& listener);
  ~SemaHooks();

 private:
  clang::Sema& sema_;
  clang::AttributeFactory attribute_factory_;
  clang::AttributePool attribute_pool_{attribute_factory_};
};

/// Whether this is the complaint, at the end of each file, that the declaration hook is still in place.
bool is_about_hook(const clang::Diagnostic& diagnostic);

/// Reports with no note that names the hook. In `format`, %0 is `subject`.
void report(clang::Sema& sema, clang::DiagnosticIDs::Level level, clang::SourceLocation location,
            llvm::StringRef format, const clang::NamedDecl* subject = nullptr);

/// Lets Sema go on as if it had reported no error so far. The notes of the last one still come.
void forget_errors(clang::DiagnosticsEngine& diagnostics);

/// While this is on, the parser keeps the bodies of function templates until they are instantiated.
void set_late_template_parsing(clang::Sema& sema, bool on);

/// `#pragma clang force_cuda_host_device`, which Sema counts and does not show.
bool is_forcing_host_device(clang::Sema& sema);
void set_forcing_host_device(clang::Sema& sema, bool on);

/// Makes Sema leave the instances of a local variable in a template unconstructed and their types incomplete.
void leave_instances_unconstructed(clang::VarDecl* variable);
bool is_left_unconstructed(const clang::VarDecl* variable);

/// Sema files a fault that matters on only one side, unless it knows that the function will be emitted. It never knows
/// that of a function that has no definition, or of an implicit instance. The first is for a body that is being parsed.
void pass_for_undefined(clang::FunctionDecl* function);
void set_kind_of_instance(clang::FunctionDecl* function, clang::TemplateSpecializationKind kind);

/// Blanks each statement of a template. Sema already holds the body itself when it tells of an instantiation.
void empty_body(const clang::FunctionDecl* pattern);

using DeferredDiagnostics = llvm::MapVector<const clang::FunctionDecl*, std::vector<clang::PartialDiagnosticAt>>;

/// Moves the faults that Sema has filed to `deferred`, so that it does not report them as their functions are used.
void take_deferred_diagnostics(clang::Sema& sema, DeferredDiagnostics& deferred);

/// Reports those of `deferred` that are in functions that this side emits.
void report_if_emitted(clang::Sema& sema, const DeferredDiagnostics& deferred);

/// Sema lists each function that it has parsed for `report_if_emitted`. From a precompiled header, all would be read.
void forget_functions_to_check(clang::Sema& sema);

/// For a reference to the wrong side: what it refers to, and a change of the space in which it says that it is.
const clang::NamedDecl* subject_of_wrong_side(const clang::PartialDiagnostic& diagnostic);
void set_caller_of_wrong_side(clang::Sema& sema, const clang::PartialDiagnostic& diagnostic,
                              const clang::FunctionDecl* caller);

}  // namespace heddle::frontend
