// Conditional nodes, nodes made from one structure, and what graphs hold.
#include <atomic>
#include <thread>

#include "Inputs/show.h"

__device__ int symbol;
int* log_;

__global__ void append(int* log, int digit) { *log = *log * 10 + digit; }
__global__ void choose(cudaGraphConditionalHandle handle, const int* choice) {
  cudaGraphSetConditional(handle, *choice);
}
__global__ void count_down(cudaGraphConditionalHandle handle, int* left) {
  cudaGraphSetConditional(handle, --*left > 0);
}

template <class... Arguments>
cudaGraphNode_t add_kernel(cudaGraph_t graph, cudaGraphNode_t after, void (*kernel)(Arguments...),
                           Arguments... arguments) {
  void* pointers[] = {&arguments...};
  cudaGraphNodeParams params = {cudaGraphNodeTypeKernel};
  params.kernel.func = (void*)kernel;
  params.kernel.gridDim = params.kernel.blockDim = dim3(1);
  params.kernel.kernelParams = pointers;
  cudaGraphNode_t node;
  MUST(cudaGraphAddNode(&node, graph, after ? &after : nullptr, nullptr, after != nullptr, &params));
  return node;
}

cudaGraph_t* add_conditional(cudaGraph_t graph, cudaGraphNode_t& last, cudaGraphConditionalHandle handle,
                             cudaGraphConditionalNodeType type, unsigned bodies) {
  cudaGraphNodeParams params = {cudaGraphNodeTypeConditional};
  params.conditional.handle = handle, params.conditional.type = type, params.conditional.size = bodies;
  cudaGraphNode_t before = last;
  MUST(cudaGraphAddNode(&last, graph, before ? &before : nullptr, nullptr, before != nullptr, &params));
  return params.conditional.phGraph_out;
}

void run_for_each_choice(const char* label, cudaGraph_t graph) {
  cudaGraphExec_t exec;
  MUST(cudaGraphInstantiate(&exec, graph));
  MUST(cudaGraphDestroy(graph));
  printf("%s:", label);
  for (int choice = 0; choice < 4; ++choice) {
    int start[] = {0, choice};
    MUST(cudaMemcpy(log_, start, sizeof start, cudaMemcpyHostToDevice));
    MUST(cudaGraphLaunch(exec, 0));
    printf(" %d", read_back(log_));
  }
  printf("\n");
  MUST(cudaGraphExecDestroy(exec));
}

void branch(const char* label, cudaGraphConditionalNodeType type, int count) {
  cudaGraph_t graph;
  cudaGraphConditionalHandle handle;
  MUST(cudaGraphCreate(&graph, 0));
  MUST(cudaGraphConditionalHandleCreate(&handle, graph));
  cudaGraphNode_t last = add_kernel(graph, nullptr, choose, handle, (const int*)log_ + 1);
  cudaGraph_t* bodies = add_conditional(graph, last, handle, type, count);
  for (int i = 0; i < count; ++i) add_kernel(bodies[i], nullptr, append, log_, i + 1);
  add_kernel(graph, last, append, log_, 9);
  run_for_each_choice(label, graph);
}

void branch_in_a_loop() {
  cudaGraph_t graph;
  cudaGraphConditionalHandle again, some_left;
  cudaGraphNode_t last = nullptr;
  MUST(cudaGraphCreate(&graph, 0));
  MUST(cudaGraphConditionalHandleCreate(&again, graph, 1, cudaGraphCondAssignDefault));
  cudaGraph_t loop = *add_conditional(graph, last, again, cudaGraphCondTypeWhile, 1);
  MUST(cudaGraphConditionalHandleCreate(&some_left, loop));
  last =
      add_kernel(loop, add_kernel(loop, nullptr, count_down, again, log_ + 1), choose, some_left, (const int*)log_ + 1);
  cudaGraph_t* sides = add_conditional(loop, last, some_left, cudaGraphCondTypeIf, 2);
  add_kernel(sides[0], nullptr, append, log_, 1);
  add_kernel(sides[1], nullptr, append, log_, 2);
  run_for_each_choice("if in while", graph);
}

void what_graphs_hold() {
  static std::atomic<bool> is_destroyed;
  cudaGraph_t graph;
  cudaUserObject_t object;
  cudaGraphNode_t copy;
  cudaGraphExec_t exec;
  cudaGraphInstantiateParams how = {};
  int first = 4, second = 5;
  MUST(cudaGraphCreate(&graph, 0));
  MUST(cudaUserObjectCreate(&object, &first, [](void*) { is_destroyed = true; }, 2, cudaUserObjectNoDestructorSync));
  MUST(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
  MUST(cudaUserObjectRelease(object));
  MUST(cudaGraphAddMemcpyNodeToSymbol(&copy, graph, nullptr, 0, symbol, &first, sizeof first, 0,
                                      cudaMemcpyHostToDevice));
  cudaGraphNode_t kernel = add_kernel(graph, copy, append, log_, 1);
  cudaKernelNodeAttrValue value = {};
  value.cooperative = 1;
  MUST(cudaGraphKernelNodeSetAttribute(kernel, cudaKernelNodeAttributeCooperative, &value));
  value = {};
  MUST(cudaGraphKernelNodeGetAttribute(kernel, cudaKernelNodeAttributeCooperative, &value));
  MUST(cudaGraphInstantiateWithParams(&exec, graph, &how));
  MUST(cudaGraphExecMemcpyNodeSetParamsToSymbol(exec, copy, symbol, &second, sizeof second, 0, cudaMemcpyHostToDevice));
  MUST(cudaGraphDestroy(graph));
  MUST(cudaGraphLaunch(exec, 0));
  MUST(cudaMemcpyFromSymbol(&first, symbol, sizeof first));
  printf("cooperative %d, symbol %d, object destroyed %d\n", value.cooperative, first, is_destroyed.load());
  MUST(cudaGraphExecDestroy(exec));
  MUST(cudaDeviceSynchronize());
  while (!is_destroyed) std::this_thread::yield();
}

void graph_memory() {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  void* memory;
  size_t during = 0, after = 1, most = 0;
  MUST(cudaStreamCreate(&stream));
  MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  MUST(cudaMallocAsync(&memory, 1 << 20, stream));
  MUST(cudaFreeAsync(memory, stream));
  MUST(cudaStreamEndCapture(stream, &graph));
  MUST(cudaGraphInstantiate(&exec, graph));
  MUST(cudaGraphLaunch(exec, stream));
  MUST(cudaStreamSynchronize(stream));
  MUST(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrReservedMemCurrent, &during));
  MUST(cudaGraphExecDestroy(exec));
  MUST(cudaGraphDestroy(graph));
  MUST(cudaDeviceGraphMemTrim(0));
  MUST(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrReservedMemCurrent, &after));
  MUST(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrReservedMemHigh, &most));
  printf("graph memory: enough %d, then %zu, mark kept %d\n", during >= 1 << 20, after, most == during);

  int values[] = {6, 7};
  void* targets[] = {log_ + 1, log_};
  const void* sources[] = {values, values + 1};
  size_t sizes[] = {sizeof(int), sizeof(int)}, first = 0;
  cudaMemcpyAttributes order = {cudaMemcpySrcAccessOrderDuringApiCall};
  MUST(cudaMemcpyBatchAsync(targets, sources, sizes, 2, &order, &first, 1, stream));
  printf("batch of copies: %d %d\n", read_back(log_), read_back(log_ + 1));
}

int main() {
  MUST(cudaMalloc(&log_, 2 * sizeof(int)));
  branch("if", cudaGraphCondTypeIf, 1);
  branch("if and else", cudaGraphCondTypeIf, 2);
  branch("switch", cudaGraphCondTypeSwitch, 3);
  branch_in_a_loop();
  what_graphs_hold();
  graph_memory();
}
