#include "backend/cpu/engine/fiber_block.h"

#include <algorithm>
#include <bit>

#include "backend/cpu/engine/faults.h"
#include "backend/cpu/engine/fiber.h"

namespace heddle::cpu {

// Only recursion can overflow a stack, and compiled functions check for that themselves. Guard pages would cost two
// memory mappings a thread, of which a process has too few for many workers.
FiberStacks::FiberStacks(size_t frame_bytes, size_t stack_bytes) : reserve(frame_bytes + (8 << 10)) {
  constexpr size_t kPage = 4096;
  constexpr size_t kFrameGrowth = 8;  // A CPU spills much that a GPU keeps in registers.
  constexpr size_t kSkew = 5 * 64;    // Spreads the tops of the stacks over the cache's sets.
  size_t usable = frame_bytes + std::max<size_t>(kFrameGrowth * stack_bytes, 64 << 10);
  stride = (reserve + usable + kPage - 1) / kPage * kPage + kSkew;
}

void FiberBlock::run(abi::Worker& worker, abi::RunThread entry, const FiberStacks& stacks, uint64_t block) {
  const abi::Launch& launch = *worker.launch;
  auto [x, y, z] = block_index(launch, block);
  block_ = {.worker = &worker, .index = {x, y, z}, .switch_stack = heddle_switch_stack};
  threads_.resize(launch.block[0] * launch.block[1] * launch.block[2]);
  block_.products = reinterpret_cast<abi::Product*>(worker.scratch + stacks.stride * threads_.size());
  worker_ = &worker;
  live_ = Bits::first((threads_.size() + abi::kWarpSize - 1) / abi::kWarpSize);
  ready_ = at_barrier_ = 0;
  polls_memory_ = false;

  for (unsigned warp : Bits(live_)) {
    start_warp(warp, worker, entry, stacks);
    run_warp(warp);
  }
  while (live_) {
    if (std::exchange(polls_memory_, false)) worker.poll(&worker);
    release_warps();
    for (unsigned warp : Bits(std::exchange(ready_, 0))) run_warp(warp);
  }
}

void FiberBlock::start_warp(unsigned warp, abi::Worker& worker, abi::RunThread entry, const FiberStacks& stacks) {
  const uint32_t* shape = worker.launch->block;
  uint32_t first = warp * abi::kWarpSize;
  uint32_t count = std::min<uint32_t>(abi::kWarpSize, threads_.size() - first);
  // Warps that have already exited leave their stacks, which are still in the cache, to this one.
  size_t slot = live_ & Bits::first(warp) ? first : 0;
  uint32_t x = first % shape[0], y = first / shape[0] % shape[1], z = first / shape[0] / shape[1];
  for (uint32_t lane = 0; lane < count; ++lane) {
    std::byte* bottom = worker.scratch + (slot + lane) * stacks.stride;
    abi::Thread& thread = threads_[first + lane];
    thread = {.linear_index = first + lane,
              .block = &block_,
              .stack_limit = bottom + stacks.reserve,
              .stack_top = bottom + stacks.stride,
              .index = {x, y, z}};
    thread.saved_stack = new_fiber(thread.stack_top, &thread, entry);
    if (++x < shape[0]) continue;
    x = 0;
    if (++y < shape[1]) continue;
    y = 0;
    ++z;
  }
  warps_[warp].start(worker, block_, &threads_[first], count);
}

void FiberBlock::run_warp(unsigned warp) {
  uint32_t bit = 1U << warp;
  Warp& lanes = warps_[warp];
  lanes.run();
  if (lanes.polling()) ready_ |= bit;
  polls_memory_ |= lanes.polls_memory();
  if (lanes.exited()) {
    live_ &= ~bit;
    worker_->leave(worker_, warp);
  }
  const abi::Thread* request = lanes.barrier_request();
  if (!request) return;

  bool waits = request->request == abi::Request::Barrier;
  worker_->arrive(worker_, warp, request->selector, request->members,
                  waits ? static_cast<int32_t>(lanes.barrier_votes()) : abi::kOnlyArrives);
  (waits ? at_barrier_ : ready_) |= bit;
  if (!waits) lanes.leave_barrier(0);
}

void FiberBlock::release_warps() {
  for (unsigned warp : Bits(at_barrier_)) {
    int32_t votes = worker_->pass(worker_, warp);
    if (votes == abi::kStillWaits) continue;
    warps_[warp].leave_barrier(votes);
    at_barrier_ &= ~(1U << warp);
    ready_ |= 1U << warp;
  }
  if (ready_) return;
  // Many programs pass a full member mask from code that only some lanes reach, and lockstep lets them get away with
  // it.
  for (unsigned warp : Bits(live_))
    if (warps_[warp].stop_waiting_for_members()) ready_ |= 1U << warp;
  if (!ready_ && !at_barrier_) abandon_kernel({.fault = Fault::Deadlock});
}

}  // namespace heddle::cpu
