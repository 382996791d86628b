#include "frontend/check/places.h"

#include <llvm/IR/Instruction.h>

#include "check/model/library_paths.h"
#include "nvcc/toolkit.h"

namespace heddle::frontend::check {
namespace {

using namespace llvm;

bool is_library_path(StringRef path) {
  for (const std::string& folder : nvcc::toolkit_include_directories())
    if (path.starts_with(folder + "/")) return true;
  return heddle::check::is_library_path(path);
}

}  // namespace

std::string Places::absolute_path(const DIFile& file) {
  return (std::filesystem::path(file.getDirectory().str()) / file.getFilename().str()).lexically_normal();
}

bool Places::is_library(const DILocalScope* scope) {
  if (!scope || !scope->getFile() || scope->getSubprogram()->getName().contains("__device_stub__")) return true;
  auto [entry, is_new] = library_files_.try_emplace(scope->getFile());
  if (is_new) entry->second = is_library_path(absolute_path(*scope->getFile()));
  return entry->second;
}

bool Places::is_library(const Instruction& instruction) {
  const DILocation* place = instruction.getDebugLoc().get();
  return place ? is_library(place->getScope()) : is_library(*instruction.getFunction());
}

const DILocation* Places::user_place(const Instruction& instruction) {
  // Optimization leaves some instructions without a line, and the one before is then the best guess.
  for (const Instruction* nearby = &instruction; nearby; nearby = nearby->getPrevNode()) {
    const DILocation* place = nearby->getDebugLoc().get();
    if (!place) continue;
    while (place && is_library(place->getScope())) place = place->getInlinedAt();
    if (!place || place->getLine() != 0) return place;
  }
  return nullptr;
}

}  // namespace heddle::frontend::check
