// Blocks run in waves of as many as fit on the SMs. A wave takes as long as the slowest of three things: one block with
// its SM to itself, the SM's busiest part serving all of its blocks, and the GPU's busiest shared part. Where two of
// them are close they get in each other's way, so "the slowest" is a p-norm and not a maximum.
#include "profile/estimate/estimate.h"

#include <cmath>

#include "profile/estimate/rates.h"

namespace heddle::profile {
namespace {

/// From `in_flight` and `phases` in bench/gpu_model/micro/memory.cu. Parts of an SM overlap better than that.
constexpr double kQueueingNorm = 3, kPipeNorm = 5;
/// With few warps they take turns instead. The power grows by one for so many: `phases`, and course/products.cu.
constexpr double kWarpsForOverlap = 16;

double norm(double power, std::initializer_list<double> values) {
  double sum = 0;
  for (double value : values) sum += std::pow(value, power);
  return std::pow(sum, 1 / power);
}

double data_path(const Usage& usage) { return usage[Part::Shared] + usage[Part::SharedAtomics] + usage[Part::L1]; }

/// In cycles, without the launch itself. Fills `alone`, in cycles too.
double run_cycles(const Gpu& gpu, const Workload& work, Estimate& estimate) {
  Usage block;
  block.add(work.usage, 1 / work.blocks);
  double arithmetic =
      norm(kPipeNorm, {std::max(block[Part::Issue], block[Part::Fp32]),
                       std::max({block[Part::Integer], block[Part::Fp64], block[Part::Special], block[Part::Tensor]})});
  // The cycles of an SM that one block takes up, when so many are there.
  auto busy = [&](double blocks) {
    double power = std::min(1 + blocks * work.warps_per_block / kWarpsForOverlap, kPipeNorm);
    return norm(power, {arithmetic, norm(kPipeNorm, {data_path(block), block[Part::Link], block[Part::Barriers]})});
  };
  // After a barrier all of a block's warps wait for memory at once, so none has work to do meanwhile.
  auto one_block = [&](double path, double load) {
    double chain = path * block[Part::Chain], waiting = path * block[Part::Waiting];
    return kBlockLatency + (work.has_barriers ? waiting + norm(kQueueingNorm, {chain, load * busy(1)})
                                              : norm(kQueueingNorm, {waiting + chain, load * busy(1)}));
  };
  auto wave = [&](double blocks) {
    if (blocks == 0) return 0.0;
    double others = std::pow(blocks * busy(blocks), kQueueingNorm) - std::pow(busy(blocks), kQueueingNorm);
    return std::pow(std::pow(one_block(1, 1), kQueueingNorm) + others, 1 / kQueueingNorm);
  };
  double per_sm = std::ceil(work.blocks / gpu.sms),
         resident = std::min<double>(std::max(work.blocks_per_sm, 1U), per_sm);
  double waves = std::floor(per_sm / resident), longest = one_block(work.imbalance.chain, work.imbalance.issue);
  // Of a hundred SMs, the last to end has had about two deviations more work in its last wave.
  double tail = 2 * work.imbalance.spread * std::sqrt(resident) * busy(resident);
  double on_sms = std::max(waves * wave(resident) + wave(per_sm - waves * resident) + tail, longest);

  auto alone = [&](Bound bound) -> double& { return estimate.alone[size_t(bound)]; };
  for (auto [bound, part] : {std::pair(Bound::Issue, Part::Issue),
                             {Bound::Fp32, Part::Fp32},
                             {Bound::Integer, Part::Integer},
                             {Bound::Fp64, Part::Fp64},
                             {Bound::Special, Part::Special},
                             {Bound::Tensor, Part::Tensor},
                             {Bound::Barriers, Part::Barriers},
                             {Bound::Shared, Part::Shared},
                             {Bound::L1, Part::L1},
                             {Bound::L2, Part::Link},
                             {Bound::Atomics, Part::SharedAtomics}})
    alone(bound) = per_sm * block[part];
  // The path's greatest user stands for all of it.
  alone(std::ranges::max({Bound::Shared, Bound::L1, Bound::Atomics}, {}, alone)) = per_sm * data_path(block);
  alone(Bound::L2) = std::max(alone(Bound::L2), work.usage[Part::L2]);
  alone(Bound::Atomics) = std::max(alone(Bound::Atomics), work.usage[Part::Atomics]);
  alone(Bound::Dram) = work.usage[Part::Dram];
  double path = block[Part::Chain] + block[Part::Waiting];
  alone(Bound::Latency) = std::max(std::ceil(per_sm / resident) * (kBlockLatency + path), work.imbalance.chain * path);
  alone(Bound::Launch) = work.blocks * kBlockStartCycles;

  double shared = norm(kPipeNorm, {work.usage[Part::L2], work.usage[Part::Dram], work.usage[Part::Atomics]});
  return std::max(norm(kQueueingNorm, {on_sms, shared}), alone(Bound::Launch));
}

}  // namespace

const BoundText& text_of(Bound bound) {
  static constexpr BoundText kTexts[] = {
#define HEDDLE_BOUND(enumerator, ...) {__VA_ARGS__},
#include "profile/estimate/bounds.def"
  };
  return kTexts[size_t(bound)];
}

Workload spread_out(const Gpu& gpu, Workload work) {
  double times = double(gpu.sms) * std::max(work.blocks_per_sm, 1U) / work.blocks;
  if (times > 1) work.blocks *= times;  // Sums over all blocks stay as they are.
  return work;
}

Estimate estimate_time(const Gpu& gpu, const Workload& work) {
  Estimate estimate, unused;
  double cycles = run_cycles(gpu, work, estimate), to_microseconds = 1e6 / gpu.clock;
  double spare = std::max(cycles - run_cycles(gpu, spread_out(gpu, work), unused), 0.0);
  estimate.microseconds = kLaunchMicroseconds + cycles * to_microseconds;
  estimate.alone[size_t(Bound::TooFewBlocks)] = spare;
  for (double& time : estimate.alone) time *= to_microseconds;
  estimate.alone[size_t(Bound::Launch)] += kLaunchMicroseconds;
  estimate.bound = 2 * spare * to_microseconds > estimate.microseconds
                       ? Bound::TooFewBlocks
                       : Bound(std::ranges::max_element(estimate.alone) - estimate.alone.begin());
  estimate.share = std::min(1.0, work.blocks / (gpu.sms * std::max(work.blocks_per_sm, 1U)));
  return estimate;
}

}  // namespace heddle::profile
