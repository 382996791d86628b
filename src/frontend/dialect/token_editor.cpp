#include "frontend/dialect/token_editor.h"

#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringSwitch.h>

namespace heddle::frontend {

using clang::Token;
namespace tok = clang::tok;

int nesting_change(const Token& token) {
  return token.isOneOf(tok::l_paren, tok::l_square, tok::l_brace) -
         token.isOneOf(tok::r_paren, tok::r_square, tok::r_brace);
}

int count_less(const Token& token) {
  return token.is(tok::less) ? 1 : token.is(tok::lessless) ? 2 : token.is(tok::lesslessless) ? 3 : 0;
}

int count_greater(const Token& token) {
  return token.is(tok::greater) ? 1 : token.is(tok::greatergreater) ? 2 : token.is(tok::greatergreatergreater) ? 3 : 0;
}

bool is_attribute(llvm::ArrayRef<Token> tokens, llvm::StringRef name) {
  return tokens.size() >= kAttributeTokens && tokens[0].is(tok::kw___attribute) && tokens[3].is(tok::identifier) &&
         tokens[4].is(tok::r_paren) && tokens[3].getIdentifierInfo()->getName() == name;
}

size_t closing_bracket(const Tokens& tokens, size_t opening) {
  size_t index = opening;
  for (int depth = nesting_change(tokens[index]); depth > 0 && tokens[index].isNot(tok::eof);)
    depth += nesting_change(tokens[++index]);
  return index;
}

std::optional<size_t> body_of_function(const Tokens& tokens, size_t name) {
  bool in_initializers = false;
  for (size_t i = name + 1; i < tokens.size() && tokens[i].isNot(tok::semi) && nesting_change(tokens[i]) >= 0; i++) {
    in_initializers |= tokens[i].is(tok::colon);
    bool follows_member = in_initializers && (tokens[i - 1].is(tok::identifier) || count_greater(tokens[i - 1]));
    if (tokens[i].is(tok::l_brace) && !follows_member) return i;
    i = closing_bracket(tokens, i);
  }
  return std::nullopt;
}

Tokens TokenEditor::run(llvm::function_ref<size_t()> rule) {
  out.reserve(in.size() + in.size() / 64);
  while (next < in.size()) {
    size_t taken = rule();
    if (taken == 0) out.push_back(in[next++]);
    next += taken;
  }
  return std::move(out);
}

bool TokenEditor::is_attribute(size_t index, llvm::StringRef name) const {
  return index < in.size() && frontend::is_attribute(llvm::ArrayRef(in).drop_front(index), name);
}

size_t TokenEditor::declaration_end(size_t index) const {
  for (int depth = 0; at(index).isNot(tok::eof); index++) {
    if (depth == 0 && at(index).isOneOf(tok::semi, tok::l_brace)) break;
    depth += nesting_change(at(index));
    if (depth < 0) break;
  }
  return index;
}

Token TokenEditor::make(tok::TokenKind kind, llvm::StringRef spelling) const {
  Token token;
  token.startToken();
  token.setKind(kind);
  clang::SourceLocation location = in[next].getLocation();
  token.setLocation(location);
  token.setLength(1);
  if (tok::isLiteral(kind)) {
    preprocessor.CreateString(spelling, token, location, location);
  } else if (!spelling.empty()) {
    token.setIdentifierInfo(preprocessor.getIdentifierInfo(spelling));
  }
  return token;
}

void TokenEditor::emit(llvm::StringRef text) {
  for (llvm::StringRef word : llvm::split(text, ' ')) {
    tok::TokenKind punctuation = llvm::StringSwitch<tok::TokenKind>(word)
#define PUNCTUATOR(name, spelling) .Case(spelling, tok::name)
#include <clang/Basic/TokenKinds.def>
                                     .Default(tok::unknown);
    if (punctuation != tok::unknown) {
      out.push_back(make(punctuation));
    } else {
      bool is_number = llvm::isDigit(word[0]);
      out.push_back(make(is_number ? tok::numeric_constant : preprocessor.getIdentifierInfo(word)->getTokenID(), word));
    }
  }
}

void TokenEditor::emit_marker(llvm::StringRef name) {
  emit("typedef int " + name.str() + " __attribute__ ( ( unused ) )");
}

}  // namespace heddle::frontend
