// The names in scope while a module is parsed.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "ptx/lexer.h"
#include "ptx/module.h"

namespace heddle::ptx {

struct Symbol {
  Operand::Kind kind;
  uint32_t index;
  uint32_t lanes = 1;  ///< A vector register is this many registers, from `index`.
};

/// The outermost scope is the module's. Names point into the source text.
class Scopes {
 public:
  explicit Scopes(Lexer& lexer) : lexer_(lexer), scopes_(1) {}

  /// Opens the scope of `function`'s parameters. Registers and labels are added to it until `leave_function`.
  void enter_function(Function& function);
  void leave_function();
  void open() { scopes_.emplace_back(); }
  void close();

  void declare(const Token& name, Symbol symbol);
  /// `count` is the N of `name<N>`. Such registers cost nothing until they are used.
  void declare_registers(const Token& name, Type type, uint32_t lanes, std::optional<uint64_t> count);
  std::optional<Symbol> find(std::string_view name);
  bool in_function() const { return function_; }
  /// Whether `name` could be that of a variable or a function: a quick test that rules out most registers.
  bool may_be_memory(std::string_view name) const { return name[0] != '%' || memory_has_register_name_; }

  /// A label may be defined later, here or in an enclosing scope.
  uint32_t use_label(const Token& name);
  Label& define_label(const Token& name);

 private:
  struct RegisterRange {
    Type type;
    uint32_t lanes;
    uint64_t count;
  };
  struct LabelUse {
    uint32_t index;
    uint32_t line;
    bool is_defined = false;
  };
  struct Scope {
    std::unordered_map<std::string_view, Symbol> symbols;
    std::unordered_map<std::string_view, RegisterRange> ranges;
    std::unordered_map<std::string_view, LabelUse> labels;
  };

  Symbol add_registers(Type type, uint32_t lanes);
  std::optional<Symbol> find_in_ranges(Scope& scope, std::string_view name);
  LabelUse& label_use(std::string_view name, uint32_t line);

  Lexer& lexer_;
  Function* function_ = nullptr;
  std::vector<Scope> scopes_;
  /// A label that its scope left undefined, and the enclosing scope's label of that name.
  std::vector<std::pair<uint32_t, uint32_t>> forwarded_labels_;
  bool memory_has_register_name_ = false;
};

}  // namespace heddle::ptx
