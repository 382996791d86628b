// A pass that copies a file's preprocessed tokens, and changes some on the way.
#pragma once

#include <clang/Lex/Token.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>
#include <vector>

namespace clang {
class Preprocessor;
}

namespace heddle::frontend {

using Tokens = std::vector<clang::Token>;

/// Macros are expanded by now, so `__device__` is the six tokens of `__attribute__((device))`.
inline constexpr size_t kAttributeTokens = 6;

/// 1 for an opening bracket, -1 for a closing one. Angle brackets do not count.
int nesting_change(const clang::Token& token);

/// How many `<` or `>` a token is made of.
int count_less(const clang::Token& token);
int count_greater(const clang::Token& token);

/// Whether `tokens` starts with `__attribute__((name))`.
bool is_attribute(llvm::ArrayRef<clang::Token> tokens, llvm::StringRef name);

/// The index of the bracket that closes the one at `opening`, or of the end of the file.
size_t closing_bracket(const Tokens& tokens, size_t opening);

/// The index of the `{` that starts the body of the function whose name is at `name`.
std::optional<size_t> body_of_function(const Tokens& tokens, size_t name);

/// Every token keeps its position, and a new one takes that of the token at `next`.
class TokenEditor {
 public:
  /// `tokens` ends in the end of the file.
  TokenEditor(const Tokens& tokens, clang::Preprocessor& preprocessor) : in(tokens), preprocessor(preprocessor) {}

  /// `rule` looks at the token at `next` and those after it. If it applies, it emits their replacement and says how
  /// many it took. After 0, the token is copied.
  Tokens run(llvm::function_ref<size_t()> rule);

  /// Before the start, as past the end, is the end of the file.
  const clang::Token& at(size_t index) const { return in[std::min(index, in.size() - 1)]; }

  bool is_attribute(size_t index, llvm::StringRef name) const;

  /// The first `;` or `{` outside brackets, or the bracket that closes the enclosing one.
  size_t declaration_end(size_t index) const;

  clang::Token make(clang::tok::TokenKind kind, llvm::StringRef spelling = "") const;

  /// Emits names, keywords, numbers and punctuation, which `text` separates by spaces.
  void emit(llvm::StringRef text);

  /// Emits the input from `begin` up to `end`.
  void copy(size_t begin, size_t end) { out.insert(out.end(), &at(begin), &at(end)); }

  /// Emits a typedef of this name, without its `;`. The declaration hook hears of it when the parser gets there.
  void emit_marker(llvm::StringRef name);

  const Tokens& in;
  clang::Preprocessor& preprocessor;
  Tokens out;
  size_t next = 0;
};

}  // namespace heddle::frontend
