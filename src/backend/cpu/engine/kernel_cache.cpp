#include "backend/cpu/engine/kernel_cache.h"

#include <dlfcn.h>
#include <fcntl.h>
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

Result<KernelLibrary> CacheEntry::load(bool debug) const {
  KernelLibrary library;
  if (!path.empty()) library.handle.reset(open_library(path));  // Fails on a file system that forbids execution.
  if (!library.handle) HEDDLE_TRY(open_from_memory(library, object, debug));
  return library;
}

fs::path KernelCache::path_of(const std::string& key, const char* extension) const {
  return folder_.empty() ? folder_ : folder_ / key.substr(0, kShardDigits) / (key + extension);
}

std::optional<CacheEntry> KernelCache::find(const std::string& key) const {
  fs::path path = path_of(key, ".so");
  Result<std::string> stored = read_file(path);
  if (!stored.ok() || !is_sound(key, *stored)) return std::nullopt;
  return CacheEntry{std::move(*stored), path};
}

CacheEntry KernelCache::keep(const std::string& key, std::string object) const {
  object += checksum(key, object);
  fs::path path = path_of(key, ".so");
  if (path.empty() || object.size() > os::file_size_limit().value_or(SIZE_MAX)) return {std::move(object)};
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  make_room(path.parent_path());
  if (!write_file_atomically(path, object).ok()) path.clear();
  return {std::move(object), path};
}

// A tally is the size of a file, since any number of processes can append to one.
uint64_t KernelCache::tally(const std::string& key) const {
  struct stat about = {};
  return stat(path_of(key, ".tally").c_str(), &about) == 0 && S_ISREG(about.st_mode) ? about.st_size : 0;
}

void KernelCache::add_to_tally(const std::string& key, uint64_t count) const {
  constexpr uint64_t kLargestTally = 1024;
  uint64_t limit = os::file_size_limit().value_or(SIZE_MAX);
  if (limit < 16 * kLargestTally || tally(key) > kLargestTally) return;  // A write past the limit ends the process.
  int file = open(path_of(key, ".tally").c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (file < 0) return;
  std::string marks(std::min(count, kLargestTally), '|');
  std::ignore = write(file, marks.data(), marks.size());
  close(file);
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
