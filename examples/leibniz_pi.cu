// Pi from the Leibniz series, 4 * (1 - 1/3 + 1/5 - ...): as a kernel of 32 blocks of 256 threads, and as a plain loop.
//
//   heddle run examples/leibniz_pi.cu [-- TERMS_PER_THREAD]
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int kBlocks = 32, kThreads = 256;

__host__ __device__ double sum_terms(long long first, long long count) {
  double sum = 0, sign = first % 2 ? -1 : 1;
  for (long long i = first; i < first + count; i++) {
    sum += sign / (2 * i + 1);
    sign = -sign;
  }
  return sum;
}

__global__ void leibniz(double* sums, long long terms) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x;
  sums[thread] = sum_terms(thread * terms, terms);
}

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

static double sum_on_device(double* device_sums, long long terms) {
  std::vector<double> sums(kBlocks * kThreads);
  leibniz<<<kBlocks, kThreads>>>(device_sums, terms);
  check(cudaGetLastError());
  check(cudaMemcpy(sums.data(), device_sums, sums.size() * sizeof(double), cudaMemcpyDeviceToHost));
  double total = 0;
  for (double sum : sums) total += sum;
  return total;
}

template <class Sum>
static double report(const char* label, Sum quarter_of_pi) {
  auto start = std::chrono::steady_clock::now();
  double pi = 4 * quarter_of_pi();
  double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  std::printf("%-10s pi = %.8f in %.4f s\n", label, pi, seconds);
  return seconds;
}

int main(int argc, char** argv) {
  long long terms = argc > 1 ? std::atoll(argv[1]) : 100000;
  if (terms < 1 || terms > 1000000000) {
    std::fprintf(stderr, "give a number of terms for each thread from 1 to 1000000000, not `%s`\n", argv[1]);
    return 2;
  }
  cudaDeviceProp device;
  check(cudaGetDeviceProperties(&device, 0));
  std::printf("%lld terms on %s\n", terms * kBlocks * kThreads, device.name);

  double* sums = nullptr;
  check(cudaMalloc(&sums, kBlocks * kThreads * sizeof(double)));
  sum_on_device(sums, 1);  // The first launch loads the kernel.
  double kernel = report("kernel", [&] { return sum_on_device(sums, terms); });
  double loop = report("one thread", [&] { return sum_terms(0, terms * kBlocks * kThreads); });
  std::printf("the kernel is %.1f times as fast\n", loop / kernel);
  check(cudaFree(sums));
}
