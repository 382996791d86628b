#include "profile/model/code.h"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace heddle::profile {
namespace {

using Kind = ptx::Operand::Kind;

void add_registers(const ptx::Operand& operand, std::vector<uint32_t>& registers) {
  if (operand.kind == Kind::Register) registers.push_back(operand.index);
  for (const ptx::Operand& element : operand.elements) add_registers(element, registers);
}

bool writes_first_operand(const Step& step) {
  if (step.form.operands.empty()) return false;
  if (step.is("call")) return step.operand(0).kind == Kind::List;
  std::string_view name = step.form.operands[0].name;
  return name.starts_with('d') || name.starts_with('p');
}

std::vector<uint32_t> targets_of(const Step& step, const ptx::Function& function) {
  const ptx::Operand& operand = step.operand(step.is("brx"));
  if (!step.ends_block() || operand.kind != Kind::Label) return {};
  const ptx::Label& label = function.labels[operand.index];
  if (label.kind == ptx::Label::Kind::Code) return {label.instruction};
  std::vector<uint32_t> targets = label.targets;
  for (uint32_t& target : targets) target = function.labels[target].instruction;
  return targets;
}

}  // namespace

const ptx::Operand& Step::operand(size_t index) const {
  static const ptx::Operand missing;
  return index < instruction->operands.size() ? instruction->operands[index] : missing;
}

std::optional<RequestType> Step::access() const {
  RequestType type;
  if (is("st"))
    type.operation = Operation::Store;
  else if (is("atom") || is("red"))
    type.operation = form.has("cas") ? Operation::CompareAndSwap : Operation::Atomic;
  else if (is("ldmatrix"))
    type.operation = Operation::LoadMatrix;
  else if (!is("ld") && !is("ldu"))
    return std::nullopt;
  if (form.choice({"param", "param::entry", "param::func"}) >= 0) return std::nullopt;
  int space = form.choice({"global", "shared", "local", "const"});
  type.memory = form.has("shared::cta") || is("ldmatrix") ? Memory::Shared
                : space < 0                               ? Memory::Generic
                                                          : Memory(space);
  unsigned elements = is("ldmatrix") ? 8 : form.has("v4") ? 4 : form.has("v2") ? 2 : 1;
  type.bytes = ptx::bits_of(form.types[0]) / 8 * elements;
  return type;
}

Code::Code(const ptx::Function& function) : function(function) {
  auto count = static_cast<uint32_t>(function.instructions.size());
  std::unordered_map<std::string_view, ptx::Form> forms;
  std::map<uint32_t, uint32_t> block_at = {{0, 0}, {count, 0}};
  for (const ptx::Instruction& instruction : function.instructions) {
    auto [form, is_new] = forms.try_emplace(instruction.opcode);
    if (is_new)
      if (Result<ptx::Form> decoded = ptx::decode(instruction.opcode); decoded.ok()) form->second = *decoded;
    Step& step = steps.emplace_back(Step{&instruction, form->second});
    for (size_t i = 0; i < instruction.operands.size(); ++i)
      add_registers(instruction.operands[i], i == 0 && writes_first_operand(step) ? step.writes : step.reads);
    if (instruction.guard) step.reads.push_back(*instruction.guard);
    if (step.ends_block()) block_at[steps.size()];
    for (uint32_t target : targets_of(step, function)) block_at[target];
  }

  for (auto start = block_at.begin(); start->first < count; ++start) {
    start->second = blocks.size();
    blocks.push_back({start->first, std::next(start)->first});
  }
  for (CodeBlock& block : blocks) {
    const Step& last = steps[block.end - 1];
    std::vector<uint32_t> targets = targets_of(last, function);
    if (!last.ends_block() || last.instruction->guard) targets.push_back(block.end);
    for (uint32_t target : targets)
      if (target < count) block.successors.push_back(block_at[target]);
  }
}

}  // namespace heddle::profile
