// A finding needs a clear excess over the ideal. Its advice comes from the addresses of the line's worst request.
#include "profile/report/findings.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "profile/report/estimates.h"
#include "profile/report/text.h"

namespace heddle::profile {
namespace {

constexpr double kClearExcess = 1.5, kLowOccupancy = 0.4;
constexpr double kLeastShare = 0.02;  ///< Of a kernel's demand, for waste to be worth a word.
constexpr double kLeastGain = 0.05;   ///< Or else of its time.
constexpr int64_t kLargestRecord = 64;

/// The bytes from one active lane to the next, if most of them agree.
std::optional<int64_t> usual_stride(const Sample& sample) {
  std::map<int64_t, unsigned> votes;
  unsigned pairs = 0;
  for (unsigned lane = 0, previous = kLanes; lane < kLanes; ++lane) {
    if (!(sample.mask >> lane & 1)) continue;
    if (unsigned before = std::exchange(previous, lane); before != kLanes) {
      ++votes[std::abs(int64_t(sample.addresses[lane] - sample.addresses[before])) / (lane - before)];
      ++pairs;
    }
  }
  for (auto [stride, count] : votes)
    if (2 * count > pairs) return stride;
  return std::nullopt;
}

std::string coalescing_help(const Sample& sample) {
  std::optional<int64_t> stride = usual_stride(sample);
  if (!stride)
    return "the lanes' addresses are scattered; sort or regroup the data so that neighbouring threads use neighbouring "
           "elements";
  if (*stride <= sample.type.bytes)
    return "neighbouring lanes are adjacent, but in runs that fill their 32-byte sectors only in part; start each row "
           "on a multiple of 32 bytes, make `blockDim.x` 32, or keep the active lanes together";
  std::string apart = "neighbouring lanes are " + grouped(*stride) + " bytes apart";
  if (*stride <= kLargestRecord)
    return apart + " and use " + std::to_string(sample.type.bytes) +
           "; give each field an array of its own, move whole aligned vectors such as `float4`, or let threads take "
           "turns element by element";
  return apart +
         ", as when `threadIdx.x` picks the row; let it pick the column, or pass the data through a `__shared__` tile";
}

std::string bank_help(const Sample& sample) {
  std::optional<int64_t> stride = usual_stride(sample);
  if (!stride || *stride <= sample.type.bytes)
    return "several lanes want different words of one bank; lay the array out so that a warp's 32 words differ modulo "
           "32";
  return "neighbouring lanes are " + grouped(*stride) + " bytes apart, so they meet in the same banks; " +
         (*stride >= kLargestRecord ? "pad each row by one element, as in `tile[32][33]`"
                                    : "index with consecutive elements, or with an odd stride");
}

Remedy fewer_instructions(double kept) {
  return reduce({}, {Part::Issue, Part::Fp32, Part::Integer, Part::Fp64, Part::Special, Part::Chain}, kept);
}

class Finder {
 public:
  Finder(const Profile& profile, uint32_t kernel, std::vector<Finding>& findings)
      : profile_(profile), index_(kernel), kernel_(profile.kernels[kernel]), findings_(findings) {}

  void run() {
    for (const auto& [line, c] : kernel_.lines) {
      line_ = line;
      sectors(Operation::Load, c.global_load_requests, c.global_load_sectors, c.global_load_sectors_ideal);
      sectors(Operation::Store, c.global_store_requests, c.global_store_sectors, c.global_store_sectors_ideal);
      bank_conflicts(c);
      atomics(c);
      other_memory(c);
      divergence(c);
      double_precision(c);
    }
    line_ = {};
    launch_shape();
  }

 private:
  void add(std::string_view kind, std::string what, std::string help, const Remedy& remedy, const Counters& wasted,
           double share = 1) {
    double waste = Demand(profile_.gpu, wasted).sum() * share;
    double gain = microseconds_saved(profile_, kernel_, remedy);
    if (line_.line == 0 || waste >= kLeastShare * Demand(profile_.gpu, kernel_.total).sum() ||
        gain > kLeastGain * kernel_.microseconds)
      findings_.push_back({kind, index_, line_, std::move(what), std::move(help), waste, gain});
  }

  /// The same bytes in whole sectors. DRAM keeps what the line does use.
  Remedy coalesce(SourceLine line, uint64_t excess) const {
    double kept = 1 - ratio(excess, kernel_.lines.at(line).global_sectors());
    return [=](const Launch& launch, Workload& work) {
      reduce(line, {Part::L1, Part::Link, Part::L2, Part::Chain}, kept)(launch, work);
      if (!launch.usage.contains(line)) return;
      const Usage& own = launch.usage.at(line);
      const Counters& c = launch.lines.at(line);
      double used = ratio(c.global_load_bytes + c.global_store_bytes, launch.runs) * double(launch.modelled.runs);
      if (double moved = own[Part::DramReads] + own[Part::DramWrites]; moved > used)
        reduce(line, {Part::Dram}, used / moved)(launch, work);
    };
  }

  const Sample* worst_sample(auto is_wanted) const {
    const Sample* worst = nullptr;
    for (const auto& [site, record] : kernel_.samples)
      if (record.line == line_ && is_wanted(record.sample.type) && (!worst || record.sample.beats(*worst)))
        worst = &record.sample;
    return worst;
  }

  void sectors(Operation operation, uint64_t requests, uint64_t sectors, uint64_t ideal) {
    if (ratio(sectors, ideal) < kClearExcess) return;
    const Sample* sample =
        worst_sample([&](RequestType type) { return type.memory == Memory::Global && type.operation == operation; });
    if (!sample) return;
    bool is_load = operation == Operation::Load;
    add(is_load ? "uncoalesced-load" : "uncoalesced-store",
        std::string(is_load ? "loads" : "stores") + " touch " + decimal(ratio(sectors, requests)) +
            " sectors per request where " + decimal(ratio(ideal, requests)) + " would do",
        coalescing_help(*sample), coalesce(line_, sectors - ideal), {.global_load_sectors = sectors - ideal});
  }

  void bank_conflicts(const Counters& c) {
    if (ratio(c.shared_wavefronts, c.shared_wavefronts_ideal) < kClearExcess) return;
    const Sample* sample = worst_sample([](RequestType type) { return type.memory == Memory::Shared; });
    if (!sample || sample->cost.collisions > 0) return;
    add("bank-conflict",
        "shared memory takes " + decimal(ratio(c.shared_wavefronts, c.shared_requests)) +
            " wavefronts per request where " + decimal(ratio(c.shared_wavefronts_ideal, c.shared_requests)) +
            " would do",
        bank_help(*sample),
        reduce(line_, {Part::Shared, Part::Chain}, ratio(c.shared_wavefronts_ideal, c.shared_wavefronts)),
        {.shared_wavefronts = c.shared_wavefronts - c.shared_wavefronts_ideal});
  }

  void atomics(const Counters& c) {
    double share = ratio(c.global_atomic_collisions + c.shared_atomic_collisions, c.atomics);
    if (share < 0.5) return;
    add("atomic-contention", percent(share) + " of the atomics go to the same address as another lane's",
        c.global_atomic_collisions
            ? "combine the values within the warp or in shared memory first, and let one thread do the atomic"
            : "combine the values within the warp first, or give each warp counters of its own",
        reduce(line_, {Part::Atomics, Part::SharedAtomics, Part::Link, Part::Issue, Part::Chain}, 1 - share),
        {.shared_wavefronts = c.shared_atomic_collisions, .global_atomic_collisions = c.global_atomic_collisions});
  }

  void other_memory(const Counters& c) {
    if (double addresses = ratio(c.constant_addresses, c.constant_requests); addresses >= 2)
      add("constant-divergence",
          "a warp reads " + decimal(addresses) + " different constant addresses, one after another",
          "constant memory suits values that the whole warp shares; keep a table that lanes index in shared or global "
          "memory",
          reduce(line_, {Part::L1, Part::Chain}, 1 / addresses),
          {.constant_addresses = c.constant_addresses - c.constant_requests});
    if (c.local_load_requests)
      add("local-memory", counted(c.local_load_requests, "request") + " read local memory",
          "an array stays in registers only if every index is known when compiling; unroll the loop, or use shared "
          "memory",
          reduce(line_, {Part::L1, Part::Link, Part::L2, Part::Chain}, 0),
          {.local_load_requests = c.local_load_requests, .local_store_requests = c.local_store_requests});
  }

  void divergence(const Counters& c) {
    const Counters& total = kernel_.total;
    const Launch& launch = profile_.launches[kernel_.heaviest_launch];
    double lanes = ratio(total.thread_instructions, total.warp_instructions);
    double idle = 1 - lanes / ratio(launch.shape.threads_per_block(), profile_.occupancy(launch).warps_per_block);
    if (c.divergent_branches == 0 || idle < 0.25) return;
    add("divergence",
        grouped(c.divergent_branches) + " of " + counted(c.branches, "branch") +
            " here split a warp, and the kernel averages " + decimal(lanes) + " active lanes of 32",
        "a warp runs every path that any lane takes; give neighbouring threads the same path and similar amounts of "
        "work",
        fewer_instructions(1 - idle * ratio(c.divergent_branches, total.divergent_branches)),
        {.warp_instructions = total.warp_instructions}, idle * ratio(c.divergent_branches, total.divergent_branches));
  }

  void double_precision(const Counters& c) {
    double slowdown = profile_.gpu.fp32 / profile_.gpu.fp64;
    if (slowdown < 8 || c.flops_fp64 == 0) return;
    add("double-precision",
        counted(c.flops_fp64, "FLOP") + " in `double`, which the " + std::string(profile_.gpu.name) + " runs at 1/" +
            std::to_string(std::lround(slowdown)) + " of the speed of `float`",
        "if `float` is precise enough, use it, and write constants as `0.5f`", reduce(line_, {Part::Fp64}, 0),
        {.flops_fp64 = c.flops_fp64});
  }

  std::string occupancy_help(const Launch& launch) const {
    std::string_view resource = profile_.occupancy(launch).limited_by().back();
    if (resource == "shared_memory")
      return "a block takes " + counted(kernel_.static_shared_bytes + launch.shape.dynamic_shared_bytes, "byte") +
             " of shared memory; use smaller tiles, or more threads for each";
    if (resource == "registers")
      return "a thread takes " + std::string(kernel_.registers_are_given ? "" : "an estimated ") +
             counted(kernel_.registers, "register") + "; use `__launch_bounds__`, smaller blocks or fewer live values";
    return "an SM holds only " + counted(profile_.gpu.blocks_per_sm, "block") + "; use 128 to 256 threads in each";
  }

  void launch_shape() {
    std::string gpu(profile_.gpu.name);
    for (uint32_t index : kernel_.launches) {
      const Launch& launch = profile_.launches[index];
      if (profile_.occupancy(launch).blocks_per_sm > 0) continue;
      add("does-not-fit",
          "a block of " + counted(launch.shape.threads_per_block(), "thread") + " does not fit on an SM of the " + gpu +
              ", so the launch would fail",
          occupancy_help(launch), reduce({}, {}, 1), {});
      findings_.back().waste = INFINITY;
      return;
    }
    const Launch& launch = profile_.launches[kernel_.heaviest_launch];
    Occupancy occupancy = profile_.occupancy(launch);
    uint32_t threads = launch.shape.threads_per_block(), lanes = occupancy.warps_per_block * kLanes;
    if (occupancy.fraction < kLowOccupancy &&
        launch.shape.blocks() > uint64_t{occupancy.blocks_per_sm} * profile_.gpu.sms)
      add(
          "low-occupancy",
          "an SM of the " + gpu + " holds only " + percent(occupancy.fraction) + " of the warps that it could",
          occupancy_help(launch), [](const Launch&, Workload& work) { work.blocks_per_sm *= 2; }, launch.total,
          kLowOccupancy - occupancy.fraction);
    if (ratio(occupancy.idle_lanes, lanes) >= 0.1 && launch.shape.blocks() * threads > kLanes)
      add("partial-warp",
          "a block of " + counted(threads, "thread") + " takes the " + std::to_string(lanes) + " lanes of " +
              counted(occupancy.warps_per_block, "warp"),
          "make the threads in a block a multiple of 32", fewer_instructions(ratio(threads, lanes)),
          {.warp_instructions = launch.total.warp_instructions}, ratio(occupancy.idle_lanes, lanes));
  }

  const Profile& profile_;
  uint32_t index_;
  const Kernel& kernel_;
  std::vector<Finding>& findings_;
  SourceLine line_;
};

}  // namespace

std::vector<Finding> find_waste(const Profile& profile) {
  std::vector<Finding> findings;
  for (uint32_t kernel = 0; kernel < profile.kernels.size(); ++kernel) {
    if (profile.kernels[kernel].runs == 0) continue;
    Finder(profile, kernel, findings).run();
    find_bottlenecks(profile, kernel, findings);
  }
  std::ranges::sort(findings, std::greater(), [](const Finding& finding) {
    return std::tuple(std::isinf(finding.waste), finding.gain, finding.waste);
  });
  return findings;
}

}  // namespace heddle::profile
