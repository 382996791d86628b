// Seeded copies that a GPU accepts, whose boxes often hang over the tensor's edges.
#pragma once

#include <algorithm>
#include <random>
#include <string>

#include "copies.h"

/// What a group of copies has in common. A type of -1 is any.
struct Family {
  std::string name;
  int kind = kLoad;
  bool is_im2col = false;
  int swizzle = 0, interleave = 0, type = -1;
  bool has_steps = false;
};

struct RandomCopy {
  std::mt19937 chance;
  Layout layout;
  Copy copy;

  int between(int least, int most) { return least + int(chance() % unsigned(most - least + 1)); }

  RandomCopy(const Family& family, unsigned seed) : chance(seed) {
    do draw(family);
    while (!fits());
  }

  void draw(const Family& family) {
    Layout& l = layout = Layout();
    copy = Copy();
    copy.kind = family.kind;
    copy.is_im2col = l.is_im2col = family.is_im2col;
    copy.rank = l.rank = between(family.is_im2col || family.interleave ? 3 : 1, 5);
    copy.tile_start = 128 * between(0, 8);
    l.swizzle = family.swizzle;
    l.interleave = family.interleave;
    l.type = family.type < 0 ? between(0, 12) : family.type;
    l.fill = l.type >= CU_TENSOR_MAP_DATA_TYPE_FLOAT16 && between(0, 1);
    l.promotion = between(0, 3);
    l.start = 32 * between(0, 4);
    bool loads = family.kind == kLoad;
    int per_chunk = 16 / kElementBytes[l.type], alignment = l.interleave == 2 ? 32 : 16;
    l.box[0] = per_chunk * between(1, l.swizzle ? 1 << l.swizzle : 5);
    l.sizes[0] = between(1, l.interleave ? 20 : 10 * per_chunk);
    copy.at[0] = l.interleave ? between(-2 * loads, 4) : per_chunk * between(-2 * loads, l.sizes[0] / per_chunk);
    if (l.interleave && l.is_im2col) l.box[0] = per_chunk * l.interleave;
    if (l.interleave && family.has_steps) l.steps[0] = between(1, 3);
    cuuint64_t extent = l.sizes[0] * (l.interleave ? alignment : kElementBytes[l.type]);
    for (int axis = 1; axis < l.rank; ++axis) {
      l.strides[axis - 1] = (extent + alignment - 1) / alignment * alignment + alignment * between(0, 2);
      l.sizes[axis] = between(1, 40 / l.rank);
      extent = l.strides[axis - 1] * l.sizes[axis];
      l.box[axis] = between(1, 30 / l.rank);
      if (family.has_steps) l.steps[axis] = between(1, between(0, 1) ? 3 : 8);
      copy.at[axis] = between(loads && !l.is_im2col ? -2 : 0, l.sizes[axis] - 1);
    }
    if (l.is_im2col) draw_corners(loads);
    copy.bytes = l.box_bytes();
  }

  void draw_corners(bool loads) {
    Layout& l = layout;
    l.pixels = between(1, 60);
    for (int axis = 0; axis < l.rank - 2; ++axis) {
      int first = l.interleave ? axis : axis + 1, size = l.sizes[first];
      l.lower[axis] = loads ? between(-2, std::min(1, size - 1)) : between(0, std::min(1, size - 1));
      l.upper[axis] = between(std::max(-2, l.lower[axis] - size + 1), loads ? 2 : 0);
      copy.at[first] = between(l.lower[axis], size + l.upper[axis] - 1);
      copy.taps[axis] = loads ? between(0, 3) : 0;
    }
  }

  bool fits() const {
    const Layout& l = layout;
    unsigned row = l.box[0] * kElementBytes[l.type], pitch = l.swizzle && !l.interleave ? 16 << l.swizzle : row;
    return (l.rank == 1 || l.strides[l.rank - 2] * l.sizes[l.rank - 1] <= kTensorBytes - 128) &&
           (copy.bytes / row + 1) * pitch + copy.tile_start + 1024 <= kTileBytes;
  }
};

/// Numbers of every size for each type, with zeros, subnormals, infinities and NaNs among them.
inline void fill_with_edges(std::vector<uint16_t>& words, unsigned seed) {
  const uint16_t edges[] = {0,      0,      0,      0x8000, 1,      0x8001, 0x7F,   0x80,
                            0x3FF,  0x1000, 0x3000, 0x3C00, 0x3F80, 0x7BFF, 0x7C00, 0xFC00,
                            0x7F7F, 0x7F80, 0xFF80, 0x7FF0, 0xFFF0, 0x7FFF, 0xFFFF};
  std::mt19937 chance(seed);
  for (uint16_t& word : words) {
    unsigned bits = chance();
    word = bits % 4 ? edges[(bits >> 8) % std::size(edges)] : bits >> 16;
  }
}

inline std::vector<Family> families() {
  std::vector<Family> all;
  const char* kinds[] = {"load", "store", "add", "min", "max", "inc", "dec", "and", "or", "xor"};
  for (bool is_im2col : {false, true})
    for (int kind : {kLoad, kStore}) {
      std::string name = std::string(is_im2col ? "im2col " : "tiled ") + kinds[kind];
      for (int swizzle = 0; swizzle < 4; ++swizzle)
        all.push_back({name + ", swizzle " + std::to_string(swizzle), kind, is_im2col, swizzle});
      all.push_back({name + ", element strides", kind, is_im2col, 0, 0, -1, true});
      all.push_back({name + ", element strides, swizzle 2", kind, is_im2col, 2, 0, -1, true});
      all.push_back({name + ", interleave 16", kind, is_im2col, 0, 1});
      all.push_back({name + ", interleave 16, swizzle 3", kind, is_im2col, 3, 1});
      all.push_back({name + ", interleave 16, element strides", kind, is_im2col, 0, 1, -1, true});
      all.push_back({name + ", interleave 32", kind, is_im2col, 1, 2});
    }
  const char* types[] = {"u8",  "u16", "u32",  "s32",     "u64",  "s64",     "f16",
                         "f32", "f64", "bf16", "f32.ftz", "tf32", "tf32.ftz"};
  const std::vector<int> typed[] = {{7, 10, 11, 12},
                                    {11, 12},
                                    {2, 3, 4, 6, 7, 8, 9, 10, 11, 12},
                                    {2, 3, 4, 5, 6, 9},
                                    {2, 3, 4, 5, 6, 9},
                                    {2},
                                    {2},
                                    {2, 3, 4},
                                    {2, 3, 4},
                                    {2, 3, 4}};
  for (int kind = kLoad; kind <= kXor; ++kind)
    for (int type : typed[kind])
      all.push_back({std::string(kinds[kind]) + " " + types[type], kind, kind == kMax, kind % 4, 0, type});
  return all;
}

/// Each word is its own index, unless the family is about one type's values.
inline void prepare(Bench& bench, const Family& family) {
  if (family.type < 0) return;
  fill_with_edges(bench.tensor, 1);
  fill_with_edges(bench.tile, 2);
}
