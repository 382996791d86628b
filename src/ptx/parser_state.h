// The recursive-descent parser behind parser.h. Each method reads the rule that it is named for.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "ptx/lexer.h"
#include "ptx/module.h"
#include "ptx/scopes.h"

namespace heddle::ptx {

class Parser {
 public:
  Parser(std::string_view text, bool keeps_bodies) : lexer_(text), scopes_(lexer_), keeps_bodies_(keeps_bodies) {}

  Result<Module> module();

 private:
  /// What the names of one declaration have in common.
  struct Specifiers {
    Variable variable;
    uint32_t lanes = 1;
  };

  // parser.cpp
  void header();
  void module_statement();
  Linkage linkage();
  bool debug_or_pragma();
  void pragma();
  void file();
  void section();
  void alias();
  void function(Linkage linkage);
  uint32_t declare_function(const Token& name);
  std::vector<Token> parameter_list(std::vector<Variable>& parameters);
  void declare_parameters(std::vector<Variable>& parameters, const std::vector<Token>& names);
  void function_directives();
  std::array<uint32_t, 3> dimensions();

  // parse_variables.cpp
  std::optional<StateSpace> state_space();
  Specifiers specifiers(StateSpace space);
  void attributes(Variable& variable);
  void variables(StateSpace space, Linkage linkage);
  std::vector<uint64_t> array_shape(const Specifiers& specifiers, Variable& variable);
  void module_variable(const Token& name, Variable variable, std::span<const uint64_t> shape);
  void private_variable(const Token& name, Variable variable);
  uint64_t initializer(Variable& variable, std::span<const uint64_t> shape, uint64_t offset);
  void initial_element(Variable& variable, uint64_t offset);
  void initial_address(Variable& variable, Relocation relocation);

  // parse_body.cpp
  void block();
  void body_directive();
  void location();
  void labelled(const Token& name);
  void instruction_or_label();
  void skim_operands(std::string_view mnemonic);
  void operands(std::string_view mnemonic, Instruction& instruction);
  Operand operand();
  Operand operand_group(Operand::Kind kind, char closer);
  Operand address();
  Operand named_operand();
  std::optional<Operand> reserved_shared_offset(std::string_view name);
  Operand register_operand(Symbol symbol);
  int64_t displacement();
  void note_use(Symbol symbol, bool is_callee);

  Lexer lexer_;
  Scopes scopes_;
  bool keeps_bodies_;
  Module module_;
  Function function_;  ///< The one being read.
  SourcePosition position_;
  std::optional<uint32_t> mark_;
  bool next_name_is_callee_ = false;
  uint64_t initial_bytes_ = 0;
  std::vector<std::pair<uint32_t, uint32_t>> aliases_;  ///< A function, and the one that it stands for.
};

}  // namespace heddle::ptx
