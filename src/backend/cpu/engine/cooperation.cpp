// What a `BlockRunner` does for warps that wait for each other, and for their products.
#include <atomic>
#include <cstdio>

#include "backend/cpu/engine/block_runner.h"
#include "backend/cpu/engine/cluster.h"
#include "backend/cpu/engine/product/product_ranges.h"
#include "backend/cpu/engine/product/warpgroup_product.h"

namespace heddle::cpu {

void BlockRunner::offer_cooperation() {
  static constexpr auto kSelf = [](Worker* worker) -> BlockRunner& { return *static_cast<BlockRunner*>(worker); };
  arrive = [](Worker* worker, uint32_t warp, uint32_t barrier, uint32_t threads, int32_t votes) {
    if (threads % abi::kWarpSize != 0)
      kSelf(worker).reject("gave barrier " + std::to_string(barrier) + " a count of " + std::to_string(threads) +
                           " threads, which is no multiple of 32");
    kSelf(worker).waits_->arrive({kSelf(worker).rank_, warp}, barrier, threads, votes);
  };
  pass = [](Worker* worker, uint32_t warp) {
    int32_t answer = kSelf(worker).waits_->pass({kSelf(worker).rank_, warp});
    if (answer != abi::kStillWaits) return answer;
    if (kSelf(worker).waits_->lacks_group({kSelf(worker).rank_, warp}))
      kSelf(worker).reject("made a `wgmma` without all four warps of the warpgroup");
    kSelf(worker).on_wait();
    return answer;
  };
  leave = [](Worker* worker, uint32_t warp) { kSelf(worker).waits_->leave({kSelf(worker).rank_, warp}); };
  await = [](Worker* worker, uint32_t warp, int32_t mbarrier, uint32_t is_first) {
    kSelf(worker).waits_->await({kSelf(worker).rank_, warp}, mbarrier, is_first);
    kSelf(worker).on_wait();
  };
  multiply = [](Worker* worker, uint32_t warp, abi::Product* product) {
    if (!product->form.b_in_registers && kSelf(worker).counts_warps())
      kSelf(worker).waits_->count_product({kSelf(worker).rank_, warp});
    BlockObserver* observer = kSelf(worker).observer_.get();
    if (observer && !product->form.b_in_registers && observer->follows_transfers()) {
      uint64_t shared = reinterpret_cast<uint64_t>(worker->shared) - worker->launch->memory_offset;
      observer->will_transfer(warp * abi::kWarpSize, ranges_read_by(*product, warp % abi::kWarpgroupWarps, shared), {});
    }
    multiply_rows(*product, warp % abi::kWarpgroupWarps, worker->shared);
  };
}

void BlockRunner::reject(std::string misuse) {
  grid_.fail(Fault::IllegalInstruction, std::exchange(misuse, {}) + ", in " + describe_block());
  abandon_kernel({});
}

void BlockRunner::on_wait() {
  if (waits_->is_deadlocked()) abandon_kernel({.fault = Fault::Deadlock});
  if (cluster_ && waits_->ends_turn()) cluster_->switch_block();
}

std::string BlockRunner::describe_deadlock() const {
  auto runner = [&](unsigned rank) -> const BlockRunner& { return cluster_ ? cluster_->block(rank) : *this; };
  std::string waits = !counts_warps() ? ""
                                      : waits_->describe([&](unsigned rank) { return runner(rank).describe_block(); },
                                                         [&](unsigned rank) { return runner(rank).shared; });
  return waits.empty() ? "its threads wait at barriers that the rest of their block cannot reach" : waits;
}

// Published kernels often end with no barrier, while their peers still hand back the last stages of a pipeline. That
// works on a GPU, where the blocks run abreast and each has its results to store first. Here one block may end long
// before another, so such an arrival is only warned of, unless a block has since been seen to linger.
bool BlockRunner::reach_peer(int32_t offset) {
  auto rank = static_cast<unsigned>(static_cast<int>(rank_) + (offset >> abi::kPeerDistanceBits));
  if (!cluster_ || observer_ || rank >= grid_.blocks_run_together() || cluster_->is_live(rank)) return true;
  if (!cluster_->has_just_exited(rank)) {
    report_visit(reinterpret_cast<uintptr_t>(shared + offset));
    abandon_kernel({});
  }
  static std::atomic_flag has_warned;
  if (!has_warned.test_and_set())
    std::fprintf(
        stderr,
        "heddle: warning: kernel `%s` arrived at an mbarrier of a block that may have exited, which fails on a "
        "GPU if it has; end the kernel with `cluster.sync()`\n",
        code_.name.c_str());
  return false;
}

bool BlockRunner::report_visit(uintptr_t host_address) {
  auto distance = static_cast<int64_t>(host_address - reinterpret_cast<uintptr_t>(shared));
  int64_t rank = rank_ + (distance >> abi::kPeerDistanceBits), offset = distance & (abi::kPeerDistance - 1);
  if (!code_.info->spans_cluster || rank == rank_ || rank < 0 || rank > UINT8_MAX || offset >= launch->shared_stride)
    return false;
  std::string visit = "accessed the shared memory of rank " + std::to_string(rank) + " from " + describe_block();
  if (rank >= grid_.blocks_run_together()) {
    grid_.fail(Fault::MissingPeer,
               visit + ", but its cluster's last rank is " + std::to_string(grid_.blocks_run_together() - 1));
  } else {
    grid_.fail(Fault::MissingPeer, visit + " after that block had exited; end the kernel with `cluster.sync()`");
  }
  return true;
}

}  // namespace heddle::cpu
