// A function's registers.
//
// Most PTX registers live within one basic block, and those never touch memory: a read takes the block's last write.
// A register gets an alloca only when a block reads it before writing it.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/lower/emitter.h"

namespace llvm {
class AllocaInst;
}

namespace heddle::compiler::lower {

class Registers {
 public:
  explicit Registers(Emitter& emitter) : emitter_(emitter) {}

  /// Returns the new register's index. It starts as zero.
  uint32_t add(unsigned width);
  unsigned width(uint32_t index) const { return registers_[index].width; }

  /// An integer or a float, as it was written. `wants_float` picks the type of a register that needs an alloca.
  Val read(uint32_t index, bool wants_float = false);
  void write(uint32_t index, Val value);

  /// Stores what later blocks read. Every block must have its terminator.
  void finish();

 private:
  static constexpr size_t kNoWrite = SIZE_MAX;

  struct Register {
    unsigned width;
    llvm::AllocaInst* alloca = nullptr;
    Block block = nullptr;  ///< Where `value` and `write` hold.
    Val value;
    size_t write = kNoWrite;
  };
  /// A block's last write to a register.
  struct Write {
    uint32_t index;
    Block block;
    Val value;
  };

  Emitter& emitter_;
  std::vector<Register> registers_;
  std::vector<Write> writes_;
};

}  // namespace heddle::compiler::lower
