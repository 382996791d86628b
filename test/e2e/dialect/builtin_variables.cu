// threadIdx and its kin are values of uint3 and dim3, and a program may define warpSize.
#include <type_traits>

constexpr int warpSize = 32;

static_assert(std::is_same_v<decltype(threadIdx), const uint3> && std::is_same_v<decltype(gridDim), const dim3>);

__device__ __noinline__ unsigned digits(const uint3& index) { return 100 * index.z + 10 * index.y + index.x; }
__host__ __device__ unsigned column(bool on_device) { return on_device ? threadIdx.x : 9; }

__global__ void show() {
  auto [x, y, z] = threadIdx;
  auto grown = blockDim;
  grown.y += warpSize;
  if (x == 3 && y == 2 && z == 1 && blockIdx.y == 4)
    printf("%u %u %u %u %u\n", digits(threadIdx), digits(x ? blockIdx : threadIdx), digits(gridDim), grown.y,
           column(x));
}

int main() {
  printf("%u\n", column(false));
  show<<<dim3(1, 5), dim3(4, 3, 2)>>>();
  return cudaDeviceSynchronize();
}
