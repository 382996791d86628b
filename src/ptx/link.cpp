// Each module is cut into its outermost statements, which are rewritten token by token and then printed in an order
// that declares everything before its use: prototypes, variables, bodies.
#include "ptx/link.h"

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "ptx/lexer.h"
#include "ptx/parser.h"
#include "support/demangle.h"

namespace heddle::ptx {
namespace {

using Kind = Token::Kind;
using Tokens = std::vector<Token>;

/// A function or a variable.
struct Declaration {
  const LinkInput* input = nullptr;
  Linkage linkage = Linkage::Internal;
  bool is_function = false, is_kernel = false, is_shared = false, is_definition = false;
  size_t name = 0;           ///< An index into `tokens`.
  size_t signature_end = 0;  ///< Where a function's prototype stops.
  Tokens tokens;
};

struct Unit {
  std::vector<Declaration> declarations;
  std::vector<Tokens> files, pragmas;
  std::set<std::string_view> declared;
  std::map<std::string_view, std::string> new_names;
  std::map<std::string_view, std::string> new_file_numbers;
};

Tokens take_line(Lexer& lexer) {
  Tokens tokens;
  for (uint32_t line = lexer.peek().line; !lexer.at_end() && lexer.peek().line == line;) tokens.push_back(lexer.take());
  return tokens;
}

/// Up to and including the bracket that closes the next token.
void take_group(Lexer& lexer, Tokens& tokens) {
  int depth = 0;
  do {
    depth += (lexer.at('{') || lexer.at('(')) - (lexer.at('}') || lexer.at(')'));
    tokens.push_back(lexer.take());
  } while (depth > 0 && !lexer.at_end());
}

Tokens take_statement(Lexer& lexer) {
  Tokens tokens;
  while (!lexer.at_end() && (tokens.empty() || tokens.back().text != ";")) take_group(lexer, tokens);
  return tokens;
}

bool starts_declaration(const Lexer& lexer) {
  constexpr std::string_view kStarts[] = {".visible", ".weak",  ".extern", ".common", ".func",    ".entry",
                                          ".global",  ".const", ".shared", ".file",   ".section", ".alias"};
  return std::ranges::count(kStarts, lexer.peek().text);
}

void take_function(Lexer& lexer, Declaration& function) {
  Tokens& tokens = function.tokens;
  if (lexer.at('(')) take_group(lexer, tokens);
  function.signature_end = tokens.size();
  while (!lexer.at_end() && !lexer.at('{') && !lexer.at(';') && !starts_declaration(lexer)) {
    bool is_pragma = lexer.at(".pragma");
    if (lexer.at(".noreturn") && function.signature_end == tokens.size()) ++function.signature_end;
    for (const Token& token : is_pragma ? take_statement(lexer) : Tokens{lexer.take()}) tokens.push_back(token);
  }
  function.is_definition = lexer.at('{');
  if (function.is_definition) take_group(lexer, tokens);
}

/// `.global .u32 a, b;` gives a declaration for each name.
void take_declarations(Lexer& lexer, const LinkInput& input, std::vector<Declaration>& declarations) {
  Declaration common{&input};
  while (!lexer.at_end() && !lexer.at(Kind::Name)) {
    if (lexer.at(".visible")) common.linkage = Linkage::Visible;
    if (lexer.at(".weak") || lexer.at(".common")) common.linkage = Linkage::Weak;
    if (lexer.at(".extern")) common.linkage = Linkage::Extern;
    common.is_kernel |= lexer.at(".entry");
    common.is_function |= lexer.at(".entry") || lexer.at(".func");
    common.is_shared |= lexer.at(".shared");
    take_group(lexer, common.tokens);
  }
  common.name = common.tokens.size();
  do {
    Declaration& declaration = declarations.emplace_back(common);
    declaration.tokens.push_back(lexer.take());
    if (common.is_function) return take_function(lexer, declaration);
    declaration.is_definition = common.linkage != Linkage::Extern;
    while (!lexer.at_end() && !lexer.at(',') && !lexer.at(';')) take_group(lexer, declaration.tokens);
  } while (lexer.accept(','));
}

/// `.alias alias, original;` becomes a copy of the original.
void define_alias(Unit& unit, const Token& alias, const Token& original) {
  auto found = std::ranges::find_if(unit.declarations, [&](const Declaration& one) {
    return one.is_definition && one.tokens[one.name].text == original.text;
  });
  if (found == unit.declarations.end()) return;
  Declaration copy = *found;
  copy.tokens[copy.name].text = alias.text;
  unit.declarations.push_back(std::move(copy));
}

bool is_provided_by_loader(const Declaration& declaration, std::string_view name) {
  return declaration.is_shared || name.starts_with("cuda") || name.starts_with("__cuda") ||
         name.starts_with("__heddle") || name == "vprintf" || name == "malloc" || name == "free" ||
         name == "__assertfail";
}

class Linker {
 public:
  Result<std::string> run(std::span<const LinkInput> inputs) {
    for (const LinkInput& input : inputs) HEDDLE_TRY(read(input));
    separate_private_names();
    for (Unit& unit : units_)
      for (Declaration& declaration : unit.declarations) HEDDLE_TRY(resolve(unit, declaration));
    for (Unit& unit : units_)
      for (Declaration& declaration : unit.declarations)
        if (declaration.is_definition && (declaration.is_kernel || !declaration.is_function))
          HEDDLE_TRY(keep(name_of(unit, declaration)));
    return print();
  }

 private:
  struct Symbol {
    const Unit* unit = nullptr;
    const Declaration* declaration = nullptr;
    bool is_kept = false, is_used = false;
  };

  Status read(const LinkInput& input) {
    Unit& unit = units_.emplace_back();
    Lexer lexer(input.text);
    std::vector<Tokens> aliases;
    while (!lexer.at_end()) {
      if (lexer.accept(';')) continue;
      if (lexer.accept(".version")) {
        version_ = std::max(version_, lexer.take().text, is_older);
      } else if (lexer.accept(".target")) {
        do
          if (std::string_view word = lexer.take().text; word.starts_with("sm_") || word.starts_with("compute_"))
            target_ = std::max(target_, word, is_older);
        while (lexer.accept(','));
      } else if (lexer.accept(".address_size")) {
        lexer.take();
      } else if (lexer.at(".file")) {
        Tokens& file = unit.files.emplace_back(take_line(lexer));
        if (file.size() > 1) unit.new_file_numbers[file[1].text] = std::to_string(++file_count_);
      } else if (lexer.accept(".section")) {
        Tokens dropped = {lexer.take()};
        take_group(lexer, dropped);
      } else if (lexer.at(".pragma")) {
        unit.pragmas.push_back(take_statement(lexer));
      } else if (lexer.at(".alias")) {
        aliases.push_back(take_statement(lexer));
      } else {
        take_declarations(lexer, input, unit.declarations);
      }
    }
    for (const Tokens& alias : aliases) define_alias(unit, alias[1], alias[3]);
    for (const Declaration& declaration : unit.declarations) unit.declared.insert(name_of(unit, declaration));
    return lexer.status().ok() ? Status() : Status::error("`" + input.name + "`, " + lexer.status().message());
  }

  /// Of versions and of targets.
  static bool is_older(std::string_view a, std::string_view b) {
    auto key = [](std::string_view text) {
      std::string number(text.substr(std::min(text.find_first_of("0123456789"), text.size())));
      size_t dot = number.find('.');
      return std::tuple(std::strtol(number.c_str(), nullptr, 10),
                        dot == std::string::npos ? 0 : std::strtol(&number[dot + 1], nullptr, 10), number);
    };
    return key(a) < key(b);
  }

  static std::string_view name_of(const Unit& unit, std::string_view written) {
    auto renamed = unit.new_names.find(written);
    return renamed == unit.new_names.end() ? written : renamed->second;
  }
  static std::string_view name_of(const Unit& unit, const Declaration& declaration) {
    return name_of(unit, declaration.tokens[declaration.name].text);
  }

  /// A private name is changed only if it has to be, since programs look up kernels and variables by it.
  void separate_private_names() {
    std::set<std::string_view> taken;
    for (const Unit& unit : units_)
      for (const Declaration& declaration : unit.declarations)
        if (declaration.linkage != Linkage::Internal) taken.insert(name_of(unit, declaration));
    for (size_t index = 0; index < units_.size(); ++index) {
      Unit& unit = units_[index];
      std::set<std::string_view> own;
      for (const Declaration& declaration : unit.declarations)
        if (declaration.linkage == Linkage::Internal && declaration.is_definition)
          own.insert(name_of(unit, declaration));
      for (std::string_view name : own)
        if (!taken.insert(name).second) unit.new_names[name] = std::string(name) + "$" + std::to_string(index);
    }
  }

  Status resolve(const Unit& unit, const Declaration& declaration) {
    auto strength = [](const Declaration& one) {
      return !one.is_definition ? 0 : one.linkage == Linkage::Weak ? 1 : 2;
    };
    std::string_view name = name_of(unit, declaration);
    Symbol& known = symbols_[name];
    if (known.declaration && (known.declaration->is_function != declaration.is_function ||
                              (strength(*known.declaration) == 2 && strength(declaration) == 2)))
      return Status::error("`" + short_function_name(std::string(name)) + "` is defined in both `" +
                           known.declaration->input->name + "` and `" + declaration.input->name + "`");
    if (!known.declaration || strength(declaration) > strength(*known.declaration)) known = {&unit, &declaration};
    return {};
  }

  /// In `add.s32`, `add` is no symbol even if a function has that name.
  static bool names_symbol(const Tokens& tokens, size_t index) {
    const Token& token = tokens[index];
    bool has_modifier = index + 1 < tokens.size() && tokens[index + 1].kind == Kind::Directive &&
                        tokens[index + 1].text.data() == token.text.data() + token.text.size();
    return token.kind == Kind::Name && !has_modifier;
  }

  std::vector<Symbol*> uses_of(const Symbol& symbol) {
    std::vector<Symbol*> uses;
    const Tokens& tokens = symbol.declaration->tokens;
    for (size_t index = symbol.declaration->name + 1; index < tokens.size(); ++index)
      if (names_symbol(tokens, index) && symbol.unit->declared.contains(tokens[index].text))
        uses.push_back(&symbols_[name_of(*symbol.unit, tokens[index].text)]);
    return uses;
  }

  /// Keeps a symbol and all that it reaches, each after what it uses.
  Status keep(std::string_view name) {
    std::vector<std::pair<Symbol*, bool>> pending = {{&symbols_[name], false}};
    while (!pending.empty()) {
      auto [symbol, is_finished] = pending.back();
      pending.pop_back();
      if (is_finished) kept_.push_back(symbol);
      if (std::exchange(symbol->is_kept, true)) continue;
      const Declaration& declaration = *symbol->declaration;
      std::string used(name_of(*symbol->unit, declaration));
      if (!declaration.is_definition && !is_provided_by_loader(declaration, used))
        return Status::error("`" + declaration.input->name + "` has an undefined reference to `" +
                             short_function_name(used) + "`");
      pending.emplace_back(symbol, true);
      for (Symbol* use : uses_of(*symbol)) {
        use->is_used = true;
        if (!use->is_kept) pending.emplace_back(use, false);
      }
    }
    return {};
  }

  /// Keeps tokens that touched together, since `ld.global` must stay one word.
  static void write(std::string& out, const Unit& unit, const Tokens& tokens, size_t end) {
    for (size_t index = 0; index < end; ++index) {
      const Token& token = tokens[index];
      if (index > 0) {
        const Token& last = tokens[index - 1];
        if (token.line != last.line)
          out += '\n';
        else if (token.text.data() != last.text.data() + last.text.size())
          out += ' ';
        auto file = unit.new_file_numbers.find(token.text);
        if ((last.text == ".loc" || last.text == ".file") && file != unit.new_file_numbers.end()) {
          out += file->second;
          continue;
        }
      }
      // What follows a position's three numbers refers to the debug sections.
      if (token.text == "," && index >= 4 && tokens[index - 4].text == ".loc") {
        while (index + 1 < end && tokens[index + 1].line == token.line) ++index;
        continue;
      }
      out += names_symbol(tokens, index) ? name_of(unit, token.text) : token.text;
    }
  }

  std::string print() const {
    std::string out =
        ".version " + std::string(version_) + "\n.target " + std::string(target_) + "\n.address_size 64\n";
    auto print_all = [&](std::vector<Tokens> Unit::* list) {
      for (const Unit& unit : units_)
        for (const Tokens& tokens : unit.*list) write(out, unit, tokens, tokens.size()), out += '\n';
    };
    print_all(&Unit::pragmas);
    print_all(&Unit::files);
    for (const Symbol* symbol : kept_) {
      const Declaration& declaration = *symbol->declaration;
      if (declaration.is_function && symbol->is_used)
        write(out, *symbol->unit, declaration.tokens, declaration.signature_end), out += ";\n";
    }
    for (bool functions : {false, true}) {
      for (const Symbol* symbol : kept_) {
        const Declaration& declaration = *symbol->declaration;
        if (declaration.is_function != functions || (functions && !declaration.is_definition)) continue;
        write(out, *symbol->unit, declaration.tokens, declaration.tokens.size());
        out += functions ? "\n" : ";\n";
      }
    }
    return out;
  }

  std::vector<Unit> units_;
  std::map<std::string_view, Symbol> symbols_;
  std::vector<const Symbol*> kept_;
  std::string_view version_, target_;
  unsigned file_count_ = 0;
};

}  // namespace

Result<std::string> link(std::span<const LinkInput> inputs) { return Linker().run(inputs); }

}  // namespace heddle::ptx
