#include "ptx/scopes.h"

namespace heddle::ptx {

void Scopes::enter_function(Function& function) {
  function_ = &function;
  open();
}

void Scopes::leave_function() {
  const LabelUse* first_undefined = nullptr;
  for (const auto& [name, use] : scopes_.back().labels)
    if (!use.is_defined && (!first_undefined || use.line < first_undefined->line)) first_undefined = &use;
  if (first_undefined)
    lexer_.fail_at(first_undefined->line,
                   backquoted(function_->labels[first_undefined->index].name) + " is not declared");
  scopes_.pop_back();
  // Outer scopes closed last, so going backwards finds each outer label already settled.
  for (; !forwarded_labels_.empty(); forwarded_labels_.pop_back()) {
    auto [inner, outer] = forwarded_labels_.back();
    function_->labels[inner] = function_->labels[outer];
  }
  function_ = nullptr;
}

void Scopes::close() {
  auto labels = std::move(scopes_.back().labels);
  scopes_.pop_back();
  for (const auto& [name, use] : labels)
    if (!use.is_defined) forwarded_labels_.emplace_back(use.index, label_use(name, use.line).index);
}

void Scopes::declare(const Token& name, Symbol symbol) {
  if (symbol.kind != Operand::Kind::Register && name.text.starts_with('%')) memory_has_register_name_ = true;
  if (!scopes_.back().symbols.emplace(name.text, symbol).second && name.text != "_")
    lexer_.fail_at(name.line, backquoted(name.text) + " is declared twice");
}

Symbol Scopes::add_registers(Type type, uint32_t lanes) {
  Symbol symbol{Operand::Kind::Register, uint32_t(function_->registers.size()), lanes};
  function_->registers.insert(function_->registers.end(), lanes, type);
  return symbol;
}

void Scopes::declare_registers(const Token& name, Type type, uint32_t lanes, std::optional<uint64_t> count) {
  if (!count) return declare(name, add_registers(type, lanes));
  if (!scopes_.back().ranges.emplace(name.text, RegisterRange{type, lanes, *count}).second)
    lexer_.fail_at(name.line, backquoted(name.text) + " is declared twice");
}

std::optional<Symbol> Scopes::find_in_ranges(Scope& scope, std::string_view name) {
  if (scope.ranges.empty()) return std::nullopt;
  // The range's own name may end in digits, so try each split.
  constexpr uint64_t kLargestScale = 1'000'000'000;
  uint64_t number = 0;
  std::string_view prefix = name;
  for (uint64_t scale = 1; scale <= kLargestScale && prefix.size() > 1; scale *= 10) {
    unsigned digit = prefix.back() - '0';
    if (digit > 9) break;
    number += digit * scale;
    prefix.remove_suffix(1);
    auto range = scope.ranges.find(prefix);
    if (range == scope.ranges.end() || number >= range->second.count || (digit == 0 && scale > 1)) continue;
    return scope.symbols.emplace(name, add_registers(range->second.type, range->second.lanes)).first->second;
  }
  return std::nullopt;
}

std::optional<Symbol> Scopes::find(std::string_view name) {
  for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
    if (auto found = scope->symbols.find(name); found != scope->symbols.end()) return found->second;
    if (auto symbol = find_in_ranges(*scope, name)) return symbol;
  }
  return std::nullopt;
}

Scopes::LabelUse& Scopes::label_use(std::string_view name, uint32_t line) {
  auto [use, is_new] = scopes_.back().labels.emplace(name, LabelUse{uint32_t(function_->labels.size()), line});
  if (is_new) function_->labels.push_back({.name = std::string(name)});
  return use->second;
}

uint32_t Scopes::use_label(const Token& name) { return label_use(name.text, name.line).index; }

Label& Scopes::define_label(const Token& name) {
  LabelUse& use = label_use(name.text, name.line);
  if (use.is_defined) lexer_.fail_at(name.line, "label " + backquoted(name.text) + " is defined twice");
  use.is_defined = true;
  return function_->labels[use.index];
}

}  // namespace heddle::ptx
