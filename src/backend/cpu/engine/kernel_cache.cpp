#include "backend/cpu/engine/kernel_cache.h"

#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <vector>

#include "os/memory.h"
#include "os/process.h"
#include "support/files.h"
#include "support/hash.h"

namespace heddle::cpu {
namespace {

namespace fs = std::filesystem;

// Entries are spread over folders by the first digits of their keys, so that making room reads only one of them.
constexpr size_t kShardDigits = 2;
constexpr uintmax_t kShards = 256;

std::string checksum(const std::string& key, std::string_view object) { return Hasher().add(key).add(object).finish(); }

bool is_sound(const std::string& key, std::string_view entry) {
  size_t digits = checksum(key, "").size();
  return entry.size() > digits && entry.ends_with(checksum(key, entry.substr(0, entry.size() - digits)));
}

void* open_library(const std::string& path) {
  // Kernels name no libraries, so that they can be linked without any at hand, but they call into these two.
  [[maybe_unused]] static void* const math = dlopen("libm.so.6", RTLD_NOW | RTLD_GLOBAL);
  [[maybe_unused]] static void* const arithmetic = dlopen("libgcc_s.so.1", RTLD_NOW | RTLD_GLOBAL);
  return dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
}

/// The loader takes a path that it has seen for the library that it loaded then, and descriptors are used again.
/// So each call spells the path differently.
std::string fresh_path_of(const MemoryFile& file, bool for_other_processes) {
  static std::atomic<unsigned> serial = 0;
  int number = file.descriptor();
  std::string path = for_other_processes ? os::descriptor_path(number, getpid()) : os::descriptor_path(number);
  for (unsigned bits = serial++; bits; bits >>= 1) path.insert(path.rfind('/'), bits & 1 ? "/." : "/");
  return path;
}

Status open_from_memory(KernelLibrary& library, std::string_view object, bool debug) {
  HEDDLE_ASSIGN(MemoryFile file, MemoryFile::create(object));
  library.handle.reset(open_library(fresh_path_of(file, debug)));
  if (!library.handle) return Status::error(std::string("cannot load the machine code: ") + dlerror());
  if (debug) library.file = std::make_unique<MemoryFile>(std::move(file));
  return {};
}

}  // namespace

void KernelLibrary::Close::operator()(void* handle) const { dlclose(handle); }

void* KernelLibrary::symbol(const char* name) const { return dlsym(handle.get(), name); }

Result<KernelLibrary> KernelCache::load(const std::string& key, bool debug,
                                        const std::function<Result<std::string>()>& compile) const {
  fs::path path = folder_ / key.substr(0, kShardDigits) / (key + ".so");
  KernelLibrary library;
  std::string entry;
  if (!folder_.empty())
    if (Result<std::string> stored = read_file(path); stored.ok()) entry = std::move(*stored);
  bool on_disk = library.was_cached = is_sound(key, entry);

  if (!library.was_cached) {
    HEDDLE_ASSIGN(entry, compile());
    entry += checksum(key, entry);
    if (!folder_.empty() && entry.size() <= os::file_size_limit().value_or(SIZE_MAX)) {
      std::error_code ignored;
      fs::create_directories(path.parent_path(), ignored);
      make_room(path.parent_path());
      on_disk = write_file_atomically(path, entry).ok();
    }
  }
  if (on_disk) library.handle.reset(open_library(path));  // Fails on a file system that forbids execution.
  if (!library.handle) HEDDLE_TRY(open_from_memory(library, entry, debug));
  return library;
}

void KernelCache::make_room(const fs::path& shard) const {
  struct Entry {
    time_t used;
    uintmax_t bytes;
    fs::path path;
  };
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator file(shard, error), end; !error && file != end; file.increment(error))
    if (struct stat about = {}; stat(file->path().c_str(), &about) == 0)
      entries.push_back({std::max(about.st_atime, about.st_mtime), static_cast<uintmax_t>(about.st_size), *file});
  std::ranges::sort(entries, std::greater(), &Entry::used);
  uintmax_t kept = 0;
  for (const Entry& entry : entries) {
    if (kept > capacity_ / kShards) fs::remove(entry.path, error);
    kept += entry.bytes;
  }
}

}  // namespace heddle::cpu
