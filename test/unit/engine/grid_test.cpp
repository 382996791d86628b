// Launches of kernels written in C++ against the SIMD scheduler's entry point.
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <mutex>
#include <thread>
#include <vector>

#include "backend/cpu/engine/machine_code.h"

namespace heddle::cpu {
namespace {

using Body = std::function<void(abi::Worker&, uint64_t first, uint64_t count)>;

struct TestKernel {
  explicit TestKernel(Body body) : body(std::move(body)) {}

  Status run(uint32_t blocks, uint32_t workers = 64) {
    abi::RunBlocks entry = [](abi::Worker* worker, uint64_t first, uint64_t count) {
      (*reinterpret_cast<const Body*>(worker->launch->parameters))(*worker, first, count);
    };
    code.entry = reinterpret_cast<void*>(entry);
    return run_machine_code(code, {.memory_offset = kOffset,
                                   .parameters = std::as_bytes(std::span(&body, 1)),
                                   .grid = {blocks, 1, 1},
                                   .block = {64, 1, 1},
                                   .dynamic_shared_bytes = 1000,
                                   .workers = workers,
                                   .sm_count = workers,
                                   .cooperative = cooperative});
  }

  static constexpr int64_t kOffset = -(int64_t{1} << 44);
  Body body;
  bool cooperative = false;
  abi::KernelInfo info{.scheduler = abi::Scheduler::Simd, .scratch_bytes = 5000, .batch_blocks = 1};
  MachineCode code{.name = "test", .info = &info};
};

[[gnu::no_sanitize("address", "thread")]] void touch(uintptr_t address) {
  *reinterpret_cast<volatile char*>(address) = 1;
}

std::string fault_of(const Body& body) {
  Status status = TestKernel(body).run(9);
  EXPECT_EQ(status.code(), static_cast<int>(Fault::IllegalAddress));
  return status.message();
}

TEST(Grid, StaysAloneOnlyWhileThatSavesLocks) {
  if (worker_count() == 1) GTEST_SKIP() << "one worker is always alone";
  for (uint64_t locks : {uint64_t{0}, uint64_t{1} << 40}) {
    std::atomic<uint64_t> alone = 0, among_others = 0;
    TestKernel kernel([&](abi::Worker& worker, uint64_t, uint64_t count) {
      EXPECT_TRUE(!worker.is_alone || among_others == 0);
      (worker.is_alone ? alone : among_others) += count;
      worker.locks_saved += locks;
      std::this_thread::sleep_for(std::chrono::microseconds(20));
    });
    kernel.info.atomics = abi::Atomics::PlainIfAlone;
    ASSERT_TRUE(kernel.run(6400, 2).ok());
    EXPECT_EQ(alone, locks ? 6400 : 100);
  }
}

TEST(Grid, IsNotAloneBesideOtherAtomics) {
  bool was_alone = true;
  TestKernel second([&](abi::Worker& worker, uint64_t, uint64_t) { was_alone = worker.is_alone; });
  TestKernel first(
      [&](abi::Worker&, uint64_t, uint64_t) { std::thread([&] { EXPECT_TRUE(second.run(1).ok()); }).join(); });
  first.info.atomics = abi::Atomics::Locked;
  second.info.atomics = abi::Atomics::PlainIfAlone;
  ASSERT_TRUE(first.run(1).ok());
  EXPECT_FALSE(was_alone);
}

TEST(Grid, RunsEachBlockOnceInWholeBatches) {
  for (uint32_t blocks : {1, 2, 7, 1000, 100'003}) {
    std::vector<std::atomic<int>> runs(blocks);
    TestKernel kernel([&](abi::Worker&, uint64_t first, uint64_t count) {
      EXPECT_TRUE(blocks < 100'000 || first % 4 == 0);
      for (uint64_t block = first; block < first + count; ++block) ++runs[block];
    });
    kernel.info.batch_blocks = 4;
    for (int launch = 0; launch < 3; ++launch) ASSERT_TRUE(kernel.run(blocks).ok());
    EXPECT_TRUE(std::ranges::all_of(runs, [](int count) { return count == 3; }));
  }
}

TEST(Grid, RunsOneBlockOnTheCaller) {
  std::thread::id runner;
  ASSERT_TRUE(TestKernel([&](abi::Worker&, uint64_t, uint64_t) { runner = std::this_thread::get_id(); }).run(1).ok());
  EXPECT_EQ(runner, std::this_thread::get_id());
}

TEST(Grid, BlocksThatWaitForLaterOnesProgressOnOneWorker) {
  for (bool cooperative : {false, true}) {
    std::atomic<int> arrived = 0;
    TestKernel kernel([&](abi::Worker& worker, uint64_t, uint64_t count) {
      EXPECT_EQ(count, 1U);
      for (++arrived; arrived < 20;) worker.poll(&worker);
    });
    kernel.info.may_wait = 1;
    kernel.cooperative = cooperative;
    EXPECT_TRUE(kernel.run(20, 1).ok());
    EXPECT_EQ(arrived, 20);
  }
}

TEST(Grid, AFaultStopsTheBlocksThatWaitForIt) {
  TestKernel kernel([&](abi::Worker& worker, uint64_t first, uint64_t) {
    abi::ServiceCall call{.block = {3, 0, 0}, .thread = 5};
    if (first == 3) worker.service(&worker, abi::Service::Trap, &call);
    for (;;) worker.poll(&worker);
  });
  kernel.info.may_wait = 1;
  EXPECT_EQ(kernel.run(100).message(), "kernel `test` trapped in thread (5,0,0) of block (3,0,0)");
}

TEST(Grid, ManyThreadsLaunchAtOnce) {
  std::atomic<uint64_t> total = 0;
  std::vector<std::jthread> threads(6);
  for (std::jthread& thread : threads)
    thread = std::jthread([&] {
      TestKernel kernel([&](abi::Worker&, uint64_t, uint64_t count) { total += count; });
      for (int launch = 0; launch < 500; ++launch) EXPECT_TRUE(kernel.run(launch % 2 ? 3 : 50'000).ok());
    });
  threads.clear();
  EXPECT_EQ(total, 6U * 250 * 50'003);
}

TEST(Grid, AKernelMayLaunchAKernel) {
  TestKernel child([](abi::Worker& worker, uint64_t, uint64_t) { worker.shared[0] = std::byte{2}; });
  TestKernel parent([&](abi::Worker& worker, uint64_t, uint64_t) {
    worker.shared[0] = std::byte{1};
    EXPECT_TRUE(child.run(1).ok());
    EXPECT_EQ(worker.shared[0], std::byte{1});
  });
  EXPECT_TRUE(parent.run(1).ok());
}

TEST(Grid, KernelsRoundToNearestWhateverTheHostSet) {
  std::fesetround(FE_UPWARD);
  volatile float one = 1, tiny = 1e-20F, sum = 0;
  EXPECT_TRUE(TestKernel([&](abi::Worker&, uint64_t, uint64_t) { sum = one + tiny; }).run(1).ok());
  volatile float on_host = one + tiny;
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(sum, 1);
  EXPECT_GT(on_host, 1);
}

TEST(Grid, FaultsAreExplained) {
  EXPECT_EQ(
      fault_of([](abi::Worker&, uint64_t, uint64_t) { touch(TestKernel::kOffset + 8); }).find("kernel `test` accessed"),
      0U);
  int on_host = 0;
  EXPECT_NE(fault_of([&](abi::Worker&, uint64_t, uint64_t) {
              touch(reinterpret_cast<uintptr_t>(&on_host) + TestKernel::kOffset);
            }).find("host pointer"),
            std::string::npos);
  for (int64_t offset : {int64_t{1} << 20, int64_t{INT32_MIN}, int64_t{0xf000'0000}})
    EXPECT_EQ(
        fault_of([&](abi::Worker& worker, uint64_t, uint64_t) {
          touch(reinterpret_cast<uintptr_t>(worker.shared) + offset);
        }),
        "kernel `test` accessed shared memory out of bounds, at byte " + std::to_string(static_cast<int32_t>(offset)));
}

TEST(Grid, LeavesRoomToReadPastSharedAndScratchMemory) {
  TestKernel kernel([](abi::Worker& worker, uint64_t, uint64_t) {
    touch(reinterpret_cast<uintptr_t>(worker.shared) + 16 * worker.launch->shared_stride + 511);
    touch(reinterpret_cast<uintptr_t>(worker.scratch) + 5000 + 4095);
  });
  kernel.info.batch_blocks = 16;
  EXPECT_TRUE(kernel.run(1).ok());
}

TEST(Grid, RefusesScratchMemoryThatCannotExist) {
  TestKernel kernel([](abi::Worker&, uint64_t, uint64_t) { FAIL(); });
  kernel.info.scratch_bytes = uint64_t{1} << 60;
  EXPECT_EQ(kernel.run(1).code(), static_cast<int>(Fault::OutOfMemory));
}

TEST(ParallelFor, CoversTheRangeInPiecesOfAtLeastTheGrain) {
  for (size_t count : {100, 199, 200, 12'345}) {
    std::vector<std::atomic<int>> visits(count);
    parallel_for(count, 100, [&](size_t begin, size_t end) {
      EXPECT_GE(end - begin, 100U);
      for (size_t i = begin; i < end; ++i) ++visits[i];
    });
    EXPECT_TRUE(std::ranges::all_of(visits, [](int times) { return times == 1; }));
  }
}

}  // namespace
}  // namespace heddle::cpu
