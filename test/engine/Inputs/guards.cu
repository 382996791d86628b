// Runs each case in a process of its own, since a fault is sticky, and prints its error.
#include <alloca.h>
#include <cuda_fp16.h>
#include <mma.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

__constant__ int table[8];

// `at` is added to an aligned address, in bytes.
__global__ void load_quad(char* p, int at) {
  int4 quad = reinterpret_cast<int4*>(p + at)[threadIdx.x];
  p[1000] = quad.x + quad.y + quad.z + quad.w;
}

__global__ void load_first_of_quad(char* p, int at) {
  int x, y, z, w;
  asm volatile("ld.global.v4.u32 {%0, %1, %2, %3}, [%4];" : "=r"(x), "=r"(y), "=r"(z), "=r"(w) : "l"(p + at));
  p[1000] = x;
}

__global__ void store_in_one_lane(char* p, int at) { *reinterpret_cast<short*>(p + (threadIdx.x == 19 ? at : 0)) = 1; }

__global__ void step_in_loop(char* p, int at) {
#pragma unroll 1
  for (char* next = p; next < p + 100; next += at) atomicAdd(reinterpret_cast<int*>(next), 1);
}

__global__ void add_halves(char* p, int at) { atomicAdd(reinterpret_cast<__half2*>(p + at), __floats2half2_rn(1, 1)); }

__global__ void read_constant(char* p, int at) {
  *p = *reinterpret_cast<int*>(reinterpret_cast<char*>(table) + at) >> p[1];
}

__global__ void store_local(char* p, int at) {
  alignas(8) volatile char bytes[64];
  asm volatile("st.f64 [%0], %1;" ::"l"(bytes + at), "d"(1.0) : "memory");
  *p = bytes[p[1]];
}

__global__ void store_generic(char* p, int at) {
  __shared__ double pool[8];
  char* volatile either = p[0] ? p : reinterpret_cast<char*>(pool);
  *reinterpret_cast<double*>(either + at) = 1;
}

__global__ void copy_async(char* p, int at) {
  __shared__ int4 pool[4];
  unsigned to = __cvta_generic_to_shared(pool) + at;
  asm volatile("cp.async.ca.shared.global [%0], [%1], 16; cp.async.wait_all;" ::"r"(to), "l"(p));
}

// One matrix takes its rows from the first eight lanes, of which none is moved if `at` is negative.
__global__ void load_rows(char* p, int at) {
  __shared__ int4 pool[40];
  unsigned row = __cvta_generic_to_shared(pool + threadIdx.x) + ((threadIdx.x < 8) == (at > 0) ? abs(at) : 0), word;
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(word) : "r"(row));
  p[threadIdx.x] = word;
}

__global__ void load_tile(char* p, int stride) {
  __shared__ alignas(32) __half pool[512];
  nvcuda::wmma::fragment<nvcuda::wmma::matrix_a, 16, 16, 16, __half, nvcuda::wmma::row_major> tile;
  pool[threadIdx.x] = p[0];
  __syncwarp();
  nvcuda::wmma::load_matrix_sync(tile, pool, stride);
  p[threadIdx.x] = float(tile.x[0]);
}

// The wide access is never made at the odd address.
__global__ void pick_path(char* p, int at) {
  char* next = p + at;
#pragma unroll 1
  for (;; ++next) {
    if (reinterpret_cast<size_t>(next) % 4 != 0) continue;
    if (atomicAdd(reinterpret_cast<int*>(next), 1) < 32) break;
  }
}

__global__ void index_local(char* p, int at) {
  volatile int mine[4];
  for (int i = 0; i < 4; ++i) mine[i] = threadIdx.x;
  __syncthreads();
  mine[at] = -1;
  __syncthreads();
  if (mine[p[0]] != threadIdx.x || mine[p[0] + 3] != threadIdx.x) __trap();
}

__global__ void index_shared(char*, int at) {
  __shared__ volatile int slots[64];
  slots[at] = 1;
}

__global__ void allocate(char* p, int bytes) {
  auto* scratch = static_cast<volatile char*>(alloca(bytes));
  for (int i = 0; i < bytes; ++i) scratch[i] = threadIdx.x;
  __syncthreads();
  if (scratch[p[0]] != threadIdx.x || scratch[bytes - 1] != threadIdx.x) __trap();
}

__global__ void huge_frame(char* p, int at) {
  volatile char bytes[600000];
  bytes[at] = 1;
  *p = bytes[p[1]];
}

void run(const char* name, void (*kernel)(char*, int), int argument, size_t stack_bytes = 0) {
  if (fork() == 0) {
    char* p = nullptr;
    if (stack_bytes) cudaDeviceSetLimit(cudaLimitStackSize, stack_bytes);
    cudaMalloc(&p, 1024);
    cudaMemset(p, 0, 1024);
    kernel<<<1, 32>>>(p, argument);
    cudaError_t launched = cudaGetLastError();
    fprintf(stderr, "%s %d: %s\n", name, argument, cudaGetErrorName(launched ? launched : cudaDeviceSynchronize()));
    _exit(0);
  }
  wait(nullptr);
}

#define RUN(kernel, ...) run(#kernel, kernel, __VA_ARGS__)

int main() {
  for (int at : {16, 8}) RUN(load_quad, at);
  for (int at : {4, 2}) RUN(load_first_of_quad, at);
  for (int at : {2, 1}) RUN(store_in_one_lane, at);
  for (int at : {8, 6}) RUN(step_in_loop, at);
  for (int at : {4, 2}) RUN(add_halves, at);
  for (int at : {4, 2}) RUN(read_constant, at);
  for (int at : {8, 4}) RUN(store_local, at);
  for (int at : {8, 4}) RUN(store_generic, at);
  for (int at : {16, 4}) RUN(copy_async, at);
  for (int at : {-4, 8}) RUN(load_rows, at);
  for (int stride : {24, 20}) RUN(load_tile, stride);
  RUN(pick_path, 1);
  for (int at : {4, -9, 100000, -300000}) RUN(index_local, at);
  for (int at : {-256, 500}) RUN(index_shared, at);
  for (int bytes : {900, 2048}) RUN(allocate, bytes);
  RUN(allocate, 32000, 32768);
  RUN(huge_frame, 0);
}
