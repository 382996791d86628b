#include "profile/model/code.h"

#include <algorithm>
#include <map>
#include <utility>

namespace heddle::profile {
namespace {

using Kind = ptx::Operand::Kind;

void add_registers(const ptx::Operand& operand, std::vector<uint32_t>& registers) {
  if (operand.kind == Kind::Register) registers.push_back(operand.index);
  for (const ptx::Operand& element : operand.elements) add_registers(element, registers);
}

bool writes_first_operand(const Step& step) {
  if (step.form.operands.empty()) return false;
  if (step.does(ptx::Action::Call)) return step.operand(0).kind == Kind::List;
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

std::optional<RequestType> Step::request(const ptx::Effect& effect) const {
  auto bytes = uint8_t(effect.size ? operand(*effect.size).value : effect.bytes);
  if (effect.extent == ptx::Extent::Row) return RequestType{Memory::Shared, Operation::LoadMatrix, bytes};
  if (!effect.is_access() || effect.extent != ptx::Extent::Value) return std::nullopt;
  Operation operation = effect.action == ptx::Action::Read    ? Operation::Load
                        : effect.action == ptx::Action::Write ? Operation::Store
                        : effect.compares                     ? Operation::CompareAndSwap
                                                              : Operation::Atomic;
  switch (effect.space) {
    case ptx::StateSpace::Global: return RequestType{Memory::Global, operation, bytes};
    case ptx::StateSpace::Shared: return RequestType{Memory::Shared, operation, bytes};
    case ptx::StateSpace::Local: return RequestType{Memory::Local, operation, bytes};
    case ptx::StateSpace::Constant: return RequestType{Memory::Constant, operation, bytes};
    case ptx::StateSpace::Generic: return RequestType{Memory::Generic, operation, bytes};
    default: return std::nullopt;
  }
}

bool reads_clock(const Step& step) { return step.operand(1).text.starts_with("%clock"); }

bool is_bulk_copy(const Step& step) {
  return step.does(ptx::Action::Transfer) && step.form.effects[0].group != ptx::Group::Products;
}

Code::Code(const ptx::Function& function) : function(function) {
  auto count = static_cast<uint32_t>(function.instructions.size());
  ptx::FormCache forms;
  std::map<uint32_t, uint32_t> block_at = {{0, 0}, {count, 0}};
  for (const ptx::Instruction& instruction : function.instructions) {
    const Result<ptx::Form>& form = forms.of(instruction.opcode);
    Step& step = steps.emplace_back(Step{&instruction, form.ok() ? *form : ptx::Form()});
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

std::vector<uint32_t> registers_of(const ptx::Operand& operand) {
  std::vector<uint32_t> registers;
  add_registers(operand, registers);
  return registers;
}

std::vector<bool> varying_registers(const Code& code) {
  std::vector<bool> varies(code.function.registers.size());
  auto is_source = [&](const Step& step) {
    std::string_view name = step.operand(1).text;
    if (name.starts_with("%tid") || name.starts_with("%lane") || step.does(ptx::Action::Update)) return true;
    if (!step.does(ptx::Action::Read)) return false;
    ptx::StateSpace space = step.form.effects[0].space;
    return space == ptx::StateSpace::Local || (space == ptx::StateSpace::Parameter && !code.function.is_kernel);
  };
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (const Step& step : code.steps) {
      if (!is_source(step) && std::ranges::none_of(step.reads, [&](uint32_t read) { return varies[read]; })) continue;
      for (uint32_t written : step.writes) {
        has_changed |= !varies[written];
        varies[written] = true;
      }
    }
  }
  return varies;
}

}  // namespace heddle::profile
