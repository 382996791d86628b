// A record is a letter for its kind, a value, a blank, the path and a NUL.
#include "nvcc/file_stamps.h"

#include <sys/stat.h>

#include <algorithm>
#include <vector>

#include "support/files.h"
#include "support/hash.h"

namespace heddle::nvcc {

namespace fs = std::filesystem;

constexpr const char* kExtension = ".stamps";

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

std::string stamp_by_presence(const std::string& path) {
  struct stat status = {};
  return std::string(stat(path.c_str(), &status) != 0 ? "P0"
                     : S_ISDIR(status.st_mode)        ? "Pd"
                                                      : "Pf") +
         " " + path + '\0';
}

Status record_sources(const fs::path& product, const std::string& stamps, size_t max_products) {
  std::error_code error;
  std::vector<std::pair<fs::file_time_type, fs::path>> records;
  for (fs::directory_iterator entry(product.parent_path(), error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code gone;
    if (entry->path().extension() == kExtension) records.emplace_back(entry->last_write_time(gone), entry->path());
  }
  if (records.size() >= max_products) {
    fs::path oldest = std::ranges::min(records).second;
    fs::remove(oldest, error);
    if (oldest.replace_extension() != product) fs::remove(oldest, error);
  }
  return write_file_atomically(product.string() + kExtension, stamps + stamp_by_time(product));
}

bool is_current(const fs::path& product) {
  Result<std::string> text = read_file(product.string() + kExtension);
  std::string_view stamps = text.ok() ? *text : std::string_view();
  std::error_code error;
  if (!fs::exists(product, error) || !stamps.ends_with(stamp_by_time(product))) return false;
  while (!stamps.empty()) {
    std::string_view record = stamps.substr(0, stamps.find('\0') + 1);
    std::string path(record.substr(record.find(' ') + 1));
    path.pop_back();
    auto stamp = record[0] == 'T' ? stamp_by_time : record[0] == 'P' ? stamp_by_presence : stamp_by_content;
    if (record != stamp(path)) return false;
    stamps.remove_prefix(record.size());
  }
  // Marks it as used, or a build beside this one could remove it before it is opened.
  fs::last_write_time(product.string() + kExtension, fs::file_time_type::clock::now(), error);
  return true;
}

}  // namespace heddle::nvcc
