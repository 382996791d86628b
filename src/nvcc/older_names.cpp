#include "nvcc/older_names.h"

#include <algorithm>
#include <map>

#include "nvcc/relocatable_code.h"
#include "support/files.h"

namespace heddle::nvcc {
namespace {

std::string contents(const std::string& path) {
  Result<std::string> bytes = read_file(path);
  return bytes.ok() ? std::move(*bytes) : "";  // The linker will say what is wrong.
}

}  // namespace

Arguments flags_for_older_names(const Arguments& linker_inputs, const Arguments& library_directories) {
  Arguments files = static_inputs(linker_inputs, library_directories);
  std::map<std::string, std::string> wanted;  // From clang's name to g++'s.
  const std::string_view marker = kOlderName;
  for (const std::string& file : files) {
    std::string bytes = contents(file);
    for (size_t line = bytes.find(marker); line != std::string::npos; line = bytes.find(marker, line + 1)) {
      size_t start = line + marker.size();
      size_t space = bytes.find(' ', start);
      size_t end = bytes.find('\n', space);
      if (end != std::string::npos)
        wanted[bytes.substr(space + 1, end - space - 1)] = bytes.substr(start, space - start);
    }
  }
  Arguments flags;
  for (size_t i = 0; i < files.size() && !wanted.empty(); i++) {
    std::string bytes = contents(files[i]);
    std::erase_if(wanted, [&](const auto& names) {
      const auto& [older, newer] = names;
      // In a table of symbols, a name ends in a zero.
      if (bytes.find(older + '\0') == std::string::npos) return false;
      flags.push_back("-Wl,-u," + older);
      flags.emplace_back("-Wl,--defsym,").append(newer).append("=").append(older);
      return true;
    });
  }
  return flags;
}

}  // namespace heddle::nvcc
