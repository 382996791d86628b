// What a launch costs with no work in it, and how fast blocks start.
#include "../cases.h"

__global__ void empty() {}
__global__ void store(float* out) { out[thread_index()] = 1; }
__global__ void load_store(const float* in, float* out) { out[thread_index()] = in[thread_index()]; }

int main() {
  float *in = zeros<float>(kMega), *out = zeros<float>(kMega);
  for (int threads : {32, 128, 256, 1024})
    for (int blocks : {1, kSms, 4096, 65536}) label("empty", threads, blocks), empty<<<blocks, threads>>>();
  for (int blocks : {1, kSms}) {
    label("store", blocks), store<<<blocks, 256>>>(out);
    label("load_store", blocks), load_store<<<blocks, 256>>>(in, out);
  }
  return cudaDeviceSynchronize();
}
