// The recordings of a run, read and put together.
#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include "profile/recording.h"
#include "profile/report/gpu.h"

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

  void add(const Activity& other);
  void add(const SampleRecord& sample);
};

struct Launch : Activity {
  uint32_t kernel;
  LaunchShape shape;
  bool shapes_vary;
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

  Occupancy occupancy(const Launch& launch, uint32_t threads = 0) const;
  const CpuSchedule& schedule(const Launch& launch) const;
  /// `file:line`
  std::string place(SourceLine line) const;
};

/// Reads every recording in the folder. A record that a killed process left unfinished is dropped.
Result<Profile> read_profile(const std::filesystem::path& folder, const Gpu& gpu);

}  // namespace heddle::profile
