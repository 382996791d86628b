// The first launches are listed one by one, and written as each ends. Later ones are summed by kernel and shape, so
// that memory, the recording and the reports stay small however long the program runs.
#include "profile/record/recorder.h"

#include <fcntl.h>
#include <unistd.h>

#include <bit>
#include <cerrno>
#include <cstdio>

#include "backend/cpu/cpu_module.h"
#include "profile/model/registers.h"
#include "ptx/parser.h"
#include "support/demangle.h"

namespace heddle::profile {
namespace {

constexpr uint32_t kListedPerKernel = 100, kListedInAll = 1000, kShapesPerKernel = 50;
constexpr uint64_t kAllocationAlignment = 256;

bool write_all(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    ssize_t written = write(file, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

}  // namespace

Recorder::Recorder(std::string folder) : folder_(std::move(folder)), process_(getpid()) {}

RecordedKernel* Recorder::find_kernel(const backend::Launch& launch) {
  const auto& launched = static_cast<const cpu::CpuKernel&>(*launch.kernel);
  Module& module = modules_[launched.module->image().get()];
  if (!module.image) {
    module.image = launched.module->image();
    if (Result<ptx::Module> parsed = ptx::parse(module.image->ptx); parsed.ok()) module.code = std::move(*parsed);
  }
  if (!module.code) return nullptr;
  std::unique_ptr<RecordedKernel>& kernel = module.kernels[&launched.function];
  if (kernel) return kernel.get();

  const ptx::Function& function = *module.code->find_kernel(launched.function.name);
  kernel = std::make_unique<RecordedKernel>(
      RecordedKernel{kernel_count_++, short_function_name(function.name), ProfileSites(*module.code, function)});
  append_record(unwritten_,
                KernelRecord{estimate_registers(*module.code, function), uint32_t(function.declared_shared_bytes)},
                function.name);
  for (const auto& [number, path] : module.code->files) append_record(unwritten_, FileRecord{number}, path);
  return kernel.get();
}

RecordedLaunch* Recorder::add_launch(RecordedKernel& kernel, const LaunchShape& shape, bool is_merged,
                                     bool shapes_vary) {
  append_record(unwritten_, LaunchRecord{kernel.number, shape, shapes_vary});
  auto launch = std::make_unique<RecordedLaunch>(
      RecordedLaunch{uint32_t(launches_.size()), kernel, is_merged, Tally(kernel.sites)});
  return launches_.emplace_back(std::move(launch)).get();
}

RecordedLaunch* Recorder::begin_launch(const backend::Launch& launch) {
  std::lock_guard lock(mutex_);
  RecordedKernel* kernel = find_kernel(launch);
  if (!kernel) return nullptr;
  LaunchShape shape{launch.grid, launch.block, launch.dynamic_shared_bytes};
  if (kernel->listed_launches < kListedPerKernel && listed_count_ < kListedInAll) {
    ++kernel->listed_launches;
    ++listed_count_;
    return add_launch(*kernel, shape, false, false);
  }
  bool is_rest = kernel->merged_by_shape.size() >= kShapesPerKernel && !kernel->merged_by_shape.contains(shape);
  RecordedLaunch*& merged = is_rest ? kernel->merged_rest : kernel->merged_by_shape[shape];
  if (!merged) merged = add_launch(*kernel, shape, true, is_rest);
  return merged;
}

void Recorder::explain(RecordedLaunch& launch, const RecordedExtent& block, const char* explanation) {
  std::lock_guard lock(mutex_);
  if (launch.kernel.explained_blocks.insert(block).second)
    append_record(unwritten_, ExplanationRecord{launch.number}, explanation);
}

std::unique_ptr<EventCounter> Recorder::lend_counter(RecordedLaunch& launch) {
  std::lock_guard lock(mutex_);
  auto& idle = launch.kernel.idle_counters;
  if (idle.empty()) return std::make_unique<EventCounter>(launch.kernel.sites);
  std::unique_ptr<EventCounter> counter = std::move(idle.back());
  idle.pop_back();
  return counter;
}

void Recorder::return_counter(RecordedLaunch& launch, std::unique_ptr<EventCounter> counter) {
  std::lock_guard lock(mutex_);
  launch.tally->take(counter->tally);
  launch.kernel.idle_counters.push_back(std::move(counter));
}

void Recorder::end_launch(RecordedLaunch& launch, bool faulted) {
  std::lock_guard lock(mutex_);
  if (launch.runs++ == 0) changed_.push_back(&launch);
  launch.faults += faulted;
  add_samples(launch);  // While their allocations are live.
  if (launch.is_merged) return;
  flush_locked();
  launch.tally.reset();
}

void Recorder::allocated(uint64_t address, size_t bytes) {
  std::lock_guard lock(mutex_);
  allocations_[address] = bytes;
}

void Recorder::freed(uint64_t address) {
  std::lock_guard lock(mutex_);
  allocations_.erase(address);
}

void Recorder::add_samples(RecordedLaunch& launch) {
  for (uint32_t site = 0; site < launch.tally->accesses.size(); ++site) {
    Tally::AccessCounts& access = launch.tally->accesses[site];
    if (!std::exchange(access.sample_is_new, false)) continue;
    Sample sample = access.sample;
    auto is_active = [&](unsigned lane) { return sample.mask >> lane & 1; };
    uint64_t lowest = UINT64_MAX, start = 0;
    for (unsigned lane = 0; lane < kLanes; ++lane)
      if (is_active(lane)) lowest = std::min(lowest, sample.addresses[lane]);
    if (sample.type.memory != Memory::Shared) {
      auto after = allocations_.upper_bound(lowest);
      bool is_inside = after != allocations_.begin() && lowest - std::prev(after)->first < std::prev(after)->second;
      start = is_inside ? std::prev(after)->first & -uint64_t{kSectorBytes} : lowest & -kAllocationAlignment;
    }
    for (unsigned lane = 0; lane < kLanes; ++lane)
      sample.addresses[lane] = is_active(lane) ? sample.addresses[lane] - start : 0;
    append_record(unwritten_, SampleRecord{launch.number, site, launch.kernel.sites.accesses[site].line, sample});
  }
}

void Recorder::flush() {
  if (getpid() != process_) return;  // A forked child has a copy of everything, the mutex too.
  std::lock_guard lock(mutex_);
  flush_locked();
}

void Recorder::flush_locked() {
  for (RecordedLaunch* launch : std::exchange(changed_, {})) {
    append_record(unwritten_,
                  RunsRecord{launch->number, std::exchange(launch->runs, 0), std::exchange(launch->faults, 0)});
    for (const auto& [line, counters] : launch->tally->take_lines(launch->kernel.sites))
      append_record(unwritten_, LineRecord{launch->number, line, counters});
  }
  if (unwritten_.empty() || folder_.empty()) return unwritten_.clear();
  if (file_ < 0) {
    char name[32];
    std::snprintf(name, sizeof name, "/%010d-XXXXXX", process_);
    file_ = mkostemp((folder_ + name).data(), O_CLOEXEC);
    unwritten_.insert(0, kRecordingHeader);
  }
  if (file_ < 0 || !write_all(file_, unwritten_)) {
    std::fprintf(stderr, "heddle: the profile is incomplete: cannot write in `%s`: %s\n", folder_.c_str(),
                 std::strerror(errno));
    folder_.clear();
  }
  unwritten_.clear();
}

}  // namespace heddle::profile
