// One tensor copy of any kind, described as data, with a kernel that makes it.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <cstdio>
#include <vector>

enum Kind { kLoad, kStore, kAdd, kMin, kMax, kInc, kDec, kAnd, kOr, kXor };
constexpr int kTensorBytes = 128 << 10, kTileBytes = 16 << 10;
constexpr int kElementBytes[] = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4};  // By CUtensorMapDataType.

/// The arguments of cuTensorMapEncodeTiled and cuTensorMapEncodeIm2col.
struct Layout {
  bool is_im2col = false;
  int type = CU_TENSOR_MAP_DATA_TYPE_UINT16, rank = 2, interleave = 0, swizzle = 0, promotion = 0, fill = 0;
  int start = 0;  // Bytes into the allocation.
  cuuint64_t sizes[5] = {64, 8, 4, 2, 2}, strides[4] = {128, 1024, 4096, 8192};
  cuuint32_t box[5] = {16, 4, 2, 1, 1}, steps[5] = {1, 1, 1, 1, 1};
  int lower[3] = {}, upper[3] = {};
  cuuint32_t pixels = 8;

  CUresult encode(CUtensorMap* map, char* memory) const {
    auto t = CUtensorMapDataType(type);
    auto i = CUtensorMapInterleave(interleave);
    auto s = CUtensorMapSwizzle(swizzle);
    auto p = CUtensorMapL2promotion(promotion);
    auto f = CUtensorMapFloatOOBfill(fill);
    if (!is_im2col) return cuTensorMapEncodeTiled(map, t, rank, memory + start, sizes, strides, box, steps, i, s, p, f);
    return cuTensorMapEncodeIm2col(map, t, rank, memory + start, sizes, strides, lower, upper, box[0], pixels, steps, i,
                                   s, p, f);
  }

  /// What a load counts on its barrier. Of an interleaved tensor it takes one slice of the channels, whatever the box.
  unsigned box_bytes() const {
    unsigned bytes = interleave ? 8 << interleave : box[0] * kElementBytes[type];
    if (is_im2col) return bytes * pixels;
    for (int axis = interleave ? 0 : 1; axis < rank; ++axis)
      if (!interleave || axis != rank - 2) bytes *= (box[axis] + steps[axis] - 1) / steps[axis];
    return bytes;
  }
};

struct Copy {
  int kind = kLoad, rank = 2;
  bool is_im2col = false;
  int at[5] = {};
  unsigned short taps[3] = {};
  unsigned tile_start = 0, bytes = 0;
};

// Operands: the map, the tile, the barrier, five coordinates and three taps.
#define ISSUE(text)                                                                                              \
  asm volatile(text ::"l"(map), "r"(tile), "r"(barrier), "r"(c.at[0]), "r"(c.at[1]), "r"(c.at[2]), "r"(c.at[3]), \
               "r"(c.at[4]), "h"(c.taps[0]), "h"(c.taps[1]), "h"(c.taps[2])                                      \
               : "memory")
#define REDUCE(kind_, op, rank, mode, at) \
  if (c.kind == kind_)                    \
  ISSUE("cp.reduce.async.bulk.tensor." #rank "d.global.shared::cta." op mode ".bulk_group [%0, {" at "}], [%1];")
#define EACH_KIND(rank_, load_mode, store_mode, at, taps)                                                          \
  if (c.rank == rank_) {                                                                                           \
    if (c.kind == kLoad)                                                                                           \
      ISSUE("cp.async.bulk.tensor." #rank_ "d.shared::cluster.global" load_mode                                    \
            ".mbarrier::complete_tx::bytes [%1], [%0, {" at "}], [%2]" taps ";");                                  \
    if (c.kind == kStore)                                                                                          \
      ISSUE("cp.async.bulk.tensor." #rank_ "d.global.shared::cta" store_mode ".bulk_group [%0, {" at "}], [%1];"); \
    REDUCE(kAdd, "add", rank_, store_mode, at);                                                                    \
    REDUCE(kMin, "min", rank_, store_mode, at);                                                                    \
    REDUCE(kMax, "max", rank_, store_mode, at);                                                                    \
    REDUCE(kInc, "inc", rank_, store_mode, at);                                                                    \
    REDUCE(kDec, "dec", rank_, store_mode, at);                                                                    \
    REDUCE(kAnd, "and", rank_, store_mode, at);                                                                    \
    REDUCE(kOr, "or", rank_, store_mode, at);                                                                      \
    REDUCE(kXor, "xor", rank_, store_mode, at);                                                                    \
  }

__device__ inline void issue(const Copy& c, const CUtensorMap* map, unsigned tile, unsigned barrier) {
  if (c.is_im2col) {
    EACH_KIND(3, ".im2col", ".im2col_no_offs", "%3, %4, %5", ", {%8}")
    EACH_KIND(4, ".im2col", ".im2col_no_offs", "%3, %4, %5, %6", ", {%8, %9}")
    EACH_KIND(5, ".im2col", ".im2col_no_offs", "%3, %4, %5, %6, %7", ", {%8, %9, %10}")
  } else {
    EACH_KIND(1, "", "", "%3", "")
    EACH_KIND(2, ".tile", ".tile", "%3, %4", "")
    EACH_KIND(3, "", "", "%3, %4, %5", "")
    EACH_KIND(4, "", "", "%3, %4, %5, %6", "")
    EACH_KIND(5, "", "", "%3, %4, %5, %6, %7", "")
  }
}

/// Shared memory starts as `image`, and ends there. The word after it says whether a load's bytes were as counted.
__global__ void copy_once(const __grid_constant__ CUtensorMap map, Copy copy, uint4* image) {
  __shared__ alignas(1024) uint4 tile[kTileBytes / 16];
  __shared__ uint64_t arrived;
  for (int i = threadIdx.x; i < kTileBytes / 16; i += blockDim.x) tile[i] = image[i];
  unsigned barrier = __cvta_generic_to_shared(&arrived), is_complete = copy.kind != kLoad;
  if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(barrier) : "memory");
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  if (threadIdx.x == 0) {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier), "r"(copy.bytes) : "memory");
    issue(copy, &map, __cvta_generic_to_shared(tile) + copy.tile_start, barrier);
    asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
    for (int tries = 0; !is_complete && tries < 50000; ++tries)
      asm volatile("{ .reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], 0; selp.b32 %0, 1, 0, p; }"
                   : "=r"(is_complete)
                   : "r"(barrier)
                   : "memory");
    image[kTileBytes / 16].x = is_complete;
  }
  __syncthreads();
  for (int i = threadIdx.x; i < kTileBytes / 16; i += blockDim.x) image[i] = tile[i];
}

/// A tensor and a tile on the device, which each copy starts afresh from `tensor` and `tile`.
struct Bench {
  std::vector<uint16_t> tensor = std::vector<uint16_t>(kTensorBytes / 2), tile = std::vector<uint16_t>(kTileBytes / 2);
  std::vector<uint16_t> result;  ///< What the last copy wrote to, whole.
  char *device_tensor, *device_tile;

  Bench() {
    cudaMalloc(&device_tensor, kTensorBytes);
    cudaMalloc(&device_tile, kTileBytes + 16);
    for (size_t i = 0; i < tensor.size(); ++i) tensor[i] = i;
    for (size_t i = 0; i < tile.size(); ++i) tile[i] = 0xE000 + i;
  }

  cudaError_t run(const CUtensorMap& map, const Copy& copy) {
    cudaMemcpy(device_tensor, tensor.data(), kTensorBytes, cudaMemcpyHostToDevice);
    cudaMemcpy(device_tile, tile.data(), kTileBytes, cudaMemcpyHostToDevice);
    copy_once<<<1, 32>>>(map, copy, reinterpret_cast<uint4*>(device_tile));
    bool loads = copy.kind == kLoad;
    result.assign(loads ? kTileBytes / 2 + 2 : kTensorBytes / 2, 0);
    return cudaMemcpy(result.data(), loads ? device_tile : device_tensor, 2 * result.size(), cudaMemcpyDeviceToHost);
  }

  cudaError_t run(const Layout& layout, const Copy& copy) {
    CUtensorMap map;
    return layout.encode(&map, device_tensor) ? cudaErrorInvalidValue : run(map, copy);
  }
};
