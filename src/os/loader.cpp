#include "os/loader.h"

#include <dlfcn.h>
#include <link.h>

#include <span>

#include "os/process.h"

namespace heddle::os {
namespace {

/// Empty for the program.
const char* shared_object_holding(const void* address) {
  Dl_info symbol{};
  link_map* object = nullptr;
  return dladdr1(address, &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) ? object->l_name : nullptr;
}

void add_library_folders(const char* object, std::vector<std::filesystem::path>& folders) {
  void* handle = dlopen(object, RTLD_LAZY | RTLD_NOLOAD);
  if (!handle) return;
  if (Dl_serinfo sizes{}; dlinfo(handle, RTLD_DI_SERINFOSIZE, &sizes) == 0) {
    std::vector<Dl_serinfo> buffer(sizes.dls_size / sizeof sizes + 1, sizes);
    if (dlinfo(handle, RTLD_DI_SERINFO, buffer.data()) == 0)
      for (const Dl_serpath& entry : std::span(buffer[0].dls_serpath, sizes.dls_cnt))
        folders.emplace_back(entry.dls_name);
  }
  dlclose(handle);
}

struct NoteSearch {
  std::string_view name;
  std::vector<void*> found;
};

int search_notes(dl_phdr_info* object, size_t, void* data) {
  auto& search = *static_cast<NoteSearch*>(data);
  for (const ElfW(Phdr) & segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    if (segment.p_type != PT_NOTE || segment.p_align > 4) continue;
    char* next = reinterpret_cast<char*>(object->dlpi_addr + segment.p_vaddr);
    for (const char* end = next + segment.p_memsz; next + sizeof(ElfW(Nhdr)) <= end;) {
      const auto* note = reinterpret_cast<const ElfW(Nhdr)*>(next);
      char* name = next + sizeof *note;
      char* payload = name + (note->n_namesz + 3) / 4 * 4;
      if (note->n_namesz && std::string_view(name, note->n_namesz - 1) == search.name)
        search.found.push_back(payload + *reinterpret_cast<const int32_t*>(payload));
      next = payload + (note->n_descsz + 3) / 4 * 4;
    }
  }
  return 0;
}

}  // namespace

std::filesystem::path file_holding(const void* address) {
  const char* name = shared_object_holding(address);
  return !name ? "" : *name ? name : own_program();
}

uintptr_t address_in_file(const void* address) {
  Dl_info symbol{};
  link_map* object = nullptr;
  bool is_known = dladdr1(address, &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  return reinterpret_cast<uintptr_t>(address) - (is_known ? object->l_addr : 0);
}

void keep_loaded(const void* address) {
  if (const char* name = shared_object_holding(address); name && *name)
    dlopen(name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

std::vector<std::filesystem::path> library_folders(const void* address) {
  std::vector<std::filesystem::path> folders;
  if (const char* name = shared_object_holding(address); name && *name) add_library_folders(name, folders);
  add_library_folders(nullptr, folders);
  return folders;
}

std::vector<void*> find_notes(std::string_view name) {
  NoteSearch search{name};
  dl_iterate_phdr(search_notes, &search);
  return search.found;
}

}  // namespace heddle::os
