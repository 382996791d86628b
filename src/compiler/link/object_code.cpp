#include "compiler/link/object_code.h"

#include <algorithm>

namespace heddle::compiler {
namespace {

using namespace llvm::ELF;

template <class Row>
std::vector<Row> read_table(std::string_view bytes) {
  std::vector<Row> rows(bytes.size() / sizeof(Row));
  bytes.copy(reinterpret_cast<char*>(rows.data()), rows.size() * sizeof(Row));
  return rows;
}

}  // namespace

ObjectCode ObjectCode::read(std::string_view elf) {
  Elf64_Ehdr file = read_table<Elf64_Ehdr>(elf.substr(0, sizeof file))[0];
  auto headers = read_table<Elf64_Shdr>(elf.substr(file.e_shoff, file.e_shnum * sizeof(Elf64_Shdr)));
  auto contents = [&](const Elf64_Shdr& header) { return elf.substr(header.sh_offset, header.sh_size); };
  auto text = [&](size_t table, size_t offset) { return &elf[headers[table].sh_offset + offset]; };

  ObjectCode object{.machine = file.e_machine, .sections = std::vector<Section>(headers.size())};
  for (size_t index = 1; index < headers.size(); ++index) {
    const Elf64_Shdr& header = headers[index];
    std::string name = text(file.e_shstrndx, header.sh_name);
    if (header.sh_type == SHT_SYMTAB) {
      for (const Elf64_Sym& row : read_table<Elf64_Sym>(contents(header)))
        object.symbols.push_back({text(header.sh_link, row.st_name), row.st_shndx < SHN_LORESERVE ? row.st_shndx : 0U,
                                  row.st_value, row.st_size, row.getType(), row.getBinding() != STB_LOCAL,
                                  row.st_other == STV_HIDDEN});
    } else if (header.sh_type == SHT_RELA) {
      for (const Elf64_Rela& row : read_table<Elf64_Rela>(contents(header)))
        object.sections[header.sh_info].relocations.push_back(
            {row.r_offset, row.getType(), row.getSymbol(), row.r_addend});
    } else if (header.sh_flags & SHF_ALLOC || name.starts_with(".debug_")) {
      Section& section = object.sections[index];
      section.name = name;
      section.flags = header.sh_flags;
      section.alignment = std::max<uint64_t>(header.sh_addralign, 1);
      section.bytes = header.sh_type == SHT_NOBITS ? std::string(header.sh_size, '\0') : std::string(contents(header));
    }
  }
  return object;
}

}  // namespace heddle::compiler
