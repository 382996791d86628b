// The counts of requests, sectors and wavefronts are exact. The caches' simulations give only shares of them, for each
// instruction. An instruction that the sampled blocks never ran is taken to miss.
#include <cmath>

#include "profile/estimate/observations.h"
#include "profile/estimate/warp_path.h"

namespace heddle::profile {
namespace {

double share(double part, double whole) { return whole > 0 ? std::min(part / whole, 1.0) : 1; }

class Accountant {
 public:
  Accountant(const KernelModel& kernel, const Observations& seen, const RunFacts& run)
      : kernel_(kernel),
        rates_(kernel.rates),
        seen_(seen),
        run_(run),
        scale_(double(run.blocks) / double(seen.blocks)),
        timings_(seen.requests.size()) {}

  RunUsage account() {
    for (size_t site = 0; site < seen_.warps.size(); ++site)
      if (seen_.warps[site])
        for (const auto& [line, usage] : kernel_.block_usage[site])
          result_.lines[line].add(usage, scale_ * double(seen_.warps[site]));
    for (auto [side, chooser] : kernel_.predicated)
      for (const auto& [line, usage] : kernel_.idle_usage[side])
        if (seen_.warps[side] > 0 && seen_.warps[chooser] > seen_.warps[side])
          result_.lines[line].add(usage, scale_ * double(seen_.warps[chooser] - seen_.warps[side]));
    add_accesses();
    add_paths();
    return std::move(result_);
  }

 private:
  void add_accesses() {
    std::span<const AccessSite> sites = kernel_.sites.accesses;
    std::vector<const BlockTrace*> traces;
    traces.reserve(seen_.traces.size());
    for (const auto& [block, trace] : seen_.traces) traces.push_back(&trace);
    constexpr double kLeastL1 = 16 * 1024;
    double l1_bytes = std::max(rates_.l1_bytes - double(run_.resident * run_.shared_bytes), kLeastL1);
    std::vector<FirstLevelCounts> first = simulate_first_level(traces, run_.resident, l1_bytes, sites);
    std::vector<SecondLevelCounts> second = seen_.lines.simulate(rates_, 1 / scale_, sites);
    limit_to_footprint(second);

    for (size_t site = 0; site < sites.size(); ++site) {
      if (seen_.requests[site].count == 0) continue;
      const AccessSite& access = sites[site];
      Usage usage;
      timings_[site] = access.is_bulk ? bulk_copy(access, seen_.requests[site], second[site], usage)
                       : access.type.memory == Memory::Global
                           ? global_access(access, seen_.requests[site], first[site], second[site], usage)
                           : access_on_sm(access, seen_.requests[site], usage);
      result_.lines[access.line].add(usage, scale_ * double(seen_.requests[site].count));
    }
    add_busiest_line();
  }

  /// Blocks that are far apart in a sample seem to share nothing, but data that fits in L2 is fetched only once.
  void limit_to_footprint(std::vector<SecondLevelCounts>& counts) const {
    double read = 0;
    for (const SecondLevelCounts& site : counts) read += site.read_bytes;
    if (run_.footprint_bytes == 0 || run_.footprint_bytes > rates_.l2_bytes) return;
    for (SecondLevelCounts& site : counts)
      for (double* count : {&site.read_bytes, &site.dram_lines, &site.waits})
        *count *= share(run_.footprint_bytes, read);
  }

  /// `usage` is that of one request.
  AccessTiming access_on_sm(const AccessSite& site, const Observations::Requests& requests, Usage& usage) const {
    double units = double(requests.units) / double(requests.count), instructions = site.instructions;
    double latency = kSharedLatency, cycles = units, turns = double(requests.turns) / double(requests.count);
    if (site.type.memory == Memory::Local) {
      cycles = local_access(site, usage);
      latency = kL1Latency;
    } else if (site.type.memory == Memory::Constant) {
      if (site.is_operand) return {};
      usage[Part::L1] = cycles = units * kConstantCycles;
      latency = kConstantLatency;
    } else if (site.type.is_atomic() && site.adds_floats) {
      constexpr double kInstructionsOfATry = 5;
      usage[Part::SharedAtomics] = (turns + 1) * kSharedRetryCycles;
      instructions = kInstructionsOfATry * (turns + 1);
      cycles = turns * (2 * kSharedLatency + kBranchLatency);
    } else if (site.type.is_atomic()) {
      usage[Part::SharedAtomics] = cycles = std::max(turns, kLeastSharedAtomicCycles);
    } else {
      usage[Part::Shared] = units;
    }
    double to_peers = double(requests.to_peers) / double(requests.count);
    usage[Part::Link] += to_peers * units * kPeerCycles;
    latency += to_peers * (kPeerLatency - kSharedLatency);
    usage[Part::Issue] = instructions / models::kSchedulersPerSm;
    return {float(std::max(cycles, kRequestCycles * site.instructions)), float(latency + cycles)};
  }

  /// A word of all lanes' arrays is one line, and stores go through to L2. Events do not tell where a lane's array
  /// starts, so an index that differs among lanes is taken to pick 16 words. Gives the cycles in L1.
  double local_access(const AccessSite& site, Usage& usage) const {
    constexpr double kScatteredLines = 16, kScatteredSectors = 24;
    double words = std::max(site.type.bytes / kBankBytes, 1U);
    double lines = site.is_uniform ? words : kScatteredLines, sectors = site.is_uniform ? 4 * words : kScatteredSectors;
    if (site.type.operation == Operation::Store) write_to_l2(sectors, site.is_uniform ? 0 : lines, usage);
    return usage[Part::L1] = std::max({words, lines / kLinesInACycle, kLeastL1Cycles});
  }

  void write_to_l2(double sectors, double lines_with_gaps, Usage& usage) const {
    usage[Part::L2Writes] = sectors * kSectorBytes;
    usage[Part::Link] = (sectors + lines_with_gaps) * kLinkPacketCycles;
    usage[Part::L2] = (sectors + lines_with_gaps) / kL2PacketsPerSm / rates_.sms;
  }

  void read_from_l2(double sectors, double lines, Usage& usage) const {
    usage[Part::L2Reads] = sectors * kSectorBytes;
    usage[Part::Link] = std::max(sectors * kLinkReadCycles, lines * kLinkLineCycles);
    usage[Part::L2] = std::max(sectors / kL2SectorsPerSm, lines / kL2LinesPerSm) / rates_.sms;
  }

  void use_dram(const SecondLevelCounts& second, double requests, Usage& usage) const {
    double all = scale_ * requests;
    usage[Part::DramReads] = second.read_bytes / all;
    usage[Part::DramWrites] = second.written_bytes / all;
    usage[Part::Dram] = std::max(second.read_bytes + second.written_bytes, second.dram_lines * kDramLineBytes) /
                        rates_.dram_bytes / all;
  }

  /// The block that asks for a multicast stands for those that get it, since each of them does likewise.
  AccessTiming bulk_copy(const AccessSite& site, const Observations::Requests& copies, const SecondLevelCounts& second,
                         Usage& usage) const {
    auto each = [&](uint64_t sum) { return double(sum) / double(copies.count); };
    bool is_load = site.type.operation == Operation::Load;
    is_load ? read_from_l2(each(copies.units), each(copies.lines), usage) : write_to_l2(each(copies.units), 0, usage);
    use_dram(second, double(copies.count), usage);
    usage[Part::Issue] = 1.0 / models::kSchedulersPerSm;
    usage[Part::Shared] = each(copies.delivered_bytes) / (kBanks * kBankBytes);
    usage[Part::Link] = std::max(usage[Part::Link], each(copies.delivered_bytes) / kSectorBytes * kLinkReadCycles);
    auto exposed = float(is_load ? each(copies.unbuffered) : 0);
    return {float(kRequestCycles), exposed * float(kL1Latency + usage[Part::Link]), exposed,
            exposed * float(share(second.waits, second.touches))};
  }

  AccessTiming global_access(const AccessSite& site, const Observations::Requests& requests, FirstLevelCounts first,
                             const SecondLevelCounts& second, Usage& usage) const {
    double count = double(requests.count), sectors = double(requests.units) / count;
    if (first.requests == 0) {
      double lines = std::ceil(sectors / 4);
      first = {1, sectors, lines, lines, sectors, lines, 1};
    }
    double per_request = sectors / first.sectors;
    double missed = first.missed_sectors * per_request, missed_lines = first.missed_lines * per_request;
    usage[Part::Issue] = site.instructions / models::kSchedulersPerSm;
    usage[Part::L1] =
        std::max({first.wavefronts * per_request, first.lines * per_request / kLinesInACycle, kLeastL1Cycles});

    if (site.type.is_atomic()) {
      double turns = double(requests.turns) / count;
      write_to_l2(turns, 0, usage);
      usage[Part::L2] = 0;
      usage[Part::Atomics] = turns / kAtomicTurnsPerSm / rates_.sms;
    } else if (site.type.operation == Operation::Store) {
      write_to_l2(missed, requests.ideal < requests.units ? missed_lines : 0, usage);
    } else {
      read_from_l2(missed, missed_lines, usage);
    }

    use_dram(second, count, usage);

    AccessTiming timing{float(std::max(usage[Part::L1], kRequestCycles)), float(kL1Latency + usage[Part::L1])};
    if (site.type.operation == Operation::Store) return timing;
    if (site.type.is_atomic()) timing.latency += kAtomicDelay;
    timing.l1_misses = float(first.waits / first.requests);
    double lines_of_a_miss = std::max(first.missed_lines / std::max(first.waits, 1.0), 1.0);
    timing.l2_misses = timing.l1_misses * float(1 - std::pow(1 - share(second.waits, second.touches), lines_of_a_miss));
    // With few warps an epoch is long, but no warp waits twice for one fetch.
    double fetches = usage[Part::DramReads] / (2 * kSectorBytes);
    timing.l2_misses = std::min(timing.l2_misses, float(fetches * double(run_.running_warps)));
    return timing;
  }

  /// Updates of one place take turns, however many SMs make them.
  void add_busiest_line() {
    double counted = 0;
    for (const auto& [line, usage] : result_.lines) counted += usage[Part::Atomics];
    double serial = scale_ * seen_.atomics.busiest_cycles();
    if (serial > counted && counted > 0)
      for (auto& [line, usage] : result_.lines) usage[Part::Atomics] *= serial / counted;
  }

  void add_paths() {
    std::vector<double> runs(seen_.slowest_warps.begin(), seen_.slowest_warps.end());
    std::vector<BlockPath> paths = warp_path(kernel_, runs, timings_);
    double instructions = 0, path = 0;
    for (size_t site = 0; site < runs.size(); ++site) {
      instructions += double(seen_.warps[site]) * kernel_.instructions[site];
      path += runs[site] * kernel_.instructions[site];
      for (const auto& [line, cycles] : paths[site].lines) {
        result_.lines[line][Part::Chain] += scale_ * runs[site] * cycles.chain;
        result_.lines[line][Part::Waiting] += scale_ * runs[site] * cycles.waiting;
      }
    }
    auto blocks = double(seen_.blocks);
    if (path == 0) return;
    double mean = instructions / blocks, variance = std::max(seen_.squared_instructions / blocks - mean * mean, 0.0);
    result_.imbalance = {seen_.most_instructions / mean, seen_.longest_path * blocks / path,
                         std::sqrt(variance) / mean};
  }

  const KernelModel& kernel_;
  const Rates& rates_;
  const Observations& seen_;
  const RunFacts& run_;
  double scale_;
  std::vector<AccessTiming> timings_;
  RunUsage result_;
};

}  // namespace

RunUsage usage_of(const KernelModel& kernel, const Observations& seen, const RunFacts& run) {
  return seen.blocks ? Accountant(kernel, seen, run).account() : RunUsage();
}

}  // namespace heddle::profile
