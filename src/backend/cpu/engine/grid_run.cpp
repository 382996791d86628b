// Blocks go out in chunks that are a fixed fraction of what is left of a share, so a worker walks memory in long runs
// and yet all finish together. A kernel whose blocks may wait for each other gets them singly, in index order:
// the block that it waits for is then already running, or else is one that a spare thread can take.
// One with scattered atomics starts alone (atomics_turn.h), and stays so while that looks faster.
#include "backend/cpu/engine/grid_run.h"

#include <algorithm>

#include "backend/cpu/engine/block_runner.h"
#include "backend/cpu/engine/machine.h"

namespace heddle::cpu {
namespace {

constexpr uint64_t kChunksPerWorker = 4;
constexpr int64_t kWorthSharingNanoseconds = 4'000;
constexpr int64_t kStallNanoseconds = 500'000;
/// A trial alone takes this share of one worker's blocks, which bounds what it can lose.
constexpr uint64_t kTrialsPerWorker = 32;
/// Adding floats to a grid of 256 KB from two cores of Zen 5 took 7 ns each. Where cores seldom meet it is less.
constexpr uint64_t kLockNanoseconds = 4;
constexpr unsigned kMaxSpares = 2048;  // About as many blocks as a large GPU holds at once.

abi::Launch describe_launch(const MachineCode& code, const Grid& grid, const void* workspace) {
  uint64_t address = grid.cooperative ? reinterpret_cast<uintptr_t>(workspace) - grid.memory_offset : 0;
  static std::atomic<uint64_t> launches = 0;
  return {.parameters = grid.parameters.data(),
          .variables = grid.variables.data(),
          .memory_offset = grid.memory_offset,
          .grid_id = launches.fetch_add(1, std::memory_order_relaxed) + 1,
          .grid = {grid.grid[0], grid.grid[1], grid.grid[2]},
          .block = {grid.block[0], grid.block[1], grid.block[2]},
          .dynamic_shared_bytes = grid.dynamic_shared_bytes,
          .shared_stride = (code.static_shared_bytes + grid.dynamic_shared_bytes + 127) / 128 * 128,
          .sm_count = std::max(grid.sm_count, 1U),
          .cooperative = grid.cooperative,
          .stack_bytes = uint32_t(std::min<size_t>(grid.stack_bytes, UINT32_MAX)),
          .grid_workspace = {uint32_t(address >> 32), uint32_t(address)},
          .cluster = {grid.cluster[0], grid.cluster[1], grid.cluster[2], grid.explicit_cluster}};
}

}  // namespace

GridRun::GridRun(const MachineCode& code, const Grid& grid)
    : code_(code),
      grid_(grid),
      launch_(describe_launch(code, grid, workspace_)),
      blocks_(uint64_t{grid.grid[0]} * grid.grid[1] * grid.grid[2] / blocks_run_together()),
      workers_(std::clamp(grid.workers, 1U, worker_count())),
      batch_(std::clamp<uint64_t>(blocks_ / workers_, 1, std::max(code.info->batch_blocks, 1U))),
      turn_(*code.info, wants_to_be_alone()) {}

// Quick code would make the rest of the kernel look slow beside its locks.
bool GridRun::wants_to_be_alone() const {
  if (grid_.observer || code_.info->may_wait) return false;
  return blocks_ == 1 || workers_ == 1 || (!code_.tuner && blocks_ >= kTrialsPerWorker * workers_);
}

bool GridRun::needs_help() const {
  int64_t taken = now_nanoseconds() - started_at_;
  return taken > 2 * kWorthSharingNanoseconds &&
         static_cast<uint64_t>(taken) * (workers_ - 1) > locks_saved_ * kLockNanoseconds;
}

Status GridRun::run() {
  catch_faults_of_launch();
  if (grid_.observer) workers_ = std::clamp(grid_.observer->begin_grid(launch_, *code_.info), 1U, workers_);
  bool parallel = blocks_ > 1 && workers_ > 1;
  shared_ = !parallel;
  if (parallel) {
    started_at_ = now_nanoseconds();
    int64_t block_time = code_.block_nanoseconds.load(std::memory_order_relaxed);
    bool brief = block_time > 0 && blocks_ < static_cast<uint64_t>(kWorthSharingNanoseconds / block_time);
    if ((!brief && !is_alone()) || code_.info->may_wait) share();
  }
  // Workers that are busy elsewhere are made up for by `ensure_progress`.
  if (grid_.cooperative && code_.info->may_wait)
    for (uint64_t block = workers_; block < blocks_ && add_spare();) ++block;

  work(0, false);
  if (parallel && owner_blocks_ > 0)
    code_.block_nanoseconds.store((now_nanoseconds() - started_at_) / owner_blocks_ + 1, std::memory_order_relaxed);
  dismiss_helpers();
  if (grid_.observer) grid_.observer->end_grid(status_);
  return status_;
}

void GridRun::share() {
  shared_ = true;
  turn_.admit_others();
  if (!code_.info->may_wait && !grid_.observer && spares_ == 0) untaken_.divide(workers_, batch_);
  invite_workers(std::min<uint64_t>(workers_, blocks_) - 1);
}

void GridRun::work(unsigned seat, bool spare) {
  Blocks taken;
  for (bool goes_on = untaken_.count() > 1 || untaken_.left() > 0; goes_on;) {
    // Other blocks may be waiting for that of a spare.
    const MachineCode* tuned = code_.tuner ? code_.tuner->tuned_code(/*may_wait=*/!spare) : nullptr;
    goes_on = BlockRunner(*this, tuned ? *tuned : code_, seat, spare).run(taken);
  }
  if (spare) --spares_;
}

GridRun::Blocks GridRun::take_blocks(bool owner) {
  if (failed()) return {};
  // A launch that was expected to be brief starts alone, in growing steps, and calls for help if it is not.
  if (owner && !shared_ && owner_blocks_ > 0 && untaken_.left() > 0 && needs_help()) share();
  bool trying_alone = owner && !shared_;
  Blocks taken = untaken_.take(owner ? 0 : worker_number(), [&](uint64_t left) -> uint64_t {
    if (code_.info->may_wait) return 1;
    uint64_t wanted = workers_ == 1 ? left : left / (kChunksPerWorker * (untaken_.count() > 1 ? 1 : workers_));
    if (trying_alone) wanted = is_alone() ? blocks_ / (kTrialsPerWorker * workers_) : 4 * owner_blocks_;
    return std::max(batch_, wanted / batch_ * batch_);
  });
  if (owner) owner_blocks_ += taken.count;
  return taken;
}

void GridRun::ensure_progress(int64_t now) {
  uint64_t left = untaken_.left();
  if (left == 0) return;
  if (left_at_stall_.exchange(left) != left) {
    stalled_since_ = now;
    return;
  }
  // A long loop that only looks like waiting must not gather threads quickly, so patience grows with their number.
  int64_t since = stalled_since_;
  if (now - since > kStallNanoseconds * (1 + spares_ / 16) && stalled_since_.compare_exchange_strong(since, now))
    add_spare();
}

bool GridRun::add_spare() {
  if (!grid_.cooperative && spares_ >= kMaxSpares) return false;
  ++spares_;
  if (recruit_spare()) return true;
  --spares_;
  if (grid_.cooperative) fail(Fault::OutOfMemory, "needs a thread for each block, and the system has no more");
  return false;
}

bool GridRun::fail(int code, const std::string& what) {
  if (failed_.exchange(true)) return false;
  status_ = Status::error("kernel `" + code_.name + "` " + what, code);
  return true;
}

Status run_machine_code(const MachineCode& code, const Grid& grid) {
  const MachineCode* tuned = code.tuner ? code.tuner->tuned_code(/*may_wait=*/false) : nullptr;
  for (;;) {
    Status status = GridRun(tuned ? *tuned : code, grid).run();
    if (!grid.observer || !grid.observer->wants_another_run()) return status;
  }
}

}  // namespace heddle::cpu
