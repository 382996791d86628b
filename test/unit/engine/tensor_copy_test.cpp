#include "backend/cpu/engine/tensor_copy.h"

#include <gtest/gtest.h>

#include <numeric>
#include <thread>
#include <vector>

#include "backend/cpu/engine.h"

namespace heddle::cpu {
namespace {

using abi::TensorElement;
using Words = std::vector<uint32_t>;

/// Planes of 3 rows of 10 words, 12 words apart. Each word holds its own index.
class TensorCopyTest : public testing::Test {
 protected:
  static constexpr uint64_t kAddress = 1 << 20;

  TensorCopyTest() {
    std::iota(tensor.begin(), tensor.end(), 0);
    copy.memory_offset = reinterpret_cast<uintptr_t>(tensor.data()) - kAddress;
  }

  /// The first word of each of the tile's first 16-byte chunks.
  Words chunks(size_t count) const {
    Words firsts;
    for (size_t i = 0; i < count; ++i) firsts.push_back(tile[4 * i]);
    return firsts;
  }
  Fault fault() const { return Fault(copy_tensor(copy).status().code()); }

  alignas(128) abi::TensorMap map{.address = kAddress,
                                  .last_dimension = 2,
                                  .element = TensorElement::U32,
                                  .strides = {48, 144},
                                  .last_index = {9, 2, 3},
                                  .last_in_box = {3, 1, 1}};
  Words tensor = Words(144), tile = Words(256, 999);
  TensorCopy copy{.map = reinterpret_cast<std::byte*>(&map),
                  .rank = 3,
                  .tile = reinterpret_cast<std::byte*>(tile.data()),
                  .room = 1024};
};

TEST_F(TensorCopyTest, FillsWhatIsOutOfBoundsAndCountsIt) {
  map.fills_with_nan = 1;
  copy.coordinates = {8, 2, 1};
  EXPECT_EQ(*copy_tensor(copy), 64);
  constexpr uint32_t kNan = 0x7FF77FF7;
  EXPECT_EQ(Words(tile.begin(), tile.begin() + 4), (Words{68, 69, kNan, kNan}));
  EXPECT_EQ(chunks(5), (Words{68, kNan, 104, kNan, 999}));
}

TEST_F(TensorCopyTest, SwizzlesByTheSharedAddress) {
  map.swizzle = 1;
  map.last_in_box[0] = 7;
  ASSERT_TRUE(copy_tensor(copy).ok());
  EXPECT_EQ(chunks(4), (Words{0, 4, 12, 16}));
  copy.shared_address = 128;
  ASSERT_TRUE(copy_tensor(copy).ok());
  EXPECT_EQ(chunks(4), (Words{4, 0, 16, 12}));
}

TEST_F(TensorCopyTest, Im2colWrapsAtTheCornersAndAddsTheTap) {
  map.is_im2col = copy.is_im2col = true;
  map.lower_corner[0] = map.upper_corner[0] = -1;
  map.last_pixel = 4;
  copy.coordinates = {4, 0, 1};
  copy.offsets = {2};
  EXPECT_EQ(*copy_tensor(copy), 80);
  EXPECT_EQ(chunks(5), (Words{64, 0, 88, 100, 0}));
}

TEST_F(TensorCopyTest, ReducesOnlyWithinTheRangesThatItLists) {
  copy.kind = CopyKind::Add;
  copy.coordinates = {8, 1, 3};
  Words expected = tensor;
  auto add = [&](uint64_t address, uint32_t bytes) {
    for (uint32_t at = 0; at < bytes; at += 4) expected[(address + at - kAddress) / 4] += 999;
  };
  EXPECT_EQ(*list_tensor_ranges(copy, add), 64);
  ASSERT_TRUE(copy_tensor(copy).ok());
  EXPECT_EQ(tensor, expected);
  EXPECT_EQ(Words(tensor.begin() + 127, tensor.begin() + 133), (Words{127, 1127, 1128, 1129, 1130, 132}));
}

TEST_F(TensorCopyTest, Faults) {
  copy.room = 48;
  EXPECT_EQ(fault(), Fault::IllegalAddress);
  copy.coordinates = {1};
  EXPECT_EQ(fault(), Fault::IllegalInstruction);
  copy.shared_address = 16;
  EXPECT_EQ(fault(), Fault::MisalignedAddress);
  map.last_dimension = 200;
  EXPECT_EQ(copy_tensor(copy).status().message(), "a tensor copy was given 128 bytes that are not a tensor map");
}

TEST(ReduceRange, LosesNoUpdateBetweenThreads) {
  alignas(8) std::array<uint16_t, 5> sums{}, ones{0x3C00, 0x3C00, 0x3C00, 0x3C00, 0xBC00};
  auto add_often = [&] {
    for (int i = 0; i < 1024; ++i)
      reduce_range(CopyKind::Add, TensorElement::F16, reinterpret_cast<std::byte*>(&sums),
                   reinterpret_cast<std::byte*>(&ones), sizeof ones);
  };
  std::thread other(add_often);
  add_often();
  other.join();
  EXPECT_EQ(sums, (std::array<uint16_t, 5>{0x6800, 0x6800, 0x6800, 0x6800, 0xE800}));
}

}  // namespace
}  // namespace heddle::cpu
