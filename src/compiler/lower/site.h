// One instruction, as its lowering sees it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "compiler/lower/frame.h"
#include "ptx/instructions.h"

namespace heddle::compiler::lower {

using ptx::Operand;
using ptx::Type;

/// Values of `.f32` and `.f64` are floats. All others, the 16-bit floats too, are integers.
///
/// A bad operand is recorded with `fail` and read as zero, so a lowering runs to its end with no checks of its own.
/// Writes take effect together, after the last read.
class LoweringSite {
 public:
  LoweringSite(Frame& frame, const ptx::Instruction& instruction, const ptx::Form& form)
      : frame(frame), emitter(frame.emitter), instruction(instruction), form(form) {}

  Frame& frame;
  Emitter& emitter;
  const ptx::Instruction& instruction;
  const ptx::Form& form;

  bool is(std::string_view mnemonic) const { return form.mnemonic == mnemonic; }
  bool has(std::string_view modifier) const { return form.has(modifier); }
  Type type(size_t position = 0) const { return form.types[position]; }
  unsigned width() const { return ptx::bits_of(type()); }
  bool is_signed() const { return ptx::is_signed(type()); }
  unsigned vector_length() const { return has("v8") ? 8 : has("v4") ? 4 : has("v2") ? 2 : 1; }

  size_t count() const { return instruction.operands.size(); }
  const Operand& operand(size_t index);
  /// Reads an operand, and writes the first, as the type that the instruction's row gives it.
  Val in(size_t index) { return read(operand(index), form.operands[index].type); }
  void out(Val value) { write(operand(0), value, form.operands[0].type); }
  /// For `d|p`, where `|p` is optional.
  void out(Val value, Val predicate);
  uint64_t immediate(size_t index);
  /// The first thing that the row says the instruction does.
  const ptx::Effect& effect() const { return form.effects.front(); }
  std::optional<size_t> position_of(ptx::OperandRole role) const { return form.position_of(role, count()); }
  /// Where an access goes, and with what order.
  MemoryRef access(const ptx::Effect& effect);
  MemoryRef access() { return access(effect()); }
  /// The address in brackets at `index`.
  MemoryRef locate(size_t index, Space space);
  /// Between a shared address as a register holds it, and as thread IR does.
  Val shared_offset(Val address);
  Val shared_address(Val offset);
  /// An access to shared memory, by its offset even if it has a generic address.
  MemoryRef in_shared(MemoryRef access);
  /// The generic address of an access to global or shared memory.
  Val generic_address(const MemoryRef& access);
  /// For an instruction that the runtime of release 0.1.0 cannot serve.
  void require_cooperation();
  Space named_space() const;
  /// Ends the kernel, as a GPU would, if `condition` holds.
  void fault_if(Val condition, abi::Violation violation, uint32_t bytes = 0);

  Val read(const Operand& operand, Type type);
  /// Like `read`, but an integer or a float as it happens to be held.
  Val read_bits(const Operand& operand, Type type);
  void write(const Operand& operand, Val value, Type type);
  /// The `length` parts of `{a, b}`. One part needs no braces.
  std::vector<const Operand*> parts(const Operand& operand, size_t length);
  std::vector<Val> read_vector(const Operand& operand, size_t length, Type type);
  void write_vector(const Operand& operand, const std::vector<Val>& values, Type type);
  void write_register(uint32_t index, Val value) { writes_.emplace_back(index, value); }
  /// Where a variable starts, plus the operand's offset.
  MemoryRef variable(const Operand& operand);

  /// Whether the instruction runs. Requires a guard.
  Val guard();
  /// Makes the writes, in the threads for which `condition` holds.
  void commit(std::optional<Val> condition = std::nullopt);

  void fail(std::string message);
  const std::string& failure() const { return failure_; }

 private:
  bool only_moves_value() const;
  bool fits(const Operand& operand, Type type);
  Val read_register(const Operand& operand, Type type);
  Val read_constant(const Operand& operand, Type type);

  std::vector<std::pair<uint32_t, Val>> writes_;
  std::string failure_;
};

/// The value of `%tid.x` and its kind, or nothing if the CPU has no such register.
std::optional<Val> special_register(Frame& frame, std::string_view name);

/// `%clusterid.x` and its kind, or nothing if `name` is none of them.
std::optional<Val> cluster_register(Frame& frame, std::string_view name);
/// The block's rank in its cluster.
Val cluster_rank(Frame& frame);
/// Whether a generic address lies in the shared memory of any block of the cluster.
Val is_in_cluster(LoweringSite& site, Val address);

abi::MatrixElement matrix_element(Type type);

/// Tells the mbarrier at an access that so many bytes have come.
void complete_bytes(LoweringSite& site, const MemoryRef& mbarrier, Val bytes);

/// How many bytes an access with a limit really reads.
Val bytes_present(LoweringSite& site, const ptx::Effect& read);

// The lowering of each row of the instruction table.
#define PTX_OP(mnemonic, modifiers, types, operands, effect, lowering) void lowering(LoweringSite& site);
#include "ptx/instructions.def"

}  // namespace heddle::compiler::lower
