// A relocatable ELF object, taken apart.
#pragma once

#include <llvm/BinaryFormat/ELF.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::compiler {

struct ObjectCode {
  struct Relocation {
    uint64_t offset;
    uint32_t type;
    uint32_t symbol;
    int64_t addend;
  };

  struct Section {
    std::string name;
    uint64_t flags = 0;
    uint64_t alignment = 1;
    std::string bytes;
    std::vector<Relocation> relocations;
  };

  struct Symbol {
    std::string name;
    uint32_t section = 0;  ///< 0 if another object, or the process, defines it.
    uint64_t offset = 0;
    uint64_t size = 0;
    uint8_t type = llvm::ELF::STT_NOTYPE;
    bool is_global = true;
    bool is_hidden = false;  ///< From the loader.
  };

  /// Requires: LLVM has just written `elf`, for a 64-bit little-endian CPU.
  static ObjectCode read(std::string_view elf);

  uint16_t machine = 0;
  /// By their numbers in the file. Those that only describe others, such as the symbol table, are left empty.
  std::vector<Section> sections = {{}};
  std::vector<Symbol> symbols;
};

}  // namespace heddle::compiler
