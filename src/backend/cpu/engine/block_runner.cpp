#include "backend/cpu/engine/block_runner.h"

#include <sched.h>

#include <cinttypes>
#include <cstdio>

#include "backend/cpu/engine/machine.h"

namespace heddle::cpu {
namespace {

std::string hexadecimal(uint64_t value) {
  char text[20];
  std::snprintf(text, sizeof text, "0x%" PRIx64, value);
  return text;
}

}  // namespace

BlockRunner::BlockRunner(GridRun& grid, unsigned seat, bool spare)
    : Worker{.launch = &grid.launch(), .sm_id = seat % grid.launch().sm_count},
      grid_(grid),
      owner_(seat == 0),
      spare_(spare),
      stacks_(grid.code().info->scratch_bytes, grid.grid().stack_bytes) {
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
}

void BlockRunner::run() {
  const abi::KernelInfo& info = *grid_.code().info;
  size_t shared_bytes = size_t{launch->shared_stride} * std::max(info.batch_blocks, 1U);
  size_t scratch_bytes = info.scheduler == abi::Scheduler::Simd
                             ? info.scratch_bytes
                             : stacks_.scratch_bytes(launch->block[0] * launch->block[1] * launch->block[2]);
  if (!workspace_->shared.ensure(padded_shared_bytes(shared_bytes)) || !workspace_->scratch.ensure(scratch_bytes)) {
    grid_.fail(Fault::OutOfMemory, "needs " + std::to_string(shared_bytes + scratch_bytes) +
                                       " bytes of shared and local memory for each worker, and the system has no room");
    return;
  }
  // The checker reports an overrun and goes on, so it needs the room that the other placement leaves.
  shared =
      grid_.grid().observer ? workspace_->shared.data() : workspace_->shared.last(padded_shared_bytes(shared_bytes));
  scratch = workspace_->scratch.data();
  if (GridObserver* observer = grid_.grid().observer) observer_ = observer->join(*this);

  DefaultFloatEnvironment environment;
  if (auto why = run_guarded([](void* self) { static_cast<BlockRunner*>(self)->run_blocks(); }, this)) report(*why);
}

void BlockRunner::run_blocks() {
  for (GridRun::Blocks blocks; (blocks = grid_.take_blocks(owner_)).count > 0;) {
    polls_ = 0;
    if (!observer_) run_range(blocks.first, blocks.count);
    for (uint64_t block = blocks.first; observer_ && block < blocks.first + blocks.count && !grid_.failed(); ++block) {
      observer_->begin_block(block);
      run_range(block, 1);
      observer_->end_block();
    }
    if (spare_) return;
  }
}

void BlockRunner::run_range(uint64_t first, uint64_t count) {
  const MachineCode& code = grid_.code();
  if (code.info->scheduler == abi::Scheduler::Simd)
    return reinterpret_cast<abi::RunBlocks>(code.entry)(this, first, count);
  for (uint64_t block = first; block < first + count && !grid_.failed(); ++block)
    workspace_->fibers.run(*this, reinterpret_cast<abi::RunThread>(code.entry), stacks_, block);
}

// Most waits are short, and some polling loops do real work, so most calls only count.
void BlockRunner::on_poll() {
  if (++polls_ % (grid_.crowded() ? 4 : 256) != 0) return;
  if (grid_.failed()) abandon_kernel({});  // What it waits for may never come.
  grid_.ensure_progress(now_nanoseconds());
  sched_yield();
}

void BlockRunner::report(const Abandonment& why) {
  if (violation_) return report_violation(violation_->first, violation_->second);
  switch (why.fault) {
    case Fault::IllegalAddress: grid_.fail(why.fault, describe_access(why.address)); break;
    case Fault::StackOverflow:
      grid_.fail(why.fault, "overflowed a thread's stack; if its recursion ends, raise `cudaLimitStackSize`");
      break;
    case Fault::Deadlock:
      grid_.fail(why.fault, "is deadlocked: its threads wait at barriers that the rest of their block cannot reach");
      break;
    default: assert(grid_.failed() && "a kernel is abandoned only for a reason");
  }
}

std::string BlockRunner::describe_access(std::optional<uintptr_t> host_address) const {
  constexpr uint64_t kNearNull = 1 << 20;
  if (!host_address) return "accessed an illegal address";
  uint64_t address = *host_address - launch->memory_offset;
  std::string illegal = "accessed illegal address " + hexadecimal(address);
  if (address < kNearNull) return illegal + " through a null pointer";
  if (workspace_->shared.surrounds(*host_address)) {
    auto offset = static_cast<int32_t>(*host_address - reinterpret_cast<uintptr_t>(shared));
    return "accessed shared memory out of bounds, at byte " + std::to_string(offset);
  }
  if (workspace_->scratch.surrounds(*host_address)) return "accessed a local array out of bounds";
  if (is_readable(address)) return illegal + ", which is a host pointer; copy the data to memory from `cudaMalloc`";
  return illegal;
}

}  // namespace heddle::cpu
