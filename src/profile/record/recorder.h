// Gathers a process's launches, and writes them to its recording. Safe to use from many threads.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>

#include "backend/backend.h"
#include "profile/record/tally.h"

namespace heddle::profile {

struct RecordedKernel;

/// What one `LaunchRecord` stands for, and what has yet to be written of it.
struct RecordedLaunch {
  uint32_t number;
  RecordedKernel& kernel;
  bool is_merged;
  std::optional<Tally> tally;
  uint64_t runs = 0, faults = 0;
};

struct RecordedKernel {
  uint32_t number;
  std::string name;
  ProfileSites sites;
  uint32_t listed_launches = 0;
  std::map<LaunchShape, RecordedLaunch*> merged_by_shape;
  RecordedLaunch* merged_rest = nullptr;
  std::set<RecordedExtent> explained_blocks;
  std::vector<std::unique_ptr<EventCounter>> idle_counters;
};

class Recorder {
 public:
  explicit Recorder(std::string folder);

  /// Null if the kernel's PTX cannot be read, in which case it will not run either.
  RecordedLaunch* begin_launch(const backend::Launch& launch);
  void explain(RecordedLaunch& launch, const RecordedExtent& block, const char* explanation);
  std::unique_ptr<EventCounter> lend_counter(RecordedLaunch& launch);
  void return_counter(RecordedLaunch& launch, std::unique_ptr<EventCounter> counter);
  void end_launch(RecordedLaunch& launch, bool faulted);

  void allocated(uint64_t address, size_t bytes);
  void freed(uint64_t address);

  template <class Record>
  void add(const Record& record) {
    std::lock_guard lock(mutex_);
    append_record(unwritten_, record);
  }
  void flush();

 private:
  struct Module {
    std::shared_ptr<backend::Image> image;  ///< Kept, so that its address is not used again.
    std::optional<ptx::Module> code;
    std::map<const ptx::Function*, std::unique_ptr<RecordedKernel>> kernels;
  };

  RecordedKernel* find_kernel(const backend::Launch& launch);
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
};

}  // namespace heddle::profile
