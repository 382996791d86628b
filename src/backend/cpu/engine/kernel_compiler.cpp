#include "backend/cpu/engine/kernel_compiler.h"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <span>
#include <sstream>

#include "backend/cpu/engine.h"
#include "support/hash.h"

namespace heddle::cpu {
namespace {

namespace fs = std::filesystem;

constexpr char kProgramInPrefix[] = "libexec/heddle/heddle-kernelc";

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

/// The program's library path. With `-lcuda` it names Heddle's folder, even if the program holds no device code.
std::vector<fs::path> library_folders() {
  void* program = dlopen(nullptr, RTLD_LAZY);
  Dl_serinfo sizes{};
  if (!program || dlinfo(program, RTLD_DI_SERINFOSIZE, &sizes) != 0) return {};
  std::vector<Dl_serinfo> buffer(sizes.dls_size / sizeof sizes + 1, sizes);
  if (dlinfo(program, RTLD_DI_SERINFO, buffer.data()) != 0) return {};
  std::vector<fs::path> folders;
  for (const Dl_serpath& entry : std::span(buffer[0].dls_serpath, sizes.dls_cnt)) folders.emplace_back(entry.dls_name);
  return folders;
}

std::vector<fs::path> prefixes_to_search(const fs::path& image_home) {
  std::vector<fs::path> prefixes = {environment("HEDDLE_HOME"), image_home};
  auto add_prefix_of = [&](const fs::path& file) {
    std::error_code missing;
    fs::path folder = fs::canonical(file, missing).parent_path();
    if (!missing) prefixes.insert(prefixes.end(), {folder.parent_path(), folder});
  };
  if (Dl_info library{}; dladdr(kProgramInPrefix, &library) && library.dli_fname) add_prefix_of(library.dli_fname);
  add_prefix_of("/proc/self/exe");
  for (const fs::path& folder : library_folders()) prefixes.push_back(folder.parent_path());
  std::istringstream path(environment("PATH"));
  for (std::string folder; std::getline(path, folder, ':');)
    if (!folder.empty()) add_prefix_of(fs::path(folder) / "heddle");
  return prefixes;
}

/// The linker puts a hash of the whole program, its build ID, in the first page.
std::string build_of(const fs::path& program) {
  std::string first_page(4096, '\0');
  std::ifstream(program, std::ios::binary).read(first_page.data(), first_page.size());
  return hash_bytes(first_page);
}

}  // namespace

Result<KernelCompiler> KernelCompiler::find(const fs::path& image_home) {
  for (const fs::path& prefix : prefixes_to_search(image_home))
    if (fs::path program = prefix / kProgramInPrefix; !prefix.empty() && access(program.c_str(), X_OK) == 0)
      return KernelCompiler{program, build_of(program)};
  return Status::error(std::string("Heddle's kernel compiler is not on this machine, or has moved; put `heddle` on "
                                   "PATH, or set HEDDLE_HOME to the folder that holds ") +
                       kProgramInPrefix);
}

Result<std::vector<std::string>> compiler_arguments(const std::string& kernel, std::array<uint32_t, 3> block,
                                                    bool debug) {
  HEDDLE_ASSIGN(std::string isa, vector_isa_name());
  std::string scheduler = environment("HEDDLE_CPU_SCHEDULER");
  if (scheduler.empty()) scheduler = "auto";
  if (scheduler != "auto" && scheduler != "simd" && scheduler != "coroutine")
    return Status::error("HEDDLE_CPU_SCHEDULER is `" + scheduler + "`, but must be auto, simd or coroutine");
  std::vector<std::string> arguments = {
      "--abi=" + std::to_string(abi::kKernelAbiVersion), "--kernel=" + kernel, "--isa=" + isa,
      "--scheduler=" + scheduler,
      "--block=" + std::to_string(block[0]) + "," + std::to_string(block[1]) + "," + std::to_string(block[2])};
  if (debug) arguments.emplace_back("--debug");
  if (instrumentation_flag) arguments.emplace_back(instrumentation_flag);
  return arguments;
}

}  // namespace heddle::cpu
