// Faults that only the source shows, each beside its sound twin.
// clang-format off
#include <cstdio>
#include <future>

#include "array.h"

struct Particle { float position[3], mass; };
struct Row { int cells[4]; __device__ int& operator[](int i) { return cells[i]; } };  // finds: out-of-bounds

__global__ void rows(Particle* particles, float* out, int three) {
  __shared__ float tile[5][8];
  __shared__ Row rows[2];
  int t = threadIdx.x;
  (&tile[0][0])[t] = t;
  __syncthreads();
  for (const float* cell = &tile[0][0]; cell != &tile[t / 8][three + 5]; cell++) out[t] += *cell;
  if (t < 32) out[t] = tile[t / 8][t % 8 + 1];                           // finds: out-of-bounds
  if (t == 0) particles[0].position[three] = 1;                          // finds: out-of-bounds
  if (t == 0) rows[0][three + 1] = 1;
}

__device__ void set_point(float* point) {
  point[0] = point[1] = 1;
  point[2] = 1;                                                          // finds: out-of-bounds
}
__device__ int* dangle(int value) { int cells[2] = {value, value}, *first = cells; return first; }

__global__ void locals(float* out, int n) {
  int t = threadIdx.x;
  float point[2], wide[3], sum, maybe, table[40];
  set_point(wide);
  set_point(point);
  out[t] = dangle(t)[t % 2];                                             // finds: use-after-free
  if (t == 0) maybe = 2;
  out[t] += __shfl_sync(~0U, maybe, 0) + (t == 0 ? maybe : wide[2]);
  for (int i = 0; i < n; i++) sum += out[t];
  out[t] = sum;                                                          // finds: uninitialized
  for (int i = 0; i < n; i++) table[i] = i;
  out[t] = 2 * table[t % n];
  if (table[t] > 0) out[t] = 0;                                          // finds: uninitialized
}

__global__ void partly_set(float* sum, const unsigned* packed, unsigned* out) {
  *out = *packed & 0xff;
  *sum += 1;                                                             // finds: uninitialized
}

__global__ void leaves_early(int* out, int n) {
  if (threadIdx.x >= n) { out[threadIdx.x] = 0; return; }
  __syncthreads();
  out[threadIdx.x] = 1;
}

__global__ void goes_on(int* out, int n) {
  if (threadIdx.x < n) __syncthreads();                                  // finds: barrier
  out[threadIdx.x] = 1;
}

__global__ void number(int* out, int first) { out[first + threadIdx.x] = 1; }

void host_reads() {
  Array<int> out(64);
  int host[64], copy[64], *managed;
  number<<<1, 32>>>(out, 0);
  cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
  memcpy(copy, host, sizeof host);
  host[40] = copy[0];
  std::printf("%d %d\n", host[31], host[40]);
  std::printf("%d\n", host[32]);                                         // finds: uninitialized
  cudaMallocManaged(&managed, sizeof host);
  number<<<1, 32>>>(managed, 0);
  cudaDeviceSynchronize();
  std::printf("%d\n", managed[31]);
  std::printf("%d\n", managed[32]);                                      // finds: uninitialized
  cudaFree(managed);
}

void told_by_callback() {
  int* pinned;
  std::promise<void> done;
  cudaMallocHost(&pinned, 4);
  number<<<1, 1>>>(pinned, 0);
  cudaLaunchHostFunc(nullptr, [](void* promise) { static_cast<std::promise<void>*>(promise)->set_value(); }, &done);
  done.get_future().wait();
  std::printf("%d\n", *pinned);
  cudaFreeHost(pinned);
}

int main() {
  Array<Particle> particles(2);
  Array<float> floats(64), sum(1);
  Array<unsigned> packed(2);
  Array<int> out(64), lower(8192), upper(8192);
  rows<<<1, 40>>>(particles, floats.clear(), 3);
  locals<<<1, 32>>>(floats, 8);
  cudaMemset(sum, 0, 1);
  cudaMemset(packed, 0, 1);
  partly_set<<<1, 1>>>(sum, packed, packed + 1);
  leaves_early<<<1, 64>>>(out, 40);
  goes_on<<<1, 64>>>(out, 40);
  number<<<1, 32>>>(upper - 8192, 8192);
  host_reads();
  told_by_callback();
  int* still_reachable;
  cudaMalloc(&still_reachable, 4);
}
