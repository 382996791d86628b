// Compiled kernels on disk, and their loading.
//
// An entry is a shared object followed by its checksum. It is written atomically, so any number of processes may fill
// the cache at once. The cache only saves time: a run succeeds whether it is damaged, full, read-only or absent.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "os/filter.h"
#include "support/status.h"

namespace heddle::cpu {

struct KernelLibrary {
  struct Close {
    void operator()(void* handle) const;
  };

  std::unique_ptr<void, Close> handle;
  std::unique_ptr<MemoryFile> file;  ///< Kept open for a debugger to read, if there is none on disk.

  void* symbol(const char* name) const;
};

struct CacheEntry {
  /// `debug` keeps a file open for the debugger.
  Result<KernelLibrary> load(bool debug) const;

  std::string object;
  std::filesystem::path path;  ///< Empty if it is not on disk.
};

class KernelCache {
 public:
  /// An empty `folder` keeps nothing. Past `capacity` bytes, the entries that were used longest ago are removed.
  explicit KernelCache(std::filesystem::path folder, uintmax_t capacity = uintmax_t{1} << 30)
      : folder_(std::move(folder)), capacity_(capacity) {}

  /// The shared object for `key`, which is hexadecimal, if there is a sound entry.
  std::optional<CacheEntry> find(const std::string& key) const;
  CacheEntry keep(const std::string& key, std::string object) const;

  /// A count that all processes add to, kept beside an entry.
  uint64_t tally(const std::string& key) const;
  void add_to_tally(const std::string& key, uint64_t count) const;

 private:
  std::filesystem::path path_of(const std::string& key, const char* extension) const;
  void make_room(const std::filesystem::path& shard) const;

  std::filesystem::path folder_;
  uintmax_t capacity_;
};

}  // namespace heddle::cpu
