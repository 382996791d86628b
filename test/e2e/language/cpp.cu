// flags: -std=c++20 --extended-lambda --expt-relaxed-constexpr
// C++ in device code, and CUDA's additions to it.
#include <array>
#include <cassert>
#include <compare>
#include <concepts>
#include <nvfunctional>
#include <tuple>

#include "Inputs/expect.h"

struct Shape {
  __device__ virtual ~Shape() {}
  __device__ virtual int area() const = 0;
};
struct Named {
  __device__ virtual char initial() const { return '?'; }
};
struct Square : Shape {
  int side;
  __device__ explicit Square(int side) : side(side) {}
  __device__ int area() const override { return side * side; }
};
struct Counted : Named, Square {
  int* destroyed;
  __device__ Counted(int side, int* destroyed) : Square(side), destroyed(destroyed) {}
  __device__ ~Counted() override { ++*destroyed; }
  __device__ int area() const override { return -Square::area(); }
  __device__ char initial() const override { return 'c'; }
};

// The objects, and their virtual tables, outlive the kernel that makes them.
__global__ void create(Shape** shapes, int* destroyed) {
  int i = threadIdx.x;
  shapes[i] = i % 2 ? new Counted(i, destroyed + i) : new Square(i);
}
__global__ void virtual_functions(Shape** shapes, int* destroyed) {
  int i = threadIdx.x;
  EXPECT(shapes[i]->area() == (i % 2 ? -i * i : i * i));
  if (i % 2) EXPECT(static_cast<Named*>(static_cast<Counted*>(shapes[i]))->initial() == 'c');
  delete shapes[i];
  EXPECT(destroyed[i] == i % 2);
}

// This one reaches the destructors, through the table, and never calls them.
__global__ void one_of_the_virtuals(Shape** shapes) { EXPECT(shapes[2]->area() == 4); }

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ int negated(int n) { return -n; }
using Function = int (*)(int);
__device__ Function functions[] = {fibonacci, negated};

__global__ void function_pointers(Function from_host) {
  constexpr int expected[] = {0, -1, 1, -3, 3, -5, 8, -7};
  EXPECT(functions[threadIdx.x % 2](threadIdx.x) == expected[threadIdx.x]);
  EXPECT(from_host(10) == 55);
  nvstd::function<long(int)> first = negated, second = [&](int n) { return expected[n]; }, copy = second;
  swap(first, second);
  EXPECT(first(6) == 8 && second(6) == -6 && copy(4) == 3 && (copy = nullptr) == nullptr);
}

template <std::integral... Terms>
__device__ auto sum(Terms... terms) {
  return (terms + ...);
}
consteval int cube(int x) { return x * x * x; }
struct Version {
  int major : 4, minor : 12;
  auto operator<=>(const Version&) const = default;
};

__global__ void modern_syntax() {
  int i = threadIdx.x;
  auto [total, letter] = std::tuple(sum(i, 2L, 'a'), 'z');
  EXPECT(total == i + 99 && letter == 'z');
  std::array<int, cube(2)> table = {};
  for (int next = 0; int& entry : table) entry = next += i;
  auto last = [&]<class T>(T scale) { return table.back() * scale; };
  EXPECT(last(0.5) == 4 * i);
  EXPECT((Version{.major = 1, .minor = i} < Version{1, 3}) == (i < 3));
}

template <class Operation>
__global__ void __launch_bounds__(64, 2) lambda_from_host(Operation operation) {
  EXPECT(operation(threadIdx.x) == 3 * threadIdx.x);
}

__managed__ int managed_total = 5;
__constant__ short weights[] = {1, 2, 3, 4};
struct Large {
  int values[100];
};

__global__ void memory_spaces(const __grid_constant__ Large large, const float4* from, float4* to) {
  __shared__ int shared;
  int i = threadIdx.x;
  atomicAdd(&managed_total, weights[i] * large.values[i]);
  EXPECT(__isShared(&shared) && __isConstant(weights) && __isGlobal(from) && !__isGlobal(&shared));
  EXPECT(__cvta_shared_to_generic(__cvta_generic_to_shared(&shared)) == &shared);
  __stcs(to + i, make_float4(__ldg(from).x, __ldcs(&from->y), __ldcg(from).z, __ldca(&from->w)));
  EXPECT(__ldcv(to + i).x == 1 && __ldlu(&to[i].y) == 2 && to[i].z == 3 && to[i].w == 4);
}

__global__ void heap_and_stack(int count, void** too_large) {
  auto* on_heap = static_cast<int*>(malloc(count * sizeof(int)));
  auto* on_stack = static_cast<int*>(alloca(count * sizeof(int)));
  memset(on_stack, 1, count * sizeof(int));
  memcpy(on_heap, on_stack, count * sizeof(int));
  EXPECT(on_heap[threadIdx.x] == 0x01010101 && size_t(on_heap) % 16 == 0);
  free(on_heap);
  EXPECT((*too_large = malloc(size_t(1) << 40)) == nullptr);
}

__global__ void time_passes() {
  long long start = clock64();
  __nanosleep(2000);
  EXPECT(clock64() > start);
}

__global__ void failed_assertion() { assert(threadIdx.x != 3); }

int main() {
  Shape** shapes = managed_zeros<Shape*>(40);
  int* destroyed = managed_zeros<int>(40);
  create<<<1, 40>>>(shapes, destroyed);
  RUN(one_of_the_virtuals, 1, 1, shapes);
  RUN(virtual_functions, 1, 40, shapes, destroyed);

  Function first;
  cudaMemcpyFromSymbol(&first, functions, sizeof first);
  RUN(function_pointers, 1, 8, first);
  RUN(modern_syntax, 1, 8);

  int factor = 3;
  auto scale = [=] __device__(int x) { return factor * x; };
  static_assert(__nv_is_extended_device_lambda_closure_type(decltype(scale)));
  RUN(lambda_from_host, 1, 64, scale);
  RUN(lambda_from_host, 1, 65, scale);

  float4* vectors = managed_zeros<float4>(5);
  vectors[0] = {1, 2, 3, 4};
  RUN(memory_spaces, 1, 4, Large{{1000, 100, 10, 1}}, vectors, vectors + 1);
  printf("managed_total: %d\n", managed_total);
  RUN(heap_and_stack, 2, 8, 8, managed_zeros<void*>());
  RUN(time_passes, 1, 1);
  RUN(failed_assertion, 1, 4);
}
