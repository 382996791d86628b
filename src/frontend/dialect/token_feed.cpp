#include "frontend/dialect/token_feed.h"

#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <llvm/Support/SaveAndRestore.h>

#include "frontend/dialect/apply_lessons.h"
#include "frontend/dialect/rewrite_tokens.h"
#include "frontend/dialect/sema_hooks.h"

namespace heddle::frontend {
namespace {

using namespace clang;

/// The parser may look past the end of a broken file.
constexpr size_t kEndPadding = 64;

/// Notes that a pragma has been read, for as long as it lives.
class PragmaWatch : public PragmaHandler {
 public:
  PragmaWatch(Preprocessor& preprocessor, StringRef name) : PragmaHandler(name), preprocessor_(preprocessor) {
    preprocessor.AddPragmaHandler(this);
  }
  ~PragmaWatch() override { preprocessor_.RemovePragmaHandler(this); }

  void HandlePragma(Preprocessor&, PragmaIntroducer, Token&) override { is_read_ = true; }

  /// Whether it has been read since the last time that this was asked.
  bool take() { return std::exchange(is_read_, false); }

 private:
  Preprocessor& preprocessor_;
  bool is_read_ = false;
};

}  // namespace

TokenFeed::TokenFeed(Sema& sema, const Lessons& lessons, Action at_each_token, const Action& at_check_disable)
    : sema_(sema), tokens_(preprocess_all(at_check_disable)) {
  if (lessons.size() > 0) tokens_ = apply_lessons(tokens_, sema.PP, lessons);
  tokens_ = rewrite_tokens(tokens_, sema.PP);
  const IdentifierInfo* warp_size = sema.PP.getIdentifierInfo("warpSize");
  for (size_t i = 1; i < tokens_.size(); i++) {
    if (lessons.size() > 0 && lessons.has(tokens_[i].getLocation(), Lesson::LateTemplate)) plan_late_template(i);
    if (tokens_[i].is(tok::identifier) && tokens_[i].getIdentifierInfo() == warp_size) plan_own_warp_size(i);
  }
  tokens_.insert(tokens_.end(), kEndPadding, Token(tokens_.back()));
  sema.PP.EnterTokenStream(tokens_, /*DisableMacroExpansion=*/true, /*IsReinject=*/false);
  sema.PP.setTokenWatcher([this, at_each_token = std::move(at_each_token)](const Token& token) {
    at_each_token();
    auto planned = actions_.find(token.getLocation());
    if (planned == actions_.end()) return;
    for (const Action& action : std::exchange(planned->second, {})) action();
  });
}

TokenFeed::~TokenFeed() { sema_.PP.setTokenWatcher(nullptr); }

Tokens TokenFeed::preprocess_all(const Action& at_check_disable) {
  // Pragmas and diagnostics ask Sema where it is, and the parser has not yet told it.
  llvm::SaveAndRestore<DeclContext*> at_file_scope(sema_.CurContext, sema_.Context.getTranslationUnitDecl());
  PragmaWatch check_disable(sema_.PP, "nv_exec_check_disable");
  PragmaWatch warning_disable(sema_.PP, "hd_warning_disable");
  Tokens tokens;
  bool forcing = false;
  do {
    Token token;
    sema_.PP.Lex(token);
    tokens.push_back(token);
    if (check_disable.take() || warning_disable.take()) actions_[token.getLocation()].push_back(at_check_disable);
    if (forcing == is_forcing_host_device(sema_)) continue;
    forcing = !forcing;
    actions_[token.getLocation()].emplace_back([this, forcing] { set_forcing_host_device(sema_, forcing); });
  } while (tokens.back().isNot(tok::eof));
  set_forcing_host_device(sema_, false);
  return tokens;
}

void TokenFeed::plan_late_template(size_t name) {
  std::optional<size_t> body = body_of_function(tokens_, name);
  if (!body) return;
  actions_[tokens_[name].getLocation()].emplace_back([this] { set_late_template_parsing(sema_, true); });
  actions_[tokens_[closing_bracket(tokens_, *body)].getLocation()].emplace_back(
      [this] { set_late_template_parsing(sema_, false); });
}

/// nvcc only declares warpSize, so a program may define it. Heddle's constant then goes out of sight.
void TokenFeed::plan_own_warp_size(size_t name) {
  if (!tokens_[name - 1].isOneOf(tok::kw_int, tok::kw_const, tok::kw_auto, tok::identifier) ||
      !tokens_[name + 1].isOneOf(tok::equal, tok::l_brace, tok::l_paren))
    return;
  actions_[tokens_[name].getLocation()].emplace_back([this, identifier = tokens_[name].getIdentifierInfo()] {
    if (!sema_.CurContext->getRedeclContext()->isTranslationUnit()) return;
    for (NamedDecl* earlier : sema_.Context.getTranslationUnitDecl()->lookup(identifier)) {
      if (sema_.SourceMgr.isInSystemHeader(earlier->getLocation())) earlier->clearIdentifierNamespace();
    }
  });
}

}  // namespace heddle::frontend
