// The recordings of a run, read and put together.
#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include "profile/estimate/estimate.h"
#include "profile/recording.h"
#include "profile/report/comparison.h"

namespace heddle::profile {

/// How a kernel runs on this CPU when it is not being profiled.
struct CpuSchedule {
  std::string scheduler;  ///< "simd" or "coroutine".
  std::string reason;
  uint32_t lanes = 1;
  struct Gather {
    SourceLine line;
    bool is_scatter;
    bool may_be_consecutive;
  };
  std::vector<Gather> gathers;
};

/// What one or more launches did. A `SourceLine::file` here is an index into `Profile::files`.
struct Activity {
  uint64_t runs = 0, faults = 0;
  Counters total;
  std::map<SourceLine, Counters> lines;
  std::map<uint32_t, SampleRecord> samples;  ///< By site.
  // Estimated, for all of the launches together.
  double microseconds = 0;
  std::map<SourceLine, double> line_microseconds;

  void add(const Activity& other);
  void add(const SampleRecord& sample);
};

struct Launch : Activity {
  uint32_t kernel;
  LaunchShape shape;
  bool shapes_vary;
  ModelRecord modelled{.imbalance = {0, 0}};
  std::map<SourceLine, Usage> usage;  ///< Of the modelled runs together.
  std::optional<Estimate> estimate;   ///< Of one run. Empty if release 0.1.0 recorded it.
  BankCounts shared_loads, shared_stores;
  SourceLine caller;  ///< The Python line that launched it, or its first run.
  bool is_left_out = false;

  bool is_reported() const { return runs > 0 && !is_left_out; }
};

struct Kernel : Activity {
  std::string name, symbol;
  uint32_t registers, static_shared_bytes;
  bool registers_are_given = false;
  std::map<RecordedExtent, CpuSchedule> schedules;  ///< By block.
  std::vector<uint32_t> launches;
  uint32_t heaviest_launch = 0;

  /// With or without its template arguments and namespaces.
  bool is_called(std::string_view wanted) const;
};

/// What one process asked of its streams.
struct Process {
  std::vector<StreamRecord> streams;
  std::vector<CallRecord> calls;
  std::map<uint32_t, DoneRecord> done;  ///< By work. `launch` is an index into `Profile::launches`.
};

struct Profile {
  std::string program;
  Gpu gpu;
  std::vector<std::string> files = {""};  ///< Relative, where they are under the working folder. The first is unknown.
  std::vector<Kernel> kernels;
  std::vector<Launch> launches;
  std::vector<Process> processes;
  std::optional<Comparison> comparison;

  Occupancy occupancy(const Launch& launch, uint32_t threads = 0) const;
  const CpuSchedule& schedule(const Launch& launch) const;
  /// `file:line`
  std::string place(SourceLine line) const;
};

/// Reads every recording in the folder. A record that a killed process left unfinished is dropped.
Result<Profile> read_profile(const std::filesystem::path& folder, const Gpu& gpu);

/// Estimates the launches, and adds up each kernel's. Call it once, after giving registers or leaving launches out.
void sum_up(Profile& profile);

}  // namespace heddle::profile
