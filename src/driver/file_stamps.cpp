// A record is a letter for its kind, a value, a blank, the path and a NUL.
#include "driver/file_stamps.h"

#include <sys/stat.h>

#include "support/files.h"
#include "support/hash.h"

namespace heddle::driver {

std::string stamp_by_time(const std::string& path) {
  struct stat status = {};
  stat(path.c_str(), &status);  // A missing file is all zeros.
  return "T" + std::to_string(status.st_size) + ":" + std::to_string(status.st_mtim.tv_sec) + "." +
         std::to_string(status.st_mtim.tv_nsec) + " " + path + '\0';
}

std::string stamp_by_content(const std::string& path) {
  Result<std::string> bytes = read_file(path);
  return "C" + (bytes.ok() ? hash_bytes(*bytes) : "missing") + " " + path + '\0';
}

bool stamps_hold(std::string_view stamps) {
  if (!stamps.ends_with('\0')) return false;
  while (!stamps.empty()) {
    std::string_view record = stamps.substr(0, stamps.find('\0') + 1);
    std::string path(record.substr(record.find(' ') + 1));
    path.pop_back();
    if (record != (record[0] == 'T' ? stamp_by_time(path) : stamp_by_content(path))) return false;
    stamps.remove_prefix(record.size());
  }
  return true;
}

}  // namespace heddle::driver
