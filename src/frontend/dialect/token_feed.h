// The whole file is preprocessed before any of it is parsed, so that its tokens can be edited.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <functional>

#include "frontend/dialect/lessons.h"
#include "frontend/dialect/token_editor.h"

namespace clang {
class Sema;
}

namespace heddle::frontend {

/// Feeds the parser the edited tokens, and acts at those that need Sema's state of the moment. A pragma that acts on
/// Sema as it is lexed would act too early, so it is made to act again at the token after it.
class TokenFeed {
 public:
  using Action = std::function<void()>;

  /// `at_each_token` is called as the parser reads on, except in the bodies that it has put aside, such as those in a
  /// class. `at_check_disable` is called for `#pragma nv_exec_check_disable`.
  TokenFeed(clang::Sema& sema, const Lessons& lessons, Action at_each_token, const Action& at_check_disable);
  ~TokenFeed();

 private:
  Tokens preprocess_all(const Action& at_check_disable);
  void plan_late_template(size_t name);
  void plan_own_warp_size(size_t name);

  clang::Sema& sema_;
  llvm::DenseMap<clang::SourceLocation, std::vector<Action>> actions_;
  Tokens tokens_;
};

}  // namespace heddle::frontend
