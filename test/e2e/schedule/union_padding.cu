// A union keeps the bytes that lie in the padding of another member: as a kernel's parameter, inside a struct, through
// a call, through a pointer to a function, and as a result.
#include <cstdio>

struct Gappy {
  short kind;
  long long amount;
};
union Cell {
  Gappy gappy;
  unsigned char text[sizeof(Gappy)];
};
struct Row {
  int id;
  Cell cells[2];
};

__device__ __noinline__ Row flip(Row row, int at) {
  row.cells[1].text[at] ^= 0x80;
  return row;
}
__device__ Cell second(Row row) { return row.cells[1]; }
__device__ Cell (*pick)(Row) = second;

__global__ void pass_around(Row row, int* out) {
  int t = threadIdx.x;
  row.cells[0].text[t] = 0;
  out[t] = pick(flip(row, 3)).text[t] + second(row).text[15 - t];
}

int main() {
  Row row = {};
  for (int i = 0; i < 16; i++) row.cells[1].text[i] = i * i / 2;
  int* out;
  cudaMallocManaged(&out, 16 * sizeof(int));
  pass_around<<<1, 16>>>(row, out);
  cudaDeviceSynchronize();
  for (int i = 0; i < 16; i++) printf(i < 15 ? "%d " : "%d\n", out[i]);
}
