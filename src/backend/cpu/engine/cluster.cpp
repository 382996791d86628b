#include "backend/cpu/engine/cluster.h"

#include "backend/cpu/engine/block_runner.h"
#include "backend/cpu/engine/fiber.h"

namespace heddle::cpu {
namespace {

/// As a thread's, since the engine's own code runs on it too. Only what is touched takes memory.
constexpr size_t kStackBytes = 8 << 20;
/// A visit to a block that has ended is caught by the protection of pages, at two system calls for each block. A kernel
/// that makes such visits makes them in most clusters, so a worker pays that only for its first few.
constexpr uint64_t kProtectedClusters = 16;

}  // namespace

Cluster::Cluster(BlockRunner& first) : first_(first), stacks_(first.grid_.blocks_run_together()) {
  for (unsigned rank = 1; rank < stacks_.size(); ++rank) {
    auto& peer =
        peers_.emplace_back(std::make_unique<BlockRunner>(first.grid_, first.code_, first.sm_id + rank, false));
    peer->rank_ = rank;
    peer->cluster_ = this;
    peer->waits_ = first.waits_;
  }
  first.cluster_ = this;
}

Cluster::~Cluster() {
  for (unsigned rank : Bits(closed_)) set_access(rank, true);
  first_.cluster_ = nullptr;
}

BlockRunner& Cluster::block(unsigned rank) const { return rank ? *peers_[rank - 1] : first_; }

bool Cluster::find_memory() {
  // The checker reports an overrun and goes on, so it needs some room.
  size_t bytes = padded_shared_bytes(first_.launch->shared_stride) + (first_.grid_.grid().observer ? 1 << 16 : 0);
  ClusterMemory& memory = first_.workspace_->cluster_shared;
  bool has_room = memory.arrange(stacks_.size(), bytes);
  for (unsigned rank = 0; has_room && rank < stacks_.size(); ++rank) {
    has_room = block(rank).workspace_->stack.ensure(kStackBytes) && block(rank).find_memory();
    block(rank).shared = memory.start(rank);
  }
  if (!has_room) first_.grid_.fail(Fault::OutOfMemory, "needs memory for a whole cluster, and the system has no room");
  return has_room;
}

void Cluster::set_access(unsigned rank, bool is_allowed) const {
  first_.workspace_->cluster_shared.set_access(rank, is_allowed);
}

uint64_t Cluster::block_index(uint64_t cluster, unsigned rank) const {
  const abi::Launch& launch = *first_.launch;
  uint64_t index = 0, stride = 1;
  for (unsigned axis = 0; axis < 3; ++axis) {
    uint32_t size = launch.cluster[axis], clusters = launch.grid[axis] / size;
    index += (cluster % clusters * size + rank % size) * stride;
    cluster /= clusters, rank /= size, stride *= launch.grid[axis];
  }
  return index;
}

void Cluster::run(uint64_t index) {
  for (unsigned rank : Bits(std::exchange(closed_, 0))) set_access(rank, true);
  live_ = live_at_last_delay_ = Bits::first(stacks_.size());
  first_.waits_->start(stacks_.size(), first_.warps());
  for (unsigned rank : Bits(live_)) {
    BlockRunner& runner = block(rank);
    runner.stay_ = first_.stay_;
    runner.begin(block_index(index, rank));
    stacks_[rank] = new_fiber<Cluster>(runner.workspace_->stack.data() + kStackBytes, this,
                                       [](Cluster* self) { self->run_block(); });
  }
  running_ = 0;
  heddle_switch_stack(&worker_stack_, stacks_[0]);
  for (unsigned rank = 0; rank < stacks_.size(); ++rank) block(rank).end();
  ++clusters_run_;
}

void Cluster::run_block() {
  running().run_range(running().block_, 1);
  live_ &= ~(1U << running_);
  if (live_ && clusters_run_ < kProtectedClusters && !first_.observer_) {
    closed_ |= 1U << running_;
    set_access(running_, false);
  }
  if (live_) switch_block();
  heddle_switch_stack(&stacks_[running_], worker_stack_);
  __builtin_unreachable();
}

void Cluster::switch_block() {
  uint32_t later = live_ & ~Bits::first(running_ + 1);
  unsigned from = std::exchange(running_, *Bits(later ? later : live_));
  if (running_ != from) heddle_switch_stack(&stacks_[from], stacks_[running_]);
}

}  // namespace heddle::cpu
