#include "reference.h"

#include <ucontext.h>

#include <algorithm>
#include <memory>
#include <span>

#include "include/reference_threads.h"

ReferencePlace reference_place;

namespace heddle::fuzz {
namespace {

constexpr size_t kMostThreads = 1024, kWarp = 32, kStackBytes = 64 << 10;

enum class State : uint8_t { Runs, AtExchange, AtBarrier, Ended };

struct Thread {
  ucontext_t context;
  State state;
  unsigned meeting;  ///< The lanes of an exchange, or the number of a barrier.
  unsigned long long brought;
  std::array<unsigned long long, kWarp> received;
};

struct Barrier {
  int arrived, votes;
};

struct Block {
  std::vector<Thread> threads;
  std::array<Barrier, 16> barriers;
  int living;
  size_t current;
  ucontext_t scheduler;
  ReferenceKernel kernel;
  void** arguments;

  Thread& running() { return threads[current]; }
  void suspend() { swapcontext(&running().context, &scheduler); }

  void open_barrier_if_reached(unsigned id, int by) {
    if (barriers[id].arrived != by) return;
    for (Thread& thread : threads) {
      if (thread.state != State::AtBarrier || thread.meeting != id) continue;
      thread.state = State::Runs;
      thread.received[0] = barriers[id].votes;
    }
    barriers[id] = {};
  }

  void finish_exchange_if_reached(unsigned lanes) {
    std::span warp = std::span(threads).subspan(current / kWarp * kWarp);
    unsigned members = warp.size() < kWarp ? lanes & ((1U << warp.size()) - 1) : lanes;
    std::array<unsigned long long, kWarp> values{};
    for (unsigned rest = members; rest; rest &= rest - 1) {
      const Thread& member = warp[std::countr_zero(rest)];
      if (member.state != State::AtExchange || member.meeting != lanes) return;
      values[std::countr_zero(rest)] = member.brought;
    }
    for (unsigned rest = members; rest; rest &= rest - 1) {
      warp[std::countr_zero(rest)].received = values;
      warp[std::countr_zero(rest)].state = State::Runs;
    }
  }
} block;

void run_thread() {
  block.kernel(block.arguments);
  reference_exit();
}

ReferenceIndex index_in(ReferenceIndex size, unsigned linear) {
  return {linear % size.x, linear / size.x % size.y, linear / size.x / size.y};
}

Status run_block(bool backwards) {
  static auto stacks = std::make_unique_for_overwrite<std::array<std::byte, kStackBytes>[]>(kMostThreads);
  size_t count = block.threads.size();
  for (size_t i = 0; i < count; ++i) {
    Thread& thread = block.threads[i];
    getcontext(&thread.context);
    thread.context.uc_stack = {.ss_sp = stacks[i].data(), .ss_size = kStackBytes};
    makecontext(&thread.context, run_thread, 0);
    thread.state = State::Runs;
  }
  block.barriers = {};
  block.living = static_cast<int>(count);
  while (std::ranges::count(block.threads, State::Runs, &Thread::state) > 0) {
    for (size_t turn = 0; turn < count; ++turn) {
      block.current = backwards ? count - 1 - turn : turn;
      reference_place.thread = index_in(reference_place.block_size, block.current);
      reference_place.lane = block.current % kWarp;
      if (block.running().state == State::Runs) swapcontext(&block.scheduler, &block.running().context);
    }
  }
  return block.living == 0 ? Status() : Status::error("its threads wait for each other");
}

}  // namespace

Status run_reference(ReferenceKernel kernel, const Launch& launch, void** arguments, bool backwards) {
  auto [grid, size] =
      std::pair(std::bit_cast<ReferenceIndex>(launch.grid), std::bit_cast<ReferenceIndex>(launch.block));
  block.threads.resize(size_t{size.x} * size.y * size.z);
  block.kernel = kernel;
  block.arguments = arguments;
  for (unsigned i = 0; i < grid.x * grid.y * grid.z; ++i) {
    reference_place = {.block = index_in(grid, i), .block_size = size, .grid_size = grid};
    HEDDLE_TRY(run_block(backwards));
  }
  return {};
}

}  // namespace heddle::fuzz

using heddle::fuzz::block, heddle::fuzz::State;

const unsigned long long* reference_exchange(unsigned lanes, unsigned long long value) {
  auto& thread = block.running();
  thread.state = State::AtExchange;
  thread.meeting = lanes;
  thread.brought = value;
  block.finish_exchange_if_reached(lanes);
  block.suspend();
  return thread.received.data();
}

int reference_barrier(int id, int threads, bool vote) {
  auto& thread = block.running();
  thread.state = State::AtBarrier;
  thread.meeting = id;
  ++block.barriers[id].arrived;
  block.barriers[id].votes += vote;
  block.open_barrier_if_reached(id, threads ? threads : block.living);
  block.suspend();
  return static_cast<int>(thread.received[0]);
}

void reference_yield() { block.suspend(); }

void reference_exit() {
  block.running().state = State::Ended;
  block.open_barrier_if_reached(0, --block.living);
  block.suspend();
}
