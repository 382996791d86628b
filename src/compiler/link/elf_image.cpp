#include "compiler/link/elf_image.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <cstring>
#include <vector>

namespace heddle::compiler {
namespace {

using namespace llvm::ELF;

/// Three for the kinds of memory, and those of the dynamic section, the unwinding tables and the stack.
constexpr size_t kSegments = 6;
constexpr uint64_t kHeaderBytes = sizeof(Elf64_Ehdr) + kSegments * sizeof(Elf64_Phdr);

uint64_t largest_page(uint16_t machine) { return machine == EM_X86_64 ? 4096 : 65536; }

uint32_t permissions(const Elf64_Shdr& section) {
  return PF_R | (section.sh_flags & SHF_EXECINSTR ? PF_X : 0U) | (section.sh_flags & SHF_WRITE ? PF_W : 0U);
}

Elf64_Phdr segment_of(uint32_t type, const Elf64_Shdr& section, uint64_t alignment) {
  return {type,
          permissions(section),
          section.sh_offset,
          section.sh_addr,
          section.sh_addr,
          section.sh_size,
          section.sh_size,
          alignment};
}

}  // namespace

uint64_t ElfImage::Section::append(std::string_view more, uint64_t alignment) {
  header.sh_addralign = std::max(header.sh_addralign, alignment);
  bytes.resize(llvm::alignTo(bytes.size(), alignment));
  bytes += more;
  return bytes.size() - more.size();
}

ElfImage::Section& ElfImage::add(const std::string& name, uint32_t type, uint64_t flags, uint64_t row_bytes) {
  Elf64_Shdr header{.sh_type = type, .sh_flags = flags, .sh_addralign = 1, .sh_entsize = row_bytes};
  sections_.push_back({name, static_cast<uint16_t>(sections_.size() + 1), header});
  return sections_.back();
}

ElfImage::Section* ElfImage::find(std::string_view name) {
  auto found = std::ranges::find(sections_, name, &Section::name);
  return found == sections_.end() ? nullptr : &*found;
}

// Each kind of memory starts a page later than it lies in the file, which so needs no padding.
void ElfImage::place_sections() {
  uint64_t offset = kHeaderBytes, skipped = 0;
  uint32_t kind = PF_R;
  for (Section& section : sections_) {
    Elf64_Shdr& header = section.header;
    header.sh_offset = llvm::alignTo(offset, header.sh_addralign);
    header.sh_size = section.bytes.size();
    offset = header.sh_offset + header.sh_size;
    if (!(header.sh_flags & SHF_ALLOC)) continue;
    if (std::exchange(kind, permissions(header)) != permissions(header)) skipped += largest_page(machine_);
    header.sh_addr = header.sh_offset + skipped;
  }
}

std::string ElfImage::write() {
  Section& names = add(".shstrtab", SHT_STRTAB, 0);
  names.append_text("");
  for (Section& section : sections_) section.header.sh_name = names.append_text(section.name);
  place_sections();

  Section file;
  file.bytes.resize(kHeaderBytes);
  std::vector<Elf64_Phdr> segments = {{.p_type = PT_LOAD, .p_flags = PF_R, .p_align = largest_page(machine_)}};
  for (const Section& section : sections_) {
    const Elf64_Shdr& header = section.header;
    file.append(section.bytes, header.sh_addralign);
    if (!(header.sh_flags & SHF_ALLOC)) continue;
    if (permissions(header) != segments.back().p_flags)
      segments.push_back(segment_of(PT_LOAD, header, largest_page(machine_)));
    segments.back().p_filesz = segments.back().p_memsz = file.bytes.size() - segments.back().p_offset;
  }
  segments.push_back(segment_of(PT_DYNAMIC, find(".dynamic")->header, 8));
  segments.push_back(segment_of(PT_GNU_EH_FRAME, find(".eh_frame_hdr")->header, 4));
  segments.push_back({.p_type = PT_GNU_STACK, .p_flags = PF_R | PF_W});
  assert(segments.size() == kSegments && "there is memory of each kind, in order");

  Elf64_Ehdr top{.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                 .e_type = ET_DYN,
                 .e_machine = machine_,
                 .e_version = EV_CURRENT,
                 .e_phoff = sizeof(Elf64_Ehdr),
                 .e_shoff = file.append_row(Elf64_Shdr{}),
                 .e_ehsize = sizeof(Elf64_Ehdr),
                 .e_phentsize = sizeof(Elf64_Phdr),
                 .e_phnum = kSegments,
                 .e_shentsize = sizeof(Elf64_Shdr),
                 .e_shnum = static_cast<uint16_t>(names.number + 1),
                 .e_shstrndx = names.number};
  for (const Section& section : sections_) file.append_row(section.header);
  std::memcpy(file.bytes.data(), &top, sizeof top);
  std::memcpy(&file.bytes[sizeof top], segments.data(), kSegments * sizeof(Elf64_Phdr));
  return std::move(file.bytes);
}

}  // namespace heddle::compiler
