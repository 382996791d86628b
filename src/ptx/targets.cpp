#include "ptx/targets.h"

#include <unordered_set>

#include "ptx/lexer.h"
#include "ptx/parser.h"
#include "ptx/words.h"
#include "support/gpu_models.h"

namespace heddle::ptx {
namespace {

struct Row {
  Requirement requirement;
  std::string_view groups;
};

constexpr Row kRows[] = {
#define PTX_NEEDS(capability, groups) {{capability, false}, groups},
#define PTX_NEEDS_OWN(capability, groups) {{capability, true}, groups},
#include "ptx/targets.def"
};

constexpr Requirement kClusters{models::kFirstWithClusters};

Status check(const Module& module, Requirement needed, uint32_t line, const std::string& subject) {
  if (module.target >= needed.capability && module.has_specific_features >= needed.has_specific_features) return {};
  std::string target = "sm_" + std::to_string(needed.capability) + (needed.has_specific_features ? "a" : "");
  return Status::error("line " + std::to_string(line) + ": " + subject + " needs " + target +
                       ", and the target is sm_" + std::to_string(module.target) + "; build with -arch=" + target);
}

Status check_function(const Module& module, const Function& function, uint32_t granted,
                      std::unordered_set<std::string_view>& passed) {
  if (function.needs_cluster || function.required_cluster[0] || function.max_cluster_blocks)
    HEDDLE_TRY(check(module, kClusters, function.line, "a cluster's shape"));
  for (const Instruction& instruction : function.instructions) {
    Requirement needed = passed.insert(instruction.opcode).second ? requirement_of(instruction.opcode) : Requirement();
    if (needed.capability > granted)
      HEDDLE_TRY(check(module, needed, instruction.line, backquoted(instruction.opcode)));
    for (const Operand& operand : instruction.operands)
      if (operand.kind == Operand::Kind::Special && operand.text.find("cluster") != std::string::npos)
        HEDDLE_TRY(check(module, kClusters, instruction.line, backquoted(operand.text)));
  }
  return {};
}

}  // namespace

Requirement requirement_of(std::string_view opcode) {
  std::vector<std::string_view> words = split(opcode, ".");
  auto is_met = [&](std::string_view group) {
    return std::ranges::find_first_of(words, split(group, "|")) != words.end();
  };
  const Row* row =
      std::ranges::find_if(kRows, [&](const Row& one) { return std::ranges::all_of(split(one.groups, " "), is_met); });
  return row == std::end(kRows) ? Requirement() : row->requirement;
}

Result<Module> parse_for_own_target(std::string_view text, uint32_t granted) {
  HEDDLE_ASSIGN(Module module, parse(text));
  std::unordered_set<std::string_view> passed;
  for (const Function& function : module.functions) HEDDLE_TRY(check_function(module, function, granted, passed));
  return module;
}

}  // namespace heddle::ptx
