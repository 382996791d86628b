// Runs many generated kernels of one file in one process, for fuzz.py.
//
//   fuzz-source-runner FILE.ptx|FILE.so < JOBS
//
// A job is a line: the kernel's name, the numbers of its `Launch`, and how to run it. For PTX that is a scheduler, the
// index of an instruction set, one of `generic`, `debug` and `specialised`, and a tier. For the reference it is the
// order of threads. The first failure ends the process.
#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <iostream>

#include "../schedulers/in_process.h"
#include "ptx/parser.h"
#include "reference.h"
#include "support/files.h"

namespace heddle::fuzz {
namespace {

constexpr int64_t kMemoryOffset = 0x1234'5600'0000;
/// To compile and run a kernel. A hang is judged by the CPU's time, which a busy machine does not stretch.
constexpr int kCpuSecondsForAKernel = 15, kSecondsForAKernel = 40;

/// Memory that ends at a page which nothing may touch.
class Buffer {
 public:
  Buffer() {
    auto* start = static_cast<std::byte*>(
        mmap(nullptr, 3 * kBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
    mprotect(start + kBytes, kBytes, PROT_READ | PROT_WRITE);
    end_ = reinterpret_cast<uint32_t*>(start + 2 * kBytes);
  }

  uint32_t* hold(const std::vector<uint32_t>& words) { return std::ranges::copy_backward(words, end_).out; }

 private:
  static constexpr size_t kBytes = 4 << 20;
  uint32_t* end_;
};

class Runner {
 public:
  virtual ~Runner() = default;
  virtual uint64_t address_of(const void* bytes) const = 0;
  /// Reads the rest of the job's line.
  virtual Status run(const std::string& name, const Launch& launch, Arguments& arguments) = 0;
};

class ReferenceRunner final : public Runner {
 public:
  explicit ReferenceRunner(void* library) : library_(library) {}

  uint64_t address_of(const void* bytes) const override { return reinterpret_cast<uint64_t>(bytes); }

  Status run(const std::string& name, const Launch& launch, Arguments& arguments) override {
    std::string order;
    std::cin >> order;
    auto kernel = reinterpret_cast<ReferenceKernel>(dlsym(library_, (name + "_thread").c_str()));
    if (!kernel) return Status::error(dlerror());
    return run_reference(kernel, launch, arguments.pointers().data(), order == "backwards");
  }

 private:
  void* library_;
};

class PtxRunner final : public Runner, cpu::DeviceHost {
 public:
  explicit PtxRunner(ptx::Module module) : module_(std::move(module)) {
    for (const ptx::Variable& variable : module_.variables) {
      std::byte* bytes = storage_.emplace_back(variable.size / sizeof(Line) + 1)[0].bytes;
      variables_.push_back(PtxRunner::address_of(bytes));
      ptx::write_initial_value(variable, variables_, bytes);
    }
  }

  uint64_t address_of(const void* bytes) const override { return reinterpret_cast<uint64_t>(bytes) - kMemoryOffset; }

  Status run(const std::string& name, const Launch& launch, Arguments& arguments) override {
    const ptx::Function* kernel = module_.find_kernel(name);
    if (!kernel) return Status::error("there is no kernel `" + name + "`");
    Line parameters{};
    for (size_t i = 0; i < kernel->parameters.size(); ++i)
      std::memcpy(parameters.bytes + kernel->parameters[i].offset, arguments.pointers()[i], kernel->parameters[i].size);
    return run_in_process(module_, *kernel, read_variant(launch),
                          {.host = this,
                           .memory_offset = kMemoryOffset,
                           .parameters = std::span(parameters.bytes, kernel->parameter_bytes),
                           .variables = variables_,
                           .grid = launch.grid,
                           .block = launch.block,
                           .workers = cpu::worker_count(),
                           .sm_count = cpu::worker_count()});
  }

 private:
  struct alignas(256) Line {
    std::byte bytes[256];
  };

  Variant read_variant(const Launch& launch) const {
    std::string scheduler, kind, tier;
    size_t isa = 0;
    std::cin >> scheduler >> isa >> kind >> tier;
    bool flat = launch.block[1] == 1 && launch.block[2] == 1;
    std::array<uint32_t, 3> generic = {0, flat, flat};
    return {scheduler, isas_[isa % isas_.size()], kind == "generic" ? generic : launch.block, kind == "debug", tier};
  }

  void print(std::string_view text) override { std::fwrite(text.data(), 1, text.size(), stdout); }
  Status serve(abi::Service, abi::ServiceCall&) override { return Status::error("there is no runtime to serve it"); }

  ptx::Module module_;
  std::vector<std::string> isas_ = runnable_isas();
  std::vector<std::vector<Line>> storage_;
  std::vector<uint64_t> variables_;
};

Result<std::unique_ptr<Runner>> open_runner(const std::string& path) {
  if (path.ends_with(".so")) {
    void* library = dlopen(path.c_str(), RTLD_NOW);
    if (!library) return Status::error(dlerror());
    return std::unique_ptr<Runner>(new ReferenceRunner(library));
  }
  HEDDLE_ASSIGN(std::string text, read_file(path));
  HEDDLE_ASSIGN(ptx::Module module, ptx::parse(text));
  return std::unique_ptr<Runner>(new PtxRunner(std::move(module)));
}

std::istream& operator>>(std::istream& stream, Launch& launch) {
  for (uint32_t& size : launch.grid) stream >> size;
  for (uint32_t& size : launch.block) stream >> size;
  return stream >> launch.n >> launch.m >> launch.zero_words >> launch.out_words;
}

void restart_timers() {
  itimerval limit = {.it_value = {.tv_sec = kCpuSecondsForAKernel}};
  setitimer(ITIMER_PROF, &limit, nullptr);
  alarm(kSecondsForAKernel);
}

Status run_jobs(const std::string& path) {
  HEDDLE_ASSIGN(std::unique_ptr<Runner> runner, open_runner(path));
  Buffer inputs, outputs;
  uint64_t input = runner->address_of(inputs.hold(input_words()));
  std::string name;
  for (Launch launch{}; std::cin >> name >> launch;) {
    restart_timers();
    std::vector<uint32_t> words = launch.initial_output();
    uint32_t* output = outputs.hold(words);
    Arguments arguments(launch, input, runner->address_of(output));
    HEDDLE_TRY(runner->run(name, launch, arguments));
    std::copy_n(output, words.size(), words.begin());
    print_result(words);
  }
  return {};
}

}  // namespace
}  // namespace heddle::fuzz

int main(int argc, char** argv) {
  heddle::Status status = argc == 2 ? heddle::fuzz::run_jobs(argv[1]) : heddle::Status::error("it takes one file");
  if (!status.ok()) std::fprintf(stderr, "%s\n", status.message().c_str());
  return status.ok() ? 0 : 1;
}
