// A module's outline: its header, directives and function signatures.
#include "ptx/parser.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "ptx/expression.h"
#include "ptx/layout.h"
#include "ptx/parser_state.h"

namespace heddle::ptx {
namespace {

uint32_t leading_number(std::string_view text) {
  uint32_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

/// The text of a string token. Compilers write a path's backslashes, quotes and non-ASCII bytes as escapes.
std::string unescape(std::string_view token) {
  auto is_octal = [](char c) { return c >= '0' && c <= '7'; };
  std::string text;
  for (size_t i = 1; i + 1 < token.size(); ++i) {
    bool is_escaped = token[i] == '\\';
    if (is_escaped) ++i;
    if (is_escaped && is_octal(token[i])) {
      int code = 0;
      for (int digits = 0; digits < 3 && is_octal(token[i]); ++digits) code = code * 8 + token[i++] - '0';
      text += char(code);
      --i;
    } else {
      text += token[i];
    }
  }
  return text;
}

void sort_unique(std::vector<uint32_t>& indices) {
  std::sort(indices.begin(), indices.end());
  indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
}

Result<Module> parse_text(std::string_view text, bool keeps_bodies) {
  if (text.size() > kMaxTextBytes)
    return Status::error("line 1: the text is past the limit of " + std::to_string(kMaxTextBytes) + " bytes");
  return Parser(text, keeps_bodies).module();
}

}  // namespace

Result<Module> parse(std::string_view text) { return parse_text(text, true); }
Result<Module> parse_declarations(std::string_view text) { return parse_text(text, false); }

Result<Module> Parser::module() {
  header();
  while (!lexer_.at_end()) module_statement();
  HEDDLE_TRY(lexer_.status());
  for (auto [alias, original] : aliases_) {
    Function copy = module_.functions[original];
    copy.name = module_.functions[alias].name;
    copy.is_address_taken = module_.functions[alias].is_address_taken;
    module_.functions[alias] = std::move(copy);
  }
  lay_out_kernels(module_);
  return std::move(module_);
}

void Parser::header() {
  if (!lexer_.accept(".version")) lexer_.fail_expecting("`.version`, which starts a PTX module");
  std::string_view version = lexer_.expect(Token::Kind::Number, "a version such as 8.5").text;
  module_.version = leading_number(version) * 10 + leading_number(version.substr(version.find('.') + 1));
  if (!lexer_.accept(".target")) lexer_.fail_expecting("`.target`");
  do {
    std::string_view target = lexer_.expect(Token::Kind::Name, "a target such as sm_80").text;
    if (!target.starts_with("sm_") && !target.starts_with("compute_")) continue;
    module_.target = leading_number(target.substr(target.find('_') + 1));
    module_.has_specific_features = target.ends_with('a') || target.ends_with('f');
  } while (lexer_.accept(','));
  uint32_t line = lexer_.peek().line;
  if (lexer_.accept(".address_size") && parse_count(lexer_, 64) != 64)
    lexer_.fail_at(line, "only `.address_size 64` is supported");
}

void Parser::module_statement() {
  if (lexer_.accept(';') || debug_or_pragma()) return;
  if (lexer_.accept(".alias")) return alias();
  Linkage visibility = linkage();
  if (lexer_.at(".entry") || lexer_.at(".func")) return function(visibility);
  uint32_t line = lexer_.peek().line;
  std::optional<StateSpace> space = state_space();
  if (!space) return lexer_.fail_expecting("a directive, a variable or a function");
  if (*space != StateSpace::Global && *space != StateSpace::Constant && *space != StateSpace::Shared)
    return lexer_.fail_at(line, "a variable outside a function must be `.global`, `.const` or `.shared`");
  variables(*space, visibility);
}

Linkage Parser::linkage() {
  if (lexer_.accept(".visible")) return Linkage::Visible;
  if (lexer_.accept(".weak") || lexer_.accept(".common")) return Linkage::Weak;
  return lexer_.accept(".extern") ? Linkage::Extern : Linkage::Internal;
}

bool Parser::debug_or_pragma() {
  if (lexer_.accept(".file")) {
    file();
  } else if (lexer_.accept(".section")) {
    section();
  } else if (lexer_.accept(".pragma")) {
    do pragma();
    while (lexer_.accept(','));
    lexer_.expect(';');
  } else {
    return false;
  }
  return true;
}

void Parser::pragma() {
  std::string text = unescape(lexer_.expect(Token::Kind::String, "a string").text);
  if (!text.starts_with(kMarkPragma)) return;
  mark_.reset();
  if (text.size() > kMarkPragma.size()) mark_ = std::strtoul(text.c_str() + kMarkPragma.size(), nullptr, 10);
}

void Parser::file() {
  std::string& path = module_.files[parse_count(lexer_, UINT32_MAX)];
  path = unescape(lexer_.expect(Token::Kind::String, "a file name").text);
  if (lexer_.at(Token::Kind::String)) {
    std::string name = unescape(lexer_.take().text);
    path = name.starts_with('/') ? name : path + "/" + name;
  }
  while (lexer_.accept(',')) parse_integer(lexer_);  // Its time stamp and size.
}

void Parser::section() {
  lexer_.expect(Token::Kind::Directive, "a section name");
  lexer_.expect('{');
  while (!lexer_.at_end() && !lexer_.at('}')) lexer_.take();
  lexer_.expect('}');
}

void Parser::alias() {
  auto declared_function = [&] {
    Token name = lexer_.expect(Token::Kind::Name, "a function");
    std::optional<Symbol> symbol = scopes_.find(name.text);
    if (symbol && symbol->kind == Operand::Kind::Function && !module_.functions[symbol->index].is_kernel)
      return symbol->index;
    lexer_.fail_at(name.line, backquoted(name.text) + " is not a declared function");
    return 0u;
  };
  uint32_t alias = declared_function();
  lexer_.expect(',');
  aliases_.emplace_back(alias, declared_function());
  lexer_.expect(';');
}

uint32_t Parser::declare_function(const Token& name) {
  std::optional<Symbol> known = scopes_.find(name.text);
  if (known && known->kind == Operand::Kind::Function) return known->index;
  uint32_t index = module_.functions.size();
  scopes_.declare(name, {Operand::Kind::Function, index});
  module_.functions.emplace_back();
  return index;
}

void Parser::function(Linkage linkage) {
  function_ = {.linkage = linkage, .is_kernel = lexer_.at(".entry"), .line = lexer_.take().line};
  position_ = {};
  if (Variable ignored; lexer_.accept(".attribute")) attributes(ignored);
  std::vector<Token> result_names;
  if (!function_.is_kernel) result_names = parameter_list(function_.results);
  Token name = lexer_.expect(Token::Kind::Name, "a function name");
  function_.name = name.text;
  uint32_t index = declare_function(name);
  std::vector<Token> parameter_names = parameter_list(function_.parameters);
  function_directives();

  function_.is_defined = lexer_.at('{');
  if (function_.is_defined) {
    scopes_.enter_function(function_);
    declare_parameters(function_.parameters, parameter_names);
    declare_parameters(function_.results, result_names);
    block();
    scopes_.leave_function();
    sort_unique(function_.callees);
    sort_unique(function_.shared_uses);
  } else if (!lexer_.accept(';') && !lexer_.at(Token::Kind::Directive)) {
    lexer_.fail_expecting("`{` or `;`");
  }
  if (!keeps_bodies_) function_.registers = {}, function_.privates = {};

  Function& known = module_.functions[index];
  if (known.is_defined && function_.is_defined && linkage != Linkage::Weak && known.linkage != Linkage::Weak)
    lexer_.fail_at(name.line, backquoted(name.text) + " is defined twice");
  if (known.is_defined && (!function_.is_defined || linkage == Linkage::Weak)) return;
  function_.is_address_taken = known.is_address_taken;
  known = std::move(function_);
}

std::vector<Token> Parser::parameter_list(std::vector<Variable>& parameters) {
  std::vector<Token> names;
  if (!lexer_.accept('(') || lexer_.accept(')')) return names;
  do {
    bool is_register = !function_.is_kernel && lexer_.accept(".reg");
    if (!is_register && !lexer_.accept(".param")) lexer_.fail_expecting("`.param`");
    Specifiers common = specifiers(is_register ? StateSpace::Register : StateSpace::Parameter);
    names.push_back(lexer_.expect(Token::Kind::Name, "a parameter name"));
    Variable& parameter = parameters.emplace_back(common.variable);
    parameter.name = names.back().text;
    if (!array_shape(common, parameter).empty() && is_register) lexer_.fail("a `.reg` parameter must be a scalar");
  } while (lexer_.accept(','));
  lexer_.expect(')');
  return names;
}

void Parser::declare_parameters(std::vector<Variable>& parameters, const std::vector<Token>& names) {
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].space != StateSpace::Register) {
      private_variable(names[i], parameters[i]);
      continue;
    }
    parameters[i].offset = function_.registers.size();
    scopes_.declare_registers(names[i], parameters[i].type, 1, std::nullopt);
    function_.privates.push_back(parameters[i]);
  }
}

std::array<uint32_t, 3> Parser::dimensions() {
  std::array<uint32_t, 3> sizes = {1, 1, 1};
  size_t count = 0;
  do sizes[count++] = parse_count(lexer_, UINT32_MAX);
  while (count < sizes.size() && lexer_.accept(','));
  return sizes;
}

void Parser::function_directives() {
  while (true) {
    if (lexer_.accept(".maxntid"))
      function_.max_threads = dimensions();
    else if (lexer_.accept(".reqntid"))
      function_.required_threads = dimensions();
    else if (lexer_.accept(".minnctapersm") || lexer_.accept(".maxnctapersm"))
      function_.min_blocks_per_sm = parse_count(lexer_, UINT32_MAX);
    else if (lexer_.accept(".maxnreg"))
      function_.max_registers = parse_count(lexer_, UINT32_MAX);
    else if (lexer_.accept(".abi_preserve") || lexer_.accept(".abi_preserve_control"))
      parse_count(lexer_, UINT32_MAX);
    else if (lexer_.accept(".maxclusterrank"))
      function_.max_cluster_blocks = parse_count(lexer_, UINT32_MAX);
    else if (lexer_.accept(".reqnctapercluster"))
      function_.required_cluster = dimensions();
    else if (lexer_.accept(".explicitcluster"))
      function_.needs_cluster = true;
    else if (lexer_.at(".blocksareclusters"))
      return lexer_.fail_at(lexer_.peek().line, "`.blocksareclusters` is not supported");
    else if (!lexer_.accept(".noreturn") && !(lexer_.at(".pragma") && debug_or_pragma()))
      return;
  }
}

}  // namespace heddle::ptx
