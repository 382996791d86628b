// Matches an opcode with its row of instructions.def.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "ptx/effects.h"
#include "ptx/type.h"
#include "support/status.h"

namespace heddle::ptx {

/// One entry of a row's operand list.
struct OperandRule {
  std::string_view name;
  Type type = Type::None;
  bool is_optional = false;
};

/// What a guard means for an instruction: see instructions.def.
enum class Flow : uint8_t { Pure, Acts, Jumps };

/// An opcode, decoded. It points into the opcode's text.
struct Form {
  uint32_t row = 0;
  std::string_view mnemonic;
  std::vector<std::string_view> modifiers;  ///< In the order written, with no dots.
  std::array<Type, 4> types{};
  std::vector<OperandRule> operands;
  Flow flow = Flow::Pure;
  std::vector<Effect> effects;  ///< In the order in which they happen.

  bool has(std::string_view modifier) const;
  /// The position in `choices` of the first that the opcode has, or -1.
  int choice(std::initializer_list<std::string_view> choices) const;
  /// Where an instruction with `count` operands has the one with this role, if it has it.
  std::optional<size_t> position_of(OperandRole role, size_t count) const;
};

/// Fails with the reason if no row takes these modifiers and types.
Result<Form> decode(std::string_view opcode);

/// Decodes each opcode once. Their texts must outlive it.
class FormCache {
 public:
  const Result<Form>& of(std::string_view opcode);

 private:
  std::unordered_map<std::string_view, Result<Form>> forms_;
};

/// Whether PTX has an instruction of this name, supported or not.
bool is_mnemonic(std::string_view name);

/// Whether PTX has a special register of this name (`%tid`), supported or not.
bool is_special_register(std::string_view name);

}  // namespace heddle::ptx
