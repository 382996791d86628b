// A compiler lists the headers that it found, and not where it looked in vain. So each name that it may have looked for
// is tried in each folder that it may have searched. With `-Iinc` and a listed `inc/util/a.h`, the names are `a.h`,
// `util/a.h` and `inc/util/a.h`; beside the source, `a.h` and `util` are recorded as missing.
#include "cli/build_inputs.h"

#include <algorithm>
#include <set>
#include <sstream>

#include "nvcc/file_stamps.h"
#include "nvcc/host_tools.h"
#include "nvcc/process.h"
#include "nvcc/toolkit.h"
#include "support/files.h"
#include "support/hash.h"

namespace heddle::cli {
namespace {

namespace fs = std::filesystem;
using nvcc::Arguments;
using nvcc::Options;
using Paths = std::set<std::string>;

constexpr const char* kHeaderVariables[] = {"CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH"};
/// What g++, clang, the linker and MPI's wrappers read besides.
constexpr const char* kOtherVariables[] = {
    "LIBRARY_PATH",  "LD_RUN_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX", "SOURCE_DATE_EPOCH", "CCC_OVERRIDE_OPTIONS",
    "OMPI_CPPFLAGS", "OMPI_CXX",    "OMPI_CXXFLAGS", "OMPI_LDFLAGS",    "OMPI_LIBS",         "MPICH_CXX"};
constexpr char kLinkerList[] = "linker";

std::string environment(const char* name) { return std::getenv(name) ? std::getenv(name) : ""; }

void add_folders_of(const char* variable, Paths& folders) {
  std::istringstream list(environment(variable));
  for (std::string folder; std::getline(list, folder, ':');) folders.insert(folder.empty() ? "." : folder);
}

/// From flags that go to the host's compiler or linker, as `-Ifolder` or `-I folder`.
void add_folders_after(std::initializer_list<std::string_view> names, const Arguments& flags, Paths& folders) {
  for (size_t i = 0; i < flags.size(); ++i)
    for (std::string_view name : names)
      if (flags[i].starts_with(name))
        folders.insert(flags[i] == name && i + 1 < flags.size() ? flags[i + 1] : flags[i].substr(name.size()));
}

/// Adds the prerequisites of the rules in a dependency file.
void add_prerequisites(std::string_view rules, Paths& files) {
  std::string word;
  for (size_t i = 0; i < rules.size(); i++) {
    std::string_view pair = rules.substr(i, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$") {
      word += rules[++i];
    } else if (rules[i] != ' ' && rules[i] != '\n' && pair != "\\\n") {
      word += rules[i];
    } else {
      if (!word.empty() && !word.ends_with(':')) files.insert(word);
      word.clear();
    }
  }
}

/// Only a package manager changes these, so their times can be trusted.
bool is_installed(const std::string& path) {
  std::string normal = fs::path(path).lexically_normal();
  return std::ranges::any_of(
      std::initializer_list<std::string>{"/usr/include/", "/usr/lib", "/usr/bin/", "/lib", nvcc::llvm_libraries(),
                                         nvcc::home() / "include/", nvcc::home() / "lib", nvcc::home() / "bin/"},
      [&](const std::string& prefix) { return normal.starts_with(prefix); });
}

/// Adds each X of `__has_include(<X>)` or `("X")`. False if some operand is a macro.
bool add_probed_names(std::string_view text, Paths& names) {
  constexpr std::string_view kProbe = "__has_include";
  bool are_all_known = true;
  for (size_t at = 0; (at = text.find(kProbe, at)) != std::string_view::npos;) {
    at += kProbe.size();
    if (text.substr(at).starts_with("_next")) at += 5;
    size_t open = text.find_first_not_of(" \t", at), first = text.find_first_not_of(" \t", open + 1);
    if (first == std::string_view::npos || open == std::string_view::npos || text[open] != '(') continue;
    if (text[first] == '<' || text[first] == '"') {
      names.emplace(text.substr(first + 1, text.find_first_of(">\"\n", first + 1) - first - 1));
    } else {
      are_all_known = false;
    }
  }
  return are_all_known;
}

void add_endings(const std::string& path, Paths& names) {
  if (!path.starts_with('/')) names.insert(path);
  for (size_t slash = 0; (slash = path.find('/', slash)) != std::string::npos;) names.insert(path.substr(++slash));
}

/// Adds the file that each name is in each folder, or the first part of its path that is missing.
void add_places(const Paths& folders, const Paths& names, Paths& places) {
  for (const std::string& folder : folders) {
    std::error_code error;
    if (!fs::is_directory(folder, error)) places.insert(folder);
    for (const std::string& name : places.contains(folder) ? Paths() : names) {
      fs::path place = folder;
      for (const fs::path& part : fs::path(name)) {
        place /= part;
        if (!places.contains(place) && fs::is_directory(place, error)) continue;
        places.insert(place);
        break;
      }
    }
  }
}

Status add_header_places(const Options& options, const Paths& headers, Paths& places) {
  Paths names, own_names, probed_names, own_folders = {"."};
  for (const std::string& header : headers) {
    add_endings(header, names);
    Result<std::string> text = read_file(header);
    bool are_probes_known = !text.ok() || add_probed_names(*text, probed_names);
    if (is_installed(header)) continue;
    if (!are_probes_known) return Status::error(header + " looks for a header whose name is a macro");
    add_endings(header, own_names);
    if (fs::path(header).has_parent_path()) own_folders.insert(fs::path(header).parent_path());
    // `#include "math.h"` may find the system's.
    for (size_t at = 0; text.ok() && (at = text->find("include", at + 1)) != std::string::npos;)
      if (size_t open = text->find_first_not_of(" \t", at + 7); open != std::string::npos && (*text)[open] == '"')
        own_names.insert(text->substr(open + 1, text->find_first_of("\"\n", open + 1) - open - 1));
  }
  Paths searched = {"/usr/local/include"};
  searched.insert(options.include_directories.begin(), options.include_directories.end());
  searched.insert(options.system_include_directories.begin(), options.system_include_directories.end());
  add_folders_after({"-I", "-isystem", "-iquote", "-idirafter"}, options.host_flags, searched);
  for (const char* variable : kHeaderVariables) add_folders_of(variable, searched);

  for (Paths* some : {&names, &own_names}) some->insert(probed_names.begin(), probed_names.end());
  add_places(searched, names, places);
  add_places(own_folders, own_names, places);
  add_places({"/usr/include"}, probed_names, places);
  return {};
}

void add_library_places(const Options& options, const Paths& linked, Paths& places) {
  Paths names, folders = {"/usr/local/lib"};
  for (const fs::path library : linked) {
    std::string name = library.filename();
    if (name.starts_with("lib")) names.insert({name, library.stem().string() + ".so", library.stem().string() + ".a"});
  }
  folders.insert(options.library_directories.begin(), options.library_directories.end());
  add_folders_of("LIBRARY_PATH", folders);
  add_folders_after({"-L", "-Wl,-L,", "-Wl,-L"}, options.host_flags, folders);
  for (const nvcc::Input& input : options.inputs) add_folders_after({"-L", "-Wl,-L,", "-Wl,-L"}, {input.path}, folders);
  add_places(folders, names, places);
}

std::string path_of_host_compiler(const Options& options) {
  std::string name = nvcc::host_compiler(options);
  return name.find('/') == std::string::npos ? nvcc::find_on_path(name).value_or(name) : name;
}

}  // namespace

std::string build_key(const Options& options) {
  std::error_code error;
  Hasher key;
  key.add(nvcc::home().string()).add(fs::current_path(error).string()).add(path_of_host_compiler(options));
  for (const std::string& flag : options.flags) key.add(flag);
  for (const char* variable : kHeaderVariables) key.add(environment(variable));
  for (const char* variable : kOtherVariables) key.add(environment(variable));
  return key.finish();
}

Arguments flags_to_list_inputs(const fs::path& folder) {
  return {"-MD", "-MF", folder.string() + "/", "-Xlinker",
          "'--dependency-file=" + (folder / kLinkerList).string() + "'"};
}

Result<std::string> stamp_inputs(const Options& options, const fs::path& folder, fs::file_time_type build_start) {
  Paths headers, files, places;
  std::error_code error;
  for (const fs::directory_entry& list : fs::directory_iterator(folder, error))
    if (Result<std::string> rules = read_file(list.path()); rules.ok())
      add_prerequisites(*rules, list.path().filename() == kLinkerList ? files : headers);
  // The objects that the build made on its way.
  std::erase_if(files, [&](const std::string& path) { return !fs::exists(path, error); });
  add_library_places(options, files, places);
  HEDDLE_TRY(add_header_places(options, headers, places));

  files.merge(headers);
  for (const nvcc::Input& input : options.inputs)
    if (!input.path.starts_with('-')) files.insert(input.path);
  for (const std::string& flag : options.host_flags)
    if (flag.starts_with('@')) files.insert(flag.substr(1));
  files.insert({path_of_host_compiler(options), nvcc::llvm_libraries() / "libclang-cpp.so"});
  for (const char* part : {"bin/heddle", "libexec/heddle/heddle-frontend", "lib/heddle/devicelib.bc"})
    files.insert(nvcc::home() / part);

  std::string stamps;
  for (const std::string& path : places)
    if (!files.contains(path)) stamps += nvcc::stamp_by_presence(path);
  for (const std::string& path : files)
    stamps += is_installed(path) ? nvcc::stamp_by_time(path) : nvcc::stamp_by_content(path);
  files.merge(places);
  for (const std::string& path : files) {
    fs::file_time_type written = fs::last_write_time(path, error);
    if (written > build_start && written <= fs::file_time_type::clock::now()) return Status::error(path + " changed");
  }
  return stamps;
}

}  // namespace heddle::cli
