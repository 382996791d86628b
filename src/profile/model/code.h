// A PTX function as the profiler's analyses read it: decoded, and cut into basic blocks.
#pragma once

#include <optional>
#include <vector>

#include "profile/model/request.h"
#include "ptx/instructions.h"
#include "ptx/module.h"

namespace heddle::profile {

struct Step {
  const ptx::Instruction* instruction;
  ptx::Form form;                       ///< Empty for an instruction that the kernel compiler will refuse.
  std::vector<uint32_t> reads, writes;  ///< Registers.

  bool is(std::string_view mnemonic) const { return form.mnemonic == mnemonic; }
  bool ends_block() const { return is("bra") || is("brx") || is("ret") || is("exit") || is("trap"); }
  /// A missing operand is a sink.
  const ptx::Operand& operand(size_t index) const;
  bool does(ptx::Action action) const { return !form.effects.empty() && form.effects[0].action == action; }
  /// The request that one of its effects makes. Nothing for parameters, `mbarrier` objects and `wmma`'s matrices.
  std::optional<RequestType> request(const ptx::Effect& effect) const;
};

bool reads_clock(const Step& step);
bool is_bulk_copy(const Step& step);

struct CodeBlock {
  uint32_t begin, end;  ///< Steps.
  std::vector<uint32_t> successors;
};

struct Code {
  explicit Code(const ptx::Function& function);

  const ptx::Function& function;
  std::vector<Step> steps;
  std::vector<CodeBlock> blocks;
};

std::vector<uint32_t> registers_of(const ptx::Operand& operand);

/// By register: whether its value is computed from something that differs from lane to lane. Branches are ignored.
std::vector<bool> varying_registers(const Code& code);

}  // namespace heddle::profile
