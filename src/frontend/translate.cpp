// clang normally preprocesses, parses and generates code in one sweep. Here they are three, so that each can be
// corrected before the next: all tokens are read and rewritten, then parsed under ExecutionSpaces, and only then is
// the code generator told what Sema found.
#include "frontend/translate.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Parse/Parser.h>
#include <clang/Sema/EnterExpressionEvaluationContext.h>
#include <clang/Sema/SemaCUDA.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SaveAndRestore.h>

#include "frontend/execution_spaces.h"
#include "frontend/pointer_casts.h"
#include "frontend/rewrite_tokens.h"

namespace heddle::frontend {
namespace {

using namespace clang;

/// Records what Sema tells a consumer, to tell the code generator later.
class Recorder : public ASTConsumer {
 public:
  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl* declaration : group) {
      if (!spaces) continue;
      spaces->finish_declaration(declaration);
      if (declaration->getLangOpts().CUDAIsDevice) trust_pointer_casts(declaration);
    }
    record(&ASTConsumer::HandleTopLevelDecl, group);
    return true;
  }
  void HandleTagDeclDefinition(TagDecl* tag) override {
    if (spaces) spaces->finish_class(tag);
    record(&ASTConsumer::HandleTagDeclDefinition, tag);
  }
  void HandleInterestingDecl(DeclGroupRef group) override { record(&ASTConsumer::HandleInterestingDecl, group); }
  void HandleInlineFunctionDefinition(FunctionDecl* f) override {
    record(&ASTConsumer::HandleInlineFunctionDefinition, f);
  }
  void HandleTagDeclRequiredDefinition(const TagDecl* t) override {
    record(&ASTConsumer::HandleTagDeclRequiredDefinition, t);
  }
  void HandleCXXStaticMemberVarInstantiation(VarDecl* v) override {
    record(&ASTConsumer::HandleCXXStaticMemberVarInstantiation, v);
  }
  void CompleteTentativeDefinition(VarDecl* v) override { record(&ASTConsumer::CompleteTentativeDefinition, v); }
  void HandleVTable(CXXRecordDecl* r) override { record(&ASTConsumer::HandleVTable, r); }

  void replay(ASTConsumer& consumer) {
    // Generating code reads more of the prelude, which can add events.
    while (!events_.empty()) {
      for (const auto& event : std::exchange(events_, {})) event(consumer);
    }
  }

  ExecutionSpaces* spaces = nullptr;

 private:
  template <class Method, class Argument>
  void record(Method method, Argument argument) {
    events_.emplace_back([=](ASTConsumer& consumer) { (consumer.*method)(argument); });
  }

  std::vector<std::function<void(ASTConsumer&)>> events_;
};

/// Feeds the parser the rewritten tokens, and acts at the ones that need Sema's state of the moment.
class TokenFeed {
 public:
  TokenFeed(Sema& sema, const ExecutionSpaces& spaces, const Lessons& lessons)
      : sema_(sema), preprocessor_(sema.PP), spaces_(spaces) {
    tokens_ = rewrite_tokens(preprocess_all(), preprocessor_, lessons);
    tokens_.insert(tokens_.end(), kEndPadding, Token(tokens_.back()));
    for (Token& token : tokens_) {
      if (has_space_placeholders(&token)) instantiations_[token.getLocation()] = &token;
    }
    preprocessor_.EnterTokenStream(tokens_, /*DisableMacroExpansion=*/true, /*IsReinject=*/false);
    preprocessor_.setTokenWatcher([this](const Token& token) { reach(token); });
  }
  ~TokenFeed() { preprocessor_.setTokenWatcher(nullptr); }

 private:
  /// The parser may look past the end of a broken file.
  static constexpr size_t kEndPadding = 64;

  /// Whether `#pragma clang force_cuda_host_device` is in force. It acts on Sema as it is lexed, which is too early.
  bool is_forcing_host_device() {
    bool forcing = sema_.CUDA().PopForceHostDevice();
    if (forcing) sema_.CUDA().PushForceHostDevice();
    return forcing;
  }

  std::vector<Token> preprocess_all() {
    // Pragmas and diagnostics ask Sema where it is, and the parser has not yet told it.
    llvm::SaveAndRestore<DeclContext*> at_file_scope(sema_.CurContext, sema_.Context.getTranslationUnitDecl());
    std::vector<Token> tokens;
    bool forcing = false;
    do {
      Token token;
      preprocessor_.Lex(token);
      tokens.push_back(token);
      if (forcing != is_forcing_host_device()) forcing_changes_[token.getLocation()] = forcing = !forcing;
    } while (tokens.back().isNot(tok::eof));
    while (sema_.CUDA().PopForceHostDevice()) continue;
    return tokens;
  }

  void reach(const Token& token) {
    if (auto change = forcing_changes_.find(token.getLocation()); change != forcing_changes_.end()) {
      sema_.CUDA().PopForceHostDevice();
      if (change->second) sema_.CUDA().PushForceHostDevice();
    }
    if (token.isNot(tok::kw_template)) return;
    if (Token* instantiation = instantiations_.lookup(token.getLocation())) fill_placeholders(instantiation);
  }

  /// The template's name is the last one before the parameters that is outside angle brackets.
  void fill_placeholders(Token* instantiation) {
    ExecutionSpaces::Space space;
    int angles = 0;
    const Token* token = instantiation + kSpacePlaceholderOffsets[1] + 3;
    for (; !token->isOneOf(tok::semi, tok::eof) && (angles > 0 || token->isNot(tok::l_paren)); token++) {
      angles += token->is(tok::less) - token->is(tok::greater) - 2 * token->is(tok::greatergreater) -
                3 * token->is(tok::greatergreatergreater);
      if (angles == 0 && token->is(tok::identifier))
        space = spaces_.space_of_template(token->getIdentifierInfo()->getName());
    }
    const char* first = space.device ? "device" : "unused";  // An attribute that changes nothing.
    instantiation[kSpacePlaceholderOffsets[0]].setIdentifierInfo(preprocessor_.getIdentifierInfo(first));
    instantiation[kSpacePlaceholderOffsets[1]].setIdentifierInfo(
        preprocessor_.getIdentifierInfo(space.host ? "host" : first));
  }

  Sema& sema_;
  Preprocessor& preprocessor_;
  const ExecutionSpaces& spaces_;
  std::vector<Token> tokens_;
  llvm::DenseMap<SourceLocation, bool> forcing_changes_;
  llvm::DenseMap<SourceLocation, Token*> instantiations_;
};

/// Listens to the diagnostics for errors that nvcc would not have given.
class Learner : public ForwardingDiagnosticConsumer {
 public:
  Learner(Sema& sema, Lessons& lessons)
      : ForwardingDiagnosticConsumer(*sema.Diags.getClient()),
        sema_(sema),
        lessons_(lessons),
        client_(sema.Diags.takeClient()) {
    sema.Diags.setClient(this, false);
  }
  ~Learner() override { sema_.Diags.setClient(client_.release()); }

  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic& diagnostic) override {
    ForwardingDiagnosticConsumer::HandleDiagnostic(level, diagnostic);
    if (level != DiagnosticsEngine::Note) last_error_ = diagnostic.getID();
    // Host code must also pass g++ under nvcc, which is stricter.
    bool on_device =
        is_device_only(sema_.getCurFunctionDecl(/*AllowLambda=*/true)) || is_device_only(sema_.getCurFunctionDecl());
    auto learn_if = [&](bool condition, Lesson lesson) {
      if (condition) lessons_.emplace(diagnostic.getLocation().getRawEncoding(), lesson);
    };
    switch (diagnostic.getID()) {
      case diag::err_bad_reinterpret_cast_small_int: return learn_if(on_device, Lesson::TruncatedPointer);
      case diag::err_typecheck_ordered_comparison_of_pointer_and_zero:
        return learn_if(true, Lesson::PointerAgainstZero);
      case diag::err_variable_object_no_init: return learn_if(true, Lesson::ZeroedVariableArray);
      case diag::err_template_kw_missing:
      case diag::err_missing_dependent_template_keyword:
      case diag::err_ovl_unresolvable:
      case diag::err_bound_member_function: return learn_if(true, Lesson::DependentTemplate);
      case diag::note_protected_by_variable_init:
        return learn_if(on_device && last_error_ == diag::err_switch_into_protected_scope, Lesson::BypassedInitializer);
      default: return;
    }
  }

 private:
  Sema& sema_;
  Lessons& lessons_;
  std::unique_ptr<DiagnosticConsumer> client_;
  unsigned last_error_ = 0;
};

bool is_managed(const Decl* declaration) {
  return llvm::any_of(declaration->specific_attrs<AnnotateAttr>(),
                      [](const AnnotateAttr* attribute) { return attribute->getAnnotation() == "heddle.managed"; });
}

bool belongs_to_other_side(const Decl* declaration, Sema& sema) {
  bool on_device = sema.getLangOpts().CUDAIsDevice;
  if (const auto* variable = dyn_cast<VarDecl>(declaration)) {
    return on_device && sema.CUDA().IdentifyTarget(variable) == SemaCUDA::CVT_Host;
  }
  const auto* function = dyn_cast<FunctionDecl>(declaration);
  return function &&
         sema.CUDA().IdentifyTarget(function) == (on_device ? CUDAFunctionTarget::Host : CUDAFunctionTarget::Device);
}

bool is_device_functor(const Decl* declaration) {
  const auto* function = dyn_cast<CXXMethodDecl>(declaration);
  return is_device_only(function) && function->hasAttr<CUDAHostAttr>();
}

/// Sema let the host see the call operator, for the sake of its type. Host code may still not call it.
void discard_host_body(llvm::Function& functor, CodeGenerator& generator, DiagnosticsEngine& diagnostics) {
  functor.deleteBody();
  functor.setComdat(nullptr);
  for (const llvm::User* user : functor.users()) {
    const auto* call = dyn_cast<llvm::CallBase>(user);
    const auto* caller =
        call ? dyn_cast_or_null<FunctionDecl>(generator.GetDeclForMangledName(call->getFunction()->getName()))
             : nullptr;
    if (!caller || !is_plain_host(caller)) continue;
    unsigned id =
        diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "host function %0 calls a __device__ lambda or functor");
    diagnostics.Report(caller->getLocation(), id) << caller;
  }
}

/// A program that loads PTX or an image reaches even a `static` device variable, by its plain name if it is at file
/// scope.
void expose_static_variables(const DeclContext& scope, ASTContext& context) {
  for (Decl* declaration : scope.noload_decls()) {
    if (context.getSourceManager().isInSystemHeader(declaration->getLocation())) continue;
    if (isa<LinkageSpecDecl, NamespaceDecl>(declaration))
      expose_static_variables(*cast<DeclContext>(declaration), context);
    auto* variable = dyn_cast<VarDecl>(declaration);
    if (!variable || variable->isExternallyVisible() || variable->getType().isConstant(context) ||
        variable->hasAttr<CUDASharedAttr>() ||
        !(variable->hasAttr<CUDADeviceAttr>() || variable->hasAttr<CUDAConstantAttr>()))
      continue;
    variable->addAttr(UsedAttr::CreateImplicit(context));
    if (scope.getRedeclContext()->isTranslationUnit())
      variable->addAttr(AsmLabelAttr::CreateImplicit(context, variable->getName()));
  }
}

/// Also gives a `static` kernel nvcc's name for it, which has no `L`.
void expose_static_symbols(llvm::Module& module, CodeGenerator& generator) {
  for (llvm::GlobalVariable& variable : module.globals()) {
    const Decl* declaration = generator.GetDeclForMangledName(variable.getName());
    if (declaration && declaration->hasAttr<UsedAttr>() && declaration->getAttr<UsedAttr>()->isImplicit())
      variable.setExternallyInitialized(true);
  }
  for (llvm::Function& function : module) {
    if (function.getCallingConv() == llvm::CallingConv::PTX_Kernel && function.getName().starts_with("_ZL"))
      function.setName("_Z" + function.getName().drop_front(3).str());
  }
}

class TranslateAction : public ASTFrontendAction {
 public:
  TranslateAction(const Options& options, llvm::LLVMContext& context, Lessons& lessons)
      : options_(options), context_(context), lessons_(lessons) {}

  Translation result;

 private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance&, StringRef) override {
    auto recorder = std::make_unique<Recorder>();
    recorder_ = recorder.get();
    return recorder;
  }

  void ExecuteAction() override {
    CompilerInstance& compiler = getCompilerInstance();

    compiler.createSema(TU_Complete, nullptr);
    parse(compiler.getSema());
    if (!compiler.getDiagnostics().hasErrorOccurred()) generate_code(compiler);
  }

  void parse(Sema& sema) {
    Parser parser(sema.PP, sema, /*SkipFunctionBodies=*/false);
    sema.PP.EnterMainSourceFile();
    if (ExternalASTSource* prelude = sema.Context.getExternalSource()) prelude->StartTranslationUnit(recorder_);
    ExecutionSpaces spaces(sema, options_, lessons_);
    recorder_->spaces = &spaces;
    Learner learner(sema, lessons_);
    TokenFeed feed(sema, spaces, lessons_);
    parser.Initialize();

    EnterExpressionEvaluationContext evaluated(sema, Sema::ExpressionEvaluationContext::PotentiallyEvaluated);
    sema.ActOnStartOfTranslationUnit();
    auto import_state = Sema::ModuleImportState::NotACXX20Module;
    Parser::DeclGroupPtrTy group;
    while (parser.getCurToken().isNot(tok::eof)) {
      parser.ParseTopLevelDecl(group, import_state);
      if (group) recorder_->HandleTopLevelDecl(group.get());
    }
    spaces.finish_parsing();
    parser.ParseTopLevelDecl(group, import_state);  // At the end of the file, this instantiates the templates.
    for (Decl* declaration : sema.WeakTopLevelDecls()) recorder_->HandleTopLevelDecl(DeclGroupRef(declaration));
    spaces.report_deferred_diagnostics();
    recorder_->spaces = nullptr;
  }

  void generate_code(CompilerInstance& compiler) {
    std::unique_ptr<CodeGenerator> generator = CreateLLVMCodeGen(compiler, getCurrentFile(), context_);
    generator->Initialize(compiler.getASTContext());
    bool is_for_loading = options_.phase == nvcc::Phase::Ptx || options_.phase == nvcc::Phase::Image;
    if (is_for_loading)
      expose_static_variables(*compiler.getASTContext().getTranslationUnitDecl(), compiler.getASTContext());
    recorder_->replay(*generator);
    generator->HandleTranslationUnit(compiler.getASTContext());
    if (!generator->GetModule()) return;
    for (llvm::GlobalValue& symbol : generator->GetModule()->global_values()) {
      const Decl* declaration = generator->GetDeclForMangledName(symbol.getName());
      if (!declaration) continue;
      std::string name = symbol.getName().str();
      if (is_managed(declaration)) result.managed.push_back(name);
      const auto* constant = declaration->getAttr<CUDAConstantAttr>();
      if (constant && !constant->isImplicit()) result.constant.push_back(name);
      bool is_functor = !compiler.getLangOpts().CUDAIsDevice && is_device_functor(declaration);
      if (is_functor) discard_host_body(cast<llvm::Function>(symbol), *generator, compiler.getDiagnostics());
      if (is_functor || (symbol.isDeclaration() && belongs_to_other_side(declaration, compiler.getSema()))) {
        result.other_side.push_back(name);
      }
    }
    if (is_for_loading) expose_static_symbols(*generator->GetModule(), *generator);
    result.module = generator->ReleaseModule();
    llvm::BuryPointer(std::move(generator));
  }

  const Options& options_;
  llvm::LLVMContext& context_;
  Lessons& lessons_;
  Recorder* recorder_ = nullptr;
};

}  // namespace

Translation translate(CompilerInstance& compiler, const Options& options, llvm::LLVMContext& context,
                      Lessons& lessons) {
  // clang registers kernels only if it has a file of device code to embed. The real code comes later.
  if (!compiler.getLangOpts().CUDAIsDevice) compiler.getCodeGenOpts().CudaGpuBinaryFileName = prelude_path();
  context.setDiscardValueNames(true);
  TranslateAction action(options, context, lessons);
  if (!compiler.ExecuteAction(action)) return {};
  return std::move(action.result);
}

}  // namespace heddle::frontend
