// The estimate is the most 32-bit words that are live at once in the PTX, plus an allowance for what the assembler
// adds: a stack pointer, alignment of pairs, and loads that it starts early.
#include "profile/model/registers.h"

#include <algorithm>
#include <set>

#include "profile/model/code.h"
#include "support/gpu_models.h"

namespace heddle::profile {
namespace {

constexpr uint32_t kAllowance = 8, kMostRegisters = models::kRegistersPerThread,
                   kRegisterFile = models::kRegistersPerSm, kAllocationUnit = 8;

using Live = std::set<uint32_t>;

/// Predicates have registers of their own, and instructions read parameters and constants where they lie.
std::vector<uint32_t> words_by_register(const Code& code) {
  std::vector<uint32_t> words(code.function.registers.size());
  for (const Step& step : code.steps) {
    bool is_derived = (step.is("mov") || step.is("cvta")) && !step.operand(1).text.starts_with("%tid") &&
                      std::ranges::all_of(step.reads, [&](uint32_t read) { return words[read] == 0; });
    bool is_parameter = step.does(ptx::Action::Read) && step.form.effects[0].space == ptx::StateSpace::Parameter;
    if (is_derived || (is_parameter && code.function.is_kernel)) continue;
    for (uint32_t written : step.writes) words[written] = (ptx::bits_of(code.function.registers[written]) + 30) / 32;
  }
  // A register that gets several values is a variable, even if each is a constant.
  std::vector<bool> is_written(words.size());
  for (const Step& step : code.steps) {
    for (uint32_t written : step.writes) {
      if (is_written[written]) words[written] = (ptx::bits_of(code.function.registers[written]) + 30) / 32;
      is_written[written] = true;
    }
  }
  return words;
}

uint32_t most_live_words(const Code& code) {
  std::vector<uint32_t> words = words_by_register(code);
  std::vector<Live> live_in(code.blocks.size());
  uint32_t most = 0;
  for (bool changed = true; std::exchange(changed, false);) {
    for (size_t index = code.blocks.size(); index-- > 0;) {
      const CodeBlock& block = code.blocks[index];
      Live live;
      uint32_t total = 0;
      auto use = [&](uint32_t read) { total += words[read] && live.insert(read).second ? words[read] : 0; };
      for (uint32_t successor : block.successors) std::ranges::for_each(live_in[successor], use);
      for (uint32_t at = block.end; at-- > block.begin;) {
        for (uint32_t written : code.steps[at].writes) total -= live.erase(written) * words[written];
        std::ranges::for_each(code.steps[at].reads, use);
        most = std::max(most, total);
      }
      changed |= live.size() != live_in[index].size();
      live_in[index] = std::move(live);
    }
  }
  return most;
}

/// The assembler reorders code to stay within the 32 that full occupancy allows, and saves some in the largest kernels.
/// Both are seen in bench/gpu_model/course.
uint32_t squeezed(uint32_t count) {
  constexpr uint32_t kFull = 32, kNearlyFull = 36, kMany = 96;
  return count <= kNearlyFull ? std::min(count, kFull) : count <= kMany ? count : kMany + (count - kMany) * 7 / 10;
}

uint32_t register_limit(const ptx::Function& kernel) {
  const auto& bound = kernel.required_threads[0] ? kernel.required_threads : kernel.max_threads;
  uint64_t threads = uint64_t{bound[0]} * std::max(bound[1], 1U) * std::max(bound[2], 1U);
  uint64_t limit = kernel.max_registers ? std::min(kernel.max_registers, kMostRegisters) : kMostRegisters;
  if (threads == 0) return limit;
  uint64_t fitting = kRegisterFile / (threads * std::max(kernel.min_blocks_per_sm, 1U));
  return std::min(limit, std::max<uint64_t>(fitting / kAllocationUnit, 1) * kAllocationUnit);
}

}  // namespace

uint32_t estimate_registers(const ptx::Module& module, const ptx::Function& kernel) {
  uint32_t own = most_live_words(Code(kernel)), callees = 0;
  for (uint32_t index : ptx::reachable_functions(module, kernel))
    if (!module.functions[index].is_kernel) callees = std::max(callees, most_live_words(Code(module.functions[index])));
  return std::min(squeezed(own + callees + kAllowance), register_limit(kernel));
}

}  // namespace heddle::profile
