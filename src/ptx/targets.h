// Which targets have an instruction. The CPU runs all that it has on any target, but a GPU's assembler would not.
#pragma once

#include <string_view>

#include "ptx/module.h"
#include "support/status.h"

namespace heddle::ptx {

struct Requirement {
  uint32_t capability = 0;
  bool has_specific_features = false;
};

Requirement requirement_of(std::string_view opcode);

/// `parse`, which also fails at the first instruction, register or directive that the module's target lacks.
/// What the capability `granted` has is let through.
Result<Module> parse_for_own_target(std::string_view text, uint32_t granted = 0);

}  // namespace heddle::ptx
