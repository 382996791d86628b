// With CUDA_LAUNCH_BLOCKING=1, a kernel or a graph has ended when its launch returns, and its fault is the launch's.
#include <cstdio>
#include <cstdlib>

__global__ void count_slowly(int* count) {
  __nanosleep(1000000);
  ++*count;
}

int main() {
  setenv("CUDA_LAUNCH_BLOCKING", "1", 1);
  int* count;
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaMallocHost(&count, sizeof(int));
  cudaStreamCreate(&stream);
  *count = 0;
  count_slowly<<<1, 1, 0, stream>>>(count);
  printf("after a kernel: %d\n", *count);

  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  count_slowly<<<1, 1, 0, stream>>>(count);
  printf("a capture does not wait: %s\n", cudaGetErrorName(cudaStreamEndCapture(stream, &graph)));
  cudaGraphInstantiate(&exec, graph, 0);
  cudaGraphLaunch(exec, stream);
  printf("after a graph: %d\n", *count);

  count_slowly<<<1, 1, 0, stream>>>(nullptr);
  printf("%s\n", cudaGetErrorName(cudaPeekAtLastError()));
}
