// The program and the shared objects that the dynamic loader has put in this process.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace heddle::os {

/// The file that holds a function or a variable. Empty if there is none.
std::filesystem::path file_holding(const void* address);
/// The address that the same place has in that file.
uintptr_t address_in_file(const void* address);
/// Keeps `dlclose` from unloading it.
void keep_loaded(const void* address);
/// Where the loader looks for its libraries, and then for the program's.
std::vector<std::filesystem::path> library_folders(const void* address);

/// What the notes of this name that `HEDDLE_NOTE` made point at, in the order in which their objects were loaded.
std::vector<void*> find_notes(std::string_view name);

}  // namespace heddle::os

/// Lets other objects in the process find `symbol`, which has hidden visibility. A dynamic symbol cannot do that: a
/// program exports none, and a plugin's are local to it.
#define HEDDLE_NOTE(name, symbol)                 \
  asm(".pushsection .note.heddle, \"a\", %note\n" \
      ".balign 4\n"                               \
      ".long 2f - 1f, 4, 1\n"                     \
      "1: .asciz \"" name                         \
      "\"\n"                                      \
      "2: .balign 4\n"                            \
      ".long " #symbol                            \
      " - .\n"                                    \
      ".popsection")
