// One pass over the tokens. Each rule looks at the token at `next_` and those after it; if it applies, it emits its
// replacement and says how many tokens it took. Macros are expanded by now, so `__device__` is the six tokens of
// `__attribute__((device))`.
#include "frontend/rewrite_tokens.h"

#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/Token.h>

namespace heddle::frontend {
namespace {

using clang::Token;
namespace tok = clang::tok;

constexpr size_t kAttributeTokens = 6;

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

/// Host assembly has operands such as `%k1`, where PTX has registers such as `%r1`. PTX shows by its types.
bool is_ptx(llvm::StringRef text) {
  for (size_t dot = text.find('.'); dot != llvm::StringRef::npos; dot = text.find('.', dot + 1)) {
    llvm::StringRef rest = text.substr(dot + 1);
    if (rest.starts_with("pred") || rest.starts_with("sync") || rest.starts_with("reg")) return true;
    if (rest.size() > 1 && llvm::StringRef("busf").contains(rest[0]) && llvm::isDigit(rest[1])) return true;
  }
  return false;
}

std::string escape_register_names(llvm::StringRef text) {
  std::string escaped;
  for (size_t i = 0; i < text.size(); i++) {
    escaped += text[i];
    if (text[i] != '%' || i + 1 == text.size()) continue;
    char after = text[i + 1];
    if (after == '%') escaped += text[++i];
    if (llvm::isAlpha(after) || after == '_' || after == '$') escaped += '%';
  }
  return escaped;
}

class Rewriter {
 public:
  Rewriter(const std::vector<Token>& tokens, clang::Preprocessor& preprocessor)
      : in_(tokens), preprocessor_(preprocessor) {
    out_.reserve(tokens.size() + tokens.size() / 64);
  }

  std::vector<Token> run() {
    while (next_ < in_.size()) {
      size_t taken = apply_rule();
      if (taken == 0) out_.push_back(in_[next_++]);
      next_ += taken;
    }
    return std::move(out_);
  }

 private:
  size_t apply_rule() {
    if (!launches_.empty() && launches_.back().end == next_) return close_launch();
    switch (in_[next_].getKind()) {
      case tok::less:
      case tok::lessless:
      case tok::lesslessless: return open_launch();
      case tok::l_brace: return type_braced_shape();
      case tok::kw_asm: return escape_asm();
      case tok::kw_extern: return drop_extern_of_sized_shared();
      case tok::kw___attribute: return is_attribute(next_, "shared") ? find_end_of_shared() : drop_redundant_space();
      case tok::semi: return mark_end_of_shared();
      case tok::kw_template: return add_space_placeholders();
      case tok::annot_pragma_loop_hint: return repair_unroll();
      default: return 0;
    }
  }

  /// Before the start, as past the end, is the end of the file.
  const Token& at(size_t index) const { return in_[std::min(index, in_.size() - 1)]; }

  Token make(tok::TokenKind kind, llvm::StringRef spelling = "") const {
    Token token;
    token.startToken();
    token.setKind(kind);
    clang::SourceLocation location = in_[next_].getLocation();
    token.setLocation(location);
    token.setLength(1);
    if (tok::isLiteral(kind)) {
      preprocessor_.CreateString(spelling, token, location, location);
    } else if (!spelling.empty()) {
      token.setIdentifierInfo(preprocessor_.getIdentifierInfo(spelling));
    }
    return token;
  }

  bool is_attribute(size_t index, llvm::StringRef name) const {
    return at(index).is(tok::kw___attribute) && at(index + 3).is(tok::identifier) && at(index + 4).is(tok::r_paren) &&
           at(index + 3).getIdentifierInfo()->getName() == name;
  }

  bool is_space(size_t index) const {
    return is_attribute(index, "device") || is_attribute(index, "host") || is_attribute(index, "global");
  }

  /// The first `;` or `{` outside brackets, or the bracket that closes the enclosing one.
  size_t declaration_end(size_t index) const {
    for (int depth = 0; at(index).isNot(tok::eof); index++) {
      if (depth == 0 && at(index).isOneOf(tok::semi, tok::l_brace)) break;
      if ((depth += nesting_change(at(index))) < 0) break;
    }
    return index;
  }

  /// How many tokens from `index` make exactly three angle brackets, or 0.
  size_t chevron_length(size_t index, int (*count)(const Token&)) const {
    int brackets = 0;
    size_t length = 0;
    while (brackets < 3 && count(at(index + length))) brackets += count(at(index + length++));
    return brackets == 3 ? length : 0;
  }

  size_t open_launch() {
    if (!out_.empty() && out_.back().is(tok::kw_operator)) {
      if (in_[next_].is(tok::lesslessless)) {  // `operator<<<T>`
        out_.insert(out_.end(), {make(tok::lessless), make(tok::less)});
      } else {
        out_.push_back(in_[next_]);
      }
      return 1;
    }
    size_t length = chevron_length(next_, count_less);
    if (length == 0) return 0;
    Launch launch;
    int depth = 0;
    for (size_t i = next_ + length; depth >= 0 && at(i).isNot(tok::eof) && (depth || at(i).isNot(tok::semi)); i++) {
      if (depth == 0 && at(i).is(tok::l_brace) && (i == next_ + length || at(i - 1).is(tok::comma)))
        launch.shapes.push_back(i);
      size_t closing = depth == 0 ? chevron_length(i, count_greater) : 0;
      if (closing && at(i + closing).is(tok::l_paren)) {
        launch.end = i;
        launches_.push_back(launch);
        break;
      }
      depth += nesting_change(at(i));
    }
    out_.push_back(make(tok::lesslessless));
    return length;
  }

  size_t close_launch() {
    launches_.pop_back();
    out_.push_back(make(tok::greatergreatergreater));
    return chevron_length(next_, count_greater);
  }

  size_t type_braced_shape() {
    if (!launches_.empty() && llvm::is_contained(launches_.back().shapes, next_)) {
      out_.insert(out_.end(), {make(tok::coloncolon), make(tok::identifier, "dim3")});
    }
    return 0;
  }

  size_t escape_asm() {
    size_t first = next_ + 1;
    while (at(first).isOneOf(tok::kw_volatile, tok::kw_inline)) first++;
    if (at(first++).isNot(tok::l_paren)) return 0;
    size_t end = first;
    std::string text;
    for (; at(end).is(tok::string_literal); end++) text += preprocessor_.getSpelling(at(end));
    // Without operands, clang takes the text as it stands.
    if (!at(end).isOneOf(tok::colon, tok::coloncolon) || !is_ptx(text)) return 0;
    out_.insert(out_.end(), &in_[next_], &in_[first]);
    for (size_t i = first; i < end; i++) {
      std::string spelling = preprocessor_.getSpelling(in_[i]);
      std::string escaped = escape_register_names(spelling);
      out_.push_back(escaped == spelling ? in_[i] : make(tok::string_literal, escaped));
    }
    return end - next_;
  }

  size_t drop_extern_of_sized_shared() {
    if (preprocessor_.getLangOpts().GPURelocatableDeviceCode) return 0;  // There it may be another file's.
    bool shared = is_attribute(next_ - kAttributeTokens, "shared");
    for (size_t i = next_, end = declaration_end(next_); i < end; i++) {
      if (at(i).is(tok::l_square) && at(i + 1).is(tok::r_square)) return 0;
      shared |= is_attribute(i, "shared");
    }
    return shared ? 1 : 0;
  }

  size_t find_end_of_shared() {
    end_of_shared_ = next_;
    for (int depth = 0; at(end_of_shared_).isNot(tok::eof) && (depth > 0 || at(end_of_shared_).isNot(tok::semi));
         end_of_shared_++) {
      if ((depth += nesting_change(at(end_of_shared_))) < 0) break;
    }
    return 0;
  }

  size_t mark_end_of_shared() {
    if (next_ != end_of_shared_) return 0;
    out_.insert(out_.end(),
                {in_[next_], make(tok::kw_typedef, "typedef"), make(tok::kw_int, "int"),
                 make(tok::identifier, kEndOfShared), make(tok::kw___attribute, "__attribute__"), make(tok::l_paren),
                 make(tok::l_paren), make(tok::identifier, "unused"), make(tok::r_paren), make(tok::r_paren)});
    return 0;
  }

  size_t drop_redundant_space() {
    if (!is_attribute(next_, "device") && !is_attribute(next_, "host")) return 0;
    if (is_attribute(next_ + kAttributeTokens, "shared") || is_attribute(next_ - kAttributeTokens, "shared"))
      return kAttributeTokens;
    size_t end = declaration_end(next_);
    return at(end - 1).is(tok::kw_default) && at(end - 2).is(tok::equal) ? kAttributeTokens : 0;
  }

  size_t add_space_placeholders() {
    bool starts_declaration = out_.empty() || out_.back().isAnnotation() ||
                              out_.back().isOneOf(tok::semi, tok::l_brace, tok::r_brace, tok::kw_extern);
    if (!starts_declaration || at(next_ + 1).isOneOf(tok::less, tok::kw_class, tok::kw_struct, tok::kw_union)) return 0;
    size_t end = declaration_end(next_);
    for (size_t i = next_; i < end; i++) {
      if (is_space(i)) return 0;
    }
    if (std::none_of(&at(next_), &at(end), [](const Token& token) { return token.is(tok::l_paren); })) return 0;
    Token host = make(tok::identifier, "host");
    out_.insert(out_.end(), {in_[next_], make(tok::kw___attribute, "__attribute__"), make(tok::l_paren),
                             make(tok::l_paren), host, make(tok::comma), host, make(tok::r_paren), make(tok::r_paren)});
    return 1;
  }

  size_t repair_unroll() {
    auto* hint = static_cast<clang::PragmaLoopHintInfo*>(in_[next_].getAnnotationValue());
    if (hint->PragmaName.getIdentifierInfo()->getName() == "loop") return 0;
    // Host code is not nvcc's to unroll.
    if (!preprocessor_.getLangOpts().CUDAIsDevice || !at(next_ + 1).isOneOf(tok::kw_for, tok::kw_while, tok::kw_do))
      return 1;
    if (hint->Toks.empty()) return 0;

    // __builtin_constant_p(count) ? ((count) > 0 ? (count) : 1) : 1
    std::vector<Token> tokens = {make(tok::identifier, "__builtin_constant_p")};
    Token one = make(tok::numeric_constant, "1");
    auto add_count_then = [&](std::initializer_list<Token> following) {
      tokens.push_back(make(tok::l_paren));
      for (Token token : hint->Toks.drop_back()) {
        token.setFlag(Token::DisableExpand);  // A macro defined further down must not apply.
        tokens.push_back(token);
      }
      tokens.push_back(make(tok::r_paren));
      tokens.insert(tokens.end(), following);
    };
    add_count_then({make(tok::question)});
    add_count_then({make(tok::greaterequal), one, make(tok::question)});
    add_count_then({make(tok::colon), one, make(tok::colon), one, hint->Toks.back()});
    hint->Toks = llvm::ArrayRef(tokens).copy(preprocessor_.getPreprocessorAllocator());
    return 0;
  }

  struct Launch {
    size_t end = 0;              ///< Where `>>>` starts.
    std::vector<size_t> shapes;  ///< Where an argument starts with a brace.
  };

  const std::vector<Token>& in_;
  clang::Preprocessor& preprocessor_;
  std::vector<Token> out_;
  size_t next_ = 0;
  size_t end_of_shared_ = SIZE_MAX;
  std::vector<Launch> launches_;
};

}  // namespace

std::vector<Token> rewrite_tokens(const std::vector<Token>& tokens, clang::Preprocessor& preprocessor) {
  return Rewriter(tokens, preprocessor).run();
}

bool has_space_placeholders(const Token* token) {
  return token[0].is(tok::kw_template) && token[1].is(tok::kw___attribute) &&
         token[1].getLocation() == token[0].getLocation();
}

}  // namespace heddle::frontend
