// flags: --extended-lambda -w
// Execution and memory spaces by nvcc's rules.
#include <string>
#include <type_traits>

// A space on only one of two declarations, also after the first use.
struct Counter {
  __device__ Counter() = default;
  __host__ __device__ int next();
  int value;
};
int Counter::next() { return ++value; }
int late(int x);
__global__ void use_late(Counter counter) { printf("late %d\n", late(counter.next())); }
__host__ __device__ int late(int x) { return 10 * x; }

template <class T>
__device__ T lanes(T base) {
  return base + blockDim.x;
}
template <>
char lanes(char) {
  return 'a' + blockDim.x;
}
template int lanes<int>(int);

// Host code behind a branch that kernels do not take.
__host__ __device__ int digits(int x) { return x < 10 ? 1 : int(std::to_string(x).size()); }

// What an older GPU lacked.
__device__ double atomicAdd(double* address, double value) { return *address = -value; }

// A __shared__ object is never constructed.
struct Tally {
  __device__ Tally() : count(0) { printf("constructed\n"); }
  int count;
};
struct Member {
  __device__ static int in_class() {
    __shared__ Tally first, more[2];
    first.count = more[1].count = 4;
    return first.count + more[1].count;
  }
};
extern __constant__ int limit;

template <class T>
__global__ void mixed() {
  __shared__ T tally, unused;
  extern __shared__ int sized[3];
  __device__ __shared__ double total;
  auto set = [=] { tally.count = sized[2] = 7; };  // A copy would lose the value.
  set();
  atomicAdd(&total, 2.0);
  printf("mixed %d %c %d %g %d %d %d\n", lanes(1), lanes('x'), digits(blockDim.x), total, tally.count,
         Member::in_class(), limit);
}

// Host code asks what a device functor returns.
template <class F>
__global__ void call(F f) {
  printf("call %g\n", f(2));
}
template <class F>
auto launch(F f) -> std::invoke_result_t<F, int> {
  call<<<1, 1>>>(f);
  return 0;
}
struct Halve {
  __device__ float operator()(int x) const;
};
__device__ float Halve::operator()(int x) const { return x / (2.0f + threadIdx.x); }

// Kernels and __managed__ variables are ready before the program's own constructors run.
__managed__ int early = 5;
__global__ void bump() { early++; }
const int kEarly = (bump<<<1, 1>>>(), cudaDeviceSynchronize(), early);

int main() {
  printf("host %d %d %d\n", kEarly, late(1), digits(12345));
  int nine = 9;
  cudaMemcpyToSymbol(limit, &nine, sizeof nine);
  use_late<<<1, 1>>>({2});
  mixed<Tally><<<1, 1>>>();
  auto on_device = [nine] __device__(int x) { return nine * 0.5 + x; };
  auto on_both = [] __host__ __device__ {};
  static_assert(std::is_same_v<decltype(launch(on_device)), double>);
  static_assert(__nv_is_extended_device_lambda_closure_type(decltype(on_device)));
  static_assert(__nv_is_extended_host_device_lambda_closure_type(decltype(on_both)));
  static_assert(!__nv_is_extended_device_lambda_closure_type(decltype(on_both)));
  static_assert(!__nv_is_extended_device_lambda_closure_type(Halve));
  launch(on_device);
  launch(Halve());
  return cudaDeviceSynchronize();
}
