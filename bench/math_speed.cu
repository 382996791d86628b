// Times loops that do nothing but call a math function. Build it with heddle-nvcc and with nvcc, and compare on a GPU.
#include <algorithm>
#include <cstdio>

constexpr int kBlocks = 16384, kThreads = 256, kCalls = 64, kRounds = 6;

template <class Real, class Function>
__global__ void add_up(Real* sums, Real step, Function function) {
  Real sum = 0, x = threadIdx.x * step;
  for (int call = 0; call < kCalls; call++) sum += function(x += step, step);
  sums[blockIdx.x * kThreads + threadIdx.x] = sum;
}

template <class Real, class Function>
bool measure(const char* name, Function function) {
  Real* sums = nullptr;
  cudaEvent_t start, stop;
  cudaMalloc(&sums, sizeof(Real) * kBlocks * kThreads);
  cudaEventCreate(&start), cudaEventCreate(&stop);
  float best = INFINITY, milliseconds = 0;
  for (int round = 0; round < kRounds; round++) {
    cudaEventRecord(start);
    add_up<<<kBlocks, kThreads>>>(sums, Real(0.01), function);
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&milliseconds, start, stop);
    best = std::min(best, milliseconds);
  }
  cudaFree(sums);
  if (cudaError_t error = cudaGetLastError())
    return std::fprintf(stderr, "%s: %s\n", name, cudaGetErrorString(error)), false;
  std::printf("%s_%s %.4f ms\n", sizeof(Real) == sizeof(float) ? "float" : "double", name, best);
  return true;
}

// clang-format off
#define FUNCTIONS(X) \
  X(exponential, exp(-x)) \
  X(logarithm, log(x)) \
  X(power, pow(x, step + Real(1.3))) \
  X(error_function, erf(x)) \
  X(sine_and_cosine, sin(x) * cos(2 * x)) \
  X(arctangent, atan2(x, step)) \
  X(hyperbolic_tangent, tanh(x))
// clang-format on

#define DEFINE(name, value)                                                \
  struct name {                                                            \
    template <class Real>                                                  \
    __device__ Real operator()(Real x, [[maybe_unused]] Real step) const { \
      return value;                                                        \
    }                                                                      \
  };
FUNCTIONS(DEFINE)

int main() {
#define MEASURE(name, value) \
  if (!measure<float>(#name, name()) || !measure<double>(#name, name())) return 1;
  FUNCTIONS(MEASURE)
}
