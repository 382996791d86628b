// flags: -arch=sm_90 -lcuda
// Which tensor copies fault, and with what. A fault is sticky, so each has a process.
#include <sys/wait.h>
#include <unistd.h>

#include <functional>
#include <string>

#include "Inputs/copies.h"

std::vector<std::pair<std::string, pid_t>> children;

/// `change` starts from a good load of rank 3.
void attempt(const std::string& name, const std::function<void(Layout&, Copy&)>& change) {
  if (pid_t child = fork()) return children.emplace_back(name, child), void();
  Layout layout;
  Copy copy;
  layout.rank = copy.rank = 3;
  change(layout, copy);
  copy.bytes = layout.box_bytes();
  _exit(Bench().run(layout, copy) % 256);
}
#define ATTEMPT(name, ...) attempt(name, [=](Layout& l, Copy& c) { __VA_ARGS__; })

void report() {
  for (auto& [name, child] : children) {
    int status;
    waitpid(child, &status, 0);
    int code = WEXITSTATUS(status);
    printf("%s: %d\n", name.c_str(), code > 1 ? code + 512 : code);
  }
  children.clear();
  fflush(stdout);
}

int main() {
  ATTEMPT("a good load");
  ATTEMPT("an inner coordinate of 8 bytes", c.at[0] = 4);
  ATTEMPT("the same, to store", c.at[0] = 4, c.kind = kStore);
  ATTEMPT("a load far out of bounds", c.at[0] = -(1 << 30), c.at[1] = INT32_MAX - 8);
  ATTEMPT("a store past the end", c.at[1] = 1000, c.kind = kStore);
  ATTEMPT("a store at a negative row", c.at[1] = -1, c.kind = kStore);
  ATTEMPT("a store at a negative column", c.at[0] = -8, c.kind = kStore);
  ATTEMPT("a tile at 16 bytes", c.tile_start = 16);
  ATTEMPT("a tile at 64 bytes, to store", c.tile_start = 64, c.kind = kStore);
  ATTEMPT("a tile past shared memory", c.tile_start = 100 << 10);
  ATTEMPT("fewer coordinates than the map's rank", c.rank = 2);
  ATTEMPT("more coordinates than the map's rank", c.rank = 4);
  ATTEMPT("im2col with a tiled map", c.is_im2col = true);
  ATTEMPT("tiled with an im2col map", l.is_im2col = true);
  ATTEMPT("rows with no memory", l.strides[0] = 1LL << 36);
  report();
#define IM2COL l.is_im2col = c.is_im2col = true
  ATTEMPT("a pixel before the lower corner", IM2COL, c.at[1] = -1);
  ATTEMPT("a pixel past the upper corner", IM2COL, c.at[1] = 8);
  ATTEMPT("an image before the first", IM2COL, c.at[2] = -1);
  ATTEMPT("a channel at 8 bytes", IM2COL, c.at[0] = 4);
  ATTEMPT("an im2col store with a negative lower corner", IM2COL, c.kind = kStore, l.lower[0] = -1);
  ATTEMPT("an im2col store with a positive upper corner", IM2COL, c.kind = kStore, l.upper[0] = 1);
  ATTEMPT("add u8", c.kind = kAdd, l.type = CU_TENSOR_MAP_DATA_TYPE_UINT8);
  ATTEMPT("add u16", c.kind = kAdd);
  ATTEMPT("xor u16", c.kind = kXor);
  ATTEMPT("add s64", c.kind = kAdd, l.type = CU_TENSOR_MAP_DATA_TYPE_INT64);
  ATTEMPT("and s64", c.kind = kAnd, l.type = CU_TENSOR_MAP_DATA_TYPE_INT64);
  ATTEMPT("inc s32", c.kind = kInc, l.type = CU_TENSOR_MAP_DATA_TYPE_INT32);
  ATTEMPT("min f32", c.kind = kMin, l.type = CU_TENSOR_MAP_DATA_TYPE_FLOAT32);
  ATTEMPT("or f32", c.kind = kOr, l.type = CU_TENSOR_MAP_DATA_TYPE_FLOAT32);
  ATTEMPT("max f64", c.kind = kMax, l.type = CU_TENSOR_MAP_DATA_TYPE_FLOAT64);
  report();
}
