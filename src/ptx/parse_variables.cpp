// Declarations of variables and registers, and their initial values.
#include <algorithm>
#include <bit>
#include <cstring>

#include "ptx/expression.h"
#include "ptx/parser.h"
#include "ptx/parser_state.h"

namespace heddle::ptx {
namespace {

constexpr uint64_t kMaxAlignment = 1 << 20;
constexpr uint64_t kHandleBytes = 8;

uint64_t element_bytes(const Variable& variable) {
  return variable.type == Type::None ? kHandleBytes : (bits_of(variable.type) + 7) / 8;
}

}  // namespace

std::optional<StateSpace> Parser::state_space() {
  if (lexer_.accept(".reg")) return StateSpace::Register;
  if (lexer_.accept(".param")) return StateSpace::Parameter;
  if (lexer_.accept(".global")) return StateSpace::Global;
  if (lexer_.accept(".const")) return StateSpace::Constant;
  if (lexer_.accept(".shared")) return StateSpace::Shared;
  if (lexer_.accept(".local")) return StateSpace::Local;
  return std::nullopt;
}

void Parser::attributes(Variable& variable) {
  lexer_.expect('(');
  do {
    if (!lexer_.accept(".managed")) lexer_.fail_expecting("`.managed`, the only supported attribute");
    variable.managed = true;
  } while (lexer_.accept(','));
  lexer_.expect(')');
}

Parser::Specifiers Parser::specifiers(StateSpace space) {
  Specifiers result{{.space = space}};
  Variable& variable = result.variable;
  bool has_type = false, describes_pointee = false;
  while (lexer_.at(Token::Kind::Directive)) {
    if (describes_pointee && state_space()) continue;
    Token word = lexer_.take();
    if (word.text == ".align") {
      uint64_t alignment = parse_count(lexer_, kMaxAlignment);
      if (!std::has_single_bit(alignment))
        lexer_.fail_at(word.line, "an alignment must be a power of two");
      else if (!describes_pointee)
        variable.alignment = alignment;
    } else if (word.text == ".attribute") {
      attributes(variable);
    } else if (word.text == ".ptr") {
      describes_pointee = true;
    } else if (word.text == ".v2" || word.text == ".v4") {
      result.lanes = word.text[2] - '0';
    } else if (word.text == ".texref" || word.text == ".surfref" || word.text == ".samplerref") {
      has_type = true;
    } else if (auto type = type_named(word.text.substr(1)); type && (bits_of(*type) >= 8 || *type == Type::Pred)) {
      variable.type = *type;
      has_type = true;
    } else {
      lexer_.fail_at(word.line, backquoted(word.text) + " is not a type that a variable can have");
    }
  }
  if (!has_type || (space == StateSpace::Register && variable.type == Type::None)) lexer_.fail_expecting("a type");
  variable.alignment = std::max<uint64_t>(variable.alignment, element_bytes(variable) * result.lanes);
  return result;
}

/// Sets the variable's size. A vector is the last dimension, and a first dimension that is left open is 0.
std::vector<uint64_t> Parser::array_shape(const Specifiers& specifiers, Variable& variable) {
  std::vector<uint64_t> shape;
  while (lexer_.accept('[')) {
    shape.push_back(lexer_.at(']') && shape.empty() ? 0 : parse_integer(lexer_));
    lexer_.expect(']');
    if (shape.size() > kMaxNesting) lexer_.fail("an array has too many dimensions");
  }
  if (specifiers.lanes > 1) shape.push_back(specifiers.lanes);
  uint64_t limit = variable.space == StateSpace::Parameter ? kMaxParameterBytes
                   : variable.space == StateSpace::Local   ? kMaxLocalBytes
                                                           : kMaxVariableBytes;
  uint64_t bytes = element_bytes(variable);
  for (uint64_t count : shape) {
    if (count > limit / bytes) {
      lexer_.fail(backquoted(variable.name) + " is past the limit of " + std::to_string(limit) + " bytes");
      return {};
    }
    bytes *= std::max<uint64_t>(count, 1);
  }
  variable.size = std::count(shape.begin(), shape.end(), 0) ? 0 : bytes;
  return shape;
}

void Parser::variables(StateSpace space, Linkage linkage) {
  Specifiers common = specifiers(space);
  do {
    Token name = lexer_.expect(Token::Kind::Name, "a name");
    if (space == StateSpace::Register) {
      std::optional<uint64_t> count;
      if (lexer_.accept('<')) {
        count = parse_count(lexer_, UINT32_MAX);
        lexer_.expect('>');
      }
      scopes_.declare_registers(name, common.variable.type, common.lanes, count);
      continue;
    }
    Variable variable = common.variable;
    variable.name = name.text;
    variable.linkage = linkage;
    std::vector<uint64_t> shape = array_shape(common, variable);
    if (space == StateSpace::Local || space == StateSpace::Parameter)
      private_variable(name, std::move(variable));
    else
      module_variable(name, std::move(variable), shape);
  } while (lexer_.accept(','));
  lexer_.expect(';');
}

void Parser::private_variable(const Token& name, Variable variable) {
  if (variable.space == StateSpace::Local) function_.frame_bytes += variable.size;
  scopes_.declare(name, {Operand::Kind::Private, uint32_t(function_.privates.size())});
  function_.privates.push_back(std::move(variable));
}

void Parser::module_variable(const Token& name, Variable variable, std::span<const uint64_t> shape) {
  bool is_shared = variable.space == StateSpace::Shared;
  std::vector<Variable>& list = is_shared ? module_.shared_variables : module_.variables;
  Symbol symbol{is_shared ? Operand::Kind::Shared : Operand::Kind::Variable, uint32_t(list.size())};
  auto yields = [](const Variable& one) { return one.linkage == Linkage::Extern || one.linkage == Linkage::Weak; };
  std::optional<Symbol> known = scopes_.in_function() ? std::nullopt : scopes_.find(name.text);
  bool is_repeat = known && known->kind == symbol.kind && (yields(list[known->index]) || yields(variable));
  if (is_repeat) {
    symbol = *known;
  } else {
    scopes_.declare(name, symbol);
    list.emplace_back();
  }
  if (!is_shared && lexer_.accept('=')) {
    if (variable.type == Type::None) return lexer_.fail("an initialised texture or sampler is not supported");
    variable.size = std::max(variable.size, initializer(variable, shape, 0));
  }
  if (!is_repeat || variable.linkage != Linkage::Extern) list[symbol.index] = std::move(variable);
}

/// Returns the bytes that the listed elements span.
uint64_t Parser::initializer(Variable& variable, std::span<const uint64_t> shape, uint64_t offset) {
  uint64_t stride = element_bytes(variable);
  if (shape.empty()) {
    initial_element(variable, offset);
    return stride;
  }
  Lexer::Nested nested(lexer_);
  for (uint64_t count : shape.subspan(1)) stride *= count;
  uint64_t capacity = shape[0] ? shape[0] : stride && !variable.size ? kMaxVariableBytes / stride : 0;
  uint64_t count = 0;
  lexer_.expect('{');
  if (lexer_.accept('}')) return 0;
  do {
    if (count == capacity || !stride) lexer_.fail(backquoted(variable.name) + " has more initial values than elements");
    initializer(variable, shape.subspan(1), offset + stride * count++);
  } while (lexer_.accept(','));
  lexer_.expect('}');
  return stride * count;
}

void Parser::initial_element(Variable& variable, uint64_t offset) {
  uint8_t size = std::min<uint64_t>(element_bytes(variable), sizeof(uint64_t));
  if (lexer_.at(Token::Kind::Name) && !lexer_.at("WARP_SZ"))
    return initial_address(variable, {.offset = offset, .size = size});
  Constant constant = parse_constant(lexer_);
  uint64_t bits = constant_bits(constant, variable.type);
  if (lexer_.accept('(')) {  // `0xFF00(value)` picks one byte.
    uint8_t shift = std::countr_zero(bits) & 56;
    if (bits != uint64_t{0xFF} << shift) lexer_.fail("a mask must select one whole byte");
    bits = 0;
    if (lexer_.at(Token::Kind::Name))
      initial_address(variable, {.offset = offset, .size = 1, .shift = shift});
    else
      bits = uint64_t(parse_integer(lexer_)) >> shift & 0xFF;
    lexer_.expect(')');
  }
  if (bits == 0 || !lexer_.status().ok()) return;
  initial_bytes_ += offset + size - variable.initial.size();
  if (initial_bytes_ > kMaxInitialBytes)
    return lexer_.fail("initial values are past the limit of " + std::to_string(kMaxInitialBytes) + " bytes");
  variable.initial.resize(offset + size);
  std::memcpy(&variable.initial[offset], &bits, size);
}

void Parser::initial_address(Variable& variable, Relocation relocation) {
  Token name = lexer_.take();
  if (name.text == "generic" && lexer_.accept('(')) {
    name = lexer_.expect(Token::Kind::Name, "a variable");
    relocation.addend = displacement();
    lexer_.expect(')');
  }
  relocation.addend = uint64_t(relocation.addend) + displacement();
  std::optional<Symbol> symbol = scopes_.find(name.text);
  if (!symbol || (symbol->kind != Operand::Kind::Variable && symbol->kind != Operand::Kind::Function))
    return lexer_.fail_at(name.line,
                          backquoted(name.text) + " is not a declared function, global or constant variable");
  if (symbol->kind == Operand::Kind::Function) relocation.target = Relocation::Target::Function;
  relocation.index = symbol->index;
  note_use(*symbol, false);
  variable.relocations.push_back(relocation);
}

}  // namespace heddle::ptx
