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
  Rewriter(const std::vector<Token>& tokens, clang::Preprocessor& preprocessor, const Lessons& lessons)
      : in_(tokens), preprocessor_(preprocessor), lessons_(lessons) {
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
    if (auto lesson = lessons_.find(in_[next_].getLocation().getRawEncoding()); lesson != lessons_.end()) {
      if (size_t taken = apply_lesson(lesson->second)) return taken;
    }
    if (next_ == dependent_template_) emit({tok::kw_template});
    switch (in_[next_].getKind()) {
      case tok::identifier: return add_type_of_main();
      case tok::less:
      case tok::lessless:
      case tok::lesslessless: return open_launch();
      case tok::l_brace: return type_braced_shape();
      case tok::kw_asm: return escape_asm();
      case tok::kw_extern: return drop_extern_of_sized_shared();
      case tok::kw___attribute: return rewrite_attribute();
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

  /// Emits punctuation and keywords.
  void emit(std::initializer_list<tok::TokenKind> kinds) {
    for (tok::TokenKind kind : kinds) {
      const char* keyword = tok::getKeywordSpelling(kind);
      out_.push_back(make(kind, keyword ? keyword : ""));
    }
  }

  void emit_attributes(std::initializer_list<const char*> names) {
    emit({tok::kw___attribute, tok::l_paren, tok::l_paren});
    for (const char* name : names) out_.insert(out_.end(), {make(tok::identifier, name), make(tok::comma)});
    out_.pop_back();
    emit({tok::r_paren, tok::r_paren});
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
      depth += nesting_change(at(index));
      if (depth < 0) break;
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

  size_t add_type_of_main() {
    bool starts_declaration = out_.empty() || out_.back().isOneOf(tok::semi, tok::r_brace);
    if (starts_declaration && in_[next_].getIdentifierInfo()->isStr("main") &&
        at(declaration_end(next_)).is(tok::l_brace))
      emit({tok::kw_int});
    return 0;
  }

  size_t rewrite_attribute() {
    bool is_shared = is_attribute(next_, "shared");
    bool is_memory_space = is_shared || is_attribute(next_, "device") || is_attribute(next_, "constant");
    if (is_memory_space && at(next_ - 1).isOneOf(tok::l_paren, tok::comma)) return kAttributeTokens;  // On a parameter.
    return is_shared ? find_end_of_shared() : drop_redundant_space();
  }

  size_t find_end_of_shared() {
    end_of_shared_ = next_;
    for (int depth = 0; at(end_of_shared_).isNot(tok::eof) && (depth > 0 || at(end_of_shared_).isNot(tok::semi));
         end_of_shared_++) {
      depth += nesting_change(at(end_of_shared_));
      if (depth < 0) break;
    }
    return 0;
  }

  size_t mark_end_of_shared() {
    if (next_ != end_of_shared_) return 0;
    emit({tok::semi, tok::kw_typedef, tok::kw_int});
    out_.push_back(make(tok::identifier, kEndOfShared));
    emit_attributes({"unused"});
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
    out_.push_back(in_[next_]);
    emit_attributes({"host", "host"});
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

  size_t apply_lesson(Lesson lesson) {
    switch (lesson) {
      case Lesson::TruncatedPointer: return widen_cast();
      case Lesson::PointerAgainstZero: return type_null_pointer();
      case Lesson::BypassedInitializer: return split_initializer();
      case Lesson::ZeroedVariableArray: return clear_array();
      case Lesson::DependentTemplate: return find_dependent_template();
      case Lesson::HostAndDevice: return 0;
    }
    return 0;
  }

  /// The error is at the template's name, or at the start of its qualifier.
  size_t find_dependent_template() {
    size_t name = SIZE_MAX;
    for (size_t i = next_, end = declaration_end(next_); i < end; i++) {
      bool is_member = at(i - 1).isOneOf(tok::coloncolon, tok::period, tok::arrow) && at(i).is(tok::identifier);
      if (name == SIZE_MAX && is_member && at(i + 1).is(tok::less)) name = i;
      if (name != SIZE_MAX && count_greater(at(i)) && at(i + 1).is(tok::l_paren)) dependent_template_ = name;
    }
    return 0;
  }

  bool is_zero(size_t index) const {
    if (at(index).isNot(tok::numeric_constant)) return at(index).isOneOf(tok::kw___null, tok::kw_false);
    return preprocessor_.getSpelling(at(index)).find_first_not_of("0.fFuUlL") == std::string::npos;
  }

  size_t widen_cast() {
    bool is_named = in_[next_].is(tok::kw_reinterpret_cast);
    if (!is_named && in_[next_].isNot(tok::l_paren)) return 0;
    size_t type = next_ + (is_named ? 2 : 1);
    size_t end = type;
    while (!at(end).isOneOf(is_named ? tok::greater : tok::r_paren, tok::eof)) end++;
    emit({tok::l_paren});
    out_.insert(out_.end(), &at(type), &at(end));
    emit({tok::r_paren, tok::l_paren, tok::kw_unsigned, tok::kw_long, tok::r_paren});
    return end + 1 - next_;
  }

  size_t type_null_pointer() {
    bool zero_is_first = !is_zero(next_ + 1);
    if (zero_is_first && !is_zero(next_ - 1)) return 0;
    if (zero_is_first) {
      out_.pop_back();
    } else {
      out_.push_back(in_[next_]);
    }
    emit({tok::l_paren, tok::kw_const, tok::kw_volatile, tok::kw_void, tok::star, tok::r_paren, tok::kw_nullptr});
    if (zero_is_first) out_.push_back(in_[next_]);
    return zero_is_first ? 1 : 2;
  }

  size_t split_initializer() {
    if (at(next_ + 1).isNot(tok::equal) || !at(declaration_end(next_)).is(tok::semi)) return 0;
    // The variable is assigned now, so it cannot be const. What it points to still can.
    for (auto token = out_.end() - 1; !token->isOneOf(tok::semi, tok::colon, tok::l_brace, tok::r_brace, tok::star);
         --token) {
      if (token->is(tok::kw_const)) token = out_.erase(token);
    }
    out_.insert(out_.end(), {in_[next_], make(tok::semi), in_[next_]});
    return 1;
  }

  size_t clear_array() {
    size_t brace = next_;
    while (!at(brace).isOneOf(tok::l_brace, tok::semi, tok::eof)) brace++;
    if (at(brace).isNot(tok::l_brace) || !is_zero(brace + 1) || at(brace + 2).isNot(tok::r_brace) ||
        at(brace + 3).isNot(tok::semi))
      return 0;
    size_t name = brace - 2;
    for (int depth = 0; name > 0 && (depth < 0 || at(name).is(tok::r_square)); name--)
      depth += nesting_change(at(name));
    out_.insert(out_.end(), &in_[next_], &in_[brace - 1]);
    out_.insert(out_.end(), {make(tok::semi), make(tok::identifier, "__builtin_memset"), make(tok::l_paren), in_[name],
                             make(tok::comma), make(tok::numeric_constant, "0"), make(tok::comma),
                             make(tok::kw_sizeof, "sizeof"), in_[name], make(tok::r_paren)});
    return brace + 3 - next_;
  }

  struct Launch {
    size_t end = 0;              ///< Where `>>>` starts.
    std::vector<size_t> shapes;  ///< Where an argument starts with a brace.
  };

  const std::vector<Token>& in_;
  clang::Preprocessor& preprocessor_;
  const Lessons& lessons_;
  std::vector<Token> out_;
  size_t next_ = 0;
  size_t end_of_shared_ = SIZE_MAX;
  size_t dependent_template_ = SIZE_MAX;
  std::vector<Launch> launches_;
};

}  // namespace

std::vector<Token> rewrite_tokens(const std::vector<Token>& tokens, clang::Preprocessor& preprocessor,
                                  const Lessons& lessons) {
  return Rewriter(tokens, preprocessor, lessons).run();
}

bool has_space_placeholders(const Token* token) {
  return token[0].is(tok::kw_template) && token[1].is(tok::kw___attribute) &&
         token[1].getLocation() == token[0].getLocation();
}

}  // namespace heddle::frontend
