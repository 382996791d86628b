#include "os/installs.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "os/loader.h"
#include "os/process.h"

namespace heddle::os {

namespace fs = std::filesystem;

/// A wheel cannot hold a link, so its `heddle` is a script.
constexpr const char* kBesideWheelScripts = "../opt/heddle";

bool search_installs(const fs::path& file, std::initializer_list<fs::path> known,
                     const std::function<bool(const fs::path&)>& accept) {
  auto is_in = [&](const fs::path& prefix) {
    return !prefix.empty() && access((prefix / file).c_str(), R_OK) == 0 && accept(prefix / file);
  };
  auto is_beside = [&](const fs::path& neighbour) {
    std::error_code missing;
    fs::path folder = fs::canonical(neighbour, missing).parent_path();
    return !missing && (is_in(folder.parent_path()) || is_in(folder));
  };
  if (const char* home = std::getenv("HEDDLE_HOME"); home && is_in(home)) return true;
  const void* here = reinterpret_cast<const void*>(&search_installs);
  if (std::ranges::any_of(known, is_in) || is_beside(file_holding(here)) || is_beside(own_program())) return true;
  for (const fs::path& folder : library_folders(here))
    if (is_in(folder.parent_path())) return true;
  const char* setting = std::getenv("PATH");
  std::istringstream path(setting ? setting : "");
  for (std::string folder; std::getline(path, folder, ':');)
    if (!folder.empty() && (is_beside(fs::path(folder) / "heddle") || is_in(fs::path(folder) / kBesideWheelScripts)))
      return true;
  return false;
}

}  // namespace heddle::os
