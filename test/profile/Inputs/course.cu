// What a student would run. The first argument chooses a scene.
#include <cstdio>
#include <string>

__device__ int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void stream(const float4* in, float4* out) { out[thread_index()] = in[thread_index()]; }
__global__ void spread(float* out) { out[thread_index() * 32 % (1 << 20)] = 1; }
__global__ void one_bank(float* out, int stride) {
  __shared__ float tile[32 * 40];
  float sum = 0;
  for (int i = 0; i < 32; ++i) {
    tile[threadIdx.x % 32 * stride + threadIdx.x / 32] = sum;  // line: conflict
    __syncwarp();
    sum += tile[threadIdx.x % 32 * stride + threadIdx.x / 32] + 1;
  }
  out[thread_index()] = sum;
}
__global__ void doubles(double* data, int trips) {
  double x = data[threadIdx.x];
  for (int i = 0; i < trips; ++i) x = (x * 0.5 + 0.25) * (x * 0.25 + 0.125);
  data[256 + thread_index()] = x;
}
__global__ void one_total(float* total) { atomicAdd(total, 1.5f); }
__global__ void chase(const int* next, int* out, int steps) {
  int at = thread_index() / 32 * 512;
  for (int i = 0; i < steps; ++i) at += next[at] + 32;
  out[thread_index()] = at;
}
__global__ void lonely(const float* in, float* out, int count) {
  for (int i = thread_index(); i < count; i += blockDim.x) out[i] = in[i];
}
__global__ void idle() {}

/// A stride of 1 is fast on a GPU, and one of 32 slow. A CPU does not care.
__global__ void clocked(long long* cycles, float* out, int stride) {
  __shared__ volatile float tile[32 * 32];
  tile[threadIdx.x * stride] = 1;
  long long start = clock64();
  float sum = 0;
  for (int i = 0; i < 256; ++i) sum += tile[threadIdx.x * stride];
  out[threadIdx.x] = sum;
  *cycles = clock64() - start;
}

__global__ void guarded(float* data, int count) {
  if (int i = thread_index(); i < count) data[i] += i % 4;
}

void time_both(float* data) {
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  for (int stride : {1, 32}) {
    float milliseconds;
    long long cycles;
    cudaEventRecord(start);
    for (int pass = 0; pass < 2; ++pass) one_bank<<<264, 256>>>(data, stride == 1 ? 33 : 32);
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&milliseconds, start, stop);
    clocked<<<1, 32>>>((long long*)data, data + 32, stride);
    cudaMemcpy(&cycles, data, sizeof cycles, cudaMemcpyDeviceToHost);
    printf("%g %lld\n", 1000 * milliseconds, cycles);
  }
}

int main(int, char** argv) {
  std::string scene = argv[1];
  constexpr int kCount = 1 << 22;
  float *in, *out;
  cudaMalloc(&in, kCount * sizeof(float));
  cudaMalloc(&out, kCount * sizeof(float));
  cudaMemset(in, 0, kCount * sizeof(float));
  if (scene == "bounds") {
    stream<<<kCount / 1024, 256>>>((float4*)in, (float4*)out);
    spread<<<4096, 256>>>(out);
    one_bank<<<1056, 256>>>(out, 32);
    doubles<<<1056, 256>>>((double*)in, 64);
    one_total<<<1056, 256>>>(out);
    cudaMemset(in, 0, kCount * sizeof(float));
    chase<<<4096, 64>>>((int*)in, (int*)out, 15);
    lonely<<<1, 256>>>(in, out, 1 << 18);
    idle<<<1, 1>>>();
  }
  if (scene == "slow" || scene == "fast") one_bank<<<264, 256>>>(out, scene == "slow" ? 32 : 33);
  if (scene == "renamed") lonely<<<1, 256>>>(in, out, 1 << 18);
  if (scene == "idle") idle<<<264, 256>>>();
  if (scene == "timed") time_both(out);
  if (scene == "large") {
    float last[2];
    guarded<<<kCount / 256, 256>>>(in, kCount - 1);
    cudaMemcpy(last, in + kCount - 2, sizeof last, cudaMemcpyDeviceToHost);
    printf("%g %g\n", last[0], last[1]);
  }
  if (scene == "overrun") guarded<<<1, 32>>>(in + kCount - 16, 32);
  return cudaDeviceSynchronize();
}
