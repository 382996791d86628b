// What linking needs to know of x86-64 and aarch64. `machine` is ELF's number for one of them.
#pragma once

#include <cstdint>

namespace heddle::compiler {

/// The kinds of relocation that have a part of their own to play.
struct RelocationTypes {
  uint32_t address;   ///< 64 bits, which the loader must fill in.
  uint32_t distance;  ///< 32 bits, from the place itself.
  uint32_t import;    ///< For the loader: the address of another library's symbol.
  uint32_t rebase;    ///< For the loader: an address in this library.
};

RelocationTypes relocation_types(uint16_t machine);

/// Whether the relocation refers to a slot that holds its symbol's address, and not to the symbol.
bool goes_through_slot(uint16_t machine, uint32_t type);

/// Makes `bytes`, which will lie at `place`, refer to `target`. False if the type is unknown or `target` out of reach.
bool apply_relocation(uint16_t machine, uint32_t type, char* bytes, uint64_t place, uint64_t target);

inline constexpr uint64_t kStubBytes = 16;

/// Writes code, which will lie at `place`, that jumps to the address in `slot`.
void write_stub(uint16_t machine, char* bytes, uint64_t place, uint64_t slot);

}  // namespace heddle::compiler
