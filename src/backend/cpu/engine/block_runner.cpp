#include "backend/cpu/engine/block_runner.h"

#include <sched.h>

#include <cstring>

#include "backend/cpu/engine/cluster.h"
#include "backend/cpu/engine/fiber.h"
#include "backend/cpu/engine/machine.h"
#include "support/words.h"

namespace heddle::cpu {
namespace {

/// A gang's frame holds those of all its lanes. Only what is touched takes memory.
size_t call_stack_bytes(const abi::Launch& launch) {
  constexpr size_t kGrowth = 512, kLeast = 16 << 20;
  return abi::kStackReserve + std::max(kGrowth * launch.stack_bytes, kLeast);
}

}  // namespace

BlockRunner::BlockRunner(GridRun& grid, const MachineCode& code, unsigned seat, bool spare)
    : Worker{.launch = &grid.launch(), .sm_id = seat % grid.launch().sm_count},
      grid_(grid),
      code_(code),
      owner_(seat == 0),
      spare_(spare),
      stacks_(code.info->scratch_bytes, grid.grid().stack_bytes) {
  poll = [](Worker* worker) { static_cast<BlockRunner*>(worker)->on_poll(); };
  service = [](Worker* worker, abi::Service request, abi::ServiceCall* call) {
    if (!static_cast<BlockRunner*>(worker)->serve(request, *call)) abandon_kernel({});
  };
  fault = [](Worker* worker, abi::Violation violation, uint32_t bytes) {
    static_cast<BlockRunner*>(worker)->violation_ = {violation, bytes};
    abandon_kernel({});
  };
  event = [](Worker* worker, const abi::WarpEvent* happened) {
    BlockObserver* observer = static_cast<BlockRunner*>(worker)->observer_.get();
    return observer ? observer->event(*happened) : happened->mask;
  };
  offer_cooperation();
}

bool BlockRunner::run(GridRun::Blocks& taken) {
  std::optional<Cluster> cluster;
  if (grid_.blocks_run_together() > 1) cluster.emplace(*this);
  if (!(cluster ? cluster->find_memory() : find_memory())) return false;
  for (unsigned rank = 0; grid_.grid().observer && rank < grid_.blocks_run_together(); ++rank) {
    BlockRunner& runner = cluster ? cluster->block(rank) : *this;
    runner.observer_ =
        rank && observer_ ? grid_.grid().observer->join_peer(runner, *observer_) : grid_.grid().observer->join(runner);
    if (runner.observer_ && runner.observer_->own_launch()) runner.launch = runner.observer_->own_launch();
  }
  taken_ = taken;
  FloatEnvironment environment(code_.info->flushes);
  if (auto why = run_guarded([](void* self) { static_cast<BlockRunner*>(self)->run_blocks(); }, this))
    (cluster ? cluster->running() : *this).report(*why);
  taken = taken_;
  return wants_tuned_code_ && !grid_.failed();
}

bool BlockRunner::find_memory() {
  const abi::KernelInfo& info = *code_.info;
  size_t shared_bytes = size_t{launch->shared_stride} * std::max(info.batch_blocks, 1U);
  size_t scratch_bytes = info.scheduler == abi::Scheduler::Simd
                             ? info.scratch_bytes
                             : stacks_.scratch_bytes(launch->block[0] * launch->block[1] * launch->block[2]);
  const abi::QuickProgram* steps = code_.entry ? nullptr : code_.quick;
  if (!workspace_->shared.ensure(padded_shared_bytes(shared_bytes)) || !workspace_->scratch.ensure(scratch_bytes) ||
      (info.recurses && !workspace_->call_stack.ensure(call_stack_bytes(*launch))) ||
      (steps && !workspace_->quick_frame.ensure(steps->constant_bytes + steps->frame_bytes))) {
    grid_.fail(Fault::OutOfMemory, "needs " + std::to_string(shared_bytes + scratch_bytes) +
                                       " bytes of shared and local memory for each worker, and the system has no room");
    return false;
  }
  for (GuardedMemory* memory : {&workspace_->shared, &workspace_->scratch})
    memory->mirror_for_debugger(-launch->memory_offset);
  // The checker reports an overrun and goes on, so it needs the room that the other placement leaves.
  shared =
      grid_.grid().observer ? workspace_->shared.data() : workspace_->shared.last(padded_shared_bytes(shared_bytes));
  scratch = workspace_->scratch.data();
  if (steps) std::memcpy(workspace_->quick_frame.data(), steps + 1, steps->constant_bytes);
  return true;
}

void BlockRunner::run_blocks() {
  for (int64_t counted = code_.tuner ? thread_cpu_nanoseconds() : 0; !wants_tuned_code_ && !grid_.failed();) {
    if (taken_.count == 0) taken_ = grid_.take_blocks(owner_);
    if (taken_.count == 0) return;
    uint64_t count = blocks_at_once();
    stay_ = {.since = counted};
    if (cluster_) {
      cluster_->run(taken_.first);
    } else {
      if (counts_warps()) waits_->start(1, warps());
      begin(taken_.first);
      run_range(taken_.first, count);
      end();
    }
    taken_ = {taken_.first + count, taken_.count - count};
    if (spare_ && taken_.count == 0) return;
    if (!code_.tuner) continue;
    int64_t now = thread_cpu_nanoseconds();
    wants_tuned_code_ = code_.tuner->spend(now - std::exchange(counted, now));
  }
}

void BlockRunner::begin(uint64_t block) {
  block_ = block;
  polls_ = 0;
  if (observer_) observer_->begin_block(block);
  is_alone = owner_ && grid_.is_alone();
}

void BlockRunner::end() {
  if (is_alone) grid_.count_saved_locks(std::exchange(locks_saved, 0));
  if (observer_) observer_->end_block();
}

// Quick code gets a batch at a time, so that it can be replaced after any. A batch ends with its row of the grid.
uint64_t BlockRunner::blocks_at_once() const {
  if (observer_ || cluster_ || counts_warps()) return 1;
  if (!code_.tuner) return taken_.count;
  return std::min<uint64_t>(
      {taken_.count, std::max(code_.info->batch_blocks, 1U), launch->grid[0] - taken_.first % launch->grid[0]});
}

void BlockRunner::run_range(uint64_t first, uint64_t count) {
  if (!code_.entry) return run_steps(first, count);
  if (code_.info->recurses) return run_on_call_stack(first, count);
  if (code_.info->scheduler == abi::Scheduler::Simd)
    return reinterpret_cast<abi::RunBlocks>(code_.entry)(this, first, count);
  workspace_->fibers.run(*this, reinterpret_cast<abi::RunThread>(code_.entry), stacks_, first);
}

void BlockRunner::run_on_call_stack(uint64_t first, uint64_t count) {
  struct Visit {
    BlockRunner* runner;
    uint64_t first, count;
    void* way_back;
  } visit{this, first, count, nullptr};
  auto run = [](Visit* self) {
    reinterpret_cast<abi::RunBlocks>(self->runner->code_.entry)(self->runner, self->first, self->count);
    void* finished = nullptr;
    heddle_switch_stack(&finished, self->way_back);
  };
  std::byte* bottom = workspace_->call_stack.data();
  stack_limit = bottom + abi::kStackReserve;
  heddle_switch_stack(&visit.way_back, new_fiber<Visit>(bottom + call_stack_bytes(*launch), &visit, run));
}

void BlockRunner::run_steps(uint64_t first, uint64_t count) {
  auto at_loop = [](Worker* worker, uint32_t loop) {
    auto* self = static_cast<BlockRunner*>(worker);
    return self->code_.tuner ? self->code_.tuner->at_loop(loop, self->stay_) : nullptr;
  };
  uint64_t constant_bytes = code_.quick->constant_bytes;
  auto* frame = new (workspace_->quick_frame.data() + constant_bytes) abi::QuickFrame{this, first, count, at_loop};
  uintptr_t start = reinterpret_cast<uintptr_t>(code_.quick + 1) + constant_bytes;
  const auto* step = reinterpret_cast<const int32_t*>(start);
  reinterpret_cast<abi::StepHandler>(start + *step)(step, frame);
}

// Most waits are short, and some polling loops do real work, so most calls only count.
void BlockRunner::on_poll() {
  waits_->note_progress();
  if (cluster_) cluster_->note_delay();
  if (cluster_ && polls_ % warps() == 0) cluster_->switch_block();
  if (++polls_ % (grid_.crowded() ? 4 : 256) != 0) return;
  if (grid_.failed()) abandon_kernel({});  // What it waits for may never come.
  grid_.ensure_progress(now_nanoseconds());
  sched_yield();
}

void BlockRunner::report(const Abandonment& why) {
  if (violation_) return report_violation(violation_->first, violation_->second);
  switch (why.fault) {
    case Fault::IllegalAddress:
      if (!why.address || !report_visit(*why.address)) grid_.fail(why.fault, describe_access(why.address));
      break;
    case Fault::StackOverflow: report_deep_recursion(); break;
    case Fault::Deadlock: grid_.fail(why.fault, "is deadlocked: " + describe_deadlock()); break;
    default: assert(grid_.failed() && "a kernel is abandoned only for a reason");
  }
}

void BlockRunner::report_deep_recursion() {
  grid_.fail(Fault::StackOverflow, "overflowed a thread's stack; if its recursion ends, raise `cudaLimitStackSize`");
}

std::string BlockRunner::describe_access(std::optional<uintptr_t> host_address) const {
  constexpr uint64_t kNearNull = 1 << 20;
  if (!host_address) return "accessed an illegal address";
  uint64_t address = *host_address - launch->memory_offset;
  std::string illegal = "accessed illegal address " + hexadecimal(address);
  if (address < kNearNull) return illegal + " through a null pointer";
  if (cluster_ ? cluster_->block(0).workspace_->cluster_shared.surrounds(*host_address)
               : workspace_->shared.surrounds(*host_address)) {
    auto offset = static_cast<int32_t>(*host_address - reinterpret_cast<uintptr_t>(shared));
    return "accessed shared memory out of bounds, at byte " + std::to_string(offset);
  }
  if (workspace_->scratch.surrounds(*host_address) || workspace_->call_stack.surrounds(*host_address))
    return "accessed a local array out of bounds";
  if (is_readable(address)) return illegal + ", which is a host pointer; copy the data to memory from `cudaMalloc`";
  return illegal;
}

}  // namespace heddle::cpu
