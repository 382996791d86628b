// Whole-file reads and writes, and the folders that Heddle keeps things in.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "support/status.h"

namespace heddle {

Result<std::string> read_file(const std::filesystem::path& path);

/// Readers see the old file or the whole new one, never a part.
Status write_file_atomically(const std::filesystem::path& path, std::string_view bytes, bool executable = false);

/// `$XDG_CACHE_HOME/heddle`, else `~/.cache/heddle`; empty if there is no home. It may not exist or be writable.
std::filesystem::path cache_directory();

/// A private folder that is removed with its contents.
class TemporaryDirectory {
 public:
  static Result<TemporaryDirectory> create();
  TemporaryDirectory(TemporaryDirectory&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  ~TemporaryDirectory();

  const std::filesystem::path& path() const { return path_; }

 private:
  explicit TemporaryDirectory(std::filesystem::path path) : path_(std::move(path)) {}
  std::filesystem::path path_;
};

}  // namespace heddle
