// Answers of the runtime API that its manual leaves vague, and the limits on changing an executable graph.
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <initializer_list>

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

__global__ void idle() {}
__device__ int word;

static cudaStream_t stream;

template <class Work>
static cudaGraph_t capture(Work work) {
  cudaGraph_t graph;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
  work();
  cudaStreamEndCapture(stream, &graph);
  return graph;
}

template <class Before, class After>
static void update(const char* what, Before before, After after) {
  cudaGraphExec_t exec;
  cudaGraphExecUpdateResultInfo info = {};
  cudaGraphInstantiate(&exec, capture(before), 0);
  cudaError_t error = cudaGraphExecUpdate(exec, capture(after), &info);
  printf("update %s: %s, result %d\n", what, cudaGetErrorName(error), info.result);
}

int main() {
  char id[32], text[40];
  int device = -1;
  cudaDeviceGetPCIBusId(id, sizeof id, 0);
  SHOW(cudaDeviceGetByPCIBusId(&device, strchr(id, ':') + 1));
  snprintf(text, sizeof text, "0000%.*s", int(strchr(id, '.') - id), id);
  SHOW(cudaDeviceGetByPCIBusId(&device, text));
  SHOW(cudaDeviceGetByPCIBusId(&device, "ff:1f.0"));
  SHOW(cudaDeviceGetByPCIBusId(&device, "left one"));

  char *memory, *other, *managed, *pinned;
  cudaMalloc(&memory, 4096);
  cudaMalloc(&other, 4096);
  cudaMallocManaged(&managed, 4096);
  cudaMallocHost(&pinned, 4096);
  cudaStreamCreate(&stream);
  SHOW(cudaMemcpy2D(memory, 4, pinned, 4, 8, 1, cudaMemcpyDefault));
  SHOW(cudaMemcpy2D(memory, 4, pinned, 4, 8, 2, cudaMemcpyDefault));
  SHOW(cudaMemcpyFromSymbol(pinned, word, 0, 100));
  SHOW(cudaStreamAttachMemAsync(cudaStreamLegacy, managed, 0, cudaMemAttachSingle));
  SHOW(cudaStreamAttachMemAsync(nullptr, managed, 0, cudaMemAttachSingle));
  SHOW(cudaFreeAsync(managed, stream));
  SHOW(cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 128));
  SHOW(cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 256));
  SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));

  cudaStreamAttrValue value = {};
  value.priority = -2;
  SHOW(cudaStreamSetAttribute(stream, cudaStreamAttributePriority, &value));
  cudaStreamGetPriority(stream, &device);
  printf("priority %d\n", device);
  SHOW(cudaStreamGetAttribute(stream, cudaLaunchAttributeMemSyncDomain, &value));
  SHOW(cudaStreamGetAttribute(stream, cudaLaunchAttributeClusterDimension, &value));

  int on_a_page = 0;
  for (size_t bytes : {size_t{1} << 20, size_t{3} << 20, size_t{5} << 20}) {
    void* large;
    cudaMallocHost(&large, bytes);
    on_a_page += uintptr_t(large) % 4096 == 0;
  }
  printf("%d large allocations start on a page\n", on_a_page);

  auto fill = [&](size_t pitch, size_t width, size_t height) {
    return [=] { cudaMemset2DAsync(memory, pitch, 1, width, height, stream); };
  };
  auto copy = [&](char* to, char* from, size_t bytes) {
    return [=] { cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream); };
  };
  update("a 2-D fill, unchanged", fill(64, 10, 4), fill(64, 10, 4));
  update("a 2-D fill's height", fill(64, 10, 4), fill(64, 10, 8));
  update("a copy's length", copy(memory, other, 64), copy(memory, other, 128));
  update("a copy's direction", copy(memory, pinned, 64), copy(pinned, memory, 64));
  update("a fill to a kernel", fill(64, 10, 4), [] { idle<<<1, 1, 0, stream>>>(); });
}
