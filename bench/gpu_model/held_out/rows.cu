// Layer normalisation, the gradient of an embedding, and a change of layout. Labels that begin alike do one job.
#include "../cases.h"

constexpr int kWidth = 768;

__device__ float warp_sum(float x) {
  for (int d = 16; d; d /= 2) x += __shfl_xor_sync(~0U, x, d);
  return x;
}

__global__ void norm_by_thread(const float* in, const float* gain, float* out, int width) {
  const float* row = in + thread_index() * width;
  float mean = 0, spread = 0;
  for (int i = 0; i < width; ++i) mean += row[i];
  mean /= width;
  for (int i = 0; i < width; ++i) spread += (row[i] - mean) * (row[i] - mean);
  float scale = rsqrtf(spread / width + 1e-5f);
  for (int i = 0; i < width; ++i) out[thread_index() * width + i] = (row[i] - mean) * scale * gain[i];
}
__global__ void norm_by_block(const float* in, const float* gain, float* out, int width) {
  __shared__ float sums[1024], squares[1024];
  int t = threadIdx.x;
  float x = t < width ? in[blockIdx.x * width + t] : 0;
  sums[t] = x, squares[t] = x * x;
  for (int half = blockDim.x / 2; half; half /= 2) {
    __syncthreads();
    if (t < half) sums[t] += sums[t + half], squares[t] += squares[t + half];
  }
  __syncthreads();
  float mean = sums[0] / width;
  if (t < width) out[blockIdx.x * width + t] = (x - mean) / sqrtf(squares[0] / width - mean * mean + 1e-5f) * gain[t];
}
__global__ void norm_by_warp(const float* in, const float* gain, float* out, int width) {
  int first = thread_index() / 32 * width, lane = threadIdx.x % 32;
  float mean = 0, spread = 0;
  for (int i = lane; i < width; i += 32) mean += in[first + i];
  mean = warp_sum(mean) / width;
  for (int i = lane; i < width; i += 32) spread += (in[first + i] - mean) * (in[first + i] - mean);
  float scale = rsqrtf(warp_sum(spread) / width + 1e-5f);
  for (int i = lane; i < width; i += 32) out[first + i] = (in[first + i] - mean) * scale * gain[i];
}
__global__ void norm_in_registers(const float4* __restrict__ in, const float4* __restrict__ gain,
                                  float4* __restrict__ out) {
  constexpr int kEach = kWidth / 128;
  int lane = threadIdx.x % 32, first = thread_index() / 32 * (kWidth / 4) + lane;
  float4 own[kEach];
  float sum = 0, squares = 0;
  for (int i = 0; i < kEach; ++i) {
    float4 v = own[i] = in[first + 32 * i];
    sum += v.x + v.y + v.z + v.w, squares += v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w;
  }
  float mean = warp_sum(sum) / kWidth, scale = rsqrtf(warp_sum(squares) / kWidth - mean * mean + 1e-5f);
  for (int i = 0; i < kEach; ++i) {
    float4 v = own[i], g = gain[lane + 32 * i];
    out[first + 32 * i] = {(v.x - mean) * scale * g.x, (v.y - mean) * scale * g.y, (v.z - mean) * scale * g.z,
                           (v.w - mean) * scale * g.w};
  }
}

__global__ void embed_by_token(const int* tokens, const float* gradients, float* table, int width) {
  for (int i = 0; i < width; ++i)
    atomicAdd(&table[tokens[thread_index()] * width + i], gradients[thread_index() * width + i]);
}
__global__ void embed_by_element(const int* tokens, const float* gradients, float* table, int width) {
  atomicAdd(&table[tokens[thread_index() / width] * width + thread_index() % width], gradients[thread_index()]);
}

/// From [image][channel][pixel] to [image][pixel][channel].
template <bool kReadsInOrder>
__global__ void channels_last(const float* in, float* out, int channels, int pixels) {
  int i = thread_index(), image = i / (channels * pixels);
  int channel = kReadsInOrder ? i / pixels % channels : i % channels,
      pixel = kReadsInOrder ? i % pixels : i / channels % pixels;
  out[(image * pixels + pixel) * channels + channel] = in[(image * channels + channel) * pixels + pixel];
}

int main() {
  constexpr int kRows = 8192, kImageValues = 24 * 64 * 56 * 56;
  float *in = noise(kRows * kWidth), *gain = noise(kWidth), *out = zeros<float>(kRows * kWidth);
  int* tokens = filled<int>(kRows, [](unsigned i) { return scramble(i) % 5000; });
  label("norm/thread"), norm_by_thread<<<kRows / 128, 128>>>(in, gain, out, kWidth);
  label("norm/block"), norm_by_block<<<kRows, 1024>>>(in, gain, out, kWidth);
  label("norm/warp"), norm_by_warp<<<kRows / 4, 128>>>(in, gain, out, kWidth);
  label("norm/registers"), norm_in_registers<<<kRows / 4, 128>>>((float4*)in, (float4*)gain, (float4*)out);
  label("embed/token"), embed_by_token<<<kRows / 64, 64>>>(tokens, in, out, 384);
  label("embed/element"), embed_by_element<<<kRows * 384 / 256, 256>>>(tokens, in, out, 384);
  label("layout/reading"), channels_last<true><<<kImageValues / 256, 256>>>(in, out, 64, 56 * 56);
  label("layout/writing"), channels_last<false><<<kImageValues / 256, 256>>>(in, out, 64, 56 * 56);
  return cudaDeviceSynchronize();
}
