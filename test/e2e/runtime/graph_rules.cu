// Graphs that allocate, nest, record events and call the host, and the rules of capture.
#include "Inputs/show.h"

__global__ void append(int* log, int digit) { *log = *log * 10 + digit; }
void double_it(void* value) { *static_cast<int*>(value) *= 2; }

cudaStream_t stream, side;
int* log_;

template <class Body>
cudaGraph_t capture(Body body) {
  cudaGraph_t graph;
  MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  body();
  MUST(cudaStreamEndCapture(stream, &graph));
  return graph;
}

template <class Body>
void try_capture(Body body) {
  cudaGraph_t graph;
  MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  append<<<1, 1, 0, stream>>>(log_, 1);
  body();
  printf("  ends with %s\n", cudaGetErrorName(cudaStreamEndCapture(stream, &graph)));
}

void run_twice(const char* label, cudaGraph_t graph) {
  cudaGraphExec_t exec;
  MUST(cudaGraphInstantiate(&exec, graph));
  MUST(cudaGraphDestroy(graph));
  MUST(cudaMemset(log_, 0, sizeof(int)));
  MUST(cudaGraphLaunch(exec, stream));
  MUST(cudaGraphLaunch(exec, stream));
  MUST(cudaGraphExecDestroy(exec));
  printf("%s: %d\n", label, read_back(log_));
}

int main() {
  int* pinned;
  cudaEvent_t event;
  MUST(cudaMalloc(&log_, sizeof(int)));
  MUST(cudaMallocHost(&pinned, sizeof(int)));
  MUST(cudaStreamCreate(&stream));
  MUST(cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking));
  MUST(cudaEventCreate(&event));

  run_twice("through a temporary and the host", capture([&] {
              int* temporary;
              MUST(cudaMallocAsync(&temporary, sizeof(int), stream));
              MUST(cudaMemcpyAsync(temporary, log_, sizeof(int), cudaMemcpyDefault, stream));
              append<<<1, 1, 0, stream>>>(temporary, 3);
              MUST(cudaMemcpyAsync(pinned, temporary, sizeof(int), cudaMemcpyDefault, stream));
              MUST(cudaFreeAsync(temporary, stream));
              MUST(cudaLaunchHostFunc(stream, double_it, pinned));
              MUST(cudaMemcpyAsync(log_, pinned, sizeof(int), cudaMemcpyDefault, stream));
            }));

  // The nodes are made in the opposite order to the one in which they must run.
  cudaGraph_t outer, copy;
  cudaGraphNode_t nodes[3], found;
  MUST(cudaGraphCreate(&outer, 0));
  for (int i = 0; i < 3; ++i)
    MUST(cudaGraphAddChildGraphNode(&nodes[i], outer, nullptr, 0,
                                    capture([&] { append<<<1, 1, 0, stream>>>(log_, i + 1); })));
  MUST(cudaGraphAddDependencies(outer, nodes + 1, nodes, nullptr, 2));
  SHOW(cudaGraphAddDependencies(outer, nodes + 1, nodes, nullptr, 1));
  MUST(cudaGraphClone(&copy, outer));
  MUST(cudaGraphNodeFindInClone(&found, nodes[2], copy));
  MUST(cudaGraphDestroyNode(found));
  run_twice("clone without its root", copy);
  cudaGraphExec_t exec;
  MUST(cudaGraphAddDependencies(outer, nodes, nodes + 2, nullptr, 1));
  SHOW(cudaGraphInstantiate(&exec, outer));
  MUST(cudaGraphRemoveDependencies(outer, nodes, nodes + 2, nullptr, 1));
  run_twice("nested", outer);

  int* kept;
  MUST(cudaGraphInstantiate(&exec, capture([&] {
    MUST(cudaMallocAsync(&kept, sizeof(int), stream));
    MUST(cudaMemsetAsync(kept, 1, sizeof(int), stream));
    MUST(cudaEventRecordWithFlags(event, stream, cudaEventRecordExternal));
  })));
  MUST(cudaGraphLaunch(exec, stream));
  MUST(cudaEventSynchronize(event));
  printf("left allocated: %#x\n", read_back(kept));
  SHOW(cudaGraphLaunch(exec, stream));
  SHOW(cudaFree(kept));
  SHOW(cudaGraphLaunch(exec, stream));
  MUST(cudaDeviceSynchronize());

  cudaStreamCaptureStatus status;
  try_capture([&] { SHOW(cudaDeviceSynchronize()); });
  try_capture([&] { SHOW(cudaStreamSynchronize(side)); });
  try_capture([&] { SHOW(cudaStreamQuery(side)); });
  try_capture([&] { SHOW(cudaEventQuery(event)); });
  try_capture([&] { SHOW(cudaStreamWaitEvent(stream, event)); });
  try_capture([&] { SHOW(cudaStreamIsCapturing(0, &status)); });
  try_capture([&] { SHOW(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal)); });
  try_capture([&] { SHOW(cudaStreamAddCallback(stream, [](cudaStream_t, cudaError_t, void*) {}, nullptr, 0)); });
  try_capture([&] { SHOW(cudaLaunchKernel(append, 0, 1, nullptr, 0, stream)); });
  try_capture([&] { SHOW(cudaMemsetAsync(log_, 0, 4, side)); });
  try_capture([&] { SHOW(cudaMallocHost(&pinned, 4)); });
  try_capture([&] { SHOW(cudaGraphLaunch(exec, stream)); });
  try_capture([&] {
    MUST(cudaEventRecord(event, stream));
    SHOW(cudaEventQuery(event));
  });
  SHOW(cudaEventSynchronize(event));
  SHOW(cudaStreamWaitEvent(side, event));
}
