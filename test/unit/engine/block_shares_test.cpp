#include "backend/cpu/engine/block_shares.h"

#include <gtest/gtest.h>

#include <random>

namespace heddle::cpu {
namespace {

TEST(BlockShares, EachWorkerStartsAtItsOwnShare) {
  BlockShares untaken(100);
  untaken.divide(4, 8);
  auto all = [](uint64_t left) { return left; };
  EXPECT_EQ(untaken.take(2, all).first, 56U);
  EXPECT_EQ(untaken.take(2, all).count, 20U);
  EXPECT_EQ(untaken.take(2, all).first, 0U);
  EXPECT_EQ(untaken.left(), 24U);
}

TEST(BlockShares, EveryBlockGoesOutOnceAndTheOwnerGetsTheLowest) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    std::vector<bool> is_taken(1 + random() % 200);
    unsigned workers = 1 + random() % 20;
    uint64_t batch = 1 + random() % 9;
    BlockShares untaken(is_taken.size());
    auto take = [&](unsigned home) {
      auto [first, count] = untaken.take(home, [&](uint64_t) { return batch * (1 + random() % 3); });
      ASSERT_GT(count, 0U);
      EXPECT_EQ(first % batch, 0U);
      if (home == 0) EXPECT_EQ(first, uint64_t(std::ranges::find(is_taken, false) - is_taken.begin()));
      for (uint64_t block = first; block < first + count; ++block) {
        EXPECT_FALSE(is_taken.at(block));
        is_taken[block] = true;
      }
    };
    if (seed % 2) take(0);
    untaken.divide(workers, batch);
    while (untaken.left() > 0) take(random() % workers);
    EXPECT_EQ(std::ranges::find(is_taken, false), is_taken.end());
  }
}

}  // namespace
}  // namespace heddle::cpu
