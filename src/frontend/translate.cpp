// clang normally preprocesses, parses and generates code in one sweep. Here they are three, so that each can be
// corrected before the next: all tokens are read and rewritten, then parsed as nvcc's dialect, and only then is
// the code generator told what Sema found.
#include "frontend/translate.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/SemaCUDA.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SaveAndRestore.h>

#include "frontend/constant_parameters.h"
#include "frontend/dialect/builtin_variables.h"
#include "frontend/dialect/dialect.h"
#include "frontend/dialect/gxx_names.h"
#include "frontend/dialect/inline_ptx.h"
#include "frontend/dialect/lambda_numbers.h"
#include "frontend/dialect/space.h"
#include "frontend/dialect_consumer.h"

namespace heddle::frontend {
namespace {

using namespace clang;

/// Records what Sema tells a consumer, to tell the code generator later.
class Recorder : public DialectConsumer {
 public:
  bool HandleTopLevelDecl(DeclGroupRef group) override {
    DialectConsumer::HandleTopLevelDecl(group);
    record(&ASTConsumer::HandleTopLevelDecl, group);
    return true;
  }
  void HandleTagDeclDefinition(TagDecl* tag) override {
    DialectConsumer::HandleTagDeclDefinition(tag);
    record(&ASTConsumer::HandleTagDeclDefinition, tag);
  }
  void HandleInterestingDecl(DeclGroupRef group) override { record(&ASTConsumer::HandleInterestingDecl, group); }
  void HandleInlineFunctionDefinition(FunctionDecl* f) override {
    DialectConsumer::HandleInlineFunctionDefinition(f);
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

  /// Also ends the translation unit.
  void replay(ASTConsumer& consumer, ASTContext& context) {
    // Generating code reads more of what is precompiled, and must hear of that at once.
    llvm::SaveAndRestore<ASTConsumer*> listening(listener_, &consumer);
    for (const auto& event : std::exchange(events_, {})) event(consumer);
    consumer.HandleTranslationUnit(context);
  }

 private:
  template <class Method, class Argument>
  void record(Method method, Argument argument) {
    if (listener_) return void((listener_->*method)(argument));
    events_.emplace_back([=](ASTConsumer& consumer) { (consumer.*method)(argument); });
  }

  std::vector<std::function<void(ASTConsumer&)>> events_;
  ASTConsumer* listener_ = nullptr;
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

bool is_shown_to_host(const Decl* declaration) {
  const auto* function = dyn_cast<FunctionDecl>(declaration);
  return is_device_only(function) && function->hasAttr<CUDAHostAttr>();
}

/// Sema let the host see the function, for the sake of its type or its value. Host code may still not call it.
void discard_host_body(llvm::Function& function, CodeGenerator& generator, DiagnosticsEngine& diagnostics) {
  function.deleteBody();
  function.setComdat(nullptr);
  const auto* callee = cast<FunctionDecl>(generator.GetDeclForMangledName(function.getName()));
  for (const llvm::User* user : function.users()) {
    const auto* call = dyn_cast<llvm::CallBase>(user);
    if (!call || call->getCalledOperand() != &function) continue;
    const auto* caller =
        dyn_cast_or_null<FunctionDecl>(generator.GetDeclForMangledName(call->getFunction()->getName()));
    if (!caller || !is_plain_host(caller)) continue;
    unsigned id = diagnostics.getCustomDiagID(
        DiagnosticsEngine::Error,
        "host function %0 calls %select{a __device__ lambda or functor|__device__ function %2, which needs the flag "
        "--expt-relaxed-constexpr}1");
    diagnostics.Report(caller->getLocation(), id) << caller << (callee->getOverloadedOperator() != OO_Call) << callee;
  }
}

void finish_inline_ptx(CodeGenerator& generator, DiagnosticsEngine& diagnostics) {
  const llvm::Function* at_fault = paste_text_operands(*generator.GetModule());
  if (!at_fault) return;
  const Decl* function = generator.GetDeclForMangledName(at_fault->getName());
  unsigned id = diagnostics.getCustomDiagID(
      DiagnosticsEngine::Error, "an asm operand with the constraint \"C\" in this function is not a constant string");
  diagnostics.Report(function ? function->getLocation() : SourceLocation(), id);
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
  TranslateAction(const Options& options, llvm::LLVMContext& context, Lessons& lessons, unsigned skipped)
      : options_(options), context_(context), lessons_(lessons), skipped_(skipped) {}

  Translation result;

 private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance&, StringRef) override {
    auto recorder = std::make_unique<Recorder>();
    recorder_ = recorder.get();
    return recorder;
  }

  void ExecuteAction() override {
    CompilerInstance& compiler = getCompilerInstance();
    compiler.getPreprocessor().setSkipMainFilePreamble(skipped_, /*StartOfLine=*/false);
    compiler.createSema(TU_Complete, nullptr);
    LambdaNumbers lambdas(options_.relocatable);
    {
      Dialect dialect(compiler.getSema(), options_, lessons_, lambdas);
      recorder_->dialect = &dialect;
      dialect.parse();
      recorder_->dialect = nullptr;
    }
    if (compiler.getDiagnosticClient().getNumErrors() == 0) generate_code(compiler, lambdas);
  }

  void generate_code(CompilerInstance& compiler, const LambdaNumbers& lambdas) {
    bool on_device = compiler.getLangOpts().CUDAIsDevice;
    if (on_device) lambdas.renumber();
    std::unique_ptr<CodeGenerator> generator = CreateLLVMCodeGen(compiler, getCurrentFile(), context_);
    generator->Initialize(compiler.getASTContext());
    bool is_for_loading = options_.phase == nvcc::Phase::Ptx || options_.phase == nvcc::Phase::Image;
    if (is_for_loading)
      expose_static_variables(*compiler.getASTContext().getTranslationUnitDecl(), compiler.getASTContext());
    recorder_->replay(*generator, compiler.getASTContext());
    if (!generator->GetModule()) return;
    llvm::Module& module = *generator->GetModule();
    if (on_device) {
      read_special_registers(module);
      keep_maps_in_parameters(*generator);
      finish_inline_ptx(*generator, compiler.getDiagnostics());
    } else {
      result.other_side = replace_builtin_variables_on_host(module);
    }
    for (llvm::GlobalValue& symbol : module.global_values()) describe(symbol, *generator, compiler);
    if (!on_device) {
      use_gxx_names(*generator);
      lambdas.rename_registrations(*generator);
    }
    // Relocatable code is joined by name with that of the first release.
    if (!options_.relocatable) use_gxx_kernel_names(*generator);
    if (is_for_loading) expose_static_symbols(module, *generator);
    result.module = generator->ReleaseModule();
    llvm::BuryPointer(std::move(generator));
  }

  void describe(llvm::GlobalValue& symbol, CodeGenerator& generator, CompilerInstance& compiler) {
    std::string name = symbol.getName().str();
    bool on_device = compiler.getLangOpts().CUDAIsDevice;
    // A `constexpr` function may throw on a path that kernels do not take.
    if (on_device && (name == "__cxa_allocate_exception" || name == "__cxa_throw" || name == "__cxa_free_exception"))
      result.other_side.push_back(name);
    const Decl* declaration = generator.GetDeclForMangledName(name);
    if (!declaration) return;
    if (is_managed(declaration)) result.managed.push_back(name);
    if (is_written<CUDAConstantAttr>(declaration)) result.constant.push_back(name);
    bool is_shown = !on_device && is_shown_to_host(declaration);
    if (is_shown && !(options_.relaxed_constexpr && cast<FunctionDecl>(declaration)->isConstexpr()))
      discard_host_body(cast<llvm::Function>(symbol), generator, compiler.getDiagnostics());
    if (symbol.isDeclaration() && (is_shown || belongs_to_other_side(declaration, compiler.getSema())))
      result.other_side.push_back(name);
  }

  const Options& options_;
  llvm::LLVMContext& context_;
  Lessons& lessons_;
  unsigned skipped_;
  Recorder* recorder_ = nullptr;
};

}  // namespace

Translation translate(CompilerInstance& compiler, const Options& options, llvm::LLVMContext& context, Lessons& lessons,
                      unsigned skipped) {
  // clang registers kernels only if it has a file of device code to embed. The real code comes later.
  if (!compiler.getLangOpts().CUDAIsDevice) compiler.getCodeGenOpts().CudaGpuBinaryFileName = prelude_path();
  context.setDiscardValueNames(true);
  TranslateAction action(options, context, lessons, skipped);
  if (!compiler.ExecuteAction(action)) return {};
  return std::move(action.result);
}

}  // namespace heddle::frontend
