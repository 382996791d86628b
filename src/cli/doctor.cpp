// `heddle doctor`: what this machine has, and what to do about what it lacks. Each part is tried, not only looked for.
#include <cublas_v2.h>
#include <dlfcn.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <sstream>

#include "backend/cpu/engine.h"
#include "cli/commands.h"
#include "nvcc/host_toolchain.h"
#include "nvcc/host_tools.h"
#include "nvcc/process.h"
#include "nvcc/toolkit.h"
#include "os/filter.h"
#include "os/loader.h"
#include "os/machine.h"
#include "support/files.h"

namespace heddle::cli {
namespace {

namespace fs = std::filesystem;

/// `kNote` is for what only some users need, and `kProblem` for what keeps programs from running.
constexpr const char *kOk = "ok", *kNote = "note", *kProblem = "problem";

struct Finding {
  std::string verdict, topic, fact, advice;
};

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

Finding examine_cpu() {
  Result<std::string> isa = cpu::vector_isa_name();
  if (!isa.ok()) return {kProblem, "CPU", isa.status().message(), ""};
  std::string name = os::processor_name();
  unsigned workers = cpu::worker_count();
  return {kOk, "CPU",
          (name.empty() ? "" : name + ", ") + *isa + ", " + std::to_string(workers) +
              (workers == 1 ? " worker" : " workers"),
          ""};
}

Finding examine_driver() {
  const char* named = std::getenv("HEDDLE_GPU_DRIVER");
  void* library = dlopen(named && *named ? named : "libcuda.so.1", RTLD_LAZY);
  bool is_nvidias = library && !dlsym(library, "__heddle_driver");
  auto* get_version = is_nvidias ? reinterpret_cast<int (*)(int*)>(dlsym(library, "cuDriverGetVersion")) : nullptr;
  int version = 0;
  if (!get_version || get_version(&version) != 0)
    return {kNote, "driver", "NVIDIA's is not installed", "only a GPU needs it; no toolkit is needed with it"};
  return {kOk, "driver",
          "for CUDA " + std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10) + ", " +
              os::file_holding(reinterpret_cast<void*>(get_version)).string(),
          ""};
}

/// Asks in another process, since a process has one kind of device.
Finding examine_gpus(bool has_driver) {
  if (!has_driver) return {kNote, "GPU", "none, so programs run on the CPU", ""};
  Result<std::string> listing = run_filter({"env", "HEDDLE_DEVICE=gpu", nvcc::home() / "bin/heddle", "devices"}, "");
  if (!listing.ok())
    return {kNote, "GPU", "none can be used, so programs run on the CPU\n" + first_line(listing.status().message()),
            "see that `nvidia-smi` lists one and that CUDA_VISIBLE_DEVICES hides none; a container needs `--gpus all`"};
  std::string names;
  for (const std::string& line : split(*listing, '\n'))
    if (line.starts_with("Device ")) names += (names.empty() ? "" : ", ") + line.substr(line.find(": ") + 2);
  return {kOk, "GPU", names, ""};
}

Finding examine_host_compiler() {
  std::string compiler = nvcc::host_compiler({});
  Result<std::string> version = run_filter({compiler, "--version"}, "");
  if (version.ok()) return {kOk, "host compiler", first_line(*version), ""};
  if (const char* named = std::getenv("NVCC_CCBIN"); named && *named)
    return {kProblem, "host compiler", "`" + compiler + "` does not run", "correct NVCC_CCBIN, or unset it"};
  return {kProblem, "host compiler", "none on PATH", nvcc::kHowToGetHostCompiler};
}

Status build_and_run_a_kernel() {
  HEDDLE_ASSIGN(TemporaryDirectory folder, TemporaryDirectory::create());
  HEDDLE_TRY(write_file_atomically(folder.path() / "trial.cu", R"(
    __managed__ int sum;
    __global__ void add() { atomicAdd(&sum, threadIdx.x); }
    int main() {
      add<<<1, 64>>>();
      return cudaDeviceSynchronize() || sum != 2016;
    })"));
  fs::path program = folder.path() / "trial";
  return run_filter({nvcc::home() / "bin/heddle-nvcc", "--run", program.string() + ".cu", "-o", program}, "").status();
}

Finding examine_kernels() {
  Status status = build_and_run_a_kernel();
  if (status.ok()) return {kOk, "kernels", "one was built, and ran", ""};
  bool lacks_headers = status.message().find("file not found") != std::string::npos;
  return {kProblem, "kernels", "a trial failed\n" + status.message(),
          lacks_headers ? std::string("the C++ library's headers are missing; ") + nvcc::kHowToGetHostCompiler : ""};
}

/// Lets cuBLAS find it, as in a program on the CPU.
Finding examine_blas() {
  void* cublas = dlopen((nvcc::home() / "lib/libcublas.so").c_str(), RTLD_NOW);
  if (!cublas) return {kNote, "BLAS", "this Heddle has no cuBLAS", "in a checkout, `make` builds the libraries"};
  setenv("HEDDLE_DEVICE", "cpu", 1);
  setenv("HEDDLE_QUIET", "1", 1);
  cublasHandle_t handle = nullptr;
  reinterpret_cast<decltype(&cublasCreate_v2)>(dlsym(cublas, "cublasCreate_v2"))(&handle);
  void* blas = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_NOLOAD);
  void* describe = blas ? dlsym(blas, "openblas_get_config") : nullptr;
  const char* advice =
      "cuBLAS and cuSOLVER need it on a CPU: `sudo apt-get install libopenblas0`, or use a package of Heddle";
  if (!describe) return {kNote, "BLAS", "no OpenBLAS", advice};
  std::string about = reinterpret_cast<const char* (*)()>(describe)();
  about = about.substr(0, about.find(' ', about.find(' ') + 1));
  if (!dlsym(blas, "dgetrf_")) return {kNote, "BLAS", about + ", with no LAPACK", advice};
  return {kOk, "BLAS", about + ", with LAPACK, " + os::file_holding(describe).string(), ""};
}

Finding examine_cache() {
  const char* advice = "every run compiles again; set XDG_CACHE_HOME to a folder that you can write to";
  fs::path folder = cache_directory();
  if (folder.empty()) return {kNote, "cache", "none, since there is no home folder", advice};
  std::error_code error;
  fs::create_directories(folder, error);
  struct statvfs disk = {};
  if (access(folder.c_str(), W_OK) != 0 || !fs::is_directory(folder, error) || statvfs(folder.c_str(), &disk) != 0)
    return {kNote, "cache", folder.string() + " cannot be written", advice};
  if (disk.f_bavail == 0) return {kNote, "cache", folder.string() + " is on a full disk", advice};
  uintmax_t bytes = 0;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error))
    if (std::error_code gone; uintmax_t size = entry->file_size(gone)) bytes += gone ? 0 : size;
  return {kOk, "cache", folder.string() + ", " + std::to_string(bytes >> 20) + " MiB, safe to delete", ""};
}

Finding examine_nvcc() {
  std::optional<std::string> found = nvcc::find_on_path("nvcc");
  std::error_code error;
  if (found && fs::equivalent(*found, nvcc::home() / "bin/nvcc", error))
    return {kOk, "nvcc", "Heddle's is on PATH", ""};
  return {kNote, "nvcc", found ? "the one on PATH is not this Heddle's: " + *found : "none on PATH",
          "for Make and CMake to find Heddle's: eval \"$(heddle env)\""};
}

std::vector<Finding> examine_python() {
  if (!nvcc::find_on_path("python3"))
    return {{kNote, "Python", "no python3 on PATH", "only PyTorch, Triton and the like need it"}};
  Result<std::string> rows = run_filter({"python3", "-B", nvcc::home() / "share/heddle/doctor.py"}, "");
  if (!rows.ok()) return {{kNote, "Python", "python3 failed\n" + rows.status().message(), "use Python 3.10 or later"}};
  std::vector<Finding> findings;
  for (const std::string& row : split(*rows, '\n'))
    if (std::vector<std::string> cells = split(row + '\t', '\t'); cells.size() == 4)
      findings.push_back({cells[0], cells[1], cells[2], cells[3]});
  return findings;
}

class Report {
 public:
  /// Prints it at once, since some take seconds. Returns whether it is good.
  bool add(const Finding& finding) {
    std::vector<std::string> lines = split(finding.fact, '\n');
    if (!finding.advice.empty()) lines.push_back("help: " + finding.advice);
    for (size_t i = 0; i < lines.size(); ++i)
      std::printf("%-8s %-14s %s\n", i ? "" : finding.verdict.c_str(), i ? "" : finding.topic.c_str(),
                  lines[i].c_str());
    std::fflush(stdout);
    has_problem_ |= finding.verdict == kProblem;
    return finding.verdict == kOk;
  }

  Status status() const { return has_problem_ ? Status::error("programs cannot run until that is fixed") : Status(); }

 private:
  bool has_problem_ = false;
};

}  // namespace

Status doctor(const Arguments& arguments) {
  if (!arguments.empty()) return Status::error("`heddle doctor` takes no arguments");
  Report report;
  report.add({kOk, "Heddle", nvcc::heddle_version() + ", in " + nvcc::home().string(), ""});
  report.add(examine_cpu());
  report.add(examine_gpus(report.add(examine_driver())));
  if (report.add(examine_host_compiler())) report.add(examine_kernels());
  report.add(examine_nvcc());
  report.add(examine_blas());
  report.add(examine_cache());
  for (const Finding& finding : examine_python()) report.add(finding);
  return report.status();
}

}  // namespace heddle::cli
