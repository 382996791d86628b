// Sema has no hook between reading a declaration's attributes and matching it with earlier declarations, but it does
// apply `#pragma clang attribute` there. So an attribute of our own is pushed for the whole file, and its handler is
// the hook.
//
// Sema reports a wrong-side call at once if it knows that the caller will be emitted, and otherwise files it in
// DeviceDeferredDiags. To get all of them filed, `__host__ __device__` functions pass for inline while the file is
// parsed. We empty that map as it fills, and hand it back at the end with nvcc's warnings in place of some errors.
#include "frontend/execution_spaces.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Sema/ParsedAttr.h>
#include <clang/Sema/Sema.h>

#include "frontend/rewrite_tokens.h"

namespace heddle::frontend {
namespace {

using namespace clang;
using Space = ExecutionSpaces::Space;

constexpr const char* kHookName = "heddle_declaration";

template <class Attribute>
bool is_written(const Decl* declaration) {
  return llvm::any_of(declaration->specific_attrs<Attribute>(), [](const Attr* a) { return !a->isImplicit(); });
}

Space written_space(const Decl* function) {
  return {is_written<CUDAHostAttr>(function), is_written<CUDADeviceAttr>(function),
          is_written<CUDAGlobalAttr>(function)};
}

template <class Attribute>
void ensure(Decl* declaration, bool wanted) {
  if (wanted && !is_written<Attribute>(declaration)) {
    declaration->dropAttr<Attribute>();
    declaration->addAttr(Attribute::Create(declaration->getASTContext(), declaration->getLocation()));
  }
}

void add_space(FunctionDecl* function, Space space) {
  ensure<CUDAHostAttr>(function, space.host);
  ensure<CUDADeviceAttr>(function, space.device);
  ensure<CUDAGlobalAttr>(function, space.global);
}

bool is_explicit_specialization(const FunctionDecl* function) {
  unsigned lists = function->getNumTemplateParameterLists();
  return lists && !function->getDescribedFunctionTemplate() && function->getTemplateParameterList(lists - 1)->empty();
}

const NamedDecl* callee_of(const PartialDiagnostic& wrong_side) {
  constexpr unsigned kCalleeArgument = 2;
  return reinterpret_cast<const NamedDecl*>(wrong_side.getStorage()->DiagArgumentsVal[kCalleeArgument]);
}

/// The code generator would emit a member function that is defined in its class on whichever side refers to it.
void drop_body(const NamedDecl* declaration) {
  const auto* function = dyn_cast<FunctionDecl>(declaration);
  if (function && function->getDefinition()) const_cast<FunctionDecl*>(function->getDefinition())->setBody(nullptr);
}

/// Whether a lambda is marked for the device and written in a function that the host runs.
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

}  // namespace

bool is_device_only(const FunctionDecl* function) {
  Space space = function ? written_space(function) : Space();
  return space.global || (space.device && !space.host);
}

bool is_plain_host(const FunctionDecl* function) {
  return !function->hasAttr<CUDADeviceAttr>() && !function->hasAttr<CUDAGlobalAttr>();
}

class ExecutionSpaces::State {
 public:
  State(Sema& sema, const nvcc::Options& options, Lessons& lessons)
      : sema_(sema), options_(options), lessons_(lessons) {}

  void push_hook() {
    IdentifierInfo* name = &sema_.Context.Idents.get(kHookName);
    ParsedAttr* hook =
        attribute_pool_.create(name, SourceRange(), AttributeScopeInfo(), nullptr, 0, ParsedAttr::Form::GNU());
    Sema::PragmaAttributeEntry entry = {
        SourceLocation(),
        hook,
        {attr::SubjectMatchRule_function, attr::SubjectMatchRule_variable, attr::SubjectMatchRule_type_alias},
        true};
    sema_.PragmaAttributeStack.push_back({SourceLocation(), name, {entry}});
  }

  void begin_declaration(Decl* declaration) {
    if (auto* variable = dyn_cast<VarDecl>(declaration)) return begin_variable(variable);
    if (auto* alias = dyn_cast<TypedefNameDecl>(declaration)) {
      if (alias->getName() == kEndOfShared) end_shared_declaration();
      return;
    }
    auto* function = cast<FunctionDecl>(declaration);
    if (isLambdaCallOperator(function)) {
      check_lambda(cast<CXXMethodDecl>(function));
      return show_functor_to_host(function);
    }
    if (isa<CXXDeductionGuideDecl>(function)) {  // clang's guides serve both sides.
      function->dropAttrs<CUDAHostAttr, CUDADeviceAttr>();
      return;
    }
    if (!in_system_header(function)) {
      if (lessons_.contains(function->getLocation().getRawEncoding()))
        add_space(function, {.host = true, .device = true});
      merge_with_earlier_declarations(function);
    }
    show_functor_to_host(function);
    Space space = written_space(function);
    if (function->getDescribedFunctionTemplate() && function->getIdentifier())
      template_spaces_[function->getName()] = space;
    if (function->hasAttr<CUDAHostAttr>() && space.device && !function->isInlined() && !function->isTemplated() &&
        !function->isMain()) {
      function->setImplicitlyInline();
      passing_for_inline_.insert(function);
    }
  }

  Space space_of_template(StringRef name) const { return template_spaces_.lookup(name); }

  void finish_declaration(Decl* declaration) {
    for (auto& [function, diagnostics] : sema_.DeviceDeferredDiags)
      llvm::append_range(deferred_[function], diagnostics);
    sema_.DeviceDeferredDiags.clear();
    if (has_shared_in_template_) complete_shared_types(declaration);
    promote_real_constants(declaration);
  }

  void finish_class(TagDecl* tag) const {
    auto* trait = dyn_cast<ClassTemplateSpecializationDecl>(tag);
    if (!trait || trait->getName() != "__heddle_extended_lambda") return;
    const CXXRecordDecl* closure = trait->getTemplateArgs()[0].getAsType()->getAsCXXRecordDecl();
    if (!closure || !closure->isLambda() || !is_extended_lambda(closure->getLambdaCallOperator())) return;
    const char* answer = written_space(closure->getLambdaCallOperator()).host ? "host_and_device" : "device_only";
    auto* enumerator = trait->lookup(&sema_.Context.Idents.get(answer)).find_first<EnumConstantDecl>();
    llvm::APSInt value = enumerator->getInitVal();
    enumerator->setInitVal(sema_.Context, ++value);
  }

  void finish_parsing() {
    sema_.PragmaAttributeStack.erase(sema_.PragmaAttributeStack.begin());
    define_externs();
    auto is_really_inline = [&](FunctionDecl* f) { return f->isInlined() && !passing_for_inline_.contains(f); };
    for (FunctionDecl* function : passing_for_inline_) {
      if (llvm::none_of(function->redecls(), is_really_inline)) function->setImplicitlyInline(false);
    }
    finish_declaration(nullptr);
  }

  void report_deferred_diagnostics() {
    finish_declaration(nullptr);
    for (auto& [function, diagnostics] : deferred_) {
      bool on_host = !sema_.getLangOpts().CUDAIsDevice;
      if (on_host && is_device_only(function) && function->hasAttr<CUDAHostAttr>()) {
        drop_body(function);
        continue;
      }
      bool kept = false;  // A note shares the fate of the error before it.
      for (const auto& [location, diagnostic] : diagnostics) {
        if (!sema_.Diags.getDiagnosticIDs()->isNote(diagnostic.getDiagID())) {
          kept = !is_tolerated(function, diagnostic);
          if (!kept) on_host ? drop_body(callee_of(diagnostic)) : warn_of_wrong_side(function, location);
        }
        if (kept) sema_.DeviceDeferredDiags[function].emplace_back(location, diagnostic);
      }
    }
    sema_.emitDeferredDiags();
  }

 private:
  bool in_system_header(const Decl* declaration) const {
    return sema_.SourceMgr.isInSystemHeader(declaration->getLocation());
  }

  void report_error(SourceLocation location, StringRef text) const {
    const Decl* applying_to =
        std::exchange(sema_.PragmaAttributeCurrentTargetDecl, nullptr);  // Else a note names the hook.
    sema_.Diags.Report(location, sema_.Diags.getCustomDiagID(DiagnosticsEngine::Error, "%0")) << text;
    sema_.PragmaAttributeCurrentTargetDecl = applying_to;
  }

  /// Host code asks what a functor returns, with decltype or std::invoke_result, and clang would find no viable call.
  /// So a `__device__` call operator passes for one of both sides. Its host body is discarded.
  void show_functor_to_host(FunctionDecl* function) const {
    if (function->getOverloadedOperator() != OO_Call || !is_device_only(function) || in_system_header(function)) return;
    function->addAttr(CUDAHostAttr::CreateImplicit(sema_.Context));
  }

  void check_lambda(const CXXMethodDecl* call_operator) const {
    if (!options_.extended_lambda && !in_system_header(call_operator) && is_extended_lambda(call_operator)) {
      report_error(call_operator->getLocation(), "a __device__ lambda in host code needs the flag --extended-lambda");
    }
  }

  void merge_with_earlier_declarations(FunctionDecl* function) {
    if (function->isInvalidDecl() || function->getType().isNull()) return;
    DeclContext* context = function->getDeclContext()->getRedeclContext();
    if (context->isFunctionOrMethod()) context = context->getEnclosingNamespaceContext();
    std::vector<Space> templates;
    for (NamedDecl* found : context->lookup(function->getDeclName())) {
      FunctionDecl* earlier = found->getAsFunction();
      if (!earlier || earlier->isImplicit() || earlier->isInvalidDecl()) continue;
      if (is_explicit_specialization(function) && earlier->getDescribedFunctionTemplate()) {
        templates.push_back(written_space(earlier));
      } else if (!sema_.IsOverload(function, earlier, /*UseMemberUsingDeclRules=*/false, /*ConsiderCudaAttrs=*/false)) {
        in_system_header(earlier) ? replace_built_in(function, earlier) : merge(function, earlier);
      }
    }
    if (!templates.empty() && llvm::all_equal(templates) && written_space(function) == Space())
      add_space(function, templates[0]);
  }

  void merge(FunctionDecl* function, FunctionDecl* earlier) {
    Space now = written_space(function);
    Space before = written_space(earlier);
    if (before.global && !now.global && !function->getFriendObjectKind()) {
      report_error(function->getLocation(), "a kernel is redeclared here without __global__");
    }
    if (now == Space()) return add_space(function, before);
    bool was_host = before == Space() || before == Space{.host = true};
    if (now.global || before.global) return;
    // Two definitions, one for each side, are clang's own way to overload, and code written for clang uses it.
    if (before != Space() && now.host != before.host && now.device != before.device && earlier->isDefined()) return;
    Space both = {now.host || before.host || was_host, now.device || before.device, false};
    add_space(function, both);
    for (FunctionDecl* declaration : earlier->redecls()) {
      if (both.host && both.device && written_space(declaration) != both)
        lessons_[declaration->getLocation().getRawEncoding()] = Lesson::HostAndDevice;
      add_space(declaration, both);
    }
  }

  /// A program written for an older GPU or toolkit defines what that one lacked, such as atomicAdd for double. An
  /// `enable_if` makes the program's function a separate overload that wins over Heddle's.
  void replace_built_in(FunctionDecl* function, const FunctionDecl* built_in) const {
    bool both_for_device = written_space(function).device && written_space(built_in).device;
    if (!both_for_device || !built_in->isDefined() || built_in->isExternC() || isa<CXXMethodDecl>(function)) return;
    if (function->hasAttr<EnableIfAttr>() || function->isTemplated()) return;
    ASTContext& context = sema_.Context;
    Expr* always = CXXBoolLiteralExpr::Create(context, true, context.BoolTy, function->getLocation());
    function->addAttr(EnableIfAttr::CreateImplicit(context, always, ""));
  }

  void begin_variable(VarDecl* variable) {
    skip_shared_constructor(variable);
    if (variable->hasAttr<CUDASharedAttr>()) return;
    bool on_device = variable->hasAttr<CUDADeviceAttr>() || variable->hasAttr<CUDAConstantAttr>();
    if (on_device && variable->hasExternalStorage() && variable->isFileVarDecl() && !options_.relocatable)
      externs_.push_back(variable);
    // clang would have the host construct it.
    bool is_object = sema_.Context.getBaseElementType(variable->getType())->isRecordType() &&
                     !variable->getType().isConstant(sema_.Context);
    if (!on_device && is_object && variable->isStaticLocal() &&
        is_device_only(dyn_cast<FunctionDecl>(variable->getDeclContext()))) {
      ensure<CUDADeviceAttr>(variable, true);
    }
  }

  /// Without -rdc no other file can define a device variable, so nvcc takes the declaration for a definition.
  void define_externs() const {
    for (VarDecl* variable : externs_) {
      if (variable->hasDefinition() || !variable->isUsed() || variable->getType()->isIncompleteType()) continue;
      variable->setStorageClass(SC_None);
      warn(variable->getLocation(), "this file gets its own copy of extern %0; to share one, compile with -rdc=true",
           variable);
    }
  }

  /// nvcc lets a `const float` be part of a constant expression, as a `const int` can be.
  static void promote_real_constants(Decl* declaration) {
    if (isa_and_nonnull<NamespaceDecl, LinkageSpecDecl>(declaration)) {
      for (Decl* member : cast<DeclContext>(declaration)->noload_decls()) promote_real_constants(member);
    }
    auto* variable = dyn_cast_or_null<VarDecl>(declaration);
    if (!variable || variable->isTemplated() || variable->isInvalidDecl() || !variable->hasInit()) return;
    QualType type = variable->getType();
    bool is_real_constant = type.isConstQualified() && !type.isVolatileQualified() && type->isRealFloatingType();
    if (is_real_constant && !variable->isStaticDataMember() && !is_written<CUDAConstantAttr>(variable) &&
        !is_written<CUDADeviceAttr>(variable) && variable->hasConstantInitialization()) {
      variable->setConstexpr(true);
    }
  }

  /// nvcc skips the constructor of a `__shared__` variable, where clang refuses one that does anything. So the variable
  /// is an `int` until its declaration ends, and its instances pass for loop variables, which Sema leaves unset.
  void skip_shared_constructor(VarDecl* variable) {
    if (!variable->hasAttr<CUDASharedAttr>() || variable->hasExternalStorage() || isa<ParmVarDecl>(variable)) return;
    QualType type = variable->getType();
    QualType element = sema_.Context.getBaseElementType(type);
    if (variable->isLocalVarDecl() && variable->isTemplated()) {
      variable->setObjCForDecl(true);
      has_shared_in_template_ = true;
    }
    if (!element->isRecordType() || type->isDependentType() || !sema_.isCompleteType(variable->getLocation(), type))
      return;
    disguised_shared_.emplace_back(variable, type);
    variable->setType(sema_.Context.IntTy);
  }

  void end_shared_declaration() {
    for (auto [variable, type] : std::exchange(disguised_shared_, {})) variable->setType(type);
  }

  /// What Sema would have done for the instances as it constructed them.
  void complete_shared_types(Decl* declaration) const {
    auto* variable = dyn_cast_or_null<VarDecl>(declaration);
    if (variable && variable->isObjCForDecl() && !variable->isTemplated()) {
      sema_.RequireCompleteType(variable->getLocation(), variable->getType(), diag::err_typecheck_decl_incomplete_type);
    } else if (auto* function = dyn_cast_or_null<FunctionDecl>(declaration)) {
      for (Decl* local : function->noload_decls()) complete_shared_types(local);
    }
  }

  bool is_tolerated(const FunctionDecl* function, const PartialDiagnostic& diagnostic) const {
    if (diagnostic.getDiagID() != diag::err_ref_bad_target) return false;
    Space space = written_space(function);
    bool is_host_device = space.host && space.device;
    bool is_instance = function->isTemplateInstantiation();
    if (options_.cross_space_calls_are_errors && !is_instance) return false;
    if (sema_.getLangOpts().CUDAIsDevice)
      return is_host_device || (function->isConstexpr() && !isLambdaCallOperator(function));
    // To nvcc threadIdx is a variable, which host code may name. Here it is read by static member functions.
    const auto* owner = dyn_cast<CXXRecordDecl>(callee_of(diagnostic)->getDeclContext());
    return is_host_device &&
           (is_instance || (owner && owner->getIdentifier() && owner->getName().starts_with("__heddle_")));
  }

  /// Templates are spared, as libraries spare theirs with `#pragma nv_exec_check_disable`.
  void warn_of_wrong_side(const FunctionDecl* function, SourceLocation location) const {
    if (function->isTemplateInstantiation() || !written_space(function).device || in_system_header(function)) return;
    warn(location, "__host__ __device__ function %0 uses host code here; a kernel that gets this far will fail",
         function);
  }

  void warn(SourceLocation location, StringRef format, const NamedDecl* subject) const {
    if (options_.no_warnings) return;
    auto level = options_.warnings_are_errors ? DiagnosticIDs::Error : DiagnosticIDs::Warning;
    sema_.Diags.Report(location, sema_.Diags.getDiagnosticIDs()->getCustomDiagID(level, format)) << subject;
  }

  Sema& sema_;
  const nvcc::Options& options_;
  Lessons& lessons_;
  AttributeFactory attribute_factory_;
  AttributePool attribute_pool_{attribute_factory_};
  llvm::StringMap<Space> template_spaces_;
  llvm::DenseSet<FunctionDecl*> passing_for_inline_;
  llvm::MapVector<const FunctionDecl*, std::vector<PartialDiagnosticAt>> deferred_;
  std::vector<std::pair<VarDecl*, QualType>> disguised_shared_;
  std::vector<VarDecl*> externs_;
  bool has_shared_in_template_ = false;
};

namespace {

/// clang makes the attribute's handler itself, so it cannot be given its state.
ExecutionSpaces::State* current_state = nullptr;

struct DeclarationHook : ParsedAttrInfo {
  DeclarationHook() {
    static constexpr Spelling kSpelling = {ParsedAttr::AS_GNU, kHookName};
    Spellings = kSpelling;
  }
  AttrHandling handleDeclAttribute(Sema&, Decl* declaration, const ParsedAttr&) const override {
    if (current_state) current_state->begin_declaration(declaration);
    return AttributeApplied;
  }
};

const ParsedAttrInfoRegistry::Add<DeclarationHook> kHookRegistration(kHookName, "");

}  // namespace

ExecutionSpaces::ExecutionSpaces(Sema& sema, const nvcc::Options& options, Lessons& lessons)
    : state_(std::make_unique<State>(sema, options, lessons)) {
  current_state = state_.get();
  state_->push_hook();
}

ExecutionSpaces::~ExecutionSpaces() { current_state = nullptr; }

Space ExecutionSpaces::space_of_template(std::string_view name) const { return state_->space_of_template(name); }
void ExecutionSpaces::finish_declaration(Decl* declaration) { state_->finish_declaration(declaration); }
void ExecutionSpaces::finish_class(TagDecl* tag) { state_->finish_class(tag); }
void ExecutionSpaces::finish_parsing() { state_->finish_parsing(); }
void ExecutionSpaces::report_deferred_diagnostics() { state_->report_deferred_diagnostics(); }

}  // namespace heddle::frontend
