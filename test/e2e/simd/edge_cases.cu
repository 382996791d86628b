// Each kernel takes a short cut of the SIMD scheduler to where it stops being valid. The same function runs on the
// host for the expected values.
#include <cstdio>
#include <vector>

constexpr int kCount = 1200;

// Two nested cycles, each with two ways in.
struct NestedIrreducible {
  __host__ __device__ int operator()(const int* in, int i) const {
    unsigned x = in[i];
    int fuel = 2 + x % 13;
    if (x % 3 == 0) goto middle;
    if (x % 3 == 1) goto last;
  top:
    x = x * 9 + in[x % kCount];
    if (--fuel <= 0) return x;
    if (x & 8) goto last;
  middle:
    x ^= x >> 5;
    if (--fuel <= 0) return x + 1;
    if (x & 4) goto top;
  last:
    x += 77 * fuel;
    if (--fuel <= 0) return x + 2;
    if (x & 32) goto middle;
    goto top;
  }
};

// Consecutive in most gangs, and not in those that meet a clamp or a wrap.
struct ClampedAndWrapped {
  __host__ __device__ int operator()(const int* in, int i) const {
    return in[max(i - 5, 0)] + 3 * in[min(i + 21, 700)] + 5 * in[(i + 100) & 1023] + 7 * in[(i + 9) % in[0]] +
           11 * in[static_cast<unsigned char>(i + 3)] + 13 * in[min(static_cast<unsigned>(i - 7), 50U)];
  }
};

struct ShortStrides {
  __host__ __device__ int operator()(const int* in, int i) const {
    if (i >= kCount / 4) return in[kCount - 1 - i];
    return in[2 * i] - in[2 * i + 1] + 2 * in[3 * i + 2] + in[4 * i + 3] * in[4 * i];
  }
};

struct Bounds {
  __host__ __device__ int operator()(const int* in, int i) const {
    int result = 0;
    if (i <= in[0]) result += in[i];
    if (i > in[0] - 300) result += 2 * in[i / 2];
    if (static_cast<unsigned>(i - 256) < static_cast<unsigned>(-in[0])) result += 4 * in[i / 3];
    if (i >= -in[0]) result += 8 * in[i / 5];
    return result;
  }
};

struct Conversions {
  __host__ __device__ int operator()(const int* in, int i) const {
    long long wide = (in[i] - 500000LL) * 9007199254740LL + i;
    unsigned divisor = in[i] % 4 == 0 ? 0xfffffff0U + i % 7 : i % 9 + 1;
    auto rounded = static_cast<long long>(static_cast<double>(wide));
    return static_cast<int>(rounded - wide) + (0xffffffffU - in[i]) / divisor + (in[i] - 500000) % (i % 11 - 12);
  }
};

struct LocalArray {
  __host__ __device__ int operator()(const int* in, int i) const {
    short small[40];
    long long large[9];
    for (int k = 0; k < 40; k++) small[(k + in[0]) % 40] = static_cast<short>(in[i] + k);
    for (int k = 0; k < 9; k++) large[(k + i) % 9] = small[in[k] % 40] * 3LL;
    return static_cast<int>(large[in[i] % 9] + small[in[i] % 40]);
  }
};

template <class Function>
__global__ void apply(const int* in, int* out) {
  int threads = blockDim.x * blockDim.y;
  for (int i = blockIdx.x * threads + threadIdx.y * blockDim.x + threadIdx.x; i < kCount; i += gridDim.x * threads)
    out[i] = Function()(in, i);
}

template <class Function>
void compare(const char* name, const std::vector<int>& host, const int* in, int* out) {
  int wrong = 0;
  for (dim3 block : {dim3(128), dim3(14, 5)}) {
    std::vector<int> results(kCount);
    cudaMemset(out, 0, kCount * sizeof(int));
    apply<Function><<<3, block>>>(in, out);
    cudaMemcpy(results.data(), out, kCount * sizeof(int), cudaMemcpyDeviceToHost);
    for (int i = 0; i < kCount; i++) wrong += results[i] != Function()(host.data(), i);
  }
  std::printf("%s: %d wrong\n", name, wrong);
}

int main() {
  std::vector<int> host = {601};
  for (unsigned state = 1; host.size() < kCount;) host.push_back(((state = state * 1664525 + 1013904223) >> 8) % 30011);
  int *in = nullptr, *out = nullptr;
  cudaMalloc(&in, kCount * sizeof(int));
  cudaMalloc(&out, kCount * sizeof(int));
  cudaMemcpy(in, host.data(), kCount * sizeof(int), cudaMemcpyHostToDevice);
  compare<NestedIrreducible>("nested irreducible cycles", host, in, out);
  compare<ClampedAndWrapped>("clamped and wrapped indices", host, in, out);
  compare<ShortStrides>("short strides", host, in, out);
  compare<Bounds>("bounds within a gang", host, in, out);
  compare<Conversions>("conversions and divisions", host, in, out);
  compare<LocalArray>("local arrays", host, in, out);
  return cudaDeviceSynchronize();
}
