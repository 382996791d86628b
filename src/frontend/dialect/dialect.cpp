#include "frontend/dialect/dialect.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Parse/Parser.h>
#include <clang/Sema/EnterExpressionEvaluationContext.h>
#include <llvm/Support/SaveAndRestore.h>

#include "frontend/dialect/apply_lessons.h"
#include "frontend/dialect/learner.h"
#include "frontend/dialect/rewrite_tokens.h"
#include "frontend/dialect/space.h"
#include "frontend/dialect/token_feed.h"

namespace heddle::frontend {

using namespace clang;

Dialect::Dialect(Sema& sema, const nvcc::Options& options, Lessons& lessons, LambdaNumbers& lambdas)
    : sema_(sema),
      options_(options),
      lessons_(lessons),
      lambdas_(lambdas),
      spaces_(sema, options, lessons),
      wrong_side_(sema, options, lessons),
      variables_(sema, options),
      empties_device_instances_(!sema.getLangOpts().CUDAIsDevice && lessons.has({}, Lesson::EmptyDeviceInstances)) {}

void Dialect::parse() {
  ASTConsumer& consumer = sema_.getASTConsumer();
  Parser parser(sema_.PP, sema_, /*SkipFunctionBodies=*/false);
  sema_.PP.EnterMainSourceFile();
  if (ExternalASTSource* prelude = sema_.Context.getExternalSource()) prelude->StartTranslationUnit(&consumer);
  SemaHooks hooks(sema_, *this);
  Learner learner(sema_, options_, spaces_, lessons_);
  llvm::SaveAndRestore<Learner*> listening(learner_, &learner);
  TokenFeed feed(
      sema_, lessons_, [this] { variables_.finish_local_constant(); }, [this] { wrong_side_.spare_next_function(); });
  parser.Initialize();

  EnterExpressionEvaluationContext evaluated(sema_, Sema::ExpressionEvaluationContext::PotentiallyEvaluated);
  sema_.ActOnStartOfTranslationUnit();
  auto import_state = Sema::ModuleImportState::NotACXX20Module;
  Parser::DeclGroupPtrTy group;
  while (parser.getCurToken().isNot(tok::eof)) {
    parser.ParseTopLevelDecl(group, import_state);
    if (group) consumer.HandleTopLevelDecl(group.get());
  }
  variables_.define_externs();
  wrong_side_.finish_parsing();
  parser.ParseTopLevelDecl(group, import_state);  // At the end of the file, this instantiates the templates.
  for (Decl* declaration : sema_.WeakTopLevelDecls()) consumer.HandleTopLevelDecl(DeclGroupRef(declaration));
  wrong_side_.report_faults();
}

bool Dialect::leaves_nothing_pending() const {
  return !variables_.has_externs() && !lambdas_.has_extended() && sema_.Context.CUDADeviceVarODRUsedByHost.empty();
}

void Dialect::begin_declaration(Decl* declaration) {
  finish_function();
  if (auto* variable = dyn_cast<VarDecl>(declaration)) return variables_.begin_variable(variable);
  if (auto* alias = dyn_cast<TypedefNameDecl>(declaration)) return reach_marker(alias);
  auto* function = cast<FunctionDecl>(declaration);
  spaces_.begin_function(function);
  wrong_side_.begin_function(function);
  lambdas_.add(function);
}

void Dialect::reach_marker(const TypedefNameDecl* marker) {
  if (marker->getName() == kEndOfShared) variables_.end_shared_declaration();
  if (marker->getName() == kStartOfBody) wrong_side_.begin_body(sema_.getCurFunctionDecl(/*AllowLambda=*/true));
  if (marker->getName() == kEndOfBody) wrong_side_.end_body(sema_.getCurFunctionDecl(/*AllowLambda=*/true));
}

void Dialect::begin_instantiation(FunctionDecl* function) {
  finish_function();
  lambdas_.add(function);
  wrong_side_.begin_body(function);
  if (empties_device_instances_ && host_needs_no_body(function)) empty_body(pattern_of(function));
}

void Dialect::end_instantiation(FunctionDecl* function) { wrong_side_.end_body(function); }

void Dialect::finish_declaration(Decl* declaration) {
  finish_function();
  wrong_side_.finish_declaration();
  variables_.finish_declaration(declaration);
}

// Clang tells of no function's end in a namespace, so whatever is declared or instantiated next calls this too.
void Dialect::finish_function() {
  if (learner_) learner_->restore_forgiven_function();
}

void Dialect::finish_class(TagDecl* tag) const {
  answer_lambda_traits(tag);
  // With a fixed underlying type, every value of that type is one of the enumeration's.
  auto* enumeration = dyn_cast<EnumDecl>(tag);
  if (enumeration && lessons_.has(tag->getLocation(), Lesson::OpenEnumeration)) enumeration->setFixed();
}

}  // namespace heddle::frontend
