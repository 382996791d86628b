#include "nvcc/relocatable_code.h"

#include <algorithm>
#include <filesystem>

#include "image/relocatable.h"
#include "support/files.h"

namespace heddle::nvcc {
namespace {

std::string static_library_for(const std::string& flag, const Arguments& directories) {
  std::string name = flag.starts_with("-l:") ? flag.substr(3) : "lib" + flag.substr(2) + ".a";
  for (const std::string& directory : directories) {
    std::error_code error;
    std::filesystem::path library = std::filesystem::path(directory) / name;
    if (exists(library, error)) return library;
  }
  return "";
}

}  // namespace

Arguments static_inputs(const Arguments& linker_inputs, const Arguments& library_directories) {
  Arguments files;
  for (const std::string& input : linker_inputs) {
    std::string path = input.starts_with("-l") ? static_library_for(input, library_directories) : input;
    bool can_hold_code =
        path.ends_with(".o") || path.ends_with(".a") || path.ends_with(".obj") || path.ends_with(".lo");
    if (can_hold_code && !std::ranges::count(files, path)) files.push_back(path);
  }
  return files;
}

Arguments find_relocatable_code(const Arguments& linker_inputs, const Arguments& library_directories) {
  Arguments files;
  for (const std::string& path : static_inputs(linker_inputs, library_directories)) {
    // Searching for the name spares most links the start of LLVM. A false match costs only that.
    Result<std::string> bytes = read_file(path);
    if (bytes.ok() && (bytes->find(image::kRelocatableSection) != std::string::npos ||
                       bytes->find(image::kLinkedSection) != std::string::npos)) {
      files.push_back(path);
    }
  }
  return files;
}

}  // namespace heddle::nvcc
