#include "frontend/dialect/rewrite_tokens.h"

#include <clang/Lex/Preprocessor.h>

#include "frontend/dialect/inline_ptx.h"

namespace heddle::frontend {
namespace {

using clang::Token;
namespace tok = clang::tok;

class Rewriter : public TokenEditor {
 public:
  using TokenEditor::TokenEditor;

  size_t apply_rule() {
    if (!launches_.empty() && launches_.back().end == next) return close_launch();
    switch (in[next].getKind()) {
      case tok::identifier: return add_type_of_main();
      case tok::less:
      case tok::lessless:
      case tok::lesslessless: return open_launch();
      case tok::l_brace: return type_braced_shape();
      case tok::kw_asm: return rewrite_inline_ptx(*this);
      case tok::kw_extern: return drop_extern_of_sized_shared();
      case tok::kw___attribute: return rewrite_attribute();
      case tok::semi: return mark_end_of_shared();
      case tok::annot_pragma_loop_hint: return repair_unroll();
      default: return 0;
    }
  }

 private:
  /// How many tokens from `index` make exactly three angle brackets, or 0.
  size_t chevron_length(size_t index, int (*count)(const Token&)) const {
    int brackets = 0;
    size_t length = 0;
    while (brackets < 3 && count(at(index + length))) brackets += count(at(index + length++));
    return brackets == 3 ? length : 0;
  }

  size_t open_launch() {
    if (!out.empty() && out.back().is(tok::kw_operator)) {
      if (in[next].is(tok::lesslessless)) {  // `operator<<<T>`
        emit("<< <");
      } else {
        out.push_back(in[next]);
      }
      return 1;
    }
    size_t length = chevron_length(next, count_less);
    if (length == 0) return 0;
    Launch launch;
    int depth = 0;
    for (size_t i = next + length; depth >= 0 && at(i).isNot(tok::eof) && (depth || at(i).isNot(tok::semi)); i++) {
      if (depth == 0 && at(i).is(tok::l_brace) && (i == next + length || at(i - 1).is(tok::comma)))
        launch.shapes.push_back(i);
      size_t closing = depth == 0 ? chevron_length(i, count_greater) : 0;
      if (closing && at(i + closing).is(tok::l_paren)) {
        launch.end = i;
        launches_.push_back(launch);
        break;
      }
      depth += nesting_change(at(i));
    }
    emit("<<<");
    return length;
  }

  size_t close_launch() {
    launches_.pop_back();
    emit(">>>");
    return chevron_length(next, count_greater);
  }

  size_t type_braced_shape() {
    if (!launches_.empty() && llvm::is_contained(launches_.back().shapes, next)) emit(":: dim3");
    return 0;
  }

  size_t drop_extern_of_sized_shared() {
    if (preprocessor.getLangOpts().GPURelocatableDeviceCode) return 0;  // There it may be another file's.
    bool shared = is_attribute(next - kAttributeTokens, "shared");
    for (size_t i = next, end = declaration_end(next); i < end; i++) {
      if (at(i).is(tok::l_square) && at(i + 1).is(tok::r_square)) return 0;
      shared |= is_attribute(i, "shared");
    }
    return shared ? 1 : 0;
  }

  size_t add_type_of_main() {
    bool starts_declaration = out.empty() || out.back().isOneOf(tok::semi, tok::r_brace);
    if (starts_declaration && in[next].getIdentifierInfo()->isStr("main") && at(declaration_end(next)).is(tok::l_brace))
      emit("int");
    return 0;
  }

  size_t rewrite_attribute() {
    bool is_shared = is_attribute(next, "shared");
    bool is_memory_space = is_shared || is_attribute(next, "device") || is_attribute(next, "constant");
    if (is_memory_space && at(next - 1).isOneOf(tok::l_paren, tok::comma)) return kAttributeTokens;  // On a parameter.
    return is_shared ? find_end_of_shared() : drop_redundant_space();
  }

  size_t find_end_of_shared() {
    end_of_shared_ = next;
    for (int depth = 0; at(end_of_shared_).isNot(tok::eof) && (depth > 0 || at(end_of_shared_).isNot(tok::semi));
         end_of_shared_++) {
      depth += nesting_change(at(end_of_shared_));
      if (depth < 0) break;
    }
    return 0;
  }

  size_t mark_end_of_shared() {
    if (next != end_of_shared_) return 0;
    emit(";");
    emit_marker(kEndOfShared);
    return 0;
  }

  size_t drop_redundant_space() {
    if (!is_attribute(next, "device") && !is_attribute(next, "host")) return 0;
    if (is_attribute(next + kAttributeTokens, "shared") || is_attribute(next - kAttributeTokens, "shared"))
      return kAttributeTokens;
    size_t end = declaration_end(next);
    return at(end - 1).is(tok::kw_default) && at(end - 2).is(tok::equal) ? kAttributeTokens : 0;
  }

  size_t repair_unroll() {
    auto* hint = static_cast<clang::PragmaLoopHintInfo*>(in[next].getAnnotationValue());
    if (hint->PragmaName.getIdentifierInfo()->getName() == "loop") return 0;
    // Host code is not nvcc's to unroll.
    if (!preprocessor.getLangOpts().CUDAIsDevice || !at(next + 1).isOneOf(tok::kw_for, tok::kw_while, tok::kw_do))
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
    hint->Toks = llvm::ArrayRef(tokens).copy(preprocessor.getPreprocessorAllocator());
    return 0;
  }

  struct Launch {
    size_t end = 0;              ///< Where `>>>` starts.
    std::vector<size_t> shapes;  ///< Where an argument starts with a brace.
  };

  size_t end_of_shared_ = SIZE_MAX;
  std::vector<Launch> launches_;
};

}  // namespace

Tokens rewrite_tokens(const Tokens& tokens, clang::Preprocessor& preprocessor) {
  Rewriter rewriter(tokens, preprocessor);
  return rewriter.run([&] { return rewriter.apply_rule(); });
}

}  // namespace heddle::frontend
