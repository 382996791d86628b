// Sema has no hook between reading a declaration's attributes and matching it with earlier declarations, but it does
// apply `#pragma clang attribute` there. So an attribute of our own is pushed for the whole file, and its handler is
// the hook. It stays past the end of the file, where late templates are parsed.
#include "frontend/dialect/sema_hooks.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaCUDA.h>
#include <clang/Sema/TemplateInstCallback.h>
#include <llvm/Support/SaveAndRestore.h>

namespace heddle::frontend {
namespace {

using namespace clang;

constexpr const char* kHookName = "heddle_declaration";

/// The arguments of err_ref_bad_target.
constexpr unsigned kSubjectArgument = 2;
constexpr unsigned kCallerArgument = 3;

/// clang makes the attribute's handler itself, so it cannot be given its listener.
SemaListener* current_listener = nullptr;

struct DeclarationHook : ParsedAttrInfo {
  DeclarationHook() {
    static constexpr Spelling kSpelling = {ParsedAttr::AS_GNU, kHookName};
    Spellings = kSpelling;
  }
  AttrHandling handleDeclAttribute(Sema&, Decl* declaration, const ParsedAttr&) const override {
    if (current_listener) current_listener->begin_declaration(declaration);
    return AttributeApplied;
  }
};

const ParsedAttrInfoRegistry::Add<DeclarationHook> kHookRegistration(kHookName, "");

struct InstantiationHook : TemplateInstantiationCallback {
  using Context = Sema::CodeSynthesisContext;

  static FunctionDecl* function_of(const Context& context) {
    // With arguments, it is only the declaration that deduction makes.
    bool is_of_body = context.Kind == Context::TemplateInstantiation && context.NumTemplateArgs == 0;
    return is_of_body ? dyn_cast_or_null<FunctionDecl>(context.Entity) : nullptr;
  }
  void initialize(const Sema&) override {}
  void finalize(const Sema&) override {}
  void atTemplateBegin(const Sema&, const Context& context) override {
    if (FunctionDecl* function = function_of(context)) current_listener->begin_instantiation(function);
  }
  void atTemplateEnd(const Sema&, const Context& context) override {
    if (FunctionDecl* function = function_of(context)) current_listener->end_instantiation(function);
  }
};

}  // namespace

SemaHooks::SemaHooks(Sema& sema, SemaListener& listener) : sema_(sema) {
  current_listener = &listener;
  IdentifierInfo* name = &sema.Context.Idents.get(kHookName);
  ParsedAttr* hook =
      attribute_pool_.create(name, SourceRange(), AttributeScopeInfo(), nullptr, 0, ParsedAttr::Form::GNU());
  Sema::PragmaAttributeEntry entry = {
      SourceLocation(),
      hook,
      {attr::SubjectMatchRule_function, attr::SubjectMatchRule_variable, attr::SubjectMatchRule_type_alias},
      true};
  sema.PragmaAttributeStack.push_back({SourceLocation(), name, {entry}});
  sema.TemplateInstCallbacks.push_back(std::make_unique<InstantiationHook>());
}

SemaHooks::~SemaHooks() {
  sema_.TemplateInstCallbacks.clear();
  sema_.PragmaAttributeStack.clear();
  current_listener = nullptr;
}

bool is_about_hook(const Diagnostic& diagnostic) {
  return diagnostic.getID() == diag::err_pragma_attribute_no_pop_eof && diagnostic.getLocation().isInvalid();
}

void report(Sema& sema, DiagnosticIDs::Level level, SourceLocation location, StringRef format,
            const NamedDecl* subject) {
  llvm::SaveAndRestore<const Decl*> outside_hook(sema.PragmaAttributeCurrentTargetDecl, nullptr);
  sema.Diags.Report(location, sema.Diags.getDiagnosticIDs()->getCustomDiagID(level, format)) << subject;
}

void forget_errors(DiagnosticsEngine& diagnostics) {
  diagnostics.Reset(/*soft=*/true);
  diagnostics.setLastDiagnosticIgnored(false);
}

void set_late_template_parsing(Sema& sema, bool on) {
  const_cast<LangOptions&>(sema.getLangOpts()).DelayedTemplateParsing = on;
}

bool is_forcing_host_device(Sema& sema) {
  bool forcing = sema.CUDA().PopForceHostDevice();
  if (forcing) sema.CUDA().PushForceHostDevice();
  return forcing;
}

void set_forcing_host_device(Sema& sema, bool on) {
  while (sema.CUDA().PopForceHostDevice()) continue;
  if (on) sema.CUDA().PushForceHostDevice();
}

// Sema treats the variable of Objective-C's `for (x in xs)` so.
void leave_instances_unconstructed(VarDecl* variable) { variable->setObjCForDecl(true); }
bool is_left_unconstructed(const VarDecl* variable) { return variable->isObjCForDecl(); }

void pass_for_undefined(FunctionDecl* function) { function->setWillHaveBody(false); }

void set_kind_of_instance(FunctionDecl* function, TemplateSpecializationKind kind) {
  if (auto* specialization = function->getTemplateSpecializationInfo()) {
    specialization->setTemplateSpecializationKind(kind);
  } else {
    function->getMemberSpecializationInfo()->setTemplateSpecializationKind(kind);
  }
}

void empty_body(const FunctionDecl* pattern) {
  auto* body = dyn_cast_or_null<CompoundStmt>(pattern->getBody());
  if (!body) return;
  for (Stmt*& statement : body->body()) statement = new (pattern->getASTContext()) NullStmt(statement->getBeginLoc());
}

void take_deferred_diagnostics(Sema& sema, DeferredDiagnostics& deferred) {
  for (auto& [function, diagnostics] : sema.DeviceDeferredDiags) llvm::append_range(deferred[function], diagnostics);
  sema.DeviceDeferredDiags.clear();
}

void report_if_emitted(Sema& sema, const DeferredDiagnostics& deferred) {
  for (const auto& [function, diagnostics] : deferred) sema.DeviceDeferredDiags[function] = diagnostics;
  sema.emitDeferredDiags();
}

void forget_functions_to_check(Sema& sema) { sema.DeclsToCheckForDeferredDiags.clear(); }

const NamedDecl* subject_of_wrong_side(const PartialDiagnostic& diagnostic) {
  return reinterpret_cast<const NamedDecl*>(diagnostic.getStorage()->DiagArgumentsVal[kSubjectArgument]);
}

void set_caller_of_wrong_side(Sema& sema, const PartialDiagnostic& diagnostic, const FunctionDecl* caller) {
  diagnostic.getStorage()->DiagArgumentsVal[kCallerArgument] = static_cast<int>(sema.CUDA().IdentifyTarget(caller));
}

}  // namespace heddle::frontend
