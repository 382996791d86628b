// Splits PTX text into tokens, one at a time.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "support/status.h"

namespace heddle::ptx {

struct Token {
  enum class Kind : uint8_t {
    End,
    Name,       ///< `add`, `%r1`, `$L__BB0_1`
    Directive,  ///< `.reg`, `.L2::128B`
    Number,
    String,  ///< With its quotes.
    Symbol,  ///< `;`, `<<`
  };
  Kind kind = Kind::End;
  std::string_view text;
  uint32_t line = 1;
};

/// Keeps the first error. After one, every token is `End`, so a parser unwinds without checking each step.
class Lexer {
 public:
  explicit Lexer(std::string_view text);

  const Token& peek() const { return token_; }
  bool at(Token::Kind kind) const { return token_.kind == kind; }
  bool at(char symbol) const { return token_.text.size() == 1 && token_.text[0] == symbol; }
  bool at(std::string_view text) const { return token_.text == text; }
  bool at_end() const { return at(Token::Kind::End); }

  Token take();
  template <class Pattern>
  bool accept(Pattern pattern) {
    if (!at(pattern)) return false;
    take();
    return true;
  }
  void expect(char symbol);
  /// `what` completes "expected ...".
  Token expect(Token::Kind kind, std::string_view what);

  void fail(const std::string& message) { fail_at(token_.line, message); }
  void fail_at(uint32_t line, const std::string& message);
  void fail_expecting(std::string_view what);
  const Status& status() const { return status_; }
  /// Names the instruction that later errors are about; empty for none.
  void set_instruction(std::string_view opcode) { instruction_ = opcode; }

  /// Counts one level of nesting while it lives, and fails past `kMaxNesting`.
  class Nested {
   public:
    explicit Nested(Lexer& lexer);
    ~Nested() { --lexer_.depth_; }
    Nested(const Nested&) = delete;

   private:
    Lexer& lexer_;
  };

 private:
  char ahead(size_t distance) const { return size_t(end_ - next_) > distance ? next_[distance] : '\0'; }
  void advance();
  void skip_blanks_and_comments();
  void skip_name_characters();
  void scan_number();
  void scan_string();

  const char* next_;
  const char* end_;
  uint32_t line_ = 1;
  unsigned depth_ = 0;
  bool is_in_inline_asm_ = false;
  Token token_;
  Status status_;
  std::string_view instruction_;
};

/// `text` in backticks for a message: shortened, and with unprintable bytes escaped.
std::string backquoted(std::string_view text);

}  // namespace heddle::ptx
