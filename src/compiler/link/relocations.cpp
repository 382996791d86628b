// The relocations that LLVM writes for position-independent code of the small code model, and for its DWARF.
#include "compiler/link/relocations.h"

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/MathExtras.h>

#include <cstring>

namespace heddle::compiler {
namespace {

using namespace llvm::ELF;
using namespace llvm::support::endian;
using llvm::isInt;

bool apply_x86(uint32_t type, char* bytes, uint64_t place, uint64_t target) {
  auto distance = static_cast<int64_t>(target - place);
  switch (type) {
    case R_X86_64_64: write64le(bytes, target); return true;
    case R_X86_64_32: write32le(bytes, target); return llvm::isUInt<32>(target);
    case R_X86_64_PC64: write64le(bytes, distance); return true;
    case R_X86_64_PC32:
    case R_X86_64_PLT32:
    case R_X86_64_GOTPCREL:
    case R_X86_64_GOTPCRELX:
    case R_X86_64_REX_GOTPCRELX: write32le(bytes, distance); return isInt<32>(distance);
    default: return false;
  }
}

bool apply_aarch64(uint32_t type, char* bytes, uint64_t place, uint64_t target) {
  auto distance = static_cast<int64_t>(target - place);
  auto set_field = [&](unsigned lowest_bit, unsigned bits, uint64_t value) {
    uint32_t mask = llvm::maskTrailingOnes<uint32_t>(bits) << lowest_bit;
    write32le(bytes, (read32le(bytes) & ~mask) | (value << lowest_bit & mask));
  };
  auto offset_in_page = [&](unsigned scale) {
    set_field(10, 12, (target & 0xfff) / scale);
    return target % scale == 0;
  };
  switch (type) {
    case R_AARCH64_ABS64: write64le(bytes, target); return true;
    case R_AARCH64_ABS32: write32le(bytes, target); return llvm::isUInt<32>(target);
    case R_AARCH64_PREL64: write64le(bytes, distance); return true;
    case R_AARCH64_PREL32: write32le(bytes, distance); return isInt<32>(distance);
    case R_AARCH64_CALL26:
    case R_AARCH64_JUMP26: set_field(0, 26, distance >> 2); return isInt<28>(distance);
    case R_AARCH64_ADR_PREL_PG_HI21:
    case R_AARCH64_ADR_GOT_PAGE: {
      auto pages = static_cast<int64_t>((target >> 12) - (place >> 12));
      set_field(29, 2, pages);
      set_field(5, 19, pages >> 2);
      return isInt<21>(pages);
    }
    case R_AARCH64_ADD_ABS_LO12_NC:
    case R_AARCH64_LDST8_ABS_LO12_NC: return offset_in_page(1);
    case R_AARCH64_LDST16_ABS_LO12_NC: return offset_in_page(2);
    case R_AARCH64_LDST32_ABS_LO12_NC: return offset_in_page(4);
    case R_AARCH64_LDST64_ABS_LO12_NC:
    case R_AARCH64_LD64_GOT_LO12_NC: return offset_in_page(8);
    case R_AARCH64_LDST128_ABS_LO12_NC: return offset_in_page(16);
    default: return false;
  }
}

}  // namespace

RelocationTypes relocation_types(uint16_t machine) {
  if (machine == EM_X86_64) return {R_X86_64_64, R_X86_64_PC32, R_X86_64_GLOB_DAT, R_X86_64_RELATIVE};
  return {R_AARCH64_ABS64, R_AARCH64_PREL32, R_AARCH64_GLOB_DAT, R_AARCH64_RELATIVE};
}

bool goes_through_slot(uint16_t machine, uint32_t type) {
  if (machine == EM_X86_64)
    return type == R_X86_64_GOTPCREL || type == R_X86_64_GOTPCRELX || type == R_X86_64_REX_GOTPCRELX;
  return type == R_AARCH64_ADR_GOT_PAGE || type == R_AARCH64_LD64_GOT_LO12_NC;
}

bool apply_relocation(uint16_t machine, uint32_t type, char* bytes, uint64_t place, uint64_t target) {
  return (machine == EM_X86_64 ? apply_x86 : apply_aarch64)(type, bytes, place, target);
}

void write_stub(uint16_t machine, char* bytes, uint64_t place, uint64_t slot) {
  if (machine == EM_X86_64) {
    write16le(bytes, 0x25ff);  // jmp *slot(%rip)
    write32le(bytes + 2, slot - (place + 6));
    return;
  }
  constexpr uint32_t kJump[] = {0x90000010, 0xf9400211, 0xd61f0220};  // adrp x16, slot; ldr x17, [x16, slot]; br x17
  std::memcpy(bytes, kJump, sizeof kJump);
  apply_aarch64(R_AARCH64_ADR_GOT_PAGE, bytes, place, slot);
  apply_aarch64(R_AARCH64_LD64_GOT_LO12_NC, bytes + 4, place + 4, slot);
}

}  // namespace heddle::compiler
