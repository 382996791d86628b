#include "frontend/user_lines.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "nvcc/toolkit.h"

namespace heddle::frontend {

void move_to_user_lines(llvm::Module& module) {
  namespace fs = std::filesystem;
  const std::string folders[] = {nvcc::home() / "include/", nvcc::llvm_libraries() / "clang/", "/usr/include/",
                                 "/usr/lib/"};
  llvm::DenseMap<const llvm::DIFile*, bool> known;
  auto is_library = [&](const llvm::DIFile* file) {
    auto [entry, is_new] = known.try_emplace(file);
    if (is_new && file) {
      std::string path = (fs::path(file->getDirectory().str()) / file->getFilename().str()).lexically_normal();
      entry->second = llvm::StringRef(path).contains("/include/c++/") ||
                      llvm::any_of(folders, [&](const std::string& folder) { return path.starts_with(folder); });
    }
    return entry->second;
  };
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      llvm::DILocation* location = instruction.getDebugLoc().get();
      while (location && (is_library(location->getFile()) || location->getLine() == 0))
        location = location->getInlinedAt();
      if (location) instruction.setDebugLoc(location);
    }
  }
}

}  // namespace heddle::frontend
