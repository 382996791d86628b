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

RecordedKernel::RecordedKernel(uint32_t number, const ptx::Module& module, const ptx::Function& kernel,
                               const std::set<uint32_t>& rolled_loops, const Gpu& gpu)
    : number(number),
      name(short_function_name(kernel.name)),
      registers(estimate_registers(module, kernel)),
      static_shared_bytes(uint32_t(kernel.declared_shared_bytes)),
      sites(module, kernel),
      model(module, kernel, sites, rolled_loops, Rates(gpu)) {}

Recorder::Recorder(std::string folder, const Settings& settings)
    : settings(settings), folder_(std::move(folder)), process_(getpid()) {}

RecordedKernel* Recorder::find_kernel(const backend::Launch& launch) {
  const auto& launched = static_cast<const cpu::CpuKernel&>(*launch.kernel);
  Module& module = modules_[launched.module->image().get()];
  if (!module.image) {
    module.image = launched.module->image();
    if (Result<ptx::Module> parsed = ptx::parse(module.image->ptx); parsed.ok()) module.code = std::move(*parsed);
    module.rolled_loops = find_rolled_loops(module.image->ptx);
  }
  if (!module.code) return nullptr;
  std::unique_ptr<RecordedKernel>& kernel = module.kernels[&launched.function];
  if (kernel) return kernel.get();

  const ptx::Function& function = *module.code->find_kernel(launched.function.name);
  kernel = std::make_unique<RecordedKernel>(kernel_count_++, *module.code, function, module.rolled_loops, settings.gpu);
  append_record(unwritten_, KernelRecord{kernel->registers, kernel->static_shared_bytes}, function.name);
  for (const auto& [number, path] : module.code->files) append_record(unwritten_, FileRecord{number}, path);
  return kernel.get();
}

RecordedLaunch* Recorder::add_launch(RecordedKernel& kernel, const LaunchShape& shape, bool is_merged,
                                     bool shapes_vary) {
  append_record(unwritten_, LaunchRecord{kernel.number, shape, shapes_vary});
  auto* launch = new RecordedLaunch{uint32_t(launches_.size()), kernel, is_merged, Tally(kernel.sites)};
  return launches_.emplace_back(launch).get();
}

RecordedLaunch* Recorder::entry_for(RecordedKernel& kernel, const LaunchShape& shape) {
  if (kernel.listed_launches < kListedPerKernel && listed_count_ < kListedInAll) {
    ++kernel.listed_launches;
    ++listed_count_;
    return add_launch(kernel, shape, false, false);
  }
  bool is_rest = kernel.merged_by_shape.size() >= kShapesPerKernel && !kernel.merged_by_shape.contains(shape);
  RecordedLaunch*& merged = is_rest ? kernel.merged_rest : kernel.merged_by_shape[shape];
  if (!merged) merged = add_launch(kernel, shape, true, is_rest);
  return merged;
}

RecordedLaunch* Recorder::begin_launch(const backend::Launch& launch, const std::optional<PythonCaller>& caller) {
  std::lock_guard lock(mutex_);
  RecordedKernel* kernel = find_kernel(launch);
  if (!kernel) return nullptr;
  RecordedLaunch* entry = entry_for(*kernel, {launch.grid, launch.block, launch.dynamic_shared_bytes});
  if (caller && !std::exchange(entry->has_caller, true))
    append_record(unwritten_, CallerRecord{entry->number, caller->line}, caller->path);
  return entry;
}

void Recorder::explain(RecordedLaunch& launch, const RecordedExtent& block, const char* explanation) {
  std::lock_guard lock(mutex_);
  if (launch.kernel.explained_blocks.insert(block).second)
    append_record(unwritten_, ExplanationRecord{launch.number}, explanation);
}

std::unique_ptr<EventCounter> Recorder::lend_counter(RecordedLaunch& launch) {
  std::lock_guard lock(mutex_);
  auto& idle = launch.kernel.idle_counters;
  if (idle.empty()) return std::make_unique<EventCounter>(launch.kernel.model, settings.follows_gpu_time);
  std::unique_ptr<EventCounter> counter = std::move(idle.back());
  idle.pop_back();
  return counter;
}

void Recorder::return_counter(RecordedLaunch& launch, std::unique_ptr<EventCounter> counter) {
  std::lock_guard lock(mutex_);
  launch.tally->take(counter->tally);
  launch.kernel.idle_counters.push_back(std::move(counter));
}

void Recorder::add_run(RecordedLaunch& launch, Tally& tally, const RunUsage& usage, uint64_t blocks,
                       uint64_t counted_blocks) {
  std::lock_guard lock(mutex_);
  launch.tally->take(tally);
  if (counted_blocks == 0) return;
  ModelRecord& sum = launch.modelled;
  if (sum.runs == 0) sum = {launch.number, 0, 0, 0, {0, 0}};
  ++sum.runs;
  sum.blocks += blocks;
  sum.counted_blocks += counted_blocks;
  sum.imbalance.add(usage.imbalance);
  for (const auto& [line, own] : usage.lines) launch.usage[line].add(own);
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
  if (!first_address_) first_address_ = address & -uint64_t{kLineBytes};
}

void Recorder::freed(uint64_t address) {
  std::lock_guard lock(mutex_);
  allocations_.erase(address);
}

double Recorder::bytes_of_allocations(const LineSample& sample, uint64_t base) {
  std::lock_guard lock(mutex_);
  std::map<uint64_t, size_t> touched;
  bool are_all_known = true;
  sample.for_each_line([&](uint64_t offset) {
    auto after = allocations_.lower_bound(base + offset + kLineBytes);
    if (after != allocations_.begin() && base + offset < std::prev(after)->first + std::prev(after)->second)
      touched.insert(*std::prev(after));
    else
      are_all_known = false;
  });
  double bytes = 0;
  for (auto [address, size] : touched) bytes += double(size);
  return are_all_known ? bytes : 0;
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
    const ProfileSites& sites = launch->kernel.sites;
    append_record(unwritten_,
                  BanksRecord{launch->number, launch->tally->banks(sites, false), launch->tally->banks(sites, true)});
    for (const auto& [line, counters] : launch->tally->take_lines(sites))
      append_record(unwritten_, LineRecord{launch->number, line, counters});
    if (launch->modelled.runs) append_record(unwritten_, std::exchange(launch->modelled, {}));
    for (const auto& [line, usage] : std::exchange(launch->usage, {}))
      append_record(unwritten_, UsageRecord{launch->number, line, usage});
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
