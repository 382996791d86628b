#include "profile/report/profile.h"

#include <algorithm>
#include <set>
#include <sstream>

#include "profile/report/estimates.h"
#include "support/demangle.h"
#include "support/files.h"

namespace heddle::profile {
namespace {

namespace fs = std::filesystem;

std::string plain_name(const std::string& symbol) {
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  std::string name = short_function_name(symbol);
  for (size_t at = 0; (at = name.find(kAnonymous)) != std::string::npos;) name.erase(at, kAnonymous.size());
  return name;
}

std::string shortened(const fs::path& path) {
  std::error_code error;
  fs::path relative = path.lexically_normal().lexically_relative(fs::current_path(error));
  return relative.empty() || *relative.begin() == ".." ? path.lexically_normal() : relative;
}

/// Adds one process's records to the profile, turning its numbers into the profile's.
class Reader {
 public:
  explicit Reader(Profile& profile) : profile_(profile), process_(profile.processes.emplace_back()) {}

  bool read(std::string_view bytes) {
    for (RecordHeader header; bytes.size() >= sizeof header; bytes.remove_prefix(sizeof header + header.bytes)) {
      bytes.copy(reinterpret_cast<char*>(&header), sizeof header);
      if (header.bytes > bytes.size() - sizeof header) break;
      if (!dispatch<KernelRecord, FileRecord, LaunchRecord, ExplanationRecord, RunsRecord, LineRecord, SampleRecord,
                    StreamRecord, CallRecord, DoneRecord, ModelRecord, UsageRecord, CallerRecord, BanksRecord>(
              Tag(header.tag), bytes.substr(sizeof header, header.bytes)))
        return false;
    }
    return true;
  }

 private:
  struct OwnKernel {
    uint32_t index;
    std::map<uint32_t, uint32_t> files;
  };
  struct OwnLaunch {
    uint32_t index, kernel;
  };

  template <class Record, class... Others>
  bool dispatch(Tag tag, std::string_view bytes) {
    // Release 0.1.0 has fewer counters.
    constexpr size_t kLeast =
        sizeof(Record) - (Record::kTag == Tag::Line ? sizeof(Counters) - offsetof(Counters, bulk_copies) : 0);
    if (Record record{}; tag == Record::kTag && bytes.size() >= kLeast) {
      bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&record), sizeof record));
      if constexpr (requires { record.launch; })
        if (record.launch >= launches_.size() && (tag != Tag::Done || record.launch != kNoLaunch)) return false;
      return add(record, std::string(bytes));
    }
    if constexpr (sizeof...(Others) > 0) return dispatch<Others...>(tag, bytes);
    return false;
  }

  uint32_t file_index(const std::string& path) {
    auto [known, is_new] = file_indices_.try_emplace(path);
    if (!is_new) return known->second;
    std::string name = shortened(path);
    known->second = std::ranges::find(profile_.files, name) - profile_.files.begin();
    if (known->second == profile_.files.size()) profile_.files.push_back(name);
    return known->second;
  }

  Launch& launch(uint64_t own) { return profile_.launches[launches_[own].index]; }
  SourceLine line_in(uint64_t launch, SourceLine line) {
    return line.line ? SourceLine{kernels_[launches_[launch].kernel].files[line.file], line.line} : SourceLine{};
  }

  bool add(const KernelRecord& record, const std::string& symbol) {
    // Processes of one program share their kernels. Within a process, equal symbols are of different modules.
    uint32_t index = 0;
    while (index < profile_.kernels.size() && (profile_.kernels[index].symbol != symbol || taken_.contains(index)))
      ++index;
    if (index == profile_.kernels.size())
      profile_.kernels.push_back({{}, plain_name(symbol), symbol, record.registers, record.static_shared_bytes});
    taken_.insert(index);
    kernels_.push_back({index});
    return true;
  }

  bool add(const FileRecord& record, const std::string& path) {
    if (!kernels_.empty()) kernels_.back().files[record.file] = file_index(path);
    return !kernels_.empty();
  }

  bool add(const LaunchRecord& record, const std::string&) {
    if (record.kernel >= kernels_.size() || record.shape.threads_per_block() == 0) return false;
    launches_.push_back({uint32_t(profile_.launches.size()), record.kernel});
    profile_.launches.push_back({{}, kernels_[record.kernel].index, record.shape, record.shapes_vary != 0});
    return true;
  }

  bool add(const ExplanationRecord& record, const std::string& text) {
    CpuSchedule schedule;
    std::istringstream words(text);
    if (words >> schedule.scheduler >> std::ws; schedule.scheduler != "simd") {
      std::getline(words, schedule.reason);
    } else {
      words >> schedule.lanes;
      schedule.reason =
          schedule.lanes > 1 ? "its threads can run in lockstep" : "single lanes were judged cheaper than vectors";
      uint32_t line = 0;
      for (std::string kind, path; words >> kind >> line && words.ignore() && std::getline(words, path);)
        schedule.gathers.push_back({{file_index(path), line}, kind.starts_with("scatter"), kind.ends_with('?')});
      std::ranges::sort(schedule.gathers, {}, &CpuSchedule::Gather::line);
    }
    const Launch& explained = launch(record.launch);
    profile_.kernels[explained.kernel].schedules.try_emplace(explained.shape.block, schedule);
    return true;
  }

  bool add(const RunsRecord& record, const std::string&) {
    launch(record.launch).runs += record.runs;
    launch(record.launch).faults += record.faults;
    return true;
  }

  bool add(const LineRecord& record, const std::string&) {
    launch(record.launch).lines[line_in(record.launch, record.line)].add(record.counters);
    launch(record.launch).total.add(record.counters);
    return true;
  }

  bool add(const ModelRecord& record, const std::string&) {
    ModelRecord& sum = launch(record.launch).modelled;
    sum.runs += record.runs;
    sum.blocks += record.blocks;
    sum.counted_blocks += record.counted_blocks;
    sum.imbalance.add(record.imbalance);
    return record.blocks > 0;
  }

  bool add(const UsageRecord& record, const std::string&) {
    launch(record.launch).usage[line_in(record.launch, record.line)].add(record.usage);
    return true;
  }

  bool add(const CallerRecord& record, const std::string& path) {
    launch(record.launch).caller = {file_index(path), record.line};
    return true;
  }

  bool add(const BanksRecord& record, const std::string&) {
    launch(record.launch).shared_loads.add(record.loads);
    launch(record.launch).shared_stores.add(record.stores);
    return true;
  }

  bool add(SampleRecord record, const std::string&) {
    record.line = line_in(record.launch, record.line);
    record.launch = launches_[record.launch].index;
    profile_.launches[record.launch].add(record);
    return true;
  }

  bool add(const StreamRecord& record, const std::string&) {
    process_.streams.push_back(record);
    return true;
  }

  bool add(const CallRecord& record, const std::string&) {
    process_.calls.push_back(record);
    bool has_no_stream =
        record.call == Call::SynchronizeEvent || record.call == Call::SynchronizeDevice || record.call == Call::TooMany;
    return has_no_stream || (record.call < Call::TooMany && record.stream < process_.streams.size());
  }

  bool add(DoneRecord record, const std::string&) {
    if (record.launch != kNoLaunch) record.launch = launches_[record.launch].index;
    process_.done[record.work] = record;
    return true;
  }

  Profile& profile_;
  Process& process_;
  std::vector<OwnKernel> kernels_;
  std::vector<OwnLaunch> launches_;
  std::set<uint32_t> taken_;
  std::map<std::string, uint32_t> file_indices_;
};

}  // namespace

void Activity::add(const Activity& other) {
  runs += other.runs;
  faults += other.faults;
  total.add(other.total);
  microseconds += other.microseconds;
  for (const auto& [line, time] : other.line_microseconds) line_microseconds[line] += time;
  for (const auto& [line, counters] : other.lines) lines[line].add(counters);
  for (const auto& [site, sample] : other.samples) add(sample);
}

void Activity::add(const SampleRecord& sample) {
  SampleRecord& kept = samples.try_emplace(sample.site, sample).first->second;
  if (sample.sample.beats(kept.sample)) kept = sample;
}

bool Kernel::is_called(std::string_view wanted) const {
  std::string_view bare = std::string_view(name).substr(0, name.find('<'));
  return wanted == name || wanted == symbol || wanted == bare || bare.ends_with("::" + std::string(wanted));
}

Occupancy Profile::occupancy(const Launch& launch, uint32_t threads) const {
  const Kernel& kernel = kernels[launch.kernel];
  return occupancy_of(gpu, threads ? threads : launch.shape.threads_per_block(), kernel.registers,
                      uint64_t{kernel.static_shared_bytes} + launch.shape.dynamic_shared_bytes);
}

const CpuSchedule& Profile::schedule(const Launch& launch) const {
  static const CpuSchedule unknown{"unknown", "the launch did not start"};
  auto found = kernels[launch.kernel].schedules.find(launch.shape.block);
  return found == kernels[launch.kernel].schedules.end() ? unknown : found->second;
}

std::string Profile::place(SourceLine line) const {
  return line.line ? files[line.file] + ":" + std::to_string(line.line) : "a line that is not known";
}

Result<Profile> read_profile(const fs::path& folder, const Gpu& gpu) {
  Profile profile{.gpu = gpu};
  std::error_code error;
  for (const fs::path& path : std::set<fs::path>(fs::directory_iterator(folder, error), fs::directory_iterator())) {
    HEDDLE_ASSIGN(std::string bytes, read_file(path));
    if (bytes.size() < kRecordingHeader.size()) continue;
    if (!bytes.starts_with(kRecordingHeader) && !bytes.starts_with(kFirstRecordingHeader))
      return Status::error("the program was built by another release of Heddle; rebuild it with `--profile-kernels`");
    if (!Reader(profile).read(std::string_view(bytes).substr(kRecordingHeader.size())))
      return Status::error(
          "the program's recording is damaged; if it writes through wild pointers, try `heddle check`");
  }
  return profile;
}

void sum_up(Profile& profile) {
  auto weight = [&](uint32_t index) {
    const Launch& launch = profile.launches[index];
    return std::pair(launch.microseconds, Demand(profile.gpu, launch.total).sum());
  };
  for (uint32_t index = 0; index < profile.launches.size(); ++index) {
    Launch& launch = profile.launches[index];
    estimate_launch(profile, launch);
    if (launch.is_left_out) continue;
    Kernel& kernel = profile.kernels[launch.kernel];
    if (kernel.launches.empty() || weight(index) > weight(kernel.heaviest_launch)) kernel.heaviest_launch = index;
    kernel.launches.push_back(index);
    kernel.add(launch);
  }
}

}  // namespace heddle::profile
