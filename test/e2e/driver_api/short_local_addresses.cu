// flags: -lcuda
// Triton keeps local addresses in 32 bits. They index an array, reach another function, and become generic.
#include <cuda.h>

#include <cstdio>

const char kPtx[] = R"(
.version 8.0
.target sm_80
.address_size 64
.func add_thousand(.reg .b32 %short) {
  .reg .b32 %value;
  ld.local.u32 %value, [%short+4096];
  add.u32 %value, %value, 1000;
  st.local.u32 [%short+4096], %value;
  ret;
}
.visible .entry pick(.param .u64 out) {
  .local .align 4 .b8 depot[8192];
  .reg .b32 %start, %thread, %place, %value;
  .reg .b64 %wide, %generic, %out;
  mov.b32 %start, depot;
  mov.u32 %thread, %tid.x;
  mad.lo.u32 %place, %thread, 4, %start;
  st.local.u32 [%place+4096], %thread;
  call add_thousand, (%place);
  cvt.u64.u32 %wide, %place;
  cvta.local.u64 %generic, %wide;
  ld.u32 %value, [%generic+4096];
  ld.param.u64 %out, [out];
  mad.wide.u32 %out, %thread, 4, %out;
  st.u32 [%out], %value;
  ret;
})";

int main() {
  constexpr int kThreads = 70;
  int* out;
  cudaMallocManaged(&out, kThreads * sizeof(int));
  CUmodule module;
  CUfunction pick;
  void* arguments[] = {&out};
  if (cuModuleLoadData(&module, kPtx) || cuModuleGetFunction(&pick, module, "pick") ||
      cuLaunchKernel(pick, 1, 1, 1, kThreads, 1, 1, 0, nullptr, arguments, nullptr) || cuCtxSynchronize())
    return 1;
  int right = 0;
  for (int i = 0; i < kThreads; ++i) right += out[i] == 1000 + i;
  printf("%d right\n", right);
}
