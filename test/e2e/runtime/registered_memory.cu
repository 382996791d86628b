// A kernel reaches registered memory by the host's own pointer, wherever that memory and that pointer are kept, and
// the memory's neighbours come to no harm.
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

__device__ int* kept;

__global__ void add_index(int count) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) kept[i] += i;
}

static bool add_on_device(int* numbers, int count, int times_so_far) {
  cudaMemcpyToSymbol(kept, &numbers, sizeof numbers);
  add_index<<<8, 64>>>(count);
  bool is_right = cudaDeviceSynchronize() == cudaSuccess;
  for (int i = 0; i < count; ++i) is_right &= numbers[i] == i * (times_so_far + 1);
  return is_right;
}

static void try_once(const char* what, int* numbers, int count) {
  cudaHostRegister(numbers, count * sizeof(int), cudaHostRegisterDefault);
  bool is_right = add_on_device(numbers, count, 0);
  cudaHostUnregister(numbers);
  printf("%s: %d, and after: %d\n", what, is_right, numbers[count - 1] == count - 1);
}

static int in_a_global[3000];

int main() {
  int on_the_stack[100] = {};
  std::vector<int> large(1500000);
  try_once("stack", on_the_stack, 100);
  try_once("global", in_a_global, 3000);
  try_once("large vector", large.data(), int(large.size()));
  try_once("shared mapping", (int*)mmap(nullptr, 8192, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0),
           2048);

  // The rest of the page is being written all the while.
  auto* page = (int*)aligned_alloc(4096, 4096);
  auto* neighbour = new (page + 512) std::atomic<long>(0);
  std::atomic<bool> is_done = false;
  long increments = 0;
  std::thread writer([&] {
    for (; !is_done; ++increments) ++*neighbour;
  });
  bool is_right = true;
  for (int round = 0; round < 50; ++round) {
    for (int i = 0; i < 64; ++i) page[i] = 0;
    cudaHostRegister(page, 256, cudaHostRegisterMapped);
    is_right &= add_on_device(page, 64, 0);
    cudaHostUnregister(page);
  }
  is_done = true;
  writer.join();
  printf("beside a writer: %d, which lost nothing: %d\n", is_right, *neighbour == increments);

  // A child has its own copy, and the parent goes on.
  cudaHostRegister(page, 256, cudaHostRegisterDefault);
  add_on_device(page, 64, 1);
  fflush(stdout);
  if (fork() == 0) _exit(page[600] = 5);
  page[600] = 1;
  wait(nullptr);
  printf("after a fork: %d, %d\n", page[600], add_on_device(page, 64, 2));

  cudaHostUnregister(page);
  add_index<<<1, 1>>>(2);
  printf("once unregistered: %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
