// Runs another program as a function from bytes to bytes. It needs no writable folder.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/status.h"

namespace heddle {

/// A file that lives in memory.
class MemoryFile {
 public:
  static Result<MemoryFile> create(std::string_view bytes = {});
  MemoryFile(MemoryFile&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~MemoryFile();

  int descriptor() const { return descriptor_; }
  std::string contents() const;

 private:
  explicit MemoryFile(int descriptor) : descriptor_(descriptor) {}
  int descriptor_;
};

/// Runs `command`, found on PATH, with `input` as its standard input, and returns its standard output.
/// A failure's message is the program's standard error.
Result<std::string> run_filter(const std::vector<std::string>& command, std::string_view input);

}  // namespace heddle
