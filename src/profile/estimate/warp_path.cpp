// A warp issues in order, and stalls at the first instruction whose operands are not ready. The assembler orders a
// block so that this happens late: each instruction goes as early as its operands, the barriers and the stores that it
// may alias allow. So a block is sorted by those times, and then issued against a scoreboard:
//
//   a = x[i]; s += a; b = y[i]; s += b;     both loads, one wait, both sums
//   a = x[i]; z[i] = a; b = y[i]; ...       two waits, unless `y` is known to be read-only
//
// The scoreboard carries over from block to block, in an order that runs each loop twice and then skips the time of
// its other trips. That finds what a trip waits for from the one before, and what a long loop hides.
#include "profile/estimate/warp_path.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace heddle::profile {
namespace {

constexpr size_t kLoadsInFlight = 16;  ///< The assembler spends no more registers on hiding latency.
constexpr int kDeepestRepeat = 3;      ///< Each level of loops that is run twice doubles the work.

class Walker {
 public:
  Walker(const FunctionModel& function, std::span<const double> runs, std::span<const AccessTiming> accesses,
         std::span<BlockPath> paths)
      : function_(function),
        runs_(runs),
        accesses_(accesses),
        paths_(paths),
        values_(function.code.function.registers.size()),
        writers_(values_.size(), -1) {}

  void walk(std::span<const uint32_t> blocks, int within = -1, int depth = 0) {
    for (uint32_t block : blocks) {
      int inner = function_.loops.loop_of[block];
      if (runs_[block] == 0) continue;
      if (inner == within)
        issue({&block, 1}, 1);
      else if (const Loop& loop = function_.loops.loops[inner]; loop.parent == within && loop.blocks[0] == block)
        repeat(inner, depth);
    }
  }

 private:
  struct Value {
    double ready = 0;
    uint32_t load = 0;  ///< The step that it waits for, if `is_from_memory`.
    bool is_from_memory = false;
  };

  struct Instance {
    uint32_t step, block;
    float cycles, latency;
    bool is_from_memory;
    std::vector<uint32_t> after;  ///< The instances whose results it reads.
    Value earliest, result;       ///< `earliest` is from before the region.
    double start = 0;
  };

  void repeat(int index, int depth) {
    const Loop& loop = function_.loops.loops[index];
    double entries = 0;
    for (uint32_t block : function_.loops.order)
      if (std::ranges::count(function_.code.blocks[block].successors, loop.blocks[0]) &&
          !std::ranges::count(loop.blocks, block))
        entries = std::max(entries, runs_[block]);
    double trips = runs_[loop.blocks[0]] / std::max(entries, 1e-9), start = now_;
    // The assembler keeps a loop of four trips for counts that its longest does not fit.
    uint32_t copies = !loop.is_straight || trips < 4 ? 1 : trips < loop.unrolling ? 4 : loop.unrolling;
    int passes = trips >= 2 * copies && depth < kDeepestRepeat ? 2 : 1;
    for (int pass = 0; pass < passes; ++pass) {
      start = now_;
      copies > 1 ? issue(loop.blocks, copies) : walk(loop.blocks, index, depth + 1);
    }
    now_ += (now_ - start) * std::clamp(trips / copies - passes, 0.0, 1000.0);
  }

  /// `batch` of its trips' loads are in flight together.
  Instance instance_of(uint32_t step, uint32_t block, uint32_t batch) const {
    const MachineOperation& operation = function_.operations[step];
    Instance instance{step, block, operation.scheduler_cycles(), operation.latency, false};
    for (uint32_t site : function_.accesses[step]) {
      const AccessTiming& access = accesses_[site];
      if (!function_.is_merged[step]) instance.cycles += access.cycles;
      // A batch of loads waits for its slowest.
      auto any = [&](float share) { return std::min(1.F, share * float(batch)); };
      float missing =
          any(access.l1_misses) * (kL2Latency - kL1Latency) + any(access.l2_misses) * (kDramLatency - kL2Latency);
      missing *= 1 + kBatchDelay * float(std::bit_width(batch) - 1);
      instance.latency = std::max(instance.latency, access.latency + missing);
      instance.is_from_memory |= missing > 0;
    }
    return instance;
  }

  /// The instances, each with the time at which it could start if the warp could issue any number at once.
  std::vector<Instance> lay_out(std::span<const uint32_t> blocks, uint32_t copies) {
    std::vector<Instance> all;
    std::vector<double> loads;
    double fence = now_, latest = now_, stored[2] = {now_, now_};  // Elsewhere, and in shared memory.
    bool is_batched = copies > 1 && !keeps_loads_apart(blocks);
    for (uint32_t trip = 0; trip < copies * blocks.size(); ++trip) {
      uint32_t block = blocks[trip % blocks.size()];
      for (uint32_t index = function_.code.blocks[block].begin; index < function_.code.blocks[block].end; ++index) {
        const Step& step = function_.code.steps[index];
        Instance own = instance_of(index, block, is_batched ? copies : 1);
        own.start = step.form.effects.empty() && !reads_clock(step) ? now_ : fence;
        for (uint32_t read : step.reads) {
          if (int writer = writers_[read]; writer >= 0) {
            own.after.push_back(writer);
            own.start = std::max(own.start, all[writer].start + all[writer].latency);
          } else if (values_[read].ready > own.earliest.ready) {
            own.earliest = values_[read];
            own.start = std::max(own.start, own.earliest.ready);
          }
        }
        if (is_fence(step) || (step.ends_block() && copies == 1)) fence = own.start = std::max(own.start, latest);
        if (function_.operations[index].branches) fence = (own.start = std::max(own.start, fence)) + own.latency;
        if (!function_.accesses[index].empty()) order_access(step, own, stored, loads);
        latest = std::max(latest, own.start);
        for (uint32_t written : step.writes) writers_[written] = int(all.size());
        all.push_back(std::move(own));
      }
    }
    return all;
  }

  /// Whether it is a load whose next address comes from its result.
  bool feeds_itself(uint32_t load, std::span<const uint32_t> blocks) const {
    const Code& code = function_.code;
    if (function_.accesses[load].empty()) return false;
    std::set<uint32_t> derived(code.steps[load].writes.begin(), code.steps[load].writes.end());
    auto reads_derived = [&](const Step& step) {
      return std::ranges::any_of(step.reads, [&](uint32_t read) { return derived.contains(read); });
    };
    for (size_t known = 0; std::exchange(known, derived.size()) != derived.size();)
      for (uint32_t block : blocks)
        for (const Step& step : std::span(code.steps).first(code.blocks[block].end).subspan(code.blocks[block].begin))
          if (reads_derived(step)) derived.insert(step.writes.begin(), step.writes.end());
    return reads_derived(code.steps[load]);
  }

  bool keeps_loads_apart(std::span<const uint32_t> blocks) const {
    bool stores = false, may_alias = false;
    for (uint32_t block : blocks) {
      for (uint32_t index = function_.code.blocks[block].begin; index < function_.code.blocks[block].end; ++index) {
        if (function_.operations[index].branches || feeds_itself(index, blocks)) return true;
        for (const ptx::Effect& effect : function_.code.steps[index].form.effects) {
          if (effect.space != ptx::StateSpace::Global && effect.space != ptx::StateSpace::Generic) continue;
          stores |= effect.writes();
          may_alias |= effect.action == ptx::Action::Read && effect.caching != ptx::Caching::Invariant;
        }
      }
    }
    return stores && may_alias;
  }

  void order_access(const Step& step, Instance& own, double (&stored)[2], std::vector<double>& loads) const {
    const ptx::Effect& effect = step.form.effects[0];
    if (effect.is_asynchronous || is_bulk_copy(step) || effect.space == ptx::StateSpace::Constant) return;
    double& last_store = stored[effect.space == ptx::StateSpace::Shared];
    if (effect.caching != ptx::Caching::Invariant) own.start = std::max(own.start, last_store);
    if (effect.writes()) last_store = own.start;
    if (effect.writes() || !own.is_from_memory) return;
    if (loads.size() >= kLoadsInFlight) own.start = std::max(own.start, loads[loads.size() - kLoadsInFlight] + 1);
    loads.push_back(own.start + own.latency);
  }

  static bool is_fence(const Step& step) {
    return step.does(ptx::Action::Barrier) || step.does(ptx::Action::Fence) || step.does(ptx::Action::Call) ||
           step.does(ptx::Action::ClusterBarrier) || step.does(ptx::Action::Await) || reads_clock(step) ||
           awaits_copies(step);
  }
  /// A pipeline that leaves groups of copies in flight is taken to be deep enough.
  static bool awaits_copies(const Step& step) {
    if (std::ranges::count(step.form.effects, ptx::Action::Await, &ptx::Effect::action))
      return step.form.effects.back().group == ptx::Group::Copies && step.operand(0).value == 0;
    return step.does(ptx::Action::Read) && step.form.effects[0].extent == ptx::Extent::BarrierObject;
  }

  void issue(std::span<const uint32_t> blocks, uint32_t copies) {
    std::vector<Instance> all = lay_out(blocks, copies);
    std::vector<uint32_t> order(all.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](uint32_t index) { return std::pair(all[index].start, index); });
    for (uint32_t block : blocks) paths_[block] = {};
    for (uint32_t index : order) issue_one(all, all[index], 1.F / float(copies));
    for (const Instance& instance : all) {
      for (uint32_t written : function_.code.steps[instance.step].writes) {
        values_[written] = instance.result;
        writers_[written] = -1;
      }
    }
  }

  void issue_one(const std::vector<Instance>& all, Instance& own, float share) {
    const Step& step = function_.code.steps[own.step];
    Value awaited = own.earliest;
    for (uint32_t writer : own.after)
      if (all[writer].result.ready > awaited.ready) awaited = all[writer].result;
    // What is no instruction, such as a copy between registers, passes its operand on and waits for nothing.
    if (own.cycles == 0 && own.latency == 0 && !is_fence(step)) {
      own.result = awaited;
      return;
    }
    if (awaits_copies(step) && copied_.ready > awaited.ready) awaited = copied_;

    BlockPath& path = paths_[own.block];
    auto charge = [&](uint32_t at, float BlockPath::Cycles::* kind, double cycles) {
      path.total.*kind += float(cycles) * share;
      path.lines[function_.lines[at]].*kind += float(cycles) * share;
      now_ += cycles;
    };
    double stall = std::max(awaited.ready - now_, 0.0);
    awaited.is_from_memory ? charge(awaited.load, &BlockPath::Cycles::waiting, stall)
                           : charge(own.step, &BlockPath::Cycles::chain, stall);
    own.result = {now_ + own.latency, own.step, own.is_from_memory};
    bool copies = is_bulk_copy(step) || (step.does(ptx::Action::Read) && step.form.effects[0].is_asynchronous);
    if (copies && own.is_from_memory && own.result.ready > copied_.ready) copied_ = own.result;
    if (reads_clock(step)) path.clock_reads[step.instruction] = path.total;
    bool holds_warp = is_fence(step) || step.ends_block() || function_.operations[own.step].branches;
    charge(own.step, &BlockPath::Cycles::chain, holds_warp ? std::max(own.latency, own.cycles) : own.cycles);
  }

  const FunctionModel& function_;
  std::span<const double> runs_;  ///< This and `paths_` are by the function's blocks.
  std::span<const AccessTiming> accesses_;
  std::span<BlockPath> paths_;
  double now_ = 0;
  std::vector<Value> values_;  ///< By register.
  std::vector<int> writers_;   ///< By register: an instance of the region that is being laid out.
  Value copied_;               ///< The latest asynchronous copy.
};

}  // namespace

std::vector<BlockPath> warp_path(const KernelModel& kernel, std::span<const double> runs,
                                 std::span<const AccessTiming> accesses) {
  std::vector<BlockPath> paths(runs.size());
  for (const auto& function : kernel.functions)
    Walker(*function, runs.subspan(function->first_site), accesses, std::span(paths).subspan(function->first_site))
        .walk(function->loops.order);
  return paths;
}

}  // namespace heddle::profile
