// An undefined function gets a *slot*, which the loader fills with its address, and a *stub* that jumps through the
// slot. From then on the stub is the function, so every relocation in code can be settled here.
#include "compiler/link/link.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/BinaryFormat/Dwarf.h>

#include <cstring>
#include <map>

#include "compiler/link/elf_image.h"
#include "compiler/link/relocations.h"

namespace heddle::compiler {
namespace {

using namespace llvm::ELF;
using Output = ElfImage::Section;
using Symbol = ObjectCode::Symbol;

struct Place {
  Output* section = nullptr;
  uint64_t offset = 0;

  Place operator+(uint64_t bytes) const { return {section, offset + bytes}; }
  uint64_t address() const { return section->header.sh_addr + offset; }
  char* bytes() const { return &section->bytes[offset]; }
  template <class Row>
  void write(const Row& row) const {
    std::memcpy(bytes(), &row, sizeof row);
  }
};

template <class Row>
Place room_for(Output& section) {
  return {&section, section.append_row(Row{})};
}

class Linker {
 public:
  Linker(const ObjectCode& main, const Definitions& library) : main_(main), library_(library) {
    for (Output* table : {&dynamic_symbols_, &symbols_}) table->append_row(Elf64_Sym{});
    for (Output* texts : {&dynamic_names_, &names_}) texts->append_text("");
    dynamic_symbols_.header.sh_link = dynamic_.header.sh_link = dynamic_names_.number;
    hash_.header.sh_link = loader_relocations_.header.sh_link = dynamic_symbols_.number;
    symbols_.header.sh_link = names_.number;
    dynamic_symbols_.header.sh_info = 1;
    code_.append(std::string(kStubBytes, '\0'));  // Tools reject an empty segment.
  }

  Result<std::string> link() {
    for (uint32_t section = 0; section < main_.sections.size(); ++section)
      if (!main_.sections[section].name.empty()) take(main_, section);
    for (size_t next = 0; next < taken_.size(); ++next) follow_relocations(*taken_[next].first, taken_[next].second);
    list_symbols();
    describe_to_loader();
    describe_to_unwinder();
    image_.place_sections();
    for (const std::function<void()>& action : once_placed_) action();
    for (const Fix& fix : fixes_)
      if (!apply_relocation(machine_, fix.type, fix.place.bytes(), fix.place.address(), fix.target.address()))
        return Status::error("a bug in Heddle: it cannot link a relocation of type " + std::to_string(fix.type));
    return image_.write();
  }

 private:
  struct Fix {
    uint32_t type;
    Place place, target;
  };

  Output& output_for(const ObjectCode::Section& section) {
    if (section.flags & SHF_EXECINSTR) return code_;
    if (section.flags & SHF_WRITE) return data_;
    if (Output* namesake = image_.find(section.name)) return *namesake;
    return section.flags & SHF_ALLOC ? constants_ : image_.add(section.name, SHT_PROGBITS, 0);
  }

  Place take(const ObjectCode& object, uint32_t index) {
    const ObjectCode::Section& section = object.sections[index];
    auto [known, is_new] = places_.try_emplace(&section);
    if (!is_new) return known->second;
    taken_.emplace_back(&object, index);
    Output& output = output_for(section);
    return known->second = {&output, output.append(section.bytes, section.alignment)};
  }

  Place locate(const ObjectCode& object, const Symbol& symbol) {
    Place& known = located_[&symbol];
    if (known.section) return known;
    if (symbol.section) return known = take(object, symbol.section) + symbol.offset;
    auto found = library_.find(symbol.name);
    if (found == library_.end()) return known = stub_for(symbol.name);
    const auto& [other, definition] = found->second;
    return known = take(*other, definition->section) + definition->offset;
  }

  Place stub_for(const std::string& function) {
    Place& stub = stubs_[function];
    if (stub.section) return stub;
    stub = {&code_, code_.append(std::string(kStubBytes, '\0'), kStubBytes)};
    Place slot = room_for<uint64_t>(data_);
    Elf64_Sym import{.st_name = static_cast<uint32_t>(dynamic_names_.append_text(function))};
    import.setBindingAndType(STB_GLOBAL, STT_NOTYPE);
    tell_loader(slot, types_.import, dynamic_symbols_.append_row(import) / sizeof import, {});
    once_placed_.emplace_back(
        [this, stub, slot] { write_stub(machine_, stub.bytes(), stub.address(), slot.address()); });
    return stub;
  }

  Place slot_for(Place target) {
    Place& slot = slots_[{target.section, target.offset}];
    if (!slot.section) tell_loader(slot = room_for<uint64_t>(data_), types_.rebase, 0, target);
    return slot;
  }

  void tell_loader(Place place, uint32_t type, uint32_t symbol, Place target) {
    once_placed_.emplace_back([=, row = room_for<Elf64_Rela>(loader_relocations_)] {
      Elf64_Rela relocation{place.address(), 0, target.section ? static_cast<int64_t>(target.address()) : 0};
      relocation.setSymbolAndType(symbol, type);
      row.write(relocation);
    });
  }

  void follow_relocations(const ObjectCode& object, uint32_t index) {
    const ObjectCode::Section& section = object.sections[index];
    Place start = places_.at(&section);
    for (const auto& [offset, type, symbol, addend] : section.relocations) {
      Place target = locate(object, object.symbols[symbol]);
      target = (goes_through_slot(machine_, type) ? slot_for(target) : target) + addend;
      if (type == types_.address && section.flags & SHF_ALLOC)
        tell_loader(start + offset, types_.rebase, 0, target);
      else
        fixes_.push_back({type, start + offset, target});
    }
  }

  void list_symbol(Output& table, Output& names, const Symbol& symbol, Place place, uint8_t binding) {
    Elf64_Sym row{.st_name = static_cast<uint32_t>(names.append_text(symbol.name)),
                  .st_shndx = place.section->number,
                  .st_size = symbol.size};
    row.setBindingAndType(binding, symbol.type);
    once_placed_.emplace_back([=, room = room_for<Elf64_Sym>(table)]() mutable {
      row.st_value = place.address();
      room.write(row);
    });
  }

  void list_symbols() {
    for (auto [object, index] : taken_) {
      for (const Symbol& symbol : object->symbols) {
        if (symbol.section != index || (symbol.type != STT_FUNC && symbol.type != STT_OBJECT)) continue;
        Place place = places_.at(&object->sections[index]) + symbol.offset;
        list_symbol(symbols_, names_, symbol, place, STB_LOCAL);
        if (symbol.is_global && !symbol.is_hidden)
          list_symbol(dynamic_symbols_, dynamic_names_, symbol, place, STB_GLOBAL);
      }
    }
    symbols_.header.sh_info = symbols_.bytes.size() / sizeof(Elf64_Sym);
  }

  void describe_to_loader() {
    // There are few symbols, so the hash table has one bucket, whose chain runs from the last to the first.
    auto count = static_cast<uint32_t>(dynamic_symbols_.bytes.size() / sizeof(Elf64_Sym));
    for (uint32_t word : {1U, count, count - 1, 0U}) hash_.append_row(word);
    for (uint32_t symbol = 1; symbol < count; ++symbol) hash_.append_row(symbol - 1);

    auto address = [&](int64_t tag, Output& section) {
      once_placed_.emplace_back([tag, &section, row = room_for<Elf64_Dyn>(dynamic_)] {
        row.write(Elf64_Dyn{tag, {section.header.sh_addr}});
      });
    };
    auto number = [&](int64_t tag, uint64_t value) { dynamic_.append_row(Elf64_Dyn{tag, {value}}); };
    address(DT_HASH, hash_);
    address(DT_SYMTAB, dynamic_symbols_);
    number(DT_SYMENT, sizeof(Elf64_Sym));
    address(DT_STRTAB, dynamic_names_);
    number(DT_STRSZ, dynamic_names_.bytes.size());
    address(DT_RELA, loader_relocations_);
    number(DT_RELASZ, loader_relocations_.bytes.size());
    number(DT_RELAENT, sizeof(Elf64_Rela));
    number(DT_NULL, 0);
  }

  /// With no table to search, an unwinder walks the frames' descriptions up to a zero.
  void describe_to_unwinder() {
    using namespace llvm::dwarf;
    frames_.append_row(uint32_t{0});
    frame_index_.append_row(std::array<uint8_t, 4>{1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_omit, DW_EH_PE_omit});
    fixes_.push_back({types_.distance, room_for<int32_t>(frame_index_), {&frames_, 0}});
  }

  const ObjectCode& main_;
  const Definitions& library_;
  const uint16_t machine_ = main_.machine;
  const RelocationTypes types_ = relocation_types(machine_);

  ElfImage image_{machine_};
  Output& dynamic_symbols_ = image_.add(".dynsym", SHT_DYNSYM, SHF_ALLOC, sizeof(Elf64_Sym));
  Output& hash_ = image_.add(".hash", SHT_HASH, SHF_ALLOC, sizeof(uint32_t));
  Output& dynamic_names_ = image_.add(".dynstr", SHT_STRTAB, SHF_ALLOC);
  Output& loader_relocations_ = image_.add(".rela.dyn", SHT_RELA, SHF_ALLOC, sizeof(Elf64_Rela));
  Output& constants_ = image_.add(".rodata", SHT_PROGBITS, SHF_ALLOC);
  Output& frame_index_ = image_.add(".eh_frame_hdr", SHT_PROGBITS, SHF_ALLOC);
  Output& frames_ = image_.add(".eh_frame", SHT_PROGBITS, SHF_ALLOC);
  Output& code_ = image_.add(".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR);
  Output& dynamic_ = image_.add(".dynamic", SHT_DYNAMIC, SHF_ALLOC | SHF_WRITE, sizeof(Elf64_Dyn));
  Output& data_ = image_.add(".data", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE);
  Output& symbols_ = image_.add(".symtab", SHT_SYMTAB, 0, sizeof(Elf64_Sym));
  Output& names_ = image_.add(".strtab", SHT_STRTAB, 0);

  std::vector<std::pair<const ObjectCode*, uint32_t>> taken_;
  llvm::DenseMap<const ObjectCode::Section*, Place> places_;
  llvm::DenseMap<const Symbol*, Place> located_;
  std::map<std::string, Place> stubs_;
  std::map<std::pair<Output*, uint64_t>, Place> slots_;
  std::vector<Fix> fixes_;
  std::vector<std::function<void()>> once_placed_;
};

}  // namespace

Result<std::string> link_shared_object(const ObjectCode& main, const Definitions& library) {
  return Linker(main, library).link();
}

}  // namespace heddle::compiler
