// Function bodies. Operands have one grammar for all instructions; instructions.def says which of them each takes.
#include <algorithm>

#include "ptx/expression.h"
#include "ptx/instructions.h"
#include "ptx/parser_state.h"

namespace heddle::ptx {
namespace {

using Kind = Operand::Kind;

/// The lane that `.x` or `.r` picks from a vector register.
size_t lane_named(std::string_view suffix) {
  if (suffix.size() != 2) return std::string_view::npos;
  return std::min(std::string_view("xyzw").find(suffix[1]), std::string_view("rgba").find(suffix[1]));
}

}  // namespace

void Parser::block() {
  Lexer::Nested nested(lexer_);
  lexer_.expect('{');
  scopes_.open();
  while (!lexer_.at_end() && !lexer_.at('}')) {
    if (lexer_.at('{'))
      block();
    else if (lexer_.at(Token::Kind::Directive))
      body_directive();
    else if (!lexer_.accept(';'))
      instruction_or_label();
  }
  scopes_.close();
  lexer_.expect('}');
}

void Parser::body_directive() {
  if (lexer_.at(".loc")) return location();
  Linkage visibility = linkage();
  if (std::optional<StateSpace> space = state_space()) return variables(*space, visibility);
  if (!debug_or_pragma()) lexer_.fail_expecting("a declaration or an instruction");
}

void Parser::location() {
  lexer_.take();
  auto position = [&] {
    SourcePosition result;
    for (uint32_t* field : {&result.file, &result.line, &result.column}) *field = parse_count(lexer_, UINT32_MAX);
    return result;
  };
  position_ = position();
  while (lexer_.accept(',')) {
    if (lexer_.accept("inlined_at")) {
      position();
    } else if (lexer_.accept("function_name")) {
      lexer_.take();
      displacement();
    } else {
      lexer_.fail_expecting("`function_name` or `inlined_at`");
    }
  }
}

void Parser::labelled(const Token& name) {
  Label label{.name = std::string(name.text), .instruction = uint32_t(function_.instructions.size())};
  if (lexer_.accept(".branchtargets")) {
    label.kind = Label::Kind::BranchTargets;
    do {
      Token target = lexer_.expect(Token::Kind::Name, "a label");
      if (keeps_bodies_) label.targets.push_back(scopes_.use_label(target));
    } while (lexer_.accept(','));
    lexer_.expect(';');
  } else if (lexer_.accept(".callprototype") || lexer_.accept(".calltargets")) {
    // A call's own operands give its signature, so only the functions that a list names matter.
    label.kind = Label::Kind::CallTargets;
    skim_operands({});
  }
  if (keeps_bodies_) scopes_.define_label(name) = std::move(label);
}

void Parser::instruction_or_label() {
  Instruction instruction{.line = lexer_.peek().line, .position = position_, .mark = mark_};
  bool is_guarded = lexer_.accept('@');
  if (is_guarded) {
    instruction.guard_negated = lexer_.accept('!');
    Token name = lexer_.expect(Token::Kind::Name, "a predicate");
    if (keeps_bodies_) {
      std::optional<Symbol> symbol = scopes_.find(name.text);
      if (!symbol || symbol->kind != Kind::Register || function_.registers[symbol->index] != Type::Pred)
        return lexer_.fail_at(name.line, backquoted(name.text) + " is not a predicate register");
      instruction.guard = symbol->index;
    }
  }
  Token mnemonic = lexer_.expect(Token::Kind::Name, "an instruction");
  if (!is_guarded && lexer_.accept(':')) return labelled(mnemonic);
  if (!is_mnemonic(mnemonic.text))
    return lexer_.fail_at(mnemonic.line, backquoted(mnemonic.text) + " is not a PTX instruction");
  if (!keeps_bodies_) return skim_operands(mnemonic.text);

  instruction.opcode = mnemonic.text;
  while (lexer_.at(Token::Kind::Directive)) instruction.opcode += lexer_.take().text;
  // Before sm_20 a float `mad` needed no rounding mode, and today's GPUs round such code to nearest.
  if (module_.target < 20 && (instruction.opcode == "mad.f32" || instruction.opcode == "mad.f64"))
    instruction.opcode.insert(3, ".rn");
  lexer_.set_instruction(instruction.opcode);
  operands(mnemonic.text, instruction);
  if (!lexer_.at(';')) lexer_.fail_expecting("`,` or `;`");
  lexer_.set_instruction({});
  lexer_.take();
  function_.instructions.push_back(std::move(instruction));
}

/// Notes the same uses as `operands` does, and builds nothing.
void Parser::skim_operands(std::string_view mnemonic) {
  bool awaits_callee = mnemonic == "call", is_branch = mnemonic == "bra", in_list = false;
  while (!lexer_.at_end() && !lexer_.at(';')) {
    if (lexer_.at('(') || lexer_.at(')')) in_list = lexer_.at('(');
    Token token = lexer_.take();
    if (token.kind != Token::Kind::Name || is_branch || reserved_shared_offset(token.text)) continue;
    bool is_callee = !in_list && std::exchange(awaits_callee, false);
    if (!is_callee && !scopes_.may_be_memory(token.text)) continue;
    if (std::optional<Symbol> symbol = scopes_.find(token.text)) note_use(*symbol, is_callee);
  }
  lexer_.expect(';');
}

void Parser::note_use(Symbol symbol, bool is_callee) {
  if (symbol.kind == Kind::Shared) function_.shared_uses.push_back(symbol.index);
  if (symbol.kind == Kind::Function && is_callee) function_.callees.push_back(symbol.index);
  if (symbol.kind == Kind::Function && !is_callee) module_.functions[symbol.index].is_address_taken = true;
  if (symbol.kind == Kind::Register && is_callee) function_.calls_indirectly = true;
}

void Parser::operands(std::string_view mnemonic, Instruction& instruction) {
  if (lexer_.at(';')) return;
  if (mnemonic == "bra") {  // Its label may hide a variable of an outer scope before it is defined.
    uint32_t label = scopes_.use_label(lexer_.expect(Token::Kind::Name, "a label"));
    instruction.operands.push_back({.kind = Kind::Label, .index = label});
    return;
  }
  bool is_call = mnemonic == "call", awaits_callee = is_call;
  instruction.operands.reserve(3);
  do {
    Operand next;
    if (is_call && lexer_.accept('(')) {
      next = operand_group(Kind::List, ')');
    } else {
      next_name_is_callee_ = lexer_.at(Token::Kind::Name) && std::exchange(awaits_callee, false);
      next = operand();
    }
    if (lexer_.accept('|')) next = {.kind = Kind::Pair, .elements = {std::move(next), operand()}};
    instruction.operands.push_back(std::move(next));
  } while (lexer_.accept(','));
}

Operand Parser::operand() {
  Lexer::Nested nested(lexer_);
  if (lexer_.accept('{')) return operand_group(Kind::Vector, '}');
  if (lexer_.accept('[')) return address();
  auto at_name = [](const Lexer& lexer) { return lexer.at(Token::Kind::Name) && !lexer.at("WARP_SZ"); };
  if (at_name(lexer_)) return named_operand();
  if (lexer_.at('!') || lexer_.at('-')) {
    Lexer ahead = lexer_;
    ahead.take();
    if (at_name(ahead)) {
      lexer_.take();
      Operand result = named_operand();
      result.negated = true;
      return result;
    }
  }
  if (lexer_.at(',') || lexer_.at(';')) lexer_.fail_expecting("an operand");
  Constant constant = parse_constant(lexer_);
  return {.kind = constant.kind, .value = int64_t(constant.bits)};
}

Operand Parser::operand_group(Kind kind, char closer) {
  Operand group{.kind = kind};
  if (lexer_.accept(closer)) return group;
  do group.elements.push_back(operand());
  while (lexer_.accept(','));
  lexer_.expect(closer);
  return group;
}

Operand Parser::address() {
  if (lexer_.at(']')) lexer_.fail_expecting("an address");
  Operand result = operand_group(Kind::Address, ']');
  if (!result.elements.empty() && result.elements[0].kind == Kind::Register)
    result.value = std::exchange(result.elements[0].value, 0);
  return result;
}

int64_t Parser::displacement() { return lexer_.at('+') || lexer_.at('-') ? parse_integer(lexer_) : 0; }

Operand Parser::named_operand() {
  Token name = lexer_.take();
  bool is_callee = std::exchange(next_name_is_callee_, false);
  if (name.text == "_") return {.kind = Kind::Sink};
  if (std::optional<Operand> offset = reserved_shared_offset(name.text)) return *offset;
  std::optional<Symbol> symbol = scopes_.find(name.text);
  if (!symbol && is_special_register(name.text)) {
    Operand special{.kind = Kind::Special, .text = std::string(name.text)};
    if (lexer_.at(Token::Kind::Directive)) special.text += lexer_.take().text;
    return special;
  }
  if (!symbol && (name.text[0] == '%' || is_callee))
    lexer_.fail_at(name.line, backquoted(name.text) + " is not declared");
  if (!symbol) return {.kind = Kind::Label, .index = scopes_.use_label(name)};
  note_use(*symbol, is_callee);
  if (symbol->kind == Kind::Register) return register_operand(*symbol);

  Operand result{.kind = symbol->kind, .index = symbol->index};
  if (symbol->kind == Kind::Function || !lexer_.accept('[')) {
    result.value = displacement();
    return result;
  }
  // `array[index]` counts in elements.
  const std::vector<Variable>& list = symbol->kind == Kind::Variable ? module_.variables
                                      : symbol->kind == Kind::Shared ? module_.shared_variables
                                                                     : function_.privates;
  result.value = uint64_t(parse_integer(lexer_)) * (bits_of(list[symbol->index].type) / 8);
  lexer_.expect(']');
  return result;
}

// nvcc's cooperative groups keep the barriers of tiles wider than a warp there. The sizes are an H200's.
std::optional<Operand> Parser::reserved_shared_offset(std::string_view name) {
  constexpr int64_t kCapacity = 1024, kUsedBytes = 288;
  if (!name.starts_with("%reserved_smem_offset_")) return std::nullopt;
  if (name.ends_with("_cap")) return Operand{.kind = Kind::Integer, .value = kCapacity};
  std::vector<Variable>& variables = module_.shared_variables;
  auto index = uint32_t(std::ranges::find(variables, kReservedShared, &Variable::name) - variables.begin());
  if (index == variables.size()) {
    variables.push_back({.name = std::string(kReservedShared),
                         .space = StateSpace::Shared,
                         .type = Type::B8,
                         .size = kCapacity,
                         .alignment = 16});
  }
  function_.shared_uses.push_back(index);
  return Operand{.kind = Kind::Shared, .index = index, .value = name.ends_with("_end") ? kUsedBytes : 0};
}

Operand Parser::register_operand(Symbol symbol) {
  Operand result{.kind = Kind::Register, .index = symbol.index};
  if (symbol.lanes > 1 && !lexer_.at(Token::Kind::Directive)) {
    Operand vector{.kind = Kind::Vector};
    for (uint32_t lane = 0; lane < symbol.lanes; ++lane, ++result.index) vector.elements.push_back(result);
    return vector;
  }
  if (symbol.lanes > 1) {
    size_t lane = lane_named(lexer_.peek().text);
    if (lane >= symbol.lanes)
      lexer_.fail_expecting("a lane of the vector, such as `.x`");
    else
      result.index += lane;
    lexer_.take();
  }
  if (lexer_.at(Token::Kind::Directive)) result.text = lexer_.take().text.substr(1);
  result.value = displacement();
  return result;
}

}  // namespace heddle::ptx
