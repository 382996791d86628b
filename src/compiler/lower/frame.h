// What is known while one kernel, and one of its functions, is lowered.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "compiler/lower/emitter.h"
#include "compiler/lower/registers.h"
#include "compiler/options.h"
#include "ptx/module.h"

namespace heddle::compiler::lower {

struct Program {
  const ptx::Module& module;
  const ptx::Function& kernel;
  const Options& options;
  /// Each defined function that the kernel can reach, by its index in the module.
  std::unordered_map<uint32_t, llvm::Function*> functions;
  std::vector<uint32_t> pointer_targets;  ///< What an indirect call may reach.
  std::unordered_map<uint32_t, uint64_t> shared_offsets;
  /// The kernel maps addresses to its peers, so a shared address in a register has its block's rank, as on a GPU.
  bool has_cluster_addresses = false;
  bool has_short_local_addresses = false;  ///< Of 32 bits, as Triton's have.
  bool has_flushing_mode = false;          ///< See flushing_mode.h.
};

/// Whether a function puts the address of a local variable in a register of 32 bits.
bool takes_short_local_address(const ptx::Function& function);

/// Part of a parameter or result: each is passed as a few integers.
struct Piece {
  uint64_t offset;
  unsigned width;
};

std::vector<Piece> pieces_of(const ptx::Variable& parameter);

/// LLVM reads a parameter of 12 bytes that is aligned to 16 by one access of 16.
inline uint64_t padded_size(const ptx::Variable& variable) {
  return llvm::alignTo(variable.size, std::max(variable.alignment, 1U));
}

class Frame {
 public:
  /// Emits the prologue, which puts the arguments where the body looks for them.
  Frame(const Program& program, const ptx::Function& function, Emitter& emitter);

  const Program& program;
  const ptx::Function& function;
  Emitter& emitter;
  Registers registers;
  uint32_t carry;  ///< The register for CC.CF.
  /// Floats that are known not to be subnormal, so that a chain of `.ftz` instructions flushes each value once.
  std::unordered_set<llvm::Value*> flushed;

  /// The start of one of `Function::privates`. It has an address, not a slot, if the body takes its address.
  MemoryRef private_variable(uint32_t index);
  /// The local address that has these low 32 bits.
  Val widen_local_address(Val address);
  /// Whether any instruction but the one that writes it names a register.
  bool is_read(uint32_t index) const { return mentions_[index] > 1; }

  /// The block that starts at an instruction, or null if nothing branches there.
  Block block_at(uint32_t instruction) const { return blocks_[instruction]; }
  void return_to_caller();

 private:
  void scan_operand(const ptx::Operand& operand);
  void count_mentions(const ptx::Operand& operand);
  void add_block(const ptx::Label& label);
  void receive_arguments();

  std::vector<bool> is_address_taken_;
  std::vector<std::optional<MemoryRef>> privates_;
  std::optional<Val> landmark_;
  std::vector<Block> blocks_;
  std::vector<uint32_t> mentions_;  ///< By register.
};

}  // namespace heddle::compiler::lower
