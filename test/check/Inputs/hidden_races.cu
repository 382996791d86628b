// Races that the order of this run hides, each beside its sound twin.
// clang-format off
#include <cuda_pipeline.h>
#include <mma.h>

#include "array.h"

using namespace nvcuda;

__device__ void take(int* lock) { while (atomicCAS(lock, 0, 1) != 0) continue; __threadfence(); }
__device__ void give(int* lock) { __threadfence(); atomicExch(lock, 0); }

__global__ void ignores_ticket(int* parts, int* tickets, int* ranks, int* out) {
  parts[blockIdx.x] = 1;
  __threadfence();
  ranks[blockIdx.x] = atomicAdd(tickets, 1);
  __threadfence();
  if (blockIdx.x == gridDim.x - 1) *out = parts[0];                      // finds: race
}

__global__ void lucky_lock(int* lock, int* total, int* setting, int* out) {
  if (blockIdx.x == 0) *setting = 7;
  take(lock);
  *total += 1;
  give(lock);
  if (blockIdx.x == 1) *out = *setting;                                  // finds: race
}

__global__ void counts_under_lock(int* lock, int* count, int* parts, int* out) {
  parts[blockIdx.x] = 1;
  take(lock);
  bool is_last = ++*count == gridDim.x;
  give(lock);
  if (is_last) *out = parts[0] + parts[1];
}

__global__ void block_holds_lock(int* lock, int* totals) {
  if (threadIdx.x == 0) take(lock);
  __syncthreads();
  totals[threadIdx.x] += 1;
  __syncthreads();
  if (threadIdx.x == 0) give(lock);
}

__global__ void middle_reader(int* out) {
  __shared__ int words[2];
  int warp = threadIdx.x / 32;
  if (threadIdx.x < 2) words[threadIdx.x] = 1;
  __syncthreads();
  if (warp < 3) out[threadIdx.x] = words[0];
  if (warp != 1) asm volatile("bar.sync 1, 96;" ::: "memory");
  if (threadIdx.x == 96) words[0] = 2;                                   // finds: race
}

__global__ void two_stages(const int* in, int* out) {
  __shared__ int stages[2][64];
  int t = threadIdx.x;
  for (int stage = 0; stage < 2; stage++) {
    __pipeline_memcpy_async(&stages[stage][t], &in[t], 4);
    __pipeline_commit();
  }
  __pipeline_wait_prior(1);
  out[t] = stages[0][t];
  out[t] += stages[0][t ^ 1];                                            // finds: race
  __syncthreads();
  out[t] += stages[0][63 - t];
  __pipeline_wait_prior(0);
  out[t] += stages[1][t];
}

__global__ void reads_in_flight(const int* in, int* out) {
  __shared__ int tile[64];
  __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], 4);
  __pipeline_commit();
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x];                                  // finds: race
  __pipeline_wait_prior(0);
}

__global__ void copies_arrive(const int* in, int* out) {
  __shared__ int tile[64];
  __shared__ __mbarrier_t barrier;
  if (threadIdx.x == 0) __mbarrier_init(&barrier, 64);
  __syncthreads();
  __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], 4);
  __pipeline_arrive_on(&barrier);
  __mbarrier_token_t token = __mbarrier_arrive(&barrier);
  while (!__mbarrier_test_wait(&barrier, token)) continue;
  out[threadIdx.x] = tile[63 - threadIdx.x];
}

__global__ void fragments(float* out) {
  __shared__ __align__(32) float tiles[2][256];
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> part;
  wmma::fill_fragment(part, 1.0f);
  int warp = threadIdx.x / 32;
  wmma::store_matrix_sync(tiles[warp], part, 16, wmma::mem_row_major);  // finds: race
  out[threadIdx.x] = tiles[warp][255 - threadIdx.x];
  wmma::load_matrix_sync(part, tiles[1 - warp], 16, wmma::mem_col_major);
  if (warp == 0) wmma::store_matrix_sync(out + 64, part, 32, wmma::mem_row_major);  // finds: out-of-bounds
}

__global__ void produce(int* values) { values[threadIdx.x] = 1; }
__global__ void consume(const int* values, int* out) { out[threadIdx.x] = values[threadIdx.x]; }  // finds: stream-race

// The second node runs beside the first, and the third after both.
void launch_graph(int* first, int* second, int* out) {
  cudaStream_t trunk, branch;
  cudaEvent_t fork, join;
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  for (auto* stream : {&trunk, &branch}) cudaStreamCreate(stream);
  for (auto* event : {&fork, &join}) cudaEventCreate(event);
  cudaStreamBeginCapture(trunk, cudaStreamCaptureModeGlobal);
  cudaEventRecord(fork, trunk);
  cudaStreamWaitEvent(branch, fork);
  produce<<<1, 32, 0, trunk>>>(first);
  consume<<<1, 32, 0, branch>>>(second, out);
  cudaEventRecord(join, branch);
  cudaStreamWaitEvent(trunk, join);
  cudaMemcpyAsync(out, first, 128, cudaMemcpyDeviceToDevice, trunk);
  cudaStreamEndCapture(trunk, &graph);
  cudaGraphInstantiate(&ready, graph);
  for (int i = 0; i < 2; i++) cudaGraphLaunch(ready, trunk);
  cudaStreamSynchronize(trunk);
}

int main() {
  Array<int> words(128), out(128);
  Array<float> floats(512);
  ignores_ticket<<<4, 1>>>(words.clear(), words + 8, words + 16, out);
  lucky_lock<<<2, 1>>>(words.clear(), words + 1, words + 2, out);
  counts_under_lock<<<3, 1>>>(words.clear(), words + 1, words + 2, out);
  block_holds_lock<<<3, 64>>>(words.clear(), words + 1);
  middle_reader<<<1, 128>>>(out);
  two_stages<<<1, 64>>>(words, out);
  reads_in_flight<<<1, 64>>>(words, out);
  copies_arrive<<<1, 64>>>(words, out);
  fragments<<<1, 64>>>(floats);
  launch_graph(words, words + 32, out);
  launch_graph(words, words, out);
}
