// What a profiled process leaves for `heddle profile`: a header, then records, each a tag and its bytes.
//
// Records are only ever appended, so a program that crashes or is killed still leaves what it had done. The file is
// temporary, but a program outlives the `heddle` that built it, so `kRecordingHeader` changes with the layouts.
#pragma once

#include <array>
#include <cstring>
#include <string>
#include <type_traits>

#include "profile/estimate/usage.h"
#include "profile/model/counters.h"
#include "profile/model/request.h"

namespace heddle::profile {

/// Names the folder in which each process writes a file. Without it, a program runs as if not built for profiling.
inline constexpr char kRecordingVariable[] = "HEDDLE_PROFILE_RECORDINGS";
inline constexpr std::string_view kRecordingHeader = "heddle profile recording 2\n";
/// Release 0.1.0 writes no record after `Tag::Done`, so its launches have no estimate.
inline constexpr std::string_view kFirstRecordingHeader = "heddle profile recording 1\n";

/// The GPU's name, for the caches and the rates.
inline constexpr char kGpuVariable[] = "HEDDLE_PROFILE_GPU";
/// About how many of a launch's blocks are counted. Without it, all are.
inline constexpr char kSampleVariable[] = "HEDDLE_PROFILE_SAMPLE";
/// If it is set, events and `clock64` follow the estimated time.
inline constexpr char kGpuTimeVariable[] = "HEDDLE_PROFILE_GPU_TIME";

using RecordedExtent = std::array<uint32_t, 3>;

/// Kernels, launches and streams are each numbered from 0, in the order of their records.
enum class Tag : uint8_t {
  Kernel,
  File,
  Launch,
  Explanation,
  Runs,
  Line,
  Sample,
  Stream,
  Call,
  Done,
  Model,
  Usage,
  Caller,
  Banks
};

/// The record's text is the kernel's symbol.
struct KernelRecord {
  static constexpr Tag kTag = Tag::Kernel;
  uint32_t registers;
  uint32_t static_shared_bytes;
};

/// The text is the path that the latest kernel's lines mean by `file`.
struct FileRecord {
  static constexpr Tag kTag = Tag::File;
  uint32_t file;
};

struct LaunchShape {
  RecordedExtent grid, block;
  uint32_t dynamic_shared_bytes;

  auto operator<=>(const LaunchShape&) const = default;
  uint32_t threads_per_block() const { return block[0] * block[1] * block[2]; }
  uint64_t blocks() const { return uint64_t{grid[0]} * grid[1] * grid[2]; }
};

/// One launch or, in a long run, many launches of one kernel.
struct LaunchRecord {
  static constexpr Tag kTag = Tag::Launch;
  uint32_t kernel;
  LaunchShape shape;
  uint32_t shapes_vary;  ///< If so, `shape` is that of the first.
};

/// The text is that of compiler/simd/explain.h, for this launch and the kernel's later ones with the same block.
struct ExplanationRecord {
  static constexpr Tag kTag = Tag::Explanation;
  uint32_t launch;
};

/// This and the next add to earlier records of their launch.
struct RunsRecord {
  static constexpr Tag kTag = Tag::Runs;
  uint64_t launch;
  uint64_t runs, faults;
};

struct LineRecord {
  static constexpr Tag kTag = Tag::Line;
  uint64_t launch;
  SourceLine line;
  Counters counters;
};

/// This and the next add to earlier records too. Only some of the runs of a summed launch are modelled.
struct ModelRecord {
  static constexpr Tag kTag = Tag::Model;
  uint64_t launch;
  uint64_t runs;
  uint64_t blocks, counted_blocks;
  Imbalance imbalance;  ///< Summed over the runs.
};

struct UsageRecord {
  static constexpr Tag kTag = Tag::Usage;
  uint64_t launch;
  SourceLine line;
  Usage usage;
};

struct BankCounts {
  uint64_t requests = 0, wavefronts = 0, conflicts = 0;

  void add(const BankCounts& other) {
    *this = {requests + other.requests, wavefronts + other.wavefronts, conflicts + other.conflicts};
  }
};

/// Shared loads and stores apart, as NVIDIA's profilers have them.
struct BanksRecord {
  static constexpr Tag kTag = Tag::Banks;
  uint64_t launch;
  BankCounts loads, stores;
};

/// The text is the path of the Python file that made the launch.
struct CallerRecord {
  static constexpr Tag kTag = Tag::Caller;
  uint32_t launch;
  uint32_t line;
};

/// One warp's request, as an example of its instruction.
struct Sample {
  RequestType type;
  RequestCost cost;
  uint16_t warp;
  uint32_t mask;
  uint64_t block;
  std::array<uint64_t, kLanes> addresses;  ///< In a record, from the start of the allocation or of shared memory.

  /// The best example wastes most, and then has most lanes. 0 for none.
  static uint32_t rank_of(RequestCost cost, unsigned lanes) {
    return lanes ? (cost.units - cost.ideal) * 64 + lanes : 0;
  }
  uint32_t rank() const { return rank_of(cost, __builtin_popcount(mask)); }
  /// Ties go to the lowest block, so that the choice does not depend on the workers' timing.
  bool beats(const Sample& other) const { return rank() != other.rank() ? rank() > other.rank() : block < other.block; }
};

struct SampleRecord {
  static constexpr Tag kTag = Tag::Sample;
  uint32_t launch;
  uint32_t site;
  SourceLine line;
  Sample sample;
};

struct StreamRecord {
  static constexpr Tag kTag = Tag::Stream;
  enum class Kind : uint32_t { Legacy, Blocking, NonBlocking } kind;
  uint32_t device;
};

enum class Call : uint32_t {
  // Work, numbered from 0 in the order of the calls.
  Kernel,
  CopyToDevice,
  CopyToHost,
  CopyOnDevice,
  Fill,
  Library,
  HostFunction,
  // Order.
  RecordEvent,
  AwaitEvent,
  SynchronizeEvent,
  SynchronizeStream,
  SynchronizeDevice,  ///< `subject` is the device.
  TooMany,            ///< Later calls are not recorded.
};

struct CallRecord {
  static constexpr Tag kTag = Tag::Call;
  Call call;
  uint32_t stream;
  uint64_t subject;  ///< Bytes, or what tells an event from others.
  uint64_t is_pageable;

  bool is_work() const { return call <= Call::HostFunction; }
};

inline constexpr uint32_t kNoLaunch = ~0U;

struct DoneRecord {
  static constexpr Tag kTag = Tag::Done;
  uint32_t work;
  uint32_t launch;
  int64_t start_nanoseconds, end_nanoseconds;
};

struct RecordHeader {
  uint32_t tag;
  uint32_t bytes;  ///< Of the struct and the text together.
};

template <class Record>
void append_record(std::string& out, const Record& record, std::string_view text = {}) {
  static_assert(std::is_trivially_copyable_v<Record>);
  RecordHeader header{uint32_t(Record::kTag), uint32_t(sizeof record + text.size())};
  out.append(reinterpret_cast<const char*>(&header), sizeof header);
  out.append(reinterpret_cast<const char*>(&record), sizeof record).append(text);
}

}  // namespace heddle::profile
