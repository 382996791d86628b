// Compiled kernels on disk, and their loading.
//
// An entry is a shared object followed by its checksum. It is written atomically, so any number of processes may fill
// the cache at once. The cache only saves time: a run succeeds whether it is damaged, full, read-only or absent.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "os/filter.h"
#include "support/status.h"

namespace heddle::cpu {

struct KernelLibrary {
  struct Close {
    void operator()(void* handle) const;
  };

  std::unique_ptr<void, Close> handle;
  bool was_cached = false;
  std::unique_ptr<MemoryFile> file;  ///< Kept open for a debugger to read, if there is none on disk.

  void* symbol(const char* name) const;
};

class KernelCache {
 public:
  /// An empty `folder` keeps nothing. Past `capacity` bytes, the entries that were used longest ago are removed.
  explicit KernelCache(std::filesystem::path folder, uintmax_t capacity = uintmax_t{1} << 30)
      : folder_(std::move(folder)), capacity_(capacity) {}

  /// Loads the entry for `key`, which is hexadecimal. If there is no sound one, `compile` makes its shared object.
  Result<KernelLibrary> load(const std::string& key, bool debug,
                             const std::function<Result<std::string>()>& compile) const;

 private:
  void make_room(const std::filesystem::path& shard) const;

  std::filesystem::path folder_;
  uintmax_t capacity_;
};

}  // namespace heddle::cpu
