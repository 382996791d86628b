#include "ptx/lexer.h"

#include <algorithm>
#include <array>

#include "ptx/parser.h"

namespace heddle::ptx {
namespace {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

constexpr auto kNameCharacters = [] {
  std::array<bool, 256> table{};
  for (int c = 0; c < 128; ++c)
    table[c] = is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
  return table;
}();

bool is_name_character(char c) { return kNameCharacters[static_cast<unsigned char>(c)]; }

bool is_two_character_symbol(char first, char second) {
  if (second == '=') return first == '<' || first == '>' || first == '=' || first == '!';
  return first == second && (first == '<' || first == '>' || first == '&' || first == '|');
}

}  // namespace

std::string backquoted(std::string_view text) {
  constexpr size_t kLongest = 120;
  constexpr char kHex[] = "0123456789abcdef";
  std::string result = "`";
  for (unsigned char c : text.substr(0, kLongest)) {
    if (c >= ' ' && c <= '~')
      result += char(c);
    else
      result += {'\\', 'x', kHex[c >> 4], kHex[c & 15]};
  }
  return result + (text.size() > kLongest ? "...`" : "`");
}

Lexer::Lexer(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  while (text.ends_with('\0')) text.remove_suffix(1);
  next_ = text.data();
  end_ = next_ + text.size();
  advance();
}

Token Lexer::take() {
  Token taken = token_;
  advance();
  return taken;
}

void Lexer::expect(char symbol) {
  if (!accept(symbol)) fail_expecting(backquoted({&symbol, 1}));
}

Token Lexer::expect(Token::Kind kind, std::string_view what) {
  if (!at(kind)) fail_expecting(what);
  return take();
}

void Lexer::fail_at(uint32_t line, const std::string& message) {
  if (status_.ok()) {
    std::string subject = instruction_.empty() ? "" : backquoted(instruction_) + ": ";
    status_ = Status::error("line " + std::to_string(line) + ": " + subject + message);
  }
  next_ = end_;
  token_ = {Token::Kind::End, {}, line};
}

void Lexer::fail_expecting(std::string_view what) {
  fail("expected " + std::string(what) + ", found " + (at_end() ? "the end of the text" : backquoted(token_.text)));
}

Lexer::Nested::Nested(Lexer& lexer) : lexer_(lexer) {
  if (++lexer.depth_ > kMaxNesting) lexer.fail("nesting is deeper than the limit of " + std::to_string(kMaxNesting));
}

void Lexer::skip_blanks_and_comments() {
  while (next_ != end_) {
    char c = *next_;
    if (c == ' ' || (c >= '\t' && c <= '\r')) {
      line_ += c == '\n';
      ++next_;
    } else if (c == '/' && ahead(1) == '/') {
      std::string_view comment(next_, std::find(next_, end_, '\n'));
      if (comment.starts_with("// begin inline asm")) is_in_inline_asm_ = true;
      if (comment.starts_with("// end inline asm")) is_in_inline_asm_ = false;
      next_ += comment.size();
    } else if (is_in_inline_asm_ && std::string_view(next_, end_).starts_with(".loc\t")) {
      // Triton's LLVM gives each line of an `asm` the next line of the source, which puts every load a line too low.
      next_ = std::find(next_, end_, '\n');
    } else if (c == '/' && ahead(1) == '*') {
      size_t length = std::string_view(next_, end_).find("*/", 2);
      if (length == std::string_view::npos) return fail_at(line_, "a comment is never closed");
      line_ += std::count(next_, next_ + length, '\n');
      next_ += length + 2;
    } else {
      return;
    }
  }
}

void Lexer::skip_name_characters() {
  const char* next = next_;
  while (next != end_ && is_name_character(*next)) ++next;
  next_ = next;
}

void Lexer::scan_number() {
  const char* start = next_;
  skip_name_characters();
  if (next_ - start > 1 && !is_digit(start[1]) && (start[1] | ' ') != 'e') return;  // 0x, 0f, 0d, 0b
  if (ahead(0) == '.') {
    ++next_;
    skip_name_characters();
  }
  if ((next_[-1] | ' ') == 'e' && (ahead(0) == '+' || ahead(0) == '-')) {
    ++next_;
    skip_name_characters();
  }
}

void Lexer::scan_string() {
  while (next_ != end_ && *next_ != '"' && *next_ != '\n') next_ += *next_ == '\\' && ahead(1) >= ' ' ? 2 : 1;
  if (ahead(0) != '"') return fail_at(line_, "a string is never closed");
  ++next_;
}

void Lexer::advance() {
  skip_blanks_and_comments();
  const char* start = next_;
  Token::Kind kind = Token::Kind::Symbol;
  if (next_ == end_) {
    kind = Token::Kind::End;
  } else if (is_digit(*next_)) {
    kind = Token::Kind::Number;
    scan_number();
  } else if (char first = *next_++; is_name_character(first) || (first == '%' && is_name_character(ahead(0)))) {
    kind = Token::Kind::Name;
    skip_name_characters();
  } else if (first == '.' && is_name_character(ahead(0))) {
    kind = Token::Kind::Directive;
    for (skip_name_characters(); ahead(0) == ':' && ahead(1) == ':'; skip_name_characters()) next_ += 2;
  } else if (first == '"') {
    kind = Token::Kind::String;
    scan_string();
  } else if (is_two_character_symbol(first, ahead(0))) {
    ++next_;
  }
  if (status_.ok()) token_ = {kind, {start, next_}, line_};
}

}  // namespace heddle::ptx
