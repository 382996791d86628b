#include "compiler/lower/frame.h"

#include <algorithm>
#include <bit>

namespace heddle::compiler::lower {

using Kind = ptx::Operand::Kind;

std::vector<Piece> pieces_of(const ptx::Variable& parameter) {
  // A struct of floats and ints stays in 32-bit pieces, which need no unpacking once the call is inlined.
  uint64_t longest = parameter.alignment > 4 ? 8 : 4;
  std::vector<Piece> pieces;
  for (uint64_t offset = 0; offset < parameter.size; offset += pieces.back().width / 8)
    pieces.push_back({offset, unsigned(8 * std::bit_floor(std::min(longest, parameter.size - offset)))});
  return pieces;
}

bool takes_short_local_address(const ptx::Function& function) {
  return std::ranges::any_of(function.instructions, [&](const ptx::Instruction& instruction) {
    const std::vector<ptx::Operand>& operands = instruction.operands;
    return operands.size() == 2 && operands[0].kind == Kind::Register && operands[1].kind == Kind::Private &&
           ptx::bits_of(function.registers[operands[0].index]) == 32 &&
           (!function.is_kernel || operands[1].index >= function.parameters.size());
  });
}

Frame::Frame(const Program& program, const ptx::Function& function, Emitter& emitter)
    : program(program),
      function(function),
      emitter(emitter),
      registers(emitter),
      is_address_taken_(function.privates.size()),
      privates_(function.privates.size()),
      blocks_(function.instructions.size() + 1),
      mentions_(function.registers.size()) {
  for (ptx::Type type : function.registers) registers.add(ptx::bits_of(type));
  carry = registers.add(1);
  for (const ptx::Instruction& instruction : function.instructions)
    for (const ptx::Operand& operand : instruction.operands) scan_operand(operand);
  for (const ptx::Variable& result : function.results)
    if (result.space == ptx::StateSpace::Register) ++mentions_[result.offset];
  if (!function.is_kernel) receive_arguments();
}

void Frame::scan_operand(const ptx::Operand& operand) {
  count_mentions(operand);
  if (operand.kind == Kind::Private) is_address_taken_[operand.index] = true;
  if (operand.kind != Kind::Label) return;
  const ptx::Label& label = function.labels[operand.index];
  add_block(label);
  for (uint32_t target : label.targets) add_block(function.labels[target]);
}

void Frame::count_mentions(const ptx::Operand& operand) {
  if (operand.kind == Kind::Register) ++mentions_[operand.index];
  for (const ptx::Operand& element : operand.elements) count_mentions(element);
}

void Frame::add_block(const ptx::Label& label) {
  if (label.kind == ptx::Label::Kind::Code && !blocks_[label.instruction])
    blocks_[label.instruction] = emitter.new_block();
}

void Frame::receive_arguments() {
  unsigned next = 0;
  for (uint32_t i = 0; i < function.parameters.size(); ++i) {
    const ptx::Variable& parameter = function.parameters[i];
    if (parameter.space != ptx::StateSpace::Register) {
      for (Piece piece : pieces_of(parameter))
        emitter.store(private_variable(i).plus(piece.offset), emitter.argument(next++));
      continue;
    }
    Val value = emitter.argument(next++);
    if (parameter.size > 8) value = concatenate(value, emitter.argument(next++));
    registers.write(parameter.offset, value.resize(registers.width(parameter.offset)));
  }
}

void Frame::return_to_caller() {
  std::vector<Val> values;
  for (uint32_t i = 0; i < function.results.size(); ++i) {
    const ptx::Variable& result = function.results[i];
    for (Piece piece : pieces_of(result)) {
      values.push_back(
          result.space == ptx::StateSpace::Register
              ? registers.read(result.offset).field(piece.offset * 8, piece.width)
              : emitter.load(private_variable(function.parameters.size() + i).plus(piece.offset), piece.width));
    }
  }
  emitter.return_values(values);
}

MemoryRef Frame::private_variable(uint32_t index) {
  std::optional<MemoryRef>& start = privates_[index];
  if (start) return *start;
  const ptx::Variable& variable = function.privates[index];
  if (function.is_kernel && index < function.parameters.size())
    start = {Space::Parameter, emitter.integer(64, function.parameters[index].offset)};
  else if (variable.space == ptx::StateSpace::Local || is_address_taken_[index])
    start = {Space::Local, emitter.local_memory(variable.size, std::max(variable.alignment, 4u))};
  else
    start = {Space::Local, emitter.integer(64, 0), emitter.slot(padded_size(variable))};
  return *start;
}

// All of a thread's local memory lies within 2 GiB of any one variable. The rounding keeps later passes from taking the
// result for an index into that variable.
Val Frame::widen_local_address(Val address) {
  if (!landmark_) landmark_ = emitter.local_memory(4, 4);
  Val lowest = (*landmark_ - (int64_t{1} << 31)) & int64_t{-4096};
  return lowest + (address.resize(32) - lowest.resize(32)).resize(64);
}

}  // namespace heddle::compiler::lower
