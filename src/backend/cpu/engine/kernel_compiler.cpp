#include "backend/cpu/engine/kernel_compiler.h"

#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include "backend/cpu/engine.h"
#include "backend/cpu/engine/machine.h"
#include "os/installs.h"
#include "os/loader.h"
#include "support/hash.h"

namespace heddle::cpu {
namespace {

namespace fs = std::filesystem;

constexpr char kProgramInPrefix[] = "libexec/heddle/heddle-kernelc";

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

/// The linker puts a hash of the whole program, its build ID, in the first page.
std::string build_of(const fs::path& program) {
  std::string first_page(4096, '\0');
  std::ifstream(program, std::ios::binary).read(first_page.data(), first_page.size());
  return hash_bytes(first_page);
}

}  // namespace

Result<KernelCompiler> KernelCompiler::find(const fs::path& image_home) {
  // The kernel ABI is private to an install, so this library's own compiler comes before the one that built the image.
  fs::path own_prefix = os::file_holding(kProgramInPrefix).parent_path().parent_path(), program;
  auto can_run = [&](const fs::path& found) { return access((program = found).c_str(), X_OK) == 0; };
  if (os::search_installs(kProgramInPrefix, {own_prefix, image_home}, can_run))
    return KernelCompiler{program, build_of(program)};
  return Status::error(std::string("Heddle's kernel compiler is not on this machine, or has moved; put `heddle` on "
                                   "PATH, or set HEDDLE_HOME to the folder that holds ") +
                       kProgramInPrefix);
}

Result<TierChoice> chosen_tier() {
  std::string tier = environment("HEDDLE_CPU_TIER");
  if (tier.empty() || tier == "auto") return TierChoice::Automatic;
  if (tier == "quick") return TierChoice::Quick;
  if (tier == "tuned") return TierChoice::Tuned;
  return Status::error("HEDDLE_CPU_TIER is `" + tier + "`, but must be auto, quick or tuned");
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
  if (uses_later_avx512()) arguments.emplace_back("--later-avx512");
  if (debug) arguments.emplace_back("--debug");
  if (instrumentation_flag) arguments.emplace_back(instrumentation_flag);
  return arguments;
}

}  // namespace heddle::cpu
