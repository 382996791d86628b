#include "ptx/expression.h"

#include <bit>
#include <charconv>
#include <utility>

namespace heddle::ptx {
namespace {

using Kind = Operand::Kind;

Constant from_double(double value) { return {Kind::Double, std::bit_cast<uint64_t>(value)}; }
Constant from_bool(bool value) { return {Kind::Integer, value}; }

double to_double(const Constant& constant) {
  if (constant.kind == Kind::Single) return std::bit_cast<float>(uint32_t(constant.bits));
  if (constant.kind == Kind::Double) return std::bit_cast<double>(constant.bits);
  return constant.is_unsigned ? double(constant.bits) : double(int64_t(constant.bits));
}

template <class T, class Format>
bool read_whole(std::string_view text, T& value, Format format) {
  auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, format);
  return error == std::errc() && end == text.data() + text.size();
}

std::optional<Constant> read_number(std::string_view text) {
  Constant result;
  char prefix = text.size() > 2 && text[0] == '0' ? text[1] | ' ' : 0;
  if (prefix == 'f' || prefix == 'd') {
    result.kind = prefix == 'f' ? Kind::Single : Kind::Double;
    if (text.size() != (prefix == 'f' ? 10 : 18) || !read_whole(text.substr(2), result.bits, 16)) return std::nullopt;
    return result;
  }
  if (prefix != 'x' && text.find_first_of(".eE") != std::string_view::npos) {
    double value = 0;
    if (!read_whole(text, value, std::chars_format::general)) return std::nullopt;
    return from_double(value);
  }
  result.is_unsigned = text.ends_with('U');
  text.remove_suffix(result.is_unsigned);
  int base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : text.starts_with('0') ? 8 : 10;
  if (!read_whole(text.substr(base == 16 || base == 2 ? 2 : 0), result.bits, base)) return std::nullopt;
  result.is_unsigned |= int64_t(result.bits) < 0;
  return result;
}

Constant literal(Lexer& lexer) {
  if (lexer.accept("WARP_SZ")) return {Kind::Integer, 32};
  Token token = lexer.expect(Token::Kind::Number, "a number");
  std::optional<Constant> number = read_number(token.text);
  if (!number) lexer.fail_at(token.line, backquoted(token.text) + " is not a number of at most 64 bits");
  return number.value_or(Constant{});
}

Constant require_integer(Lexer& lexer, Constant constant) {
  if (constant.kind != Kind::Integer) lexer.fail("expected an integer, found a floating-point number");
  return constant;
}

Constant unary(Lexer& lexer) {
  Lexer::Nested nested(lexer);
  if (lexer.accept('+')) return unary(lexer);
  if (lexer.accept('!')) return from_bool(require_integer(lexer, unary(lexer)).bits == 0);
  if (lexer.accept('~')) return {Kind::Integer, ~require_integer(lexer, unary(lexer)).bits, true};
  if (lexer.accept('-')) {
    Constant value = unary(lexer);
    uint64_t sign = uint64_t{1} << (value.kind == Kind::Single ? 31 : 63);
    value.bits = value.kind == Kind::Integer ? -value.bits : value.bits ^ sign;
    return value;
  }
  if (!lexer.accept('(')) return literal(lexer);
  if (lexer.at(".s64") || lexer.at(".u64")) {
    bool is_unsigned = lexer.take().text == ".u64";
    lexer.expect(')');
    return {Kind::Integer, require_integer(lexer, unary(lexer)).bits, is_unsigned};
  }
  Constant value = parse_constant(lexer);
  lexer.expect(')');
  return value;
}

/// 0 for what is no binary operator.
int precedence_of(const Token& token) {
  static constexpr std::pair<std::string_view, int> kOperators[] = {
      {"||", 1}, {"&&", 2}, {"|", 3},  {"^", 4},  {"&", 5}, {"==", 6}, {"!=", 6}, {"<", 7},  {">", 7},
      {"<=", 7}, {">=", 7}, {"<<", 8}, {">>", 8}, {"+", 9}, {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10}};
  if (token.kind != Token::Kind::Symbol || token.text[0] == ',' || token.text[0] == ';') return 0;
  for (auto [spelling, precedence] : kOperators)
    if (token.text == spelling) return precedence;
  return 0;
}

template <class T>
std::optional<bool> compare(std::string_view op, T a, T b) {
  if (op == "==") return a == b;
  if (op == "!=") return a != b;
  if (op == "<") return a < b;
  if (op == ">") return a > b;
  if (op == "<=") return a <= b;
  if (op == ">=") return a >= b;
  return std::nullopt;
}

Constant apply_to_doubles(Lexer& lexer, std::string_view op, double a, double b) {
  if (auto truth = compare(op, a, b)) return from_bool(*truth);
  if (op == "+") return from_double(a + b);
  if (op == "-") return from_double(a - b);
  if (op == "*") return from_double(a * b);
  if (op == "/") return from_double(a / b);
  lexer.fail(backquoted(op) + " needs integers");
  return {};
}

Constant apply(Lexer& lexer, std::string_view op, Constant left, Constant right) {
  if (left.kind != Kind::Integer || right.kind != Kind::Integer)
    return apply_to_doubles(lexer, op, to_double(left), to_double(right));
  uint64_t a = left.bits, b = right.bits;
  bool is_unsigned = left.is_unsigned || right.is_unsigned;
  if (auto truth = is_unsigned ? compare(op, a, b) : compare(op, int64_t(a), int64_t(b))) return from_bool(*truth);
  if (op == "||") return from_bool(a || b);
  if (op == "&&") return from_bool(a && b);
  if (op == "<<") return {Kind::Integer, a << (b & 63), left.is_unsigned};
  if (op == ">>") return {Kind::Integer, left.is_unsigned ? a >> (b & 63) : int64_t(a) >> (b & 63), left.is_unsigned};
  auto integer = [&](uint64_t bits) { return Constant{Kind::Integer, bits, is_unsigned}; };
  switch (op[0]) {
    case '|': return integer(a | b);
    case '^': return integer(a ^ b);
    case '&': return integer(a & b);
    case '+': return integer(a + b);
    case '-': return integer(a - b);
    case '*': return integer(a * b);
    default: break;
  }
  if (b == 0) {
    lexer.fail("a constant expression divides by zero");
    return {};
  }
  if (op == "%") return integer(a % b);
  return integer(is_unsigned ? a / b : int64_t(b) == -1 ? -a : int64_t(a) / int64_t(b));
}

Constant binary(Lexer& lexer, int lowest) {
  Constant left = unary(lexer);
  for (int precedence; (precedence = precedence_of(lexer.peek())) >= lowest;) {
    std::string_view op = lexer.take().text;
    left = apply(lexer, op, left, binary(lexer, precedence + 1));
  }
  return left;
}

}  // namespace

Constant parse_constant(Lexer& lexer) {
  Constant condition = binary(lexer, 1);
  if (!lexer.accept('?')) return condition;
  Lexer::Nested nested(lexer);
  Constant if_true = parse_constant(lexer);
  lexer.expect(':');
  Constant if_false = parse_constant(lexer);
  return require_integer(lexer, condition).bits ? if_true : if_false;
}

int64_t parse_integer(Lexer& lexer) { return require_integer(lexer, parse_constant(lexer)).bits; }

uint64_t parse_count(Lexer& lexer, uint64_t limit) {
  uint64_t count = require_integer(lexer, literal(lexer)).bits;
  if (count <= limit) return count;
  lexer.fail(std::to_string(count) + " is past the limit of " + std::to_string(limit));
  return 0;
}

uint64_t constant_bits(const Constant& constant, Type type) {
  bool is_number = constant.kind != Kind::Integer || type == Type::F32 || type == Type::F64;
  if (is_number && bits_of(type) == 32 && constant.kind != Kind::Single)
    return std::bit_cast<uint32_t>(float(to_double(constant)));
  if (is_number && bits_of(type) == 64) return std::bit_cast<uint64_t>(to_double(constant));
  return constant.bits;
}

}  // namespace heddle::ptx
