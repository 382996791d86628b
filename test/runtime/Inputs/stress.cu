// 16 threads share 32 streams for a seeded mix of launches, copies, fills, allocations, frees, events and callbacks.
// Each checks its buffers against a model. The process must be no larger after the last round than after the third.
//
// usage: stress OPERATIONS
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <thread>
#include <vector>

#define REQUIRE(condition)                                                                         \
  do {                                                                                             \
    if (!(condition)) printf("line %d: not %s\n", __LINE__, #condition), fflush(stdout), _exit(1); \
  } while (0)
#define MUST(call) REQUIRE((call) == cudaSuccess)

constexpr int kThreads = 16, kStreams = 32, kRounds = 10, kWarmRounds = 3, kMostWords = 4096;
// A sanitizer's own memory takes long to settle, so the close watch is on the heap.
constexpr double kAllowedHeapGrowthKiB = 128, kAllowedResidentRatio = 2;

cudaStream_t streams[kStreams];
std::atomic<long> operations, checks, callbacks_asked, callbacks_run;

__host__ __device__ unsigned stirred(unsigned value, unsigned index) { return value * 1664525 + index; }

__global__ void stir(unsigned* words, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) words[i] = stirred(words[i], i);
}

__global__ void reverse_tiles(unsigned* words) {
  __shared__ unsigned tile[64];
  tile[threadIdx.x] = words[blockIdx.x * 64 + threadIdx.x];
  __syncthreads();
  words[blockIdx.x * 64 + threadIdx.x] = tile[63 - threadIdx.x];
}

enum Kind { Plain, Pooled, Managed };

struct Buffer {
  unsigned* words = nullptr;
  Kind kind;
  cudaStream_t stream;
  std::vector<unsigned> model;

  size_t bytes() const { return model.size() * sizeof(unsigned); }
};

class Worker {
 public:
  explicit Worker(unsigned seed) : random_(seed) {
    MUST(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming));
    MUST(cudaMallocHost(&pinned_, kMostWords * sizeof(unsigned)));
  }

  ~Worker() {
    for (Buffer& buffer : buffers_)
      if (buffer.words) release(buffer);
    MUST(cudaFreeHost(pinned_));
    MUST(cudaEventDestroy(event_));
  }

  void step() {
    ++operations;
    Buffer& buffer = buffers_[random_() % std::size(buffers_)];
    if (!buffer.words) return allocate(buffer);
    int count = buffer.model.size();
    switch (random_() % 10) {
      case 0: return release(buffer);
      case 1: return check(buffer);
      case 2: return upload(buffer);
      case 3: return move_to_another_stream(buffer);
      case 4:
        std::fill(buffer.model.begin(), buffer.model.begin() + count / 2, 0x07070707);
        MUST(cudaMemsetAsync(buffer.words, 7, buffer.bytes() / 2, buffer.stream));
        ++callbacks_asked;
        MUST(cudaLaunchHostFunc(buffer.stream, [](void*) { ++callbacks_run; }, nullptr));
        break;
      case 5:
        std::copy_n(buffer.model.begin() + count / 2, count / 2, buffer.model.begin());
        MUST(cudaMemcpyAsync(buffer.words, buffer.words + count / 2, buffer.bytes() / 2, cudaMemcpyDefault,
                             buffer.stream));
        break;
      case 6:
        for (auto tile = buffer.model.begin(); tile != buffer.model.end(); tile += 64) std::reverse(tile, tile + 64);
        reverse_tiles<<<count / 64, 64, 0, buffer.stream>>>(buffer.words);
        break;
      default:
        for (int i = 0; i < count; ++i) buffer.model[i] = stirred(buffer.model[i], i);
        stir<<<(count + 127) / 128, 128, 0, buffer.stream>>>(buffer.words, count);
    }
    MUST(cudaGetLastError());
  }

 private:
  void allocate(Buffer& buffer) {
    buffer = {nullptr, Kind(random_() % 3), streams[random_() % kStreams]};
    buffer.model.resize(64 * (1 + random_() % (kMostWords / 64)));
    if (buffer.kind == Plain) MUST(cudaMalloc(&buffer.words, buffer.bytes()));
    if (buffer.kind == Pooled) MUST(cudaMallocAsync(&buffer.words, buffer.bytes(), buffer.stream));
    if (buffer.kind == Managed) MUST(cudaMallocManaged(&buffer.words, buffer.bytes()));
    upload(buffer);
  }

  void release(Buffer& buffer) {
    check(buffer);
    stir<<<1, 128, 0, buffer.stream>>>(buffer.words, 64);  // Must end before the memory's next owner begins.
    MUST(buffer.kind == Pooled ? cudaFreeAsync(buffer.words, buffer.stream) : cudaFree(buffer.words));
    buffer.words = nullptr;
  }

  void upload(Buffer& buffer) {
    unsigned value = random_();
    for (unsigned& word : buffer.model) word = value = stirred(value, 1);
    MUST(cudaMemcpyAsync(buffer.words, buffer.model.data(), buffer.bytes(), cudaMemcpyDefault, buffer.stream));
  }

  void check(Buffer& buffer) {
    MUST(cudaMemcpyAsync(pinned_, buffer.words, buffer.bytes(), cudaMemcpyDefault, buffer.stream));
    MUST(cudaEventRecord(event_, buffer.stream));
    MUST(random_() % 2 ? cudaStreamSynchronize(buffer.stream) : cudaEventSynchronize(event_));
    REQUIRE(std::equal(buffer.model.begin(), buffer.model.end(), pinned_));
    ++checks;
  }

  void move_to_another_stream(Buffer& buffer) {
    MUST(cudaEventRecord(event_, buffer.stream));
    buffer.stream = streams[random_() % kStreams];
    MUST(cudaStreamWaitEvent(buffer.stream, event_));
  }

  std::mt19937 random_;
  Buffer buffers_[4];
  cudaEvent_t event_;
  unsigned* pinned_;
};

double resident_mib() {
  long pages = 0;
  FILE* file = fopen("/proc/self/statm", "r");
  REQUIRE(file && fscanf(file, "%*d %ld", &pages) == 1);
  fclose(file);
  return double(pages) * getpagesize() / (1 << 20);
}

extern "C" __attribute__((weak)) size_t __sanitizer_get_current_allocated_bytes();

double heap_kib() {
  auto from_sanitizer = __sanitizer_get_current_allocated_bytes;
  return (from_sanitizer ? from_sanitizer() : mallinfo2().uordblks) / 1024.0;
}

int main(int argc, char** argv) {
  REQUIRE(argc == 2);
  long steps = (atol(argv[1]) + kRounds * kThreads - 1) / (kRounds * kThreads);
  for (int i = 2; i < kStreams; ++i) MUST(cudaStreamCreateWithPriority(&streams[i], i % 2, -(i % 3)));
  streams[0] = cudaStreamLegacy;
  streams[1] = cudaStreamPerThread;
  double warm_mib = 0, warm_kib = 0;
  size_t warm_free = 0, free = 0, total = 0;
  for (int round = 1; round <= kRounds; ++round) {
    std::vector<std::thread> threads;
    for (int i = 0; i < kThreads; ++i) {
      threads.emplace_back([=] {
        Worker worker(round * kThreads + i);
        for (long step = 0; step < steps; ++step) worker.step();
      });
    }
    for (std::thread& thread : threads) thread.join();
    MUST(cudaDeviceSynchronize());
    MUST(cudaMemGetInfo(&free, &total));
    if (round == kWarmRounds) warm_mib = resident_mib(), warm_kib = heap_kib(), warm_free = free;
  }
  printf("%ld operations, %ld buffers right; from round %d to %d, heap %.0f to %.0f KiB, resident %.1f to %.1f MiB\n",
         operations.load(), checks.load(), kWarmRounds, kRounds, warm_kib, heap_kib(), warm_mib, resident_mib());
  REQUIRE(callbacks_run == callbacks_asked);
  REQUIRE(free == warm_free);
  REQUIRE(heap_kib() < warm_kib + kAllowedHeapGrowthKiB);
  REQUIRE(resident_mib() < warm_mib * kAllowedResidentRatio);
}
