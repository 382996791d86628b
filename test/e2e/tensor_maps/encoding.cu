// flags: -arch=sm_90 -lcuda
// Which maps can be encoded: each line changes one argument of a good map to each of some values.
#include <functional>

#include "Inputs/copies.h"

using Values = std::vector<long long>;
char* memory;

void vary(const char* what, Layout base, const Values& values, const std::function<void(Layout&, long long)>& change) {
  printf("%s:", what);
  for (long long value : values) {
    Layout layout = base;
    change(layout, value);
    CUtensorMap map;
    CUresult result = layout.encode(&map, memory);
    printf(result == CUDA_SUCCESS ? " %lld" : result == CUDA_ERROR_INVALID_VALUE ? " !%lld" : " ?%lld", value);
  }
  printf("\n");
}
#define VARY(field, ...) vary("  " #field, base, {__VA_ARGS__}, [](Layout& l, long long value) { l.field = value; })

void vary_each(const char* name, Layout base) {
  printf("%s\n", name);
  VARY(type, -1, 0, 1, 4, 12, 13, 14, 15, 16);
  VARY(rank, 0, 1, 2, 3, 5);
  VARY(interleave, -1, 0, 1, 2, 3);
  VARY(swizzle, -1, 0, 1, 2, 3, 4, 6, 7);
  VARY(promotion, -1, 3, 4);
  VARY(fill, 0, 1, 2);
  VARY(start, 8, 16, 32);
  VARY(sizes[0], 0, 1, 7, 1000, 1LL << 32, (1LL << 32) + 1);
  VARY(sizes[1], 0, 1, 1000, 1LL << 32, (1LL << 32) + 1);
  VARY(strides[0], -32, 0, 8, 16, 32, (1LL << 40) - 32, 1LL << 40);
  VARY(box[0], 0, 1, 4, 8, 16, 24, 32, 64, 72, 256, 264);
  VARY(steps[0], 0, 1, 2, 3, 8, 9);
  VARY(steps[1], 0, 1, 8, 9);
  VARY(steps[2], 0, 1, 8, 9);
  if (!base.is_im2col) return VARY(box[1], 0, 1, 9, 256, 257);
  VARY(pixels, 0, 1, 1024, 1025);
  VARY(lower[0], -32769, -32768, -129, -128, -17, -16, 7, 8, 15, 16, 63, 64);
  VARY(upper[0], -64, -63, -8, -7, 15, 16, 127, 128, 32767, 32768);
}

int main() {
  cudaMalloc(&memory, kTensorBytes);
  Layout base;
  base.rank = 3;
  for (bool is_im2col : {false, true}) {
    base.is_im2col = is_im2col;
    vary_each(is_im2col ? "im2col" : "tiled", base);
    Layout other = base;
    other.swizzle = CU_TENSOR_MAP_SWIZZLE_64B;
    other.rank = 4;
    vary_each("with a swizzle, of rank 4", other);
    other.interleave = CU_TENSOR_MAP_INTERLEAVE_16B;
    other.swizzle = CU_TENSOR_MAP_SWIZZLE_NONE;
    other.box[0] = 8;
    vary_each("interleaved by 16", other);
    other.interleave = CU_TENSOR_MAP_INTERLEAVE_32B;
    other.swizzle = CU_TENSOR_MAP_SWIZZLE_32B;
    other.box[0] = 16;
    other.rank = 5;
    other.type = CU_TENSOR_MAP_DATA_TYPE_FLOAT16;
    vary_each("interleaved by 32, of rank 5", other);
  }
  printf("large boxes\n");
  base.type = CU_TENSOR_MAP_DATA_TYPE_FLOAT32;
  base.box[0] = 256;
  VARY(pixels, 227, 228, 229, 256);
  base.is_im2col = false;
  base.box[2] = 1;
  VARY(box[1], 227, 228, 229, 256);
  base.box[2] = 3;
  base.steps[2] = 2;
  VARY(box[1], 76, 77, 114, 115, 228, 229);
  base = Layout();
  base.rank = 3;
  base.interleave = CU_TENSOR_MAP_INTERLEAVE_16B;
  base.box[0] = 256;
  base.box[2] = 2;
  VARY(box[1], 28, 29, 228, 229);

  CUtensorMap maps[2];
  base = Layout();
  printf("a map at 8 bytes: %d\n", base.encode(reinterpret_cast<CUtensorMap*>(&maps[0].opaque[1]), memory));
  printf("a null map: %d\n", base.encode(nullptr, memory));
  printf("a null address: %d\n", base.encode(maps, nullptr));
  for (int start : {8, 16}) printf("replaced by %d: %d\n", start, cuTensorMapReplaceAddress(maps, memory + start));
  printf("replaced by null: %d\n", cuTensorMapReplaceAddress(maps, nullptr));
  printf("rank 1 with no strides: %d\n",
         cuTensorMapEncodeTiled(maps, CU_TENSOR_MAP_DATA_TYPE_UINT16, 1, memory, base.sizes, nullptr, base.box,
                                base.steps, {}, {}, {}, {}));
}
