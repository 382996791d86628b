// The nearest of some centres, and the distances of all pairs. Labels that begin alike do one job.
#include "../cases.h"

constexpr int kAxes = 16, kCentres = 32;
__constant__ float fixed_centres[kCentres * kAxes];

template <bool kByAxis>
__global__ void nearest(const float* points, const float* centres, int* out, int axes, int count) {
  int i = thread_index(), best = 0;
  float least = 1e30f;
  for (int c = 0; c < count; ++c) {
    float sum = 0;
    for (int a = 0; a < axes; ++a) {
      float d = points[kByAxis ? a * thread_count() + i : i * axes + a] - centres[c * axes + a];
      sum += d * d;
    }
    if (sum < least) least = sum, best = c;
  }
  out[i] = best;
}

template <class T>
__global__ void nearest_in_registers(const float* points, int* out) {
  T own[kAxes], least = 1e30f;
  for (int a = 0; a < kAxes; ++a) own[a] = points[a * thread_count() + thread_index()];
  int best = 0;
  for (int c = 0; c < kCentres; ++c) {
    T sum = 0;
    for (int a = 0; a < kAxes; ++a)
      sum += (own[a] - fixed_centres[c * kAxes + a]) * (own[a] - fixed_centres[c * kAxes + a]);
    if (sum < least) least = sum, best = c;
  }
  out[thread_index()] = best;
}

__global__ void distances(const float* points, float* out, int axes) {
  int j = thread_index(), i = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int a = 0; a < axes; ++a) sum += fabsf(points[i * axes + a] - points[j * axes + a]);
  out[i * thread_count() + j] = sum;
}
__global__ void distances_tiled(const float* points, float* out, int axes) {
  __shared__ float own[16][17], other[16][17];
  int x = threadIdx.x, y = threadIdx.y;
  float sum = 0;
  for (int start = 0; start < axes; start += 16) {
    own[y][x] = points[(blockIdx.y * 16 + y) * axes + start + x];
    other[y][x] = points[(blockIdx.x * 16 + y) * axes + start + x];
    __syncthreads();
    for (int a = 0; a < 16; ++a) sum += fabsf(own[y][a] - other[x][a]);
    __syncthreads();
  }
  out[(blockIdx.y * 16 + y) * thread_count() + thread_index()] = sum;
}

int main() {
  constexpr int kPoints = kMega / 4;
  float *points = noise(kPoints * kAxes), *centres = noise(kCentres * kAxes), *out = zeros<float>(kMega);
  label("nearest/records"), nearest<false><<<kPoints / 256, 256>>>(points, centres, (int*)out, kAxes, kCentres);
  label("nearest/axes"), nearest<true><<<kPoints / 256, 256>>>(points, centres, (int*)out, kAxes, kCentres);
  label("nearest/registers"), nearest_in_registers<float><<<kPoints / 256, 256>>>(points, (int*)out);
  label("nearest/doubles"), nearest_in_registers<double><<<kPoints / 256, 256>>>(points, (int*)out);
  label("distances/plain"), distances<<<dim3(64, 64), dim3(16, 16)>>>(points, out, 96);
  label("distances/tiled"), distances_tiled<<<dim3(64, 64), dim3(16, 16)>>>(points, out, 96);
  return cudaDeviceSynchronize();
}
