#include "os/memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace heddle::os {
namespace {

constexpr int kReadWrite = PROT_READ | PROT_WRITE;
constexpr int kNothing = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

void* or_null(void* mapping) { return mapping == MAP_FAILED ? nullptr : mapping; }

std::optional<size_t> limit_on(int resource) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  return limit.rlim_cur;
}

}  // namespace

size_t page_bytes() { return sysconf(_SC_PAGESIZE); }

std::optional<size_t> address_space_limit() { return limit_on(RLIMIT_AS); }

void* reserve(size_t bytes, void* preferred) { return or_null(mmap(preferred, bytes, PROT_NONE, kNothing, -1, 0)); }

bool reserve_exactly(void* at, size_t bytes) {
  void* got = reserve(bytes, at);
  if (got && got != at) unreserve(got, bytes);
  return got == at;
}

void unreserve(void* at, size_t bytes) { munmap(at, bytes); }

bool map_nothing(void* at, size_t bytes) { return or_null(mmap(at, bytes, PROT_NONE, kNothing | MAP_FIXED, -1, 0)); }

bool map_zeros(void* at, size_t bytes) {
  return or_null(mmap(at, bytes, kReadWrite, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

bool map_file(void* at, size_t bytes, int file, bool is_accessible) {
  return or_null(mmap(at, bytes, is_accessible ? kReadWrite : PROT_NONE, MAP_FIXED | MAP_SHARED, file, 0)) &&
         madvise(at, bytes, MADV_DONTFORK) == 0;
}

// valgrind and qemu lack `map_alias`, so it serves only where a file is refused, as under `ulimit -f`.
bool map_zeros_twice(void* first, void* second, size_t bytes) {
  if (Result<int> file = create_memory_file(bytes); file.ok()) {
    bool is_done = map_file(first, bytes, *file) && map_file(second, bytes, *file);
    close(*file);
    return is_done;
  }
  return or_null(mmap(first, bytes, kReadWrite, MAP_FIXED | MAP_SHARED | MAP_ANONYMOUS, -1, 0)) &&
         madvise(first, bytes, MADV_DONTFORK) == 0 && map_alias(first, second, bytes);
}

// These two are system calls, since sanitizers take `mremap` for a new allocation.
bool map_alias(void* from, void* to, size_t bytes) {
  return syscall(SYS_mremap, from, size_t{0}, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, to) != -1;
}

bool move_pages(void* from, void* to, size_t bytes) {
  return syscall(SYS_mremap, from, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, to) != -1;
}

void* map_shareable(size_t bytes) {
  return or_null(mmap(nullptr, bytes, kReadWrite, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
}

void prefer_huge_pages(void* at, size_t bytes, bool is_wanted) {
  madvise(at, bytes, is_wanted ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

void discard_pages(void* at, size_t bytes, bool are_shared) {
  madvise(at, bytes, are_shared ? MADV_REMOVE : MADV_DONTNEED);
}

bool is_mapped(const void* at, size_t bytes) {
  size_t before = reinterpret_cast<uintptr_t>(at) % page_bytes();
  return msync(const_cast<char*>(static_cast<const char*>(at)) - before, before + bytes, MS_ASYNC) == 0;
}

bool is_readable(const void* at) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return false;
  bool readable = syscall(SYS_write, ends[1], at, 1) == 1;  // Not `write`, which sanitizers check.
  close(ends[0]);
  close(ends[1]);
  return readable;
}

std::optional<size_t> file_size_limit() { return limit_on(RLIMIT_FSIZE); }

Result<int> create_memory_file(size_t bytes) {
  // Going past the limit would raise SIGXFSZ, which ends most programs.
  if (bytes > file_size_limit().value_or(SIZE_MAX))
    return Status::error("needs a file of " + std::to_string(bytes) + " bytes in memory; raise `ulimit -f`");
  int file = memfd_create("heddle", MFD_CLOEXEC);
  if (file < 0) return Status::error("needs a file descriptor; raise `ulimit -n`");
  if (ftruncate(file, off_t(bytes)) == 0) return file;
  close(file);
  return Status::error("needs more memory than the system gives");
}

bool is_memory_file(int file) { return fcntl(file, F_GET_SEALS) >= 0; }

}  // namespace heddle::os
