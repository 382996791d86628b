// Chooses the process's one runtime. Each program or library that links a thin library has a copy of this code, and
// they must agree on memory, streams and devices. So a copy takes the first of these that has all that it needs:
//
//  1. the table that another copy has chosen, which it finds by a note;
//  2. that of an installed libheddle.so.1;
//  3. the fallback of the first copy that the loader lists: a core that has the GPU back end and no more.
#include "linkage/connect.h"

#include <dlfcn.h>
#include <heddle/home.h>

#include <atomic>
#include <cstring>

#include <algorithm>
#include "backend/errors.h"
#include "image/image.h"
#include "linkage/entry_table.h"
#include "linkage/first_release.h"
#include "os/installs.h"
#include "os/loader.h"

#define HEDDLE_THIN_NOTE "Heddle thin library 1"

namespace heddle::linkage {

using abi::EntryTable;

/// What other copies, of any release, see of this one.
struct ThinLibrary {
  std::atomic<const EntryTable*> chosen;
  const EntryTable* fallback;
  /// Why its fallback is in use. Set by the copy that chose it.
  std::atomic<const char*> reason;
};

extern "C" {
[[gnu::visibility("hidden"), gnu::used]] constinit ThinLibrary heddle_thin_library = {nullptr, &kOwnTable, nullptr};
}
HEDDLE_NOTE(HEDDLE_THIN_NOTE, heddle_thin_library);

namespace {

namespace fs = std::filesystem;

const char* next_name(const char* name) { return name + std::strlen(name) + 1; }

bool has_every_entry(const EntryTable* table) {
  if (!table || table->version != abi::kEntryTableVersion) return false;
  const char *wanted = kOwnTable.names, *offered = table->names;
  uint32_t found = 0;
  for (uint32_t index = 0; index < table->count && found < kOwnTable.count; ++index, offered = next_name(offered)) {
    if (std::strcmp(offered, wanted) != 0) continue;
    wanted = next_name(wanted);
    ++found;
  }
  return found == kOwnTable.count;
}

/// A failure says what to do.
Result<const EntryTable*> open_library(std::string_view image_home) {
  const EntryTable* table = nullptr;
  std::string reason = std::string(abi::kRuntimeLibrary) + " is not on this machine, or has moved";
  auto take = [&](void* library, const std::string& name) {
    auto* open = library ? reinterpret_cast<const EntryTable* (*)()>(dlsym(library, abi::kOpenFunction)) : nullptr;
    table = open ? open() : nullptr;
    if (has_every_entry(table)) return true;
    reason = open ? "`" + name + "` is older than the Heddle that built this program" : dlerror();
    return false;
  };
  // One that is loaded stays, though the plugin that chose it may have gone.
  if (void* loaded = dlopen(abi::kRuntimeLibrary, RTLD_NOW | RTLD_NOLOAD); loaded && take(loaded, abi::kRuntimeLibrary))
    return table;
  fs::path header_home = fs::path(__heddle_header_path).parent_path().parent_path().parent_path();
  if (os::search_installs(fs::path("lib") / abi::kRuntimeLibrary, {image_home, header_home},
                          [&](const fs::path& path) { return take(dlopen(path.c_str(), RTLD_NOW), path); }))
    return table;
  // g++ resolves the links by which a build tree holds its headers.
  fs::path built = fs::path(HEDDLE_BUILD_DIR) / "lib" / abi::kRuntimeLibrary;
  if (std::error_code missing; fs::exists(built, missing) && take(dlopen(built.c_str(), RTLD_NOW), built)) return table;
  return Status::error(reason + "; put `heddle` on PATH, or set HEDDLE_HOME to the folder that holds lib/" +
                       abi::kRuntimeLibrary);
}

const EntryTable* choose_table(std::string_view image_home) {
  std::vector<ThinLibrary*> copies;
  for (void* note : os::find_notes(HEDDLE_THIN_NOTE)) copies.push_back(static_cast<ThinLibrary*>(note));
  copies.push_back(&heddle_thin_library);  // A linker script may have dropped the note.
  for (const ThinLibrary* copy : copies) {
    if (has_every_entry(copy->chosen)) return copy->chosen;
    if (copy->chosen)
      hint(
          "a library was built by a newer Heddle than the one in use, so it has device memory of its own; upgrade "
          "Heddle");
  }
  Result<const EntryTable*> installed = open_library(image_home);
  if (installed.ok()) return *installed;
  ThinLibrary& host = **std::ranges::find_if(copies, has_every_entry, &ThinLibrary::fallback);
  os::keep_loaded(&host);
  host.reason = strdup(installed.status().message().c_str());
  host.chosen = host.fallback;
  return host.fallback;
}

}  // namespace

extern "C" void heddle_thin_connect(const void* wrapper) {
  // No lock: loading a library takes the loader's, which a thread that is in a plugin's constructor holds already.
  // Threads that come at once make the same choice.
  if (heddle_thin_library.chosen) return;
  heddle_thin_library.chosen =
      choose_table(wrapper ? image::home_of(static_cast<const image::Wrapper*>(wrapper)->image) : "");
  mention_earlier_first_release();
}

extern "C" void* heddle_thin_find(const char* name) {
  heddle_thin_connect(nullptr);
  const EntryTable& table = *heddle_thin_library.chosen;
  uint32_t index = 0;
  for (const char* offered = table.names; std::strcmp(offered, name) != 0; offered = next_name(offered)) ++index;
  return reinterpret_cast<void*>(table.functions[index]);
}

const char* reason_for_fallback() { return heddle_thin_library.reason; }

}  // namespace heddle::linkage
