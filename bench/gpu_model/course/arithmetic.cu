// Kernels that compute: divergence, doubles, special functions, division and local arrays.
#include "../cases.h"

template <class T>
__global__ void mandelbrot(int* out, int n) {
  int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y, steps = 0;
  T cx = T(3) * x / n - 2, cy = T(3) * y / n - T(1.5), re = 0, im = 0;
  for (; steps < 256 && re * re + im * im < 4; ++steps) {
    T next = re * re - im * im + cx;
    im = 2 * re * im + cy, re = next;
  }
  out[y * n + x] = steps;
}
__global__ void four_paths(float* data, int group) {
  float x = data[thread_index()];
  int path = threadIdx.x / group % 4;
  if (path == 0)
    for (int i = 0; i < 128; ++i) x = x * 0.5f + 1;
  else if (path == 1)
    for (int i = 0; i < 128; ++i) x = x * x - 0.25f;
  else if (path == 2)
    for (int i = 0; i < 128; ++i) x = 0.5f - x * x;
  else
    for (int i = 0; i < 128; ++i) x = x * -0.75f + 3;
  data[thread_index()] = x;
}
template <class T>
__global__ void polynomial(T* data, int degree) {
  T x = data[thread_index()], sum = 0;
  for (int i = 0; i < degree; ++i) sum = sum * x + T(0.5);
  data[thread_index()] = sum;
}
template <bool kIsFast>
__global__ void waves(float* data) {
  float x = data[thread_index()], sum = 0;
  for (int i = 0; i < 32; ++i) sum += kIsFast ? __sinf(x * i) * __expf(-x * i) : sinf(x * i) * expf(-x * i);
  data[thread_index()] = sum;
}
template <bool kIsFast>
__global__ void attract(const float4* bodies, float4* forces, int n) {
  float4 own = bodies[thread_index()], force = {};
  for (int j = 0; j < n; ++j) {
    float4 other = bodies[j];
    float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z, d2 = dx * dx + dy * dy + dz * dz + 0.01f;
    float pull = kIsFast ? other.w * rsqrtf(d2 * d2 * d2) : other.w / (d2 * sqrtf(d2));
    force.x += dx * pull, force.y += dy * pull, force.z += dz * pull;
  }
  forces[thread_index()] = force;
}
__global__ void gelu(const float* in, float* out) {
  float x = in[thread_index()];
  out[thread_index()] = 0.5f * x * (1 + tanhf(0.79788f * (x + 0.044715f * x * x * x)));
}
__global__ void softmax_rows(const float* in, float* out, int n) {
  int first = thread_index() / 32 * n, lane = threadIdx.x % 32;
  float most = -1e30f, sum = 0;
  for (int k = lane; k < n; k += 32) most = fmaxf(most, in[first + k]);
  for (int d = 16; d; d /= 2) most = fmaxf(most, __shfl_xor_sync(~0U, most, d));
  for (int k = lane; k < n; k += 32) sum += expf(in[first + k] - most);
  for (int d = 16; d; d /= 2) sum += __shfl_xor_sync(~0U, sum, d);
  for (int k = lane; k < n; k += 32) out[first + k] = expf(in[first + k] - most) / sum;
}
__global__ void is_prime(int* out) {
  int n = thread_index() + 2, divisor = 2;
  while (divisor * divisor <= n && n % divisor) ++divisor;
  out[thread_index()] = divisor * divisor > n;
}
__global__ void quarter_circle(int* hits, int throws) {
  unsigned state = scramble(thread_index() + 1), inside = 0;
  auto next = [&] { return state ^= state << 13, state ^= state >> 17, (state ^= state << 5) * 0x1p-32f; };
  for (int i = 0; i < throws; ++i) {
    float x = next(), y = next();
    inside += x * x + y * y < 1;
  }
  hits[thread_index()] = inside;
}
__global__ void local_counts(int* out) {
  int counts[32] = {};
  for (int i = 0; i < 64; ++i) ++counts[scramble(thread_index() * 64 + i) % 32];
  out[thread_index()] = counts[threadIdx.x % 32];
}
__global__ void one_long_block(float* data) {
  float x = data[thread_index()];
  for (int i = 0; i < (blockIdx.x == 100 ? 20000 : 16); ++i) x = x * 0.5f + 1;
  data[thread_index()] = x;
}

int main() {
  float *data = noise(4 * kMega), *out = zeros<float>(4 * kMega);
  double* wide = zeros<double>(kMega);
  int* counts = zeros<int>(kMega);
  label("mandelbrot"), mandelbrot<float><<<dim3(64, 64), dim3(16, 16)>>>(counts, 1024);
  label("mandelbrot_double"), mandelbrot<double><<<dim3(64, 64), dim3(16, 16)>>>(counts, 1024);
  for (int group : {1, 32}) label("four_paths", group), four_paths<<<4096, 256>>>(out, group);
  label("polynomial"), polynomial<<<2048, 256>>>(out, 512);
  label("polynomial_double"), polynomial<<<2048, 256>>>(wide, 512);
  label("polynomial_few_blocks"), polynomial<<<4, 64>>>(out, 16384);
  label("waves"), waves<false><<<2048, 256>>>(noise(kMega));
  label("waves_fast"), waves<true><<<2048, 256>>>(noise(kMega));
  label("attract"), attract<false><<<16, 256>>>((float4*)data, (float4*)out, 4096);
  label("attract_fast"), attract<true><<<16, 256>>>((float4*)data, (float4*)out, 4096);
  label("attract_many"), attract<true><<<1024, 256>>>((float4*)data, (float4*)out, 256);
  label("gelu"), gelu<<<16384, 256>>>(data, out);
  label("softmax_rows"), softmax_rows<<<512, 256>>>(data, out, 1024);
  label("is_prime"), is_prime<<<1024, 256>>>(counts);
  label("quarter_circle"), quarter_circle<<<1024, 256>>>(counts, 128);
  label("local_counts"), local_counts<<<1024, 256>>>(counts);
  label("one_long_block"), one_long_block<<<1024, 256>>>(out);
  return cudaDeviceSynchronize();
}
