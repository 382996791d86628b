// Gathers a process's launches, and writes them to its recording. Safe to use from many threads.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>

#include "backend/backend.h"
#include "profile/record/event_counter.h"
#include "profile/record/python_caller.h"

namespace heddle::profile {

struct Settings {
  Gpu gpu;
  uint64_t sample;  ///< See `kSampleVariable`. 0 for all blocks.
  bool follows_gpu_time;
};

struct RecordedKernel;

/// What one `LaunchRecord` stands for, and what has yet to be written of it.
struct RecordedLaunch {
  uint32_t number;
  RecordedKernel& kernel;
  bool is_merged;
  std::optional<Tally> tally;
  uint64_t runs = 0, faults = 0;
  ModelRecord modelled{};
  std::map<SourceLine, Usage> usage;
  std::atomic<uint64_t> started = 0;
  bool has_caller = false;
};

struct RecordedKernel {
  RecordedKernel(uint32_t number, const ptx::Module& module, const ptx::Function& kernel,
                 const std::set<uint32_t>& rolled_loops, const Gpu& gpu);

  uint32_t number;
  std::string name;
  uint32_t registers, static_shared_bytes;
  ProfileSites sites;
  KernelModel model;
  uint32_t listed_launches = 0;
  std::map<LaunchShape, RecordedLaunch*> merged_by_shape;
  RecordedLaunch* merged_rest = nullptr;
  std::set<RecordedExtent> explained_blocks;
  std::vector<std::unique_ptr<EventCounter>> idle_counters;
};

class Recorder {
 public:
  Recorder(std::string folder, const Settings& settings);

  /// Null if the kernel's PTX cannot be read, in which case it will not run either.
  RecordedLaunch* begin_launch(const backend::Launch& launch, const std::optional<PythonCaller>& caller);
  void explain(RecordedLaunch& launch, const RecordedExtent& block, const char* explanation);
  std::unique_ptr<EventCounter> lend_counter(RecordedLaunch& launch);
  void return_counter(RecordedLaunch& launch, std::unique_ptr<EventCounter> counter);
  /// For a run that was modelled, before `end_launch`. Leaves the tally empty.
  void add_run(RecordedLaunch& launch, Tally& tally, const RunUsage& usage, uint64_t blocks, uint64_t counted_blocks);
  void end_launch(RecordedLaunch& launch, bool faulted);

  void allocated(uint64_t address, size_t bytes);
  void freed(uint64_t address);
  /// That of the process's first allocation, on a line's boundary.
  uint64_t first_address() const { return first_address_; }
  /// Of those that the sample's lines lie in. 0 if one lies in none.
  double bytes_of_allocations(const LineSample& sample, uint64_t base);

  template <class Record>
  void add(const Record& record) {
    std::lock_guard lock(mutex_);
    append_record(unwritten_, record);
  }
  void flush();

  const Settings settings;

 private:
  struct Module {
    std::shared_ptr<backend::Image> image;  ///< Kept, so that its address is not used again.
    std::optional<ptx::Module> code;
    std::set<uint32_t> rolled_loops;
    std::map<const ptx::Function*, std::unique_ptr<RecordedKernel>> kernels;
  };

  RecordedKernel* find_kernel(const backend::Launch& launch);
  RecordedLaunch* entry_for(RecordedKernel& kernel, const LaunchShape& shape);
  RecordedLaunch* add_launch(RecordedKernel& kernel, const LaunchShape& shape, bool is_merged, bool shapes_vary);
  void add_samples(RecordedLaunch& launch);
  void flush_locked();

  std::string folder_;
  int process_;
  int file_ = -1;
  std::mutex mutex_;
  std::string unwritten_;
  std::map<const backend::Image*, Module> modules_;
  uint32_t kernel_count_ = 0, listed_count_ = 0;
  std::vector<std::unique_ptr<RecordedLaunch>> launches_;
  std::vector<RecordedLaunch*> changed_;
  std::map<uint64_t, size_t> allocations_;
  std::atomic<uint64_t> first_address_ = 0;
};

}  // namespace heddle::profile
