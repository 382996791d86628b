#include "support/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>

namespace heddle {
namespace {

Status system_failure(const char* action, const std::filesystem::path& path, int error) {
  return Status::error(std::string("cannot ") + action + " `" + path.string() + "`: " + std::strerror(error));
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

}  // namespace

Result<std::string> read_file(const std::filesystem::path& path) {
  int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return system_failure("read", path, errno);
  std::string bytes;
  char buffer[1 << 16];
  ssize_t count = 0;
  while ((count = read(descriptor, buffer, sizeof buffer)) > 0 || (count < 0 && errno == EINTR))
    if (count > 0) bytes.append(buffer, count);
  int error = errno;
  close(descriptor);
  if (count < 0) return system_failure("read", path, error);
  return bytes;
}

Status write_file_atomically(const std::filesystem::path& path, std::string_view bytes, bool executable) {
  static std::atomic<unsigned> serial;
  std::string draft;
  int descriptor = -1;
  do {  // Containers that share a folder can share process ids too.
    draft = path.string() + ".tmp" + std::to_string(getpid()) + "-" + std::to_string(serial++);
    descriptor = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, executable ? 0777 : 0666);
  } while (descriptor < 0 && errno == EEXIST);
  if (descriptor < 0) return system_failure("write", path, errno);
  bool written = write_all(descriptor, bytes);
  written = close(descriptor) == 0 && written;
  if (written && rename(draft.c_str(), path.c_str()) == 0) return {};
  int error = errno;
  unlink(draft.c_str());
  return system_failure("write", path, error);
}

std::filesystem::path cache_directory() {
  if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache && *cache)
    return std::filesystem::path(cache) / "heddle";
  if (const char* home = std::getenv("HOME"); home && *home) return std::filesystem::path(home) / ".cache/heddle";
  return {};
}

Result<TemporaryDirectory> TemporaryDirectory::create() {
  const char* parent = std::getenv("TMPDIR");
  std::string name = std::string(parent && *parent ? parent : "/tmp") + "/heddle-XXXXXX";
  if (!mkdtemp(name.data())) return system_failure("create", name, errno);
  return TemporaryDirectory(name);
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  if (!path_.empty()) std::filesystem::remove_all(path_, ignored);
}

}  // namespace heddle
