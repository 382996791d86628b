// Matches an opcode with its row of instructions.def.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "ptx/type.h"
#include "support/status.h"

namespace heddle::ptx {

/// One entry of a row's operand list.
struct OperandRule {
  std::string_view name;
  Type type = Type::None;
  bool is_optional = false;
};

/// An opcode, decoded. It points into the opcode's text.
struct Form {
  uint32_t row = 0;
  std::string_view mnemonic;
  std::vector<std::string_view> modifiers;  ///< In the order written, with no dots.
  std::array<Type, 4> types{};
  std::vector<OperandRule> operands;

  bool has(std::string_view modifier) const;
  /// The position in `choices` of the first that the opcode has, or -1.
  int choice(std::initializer_list<std::string_view> choices) const;
};

/// Fails with the reason if no row takes these modifiers and types.
Result<Form> decode(std::string_view opcode);

/// Whether PTX has an instruction of this name, supported or not.
bool is_mnemonic(std::string_view name);

/// Whether PTX has a special register of this name (`%tid`), supported or not.
bool is_special_register(std::string_view name);

}  // namespace heddle::ptx
