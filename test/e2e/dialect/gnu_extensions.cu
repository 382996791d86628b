// flags: -O2 -D_XOPEN_SOURCE=500 -Xcompiler -Wconversion,-Wextra-semi,-Wsign-compare,-Werror,-Wno-pointer-arith,-export-dynamic
// Host code means what it means to g++, whose warnings do not reach device code.
template <class T>
__host__ __device__ T* skip(T* pointer, int count) {
  return pointer + count;
};  // g++ warns of this only in a class.

template <bool kUp>
struct Rounding {
  static constexpr char kMode[] = {'.', 'r', kUp ? 'p' : 'm', 'i', 0};
};

template <bool kUp>
__device__ int to_whole(float x) {
  int whole;
  asm("cvt%2.s32.f32 %0, %1;" : "=r"(whole) : "f"(x), "C"(Rounding<kUp>::kMode));
  return whole;
}

__global__ void show(void* start, double wide) {
  float narrow = wide;
  if (int(wide) < threadIdx.x) return;
  void* moved = 2 + start;
  moved += 3;
  printf("%d %d %d\n", int((char*)skip(moved, 1) - (char*)start), to_whole<false>(narrow), to_whole<true>(narrow));
}

int main(int one, char**) {
  unsigned length = one + 2;
  int first[length] = {4, 5}, after = 6, rows[length][2] = {{1}, {2, 3}};
  char text[length] = "ab";
  printf("%d %d %d %d %d %s\n", *skip(first, 1), first[2], after, rows[1][1], rows[2][0], text);

  auto allocate = &cudaMalloc<char>;
  char* bytes;
  allocate(&bytes, 8);
  show<<<1, 1>>>(bytes, 1.25);

#ifndef __FP_FAST_FMAF
  // The product is rounded before the difference.
  float side = 1 + 0x1p-13f, area = 1 + 0x1p-12f;
  if (side * side - area != 0) return 1;
#endif
  return cudaDeviceSynchronize();
}
