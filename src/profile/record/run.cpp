#include "profile/record/run.h"

#include <cmath>

#include "profile/estimate/estimate.h"

namespace heddle::profile {
namespace {

/// Modelling costs some tens of microseconds, so of the small launches that are summed, only one in so many is
/// modelled.
constexpr uint64_t kModelledEvery = 16, kSmallLaunch = 1 << 14;

/// Clocks must not run backward from one launch to the next.
std::atomic<uint64_t> latest_clock = 0;

class Run final : public cpu::GridObserver {
 public:
  Run(Recorder& recorder, Progress& progress, RecordedLaunch& launch, const LaunchShape& shape, KernelSpan& span)
      : recorder_(recorder),
        progress_(progress),
        launch_(launch),
        settings_(recorder.settings),
        shared_bytes_(uint64_t{launch.kernel.static_shared_bytes} + shape.dynamic_shared_bytes),
        span_(span) {
    bool is_small = shape.blocks() * shape.threads_per_block() < kSmallLaunch;
    bool is_sampled = settings_.sample && shape.blocks() > settings_.sample;
    if (launch.started++ % kModelledEvery && is_small && !is_sampled && !settings_.follows_gpu_time) return;
    blocks_per_sm_ =
        occupancy_of(settings_.gpu, shape.threads_per_block(), launch.kernel.registers, shared_bytes_).blocks_per_sm;
    // A block that is not counted would have no clock.
    bool reads_clock = settings_.follows_gpu_time && !launch.kernel.sites.clocks.empty();
    plan_.emplace(shape, settings_.gpu.sms, blocks_per_sm_, reads_clock ? 0 : settings_.sample).base =
        recorder.first_address();
    seen_.emplace(launch.kernel.sites);
    tally_.emplace(launch.kernel.sites);
  }

  unsigned begin_grid(const abi::Launch& launch, const abi::KernelInfo& info) override {
    recorder_.explain(launch_, std::to_array(launch.block), reinterpret_cast<const char*>(&info + 1));
    progress_.kernel.store(&launch_.kernel, std::memory_order_release);
    progress_.blocks.store(uint64_t{launch.grid[0]} * launch.grid[1] * launch.grid[2], std::memory_order_relaxed);
    progress_.blocks_done.store(0, std::memory_order_relaxed);
    ++progress_.launches;
    return cpu::worker_count();
  }

  std::unique_ptr<cpu::BlockObserver> join(const abi::Worker& worker) override {
    return std::make_unique<Share>(*this, worker);
  }

  void end_grid(const Status& status) override {
    if (plan_) model(status.ok());
    recorder_.end_launch(launch_, !status.ok());
  }

 private:
  /// One host thread's blocks.
  class Share final : public cpu::BlockObserver {
   public:
    Share(Run& run, const abi::Worker& worker)
        : run_(run), worker_(worker), counter_(run.recorder_.lend_counter(run.launch_)) {
      counter_->begin_run(run.plan_ ? &*run.plan_ : nullptr, run.first_clock_, worker.launch->memory_offset);
    }
    ~Share() override {
      if (is_counting_) counter_->end_block();  // It has faulted.
      counter_->end_run();
      if (run_.plan_) {
        std::lock_guard lock(run_.mutex_);
        run_.seen_->take(counter_->follower.seen);
        run_.tally_->take(counter_->tally);
      }
      run_.recorder_.return_counter(run_.launch_, std::move(counter_));
    }

    void begin_block(uint64_t index) override {
      is_counting_ = !run_.plan_ || run_.plan_->counts(index);
      const abi::Launch& launch = *worker_.launch;
      bool has_peers = launch.cluster[0] * launch.cluster[1] * launch.cluster[2] > 1;
      if (is_counting_)
        counter_->begin_block(index,
                              has_peers ? reinterpret_cast<uintptr_t>(worker_.shared) - launch.memory_offset : 0);
    }
    uint32_t event(const abi::WarpEvent& event) override { return is_counting_ ? counter_->add(event) : 0; }
    bool follows_transfers() const override { return is_counting_; }
    void will_transfer(uint32_t thread, std::span<const Range> read, std::span<const Range> written) override {
      if (is_counting_) counter_->add_transfer(thread, read, written);
    }
    void end_block() override {
      if (std::exchange(is_counting_, false)) counter_->end_block();
      // Workers would contend for the count if tiny blocks each added to it.
      constexpr uint64_t kBlocksReportedSingly = 256;
      ++finished_;
      if (finished_ <= kBlocksReportedSingly || finished_ % kBlocksReportedSingly == 0)
        run_.progress_.blocks_done += finished_ - std::exchange(reported_, finished_);
    }
    std::optional<uint64_t> clock(uint32_t thread) override {
      if (!counter_->clocks) return std::nullopt;
      uint64_t reading = counter_->clocks->read(thread / kLanes);
      if (reading > latest_clock.load(std::memory_order_relaxed)) latest_clock = reading;
      return reading;
    }

   private:
    Run& run_;
    const abi::Worker& worker_;
    std::unique_ptr<EventCounter> counter_;
    bool is_counting_ = false;
    uint64_t finished_ = 0, reported_ = 0;
  };

  /// A launch that faulted is taken to have had only the blocks that ran.
  void model(bool is_whole) {
    uint64_t blocks = is_whole ? plan_->blocks : seen_->blocks;
    RunFacts facts{blocks, plan_->resident, std::min(blocks, plan_->blocks_per_epoch) * plan_->warps, shared_bytes_};
    if (seen_->blocks < blocks) {
      facts.footprint_bytes = recorder_.bytes_of_allocations(seen_->lines, plan_->base);
      tally_->scale(double(blocks) / double(std::max<uint64_t>(seen_->blocks, 1)));
    }
    RunUsage usage = usage_of(launch_.kernel.model, *seen_, facts);
    if (settings_.follows_gpu_time && seen_->blocks) {
      Workload work{{},
                    double(blocks),
                    blocks_per_sm_,
                    plan_->warps,
                    tally_->has_barriers(launch_.kernel.sites),
                    usage.imbalance};
      for (const auto& [line, own] : usage.lines) work.usage.add(own);
      Estimate estimate = estimate_time(settings_.gpu, work);
      span_ = {span_.microseconds + estimate.microseconds, std::max(span_.share, estimate.share)};
      latest_clock =
          std::max(latest_clock.load(), first_clock_ + uint64_t(estimate.microseconds * settings_.gpu.clock / 1e6));
    }
    recorder_.add_run(launch_, *tally_, usage, blocks, seen_->blocks);
  }

  Recorder& recorder_;
  Progress& progress_;
  RecordedLaunch& launch_;
  const Settings& settings_;
  uint64_t shared_bytes_;
  KernelSpan& span_;
  uint64_t first_clock_ = latest_clock;
  // Only if it is modelled.
  uint32_t blocks_per_sm_ = 0;
  std::optional<RunPlan> plan_;
  std::mutex mutex_;
  std::optional<Observations> seen_;
  std::optional<Tally> tally_;
};

}  // namespace

std::unique_ptr<cpu::GridObserver> observe_run(Recorder& recorder, Progress& progress, RecordedLaunch& launch,
                                               const LaunchShape& shape, KernelSpan& span) {
  return std::make_unique<Run>(recorder, progress, launch, shape, span);
}

}  // namespace heddle::profile
