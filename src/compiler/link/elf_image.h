// The file of a shared object: its sections, and the headers that tell a loader and a debugger where they lie.
#pragma once

#include <llvm/BinaryFormat/ELF.h>

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

namespace heddle::compiler {

class ElfImage {
 public:
  struct Section {
    /// Returns the offset of the new bytes.
    uint64_t append(std::string_view more, uint64_t alignment = 1);
    template <class Row>
    uint64_t append_row(const Row& row) {
      return append({reinterpret_cast<const char*>(&row), sizeof row}, alignof(Row));
    }
    uint64_t append_text(const std::string& text) { return append({text.c_str(), text.size() + 1}); }

    std::string name;
    uint16_t number = 0;
    llvm::ELF::Elf64_Shdr header{};
    std::string bytes;
  };

  explicit ElfImage(uint16_t machine) : machine_(machine) {}

  /// Sections come in the order read-only, executable, writable, not loaded.
  Section& add(const std::string& name, uint32_t type, uint64_t flags, uint64_t row_bytes = 0);
  Section* find(std::string_view name);

  /// Gives each loaded section its `header.sh_addr`. None of those may change its size afterwards.
  void place_sections();
  std::string write();

 private:
  uint16_t machine_;
  std::deque<Section> sections_;
};

}  // namespace heddle::compiler
