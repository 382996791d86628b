// Finds the process's one runtime.
//
// Each program or library that links the static runtime has a copy of this code, and they must agree on memory,
// streams and devices. Dynamic symbols cannot join them: a program exports none, and a plugin's are local to it. So
// each copy carries an ELF note that points at its `heddle_local_runtime`, and all use the first note of the same
// version that the loader lists. Shared objects then hold one another's code pointers, so none may be unloaded.
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>

#include <cstring>

#include "runtime/runtime.h"

#define HEDDLE_NOTE_NAME "Heddle runtime " HEDDLE_VERSION

asm(".pushsection .note.heddle, \"a\", %note\n"
    ".balign 4\n"
    ".long 2f - 1f, 4, 1\n"
    "1: .asciz \"" HEDDLE_NOTE_NAME
    "\"\n"
    "2: .balign 4\n"
    ".long heddle_local_runtime - .\n"
    ".popsection");

namespace heddle::runtime {
namespace {

using Finder = Runtime* (*)();

/// Not a `thread_local` object, since the main thread's would be destroyed before the program's static objects are.
ThreadState& local_thread_state() {
  static thread_local ThreadState* state = nullptr;
  if (state) return *state;
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    pthread_key_create(&created, [](void* ended) {
      std::lock_guard lock(Runtime::get().mutex);
      delete static_cast<ThreadState*>(ended);
      state = nullptr;
    });
    return created;
  }();
  state = new ThreadState;
  pthread_setspecific(key, state);
  return *state;
}

void keep_loaded() {
  Dl_info library{};
  link_map* object = nullptr;
  if (dladdr1(reinterpret_cast<void*>(&keep_loaded), &library, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) &&
      *object->l_name)
    dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

int search_notes(dl_phdr_info* object, size_t, void* found) {
  for (const ElfW(Phdr) & segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    if (segment.p_type != PT_NOTE || segment.p_align > 4) continue;
    const char* next = reinterpret_cast<const char*>(object->dlpi_addr + segment.p_vaddr);
    for (const char* end = next + segment.p_memsz; next + sizeof(ElfW(Nhdr)) <= end;) {
      const auto* note = reinterpret_cast<const ElfW(Nhdr)*>(next);
      const char* name = next + sizeof *note;
      const char* payload = name + (note->n_namesz + 3) / 4 * 4;
      if (note->n_namesz == sizeof HEDDLE_NOTE_NAME && std::memcmp(name, HEDDLE_NOTE_NAME, note->n_namesz) == 0) {
        *static_cast<Finder*>(found) =
            reinterpret_cast<Finder>(address_of(payload) + *reinterpret_cast<const int32_t*>(payload));
        return 1;
      }
      next = payload + (note->n_descsz + 3) / 4 * 4;
    }
  }
  return 0;
}

}  // namespace

/// Never destroyed: static destructors and detached threads may use it to the last.
extern "C" __attribute__((visibility("hidden"), used)) Runtime* heddle_local_runtime() {
  static Runtime* runtime = [] {
    keep_loaded();
    return new Runtime{.thread_state = local_thread_state};
  }();
  return runtime;
}

Runtime& Runtime::get() {
  static Runtime* runtime = [] {
    keep_loaded();
    Finder finder = heddle_local_runtime;
    dl_iterate_phdr(search_notes, &finder);
    return finder();
  }();
  return *runtime;
}

}  // namespace heddle::runtime
