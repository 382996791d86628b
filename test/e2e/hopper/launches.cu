// flags: -arch=sm_90 -lcuda
// Dependent launches and clusters, as streams, events and graphs carry them.
#include <cooperative_groups.h>
#include <cuda.h>

#include <cstdio>
#include <set>
#include <vector>

namespace cg = cooperative_groups;

__global__ void step(int* value, int digit) {
  cudaGridDependencySynchronize();
  if (threadIdx.x + blockIdx.x == 0) *value = *value * 10 + digit;
  cudaTriggerProgrammaticLaunchCompletion();
}

__global__ void tell_shape(int* value, int) {
  cg::cluster_group cluster = cg::this_cluster();
  cg::grid_group grid = cg::this_grid();
  if (grid.thread_rank() + 1 != grid.num_threads()) return;
  *value =
      __clusterDimIsSpecified() * 10000 + cluster.num_blocks() * 1000 + grid.num_clusters() * 10 + grid.cluster_rank();
}

__global__ void __cluster_dims__(2) meet_everyone(int* value, int) {
  atomicAdd(value, 1);
  cg::this_grid().sync();
  if (cg::this_grid().thread_rank() == 0) *value *= 2;
}

__global__ void __launch_bounds__(32, 1, 2) at_most_two(int* value, int) { *value = __clusterSizeInBlocks(); }

int* value;
cudaStream_t first, second;
using Attributes = std::vector<cudaLaunchAttribute>;

#define ATTRIBUTE(name, ...)                                \
  [&] {                                                     \
    cudaLaunchAttribute a{.id = cudaLaunchAttribute##name}; \
    a.val.__VA_ARGS__;                                      \
    return a;                                               \
  }()

void launch(void (*kernel)(int*, int), int digit, cudaStream_t stream, Attributes attributes = {}) {
  cudaLaunchConfig_t config{dim3(8), dim3(32), 0, stream, attributes.data(), unsigned(attributes.size())};
  if (cudaError_t error = cudaLaunchKernelEx(&config, kernel, value, digit)) printf("%s, ", cudaGetErrorName(error));
}

void report(const char* name) {
  cudaError_t error = cudaDeviceSynchronize();
  int result = 0;
  cudaMemcpy(&result, value, sizeof result, cudaMemcpyDeviceToHost);
  printf("%s: %d, %s\n", name, result, cudaGetErrorName(error));
  cudaMemset(value, 0, sizeof result);
  cudaDeviceSynchronize();
}

template <class Work>
cudaGraph_t capture(Work work) {
  cudaGraph_t graph = nullptr;
  cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
  work();
  if (cudaError_t error = cudaStreamEndCapture(first, &graph)) printf("%s, ", cudaGetErrorName(error));
  return graph;
}

void replay(const char* name, cudaGraph_t graph) {
  cudaGraphNode_t from[8], to[8];
  cudaGraphEdgeData edges[8];
  size_t count = 8;
  cudaError_t error = cudaGraphGetEdges(graph, from, to, edges, &count);
  std::multiset<std::pair<int, int>> kinds;
  for (size_t i = 0; !error && i < count; ++i) kinds.emplace(edges[i].from_port, edges[i].type);
  for (auto [port, type] : kinds) printf("port %d type %d, ", port, type);
  count = 8;
  printf("without edge data %s, ", cudaGetErrorName(cudaGraphGetEdges(graph, from, to, nullptr, &count)));
  cudaGraphExec_t executable;
  if ((error = cudaGraphInstantiate(&executable, graph))) printf("%s, ", cudaGetErrorName(error));
  if (!error) cudaGraphLaunch(executable, first);
  report(name);
}

void dependents() {
  cudaLaunchAttribute early = ATTRIBUTE(ProgrammaticStreamSerialization, programmaticStreamSerializationAllowed = 1);
  for (int digit = 1; digit <= 4; ++digit) launch(step, digit, first, {early});
  report("a chain");
  replay("a captured chain", capture([&] { launch(step, 1, first, {early}), launch(step, 2, first, {early}); }));
  replay("after a memset", capture([&] { cudaMemsetAsync(value, 0, 4, first), launch(step, 2, first, {early}); }));

  cudaEvent_t event, joined, timed;
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  cudaEventCreateWithFlags(&joined, cudaEventDisableTiming);
  cudaEventCreate(&timed);
  auto across = [&](cudaLaunchAttribute attribute, int* target) {
    launch(step, 1, first, {attribute});
    cudaStreamWaitEvent(second, event);
    step<<<1, 1, 0, second>>>(target, 2);
    cudaEventRecord(joined, second);
    cudaStreamWaitEvent(first, joined);
  };
  cudaLaunchAttribute triggered = ATTRIBUTE(ProgrammaticEvent, programmaticEvent = {event, 0, 0});
  cudaLaunchAttribute started = ATTRIBUTE(LaunchCompletionEvent, launchCompletionEvent = {event, 0});
  across(triggered, value);
  report("a programmatic event");
  across(started, value + 1);
  report("a launch's completion");
  replay("a captured programmatic event", capture([&] { across(triggered, value); }));
  replay("a captured launch's completion", capture([&] { across(started, value + 1); }));
  launch(step, 1, first, {ATTRIBUTE(ProgrammaticEvent, programmaticEvent = {timed, 0, 0})});
  report("an event that times");

  for (cudaGraphEdgeData edge :
       {cudaGraphEdgeData{1, 0, 1}, {0, 0, 1}, {1, 0, 0}, {2, 0, 0}, {2, 0, 1}, {3, 0, 0}, {0, 1, 0}, {0, 0, 2}})
    for (bool from_kernel : {true, false}) {
      cudaGraph_t graph;
      cudaGraphCreate(&graph, 0);
      cudaGraphNode_t nodes[2];
      int digit = 7, *elsewhere = value + 1;
      void* arguments[] = {&elsewhere, &digit};
      cudaKernelNodeParams parameters{(void*)step, dim3(1), dim3(1), 0, arguments};
      from_kernel ? cudaGraphAddKernelNode(nodes, graph, nullptr, 0, &parameters)
                  : cudaGraphAddEmptyNode(nodes, graph, nullptr, 0);
      arguments[0] = &value;
      cudaGraphAddKernelNode(nodes + 1, graph, nullptr, 0, &parameters);
      printf("%d %d %d: %s, ", edge.from_port, edge.to_port, edge.type,
             cudaGetErrorName(cudaGraphAddDependencies(graph, nodes, nodes + 1, &edge, 1)));
      replay(from_kernel ? "from a kernel" : "from an empty node", graph);
    }
}

void edge_data() {
  auto tell = [](const char* what, cudaError_t error) { printf("%s: %s\n", what, cudaGetErrorName(error)); };
  cudaGraphEdgeData early{cudaGraphKernelNodePortProgrammatic, 0, cudaGraphDependencyTypeProgrammatic}, found{};
  cudaGraphEdgeData spoiled = early;
  spoiled.reserved[2] = 1;
  cudaGraph_t graph = capture([] { launch(step, 1, first), launch(step, 2, first); }), copy;
  cudaGraphExec_t executable;
  cudaGraphInstantiate(&executable, graph);
  cudaGraphNode_t nodes[2], other;
  size_t count = 2;
  cudaGraphGetNodes(graph, nodes, &count);
  tell("a second edge of another kind", cudaGraphAddDependencies(graph, nodes, nodes + 1, &early, 1));
  cudaGraphRemoveDependencies(graph, nodes, nodes + 1, &early, 1);
  cudaGraphRemoveDependencies(graph, nodes, nodes + 1, nullptr, 1);
  tell("reserved bytes", cudaGraphAddDependencies(graph, nodes, nodes + 1, &spoiled, 1));
  tell("added", cudaGraphAddDependencies(graph, nodes, nodes + 1, &early, 1));
  tell("removed as a plain one", cudaGraphRemoveDependencies(graph, nodes, nodes + 1, nullptr, 1));
  cudaGraphAddDependencies(graph, nodes, nodes + 1, &early, 1);
  tell("counted", cudaGraphNodeGetDependencies(nodes[1], nullptr, nullptr, &count));
  tell("listed without data", cudaGraphNodeGetDependentNodes(nodes[0], &other, nullptr, &(count = 1)));
  tell("data alone", cudaGraphNodeGetDependentNodes(nodes[0], nullptr, &found, &(count = 1)));
  tell("listed", cudaGraphNodeGetDependentNodes(nodes[0], &other, &found, &(count = 1)));
  printf("port %d type %d\n", found.from_port, found.type);
  cudaGraphExecUpdateResultInfo outcome;
  tell("an update to it", cudaGraphExecUpdate(executable, graph, &outcome));
  printf("result %d\n", outcome.result);
  cudaGraphClone(&copy, graph);
  replay("cloned", copy);
  cudaGraphNodeParams empty{cudaGraphNodeTypeEmpty};
  tell("to an empty node", cudaGraphAddNode(&other, graph, nodes + 1, &early, 1, &empty));
  cudaGraphEdgeData started{cudaGraphKernelNodePortLaunchCompletion};
  tell("launch completion to an empty node", cudaGraphAddNode(&other, graph, nodes + 1, &started, 1, &empty));

  tell("captured after it",
       cudaStreamBeginCaptureToGraph(first, graph, nodes + 1, &early, 1, cudaStreamCaptureModeGlobal));
  cudaStreamCaptureStatus status;
  const cudaGraphNode_t* frontier;
  const cudaGraphEdgeData* edges = &found;
  tell("asked without data", cudaStreamGetCaptureInfo(first, &status, nullptr, nullptr, &frontier, nullptr, &count));
  tell("asked", cudaStreamGetCaptureInfo(first, &status, nullptr, nullptr, &frontier, &edges, &count));
  printf("%zu, port %d type %d\n", count, edges->from_port, edges->type);
  launch(step, 3, first);
  tell("updated", cudaStreamUpdateCaptureDependencies(first, nodes, &started, 1, cudaStreamAddCaptureDependencies));
  launch(step, 4, first, {ATTRIBUTE(ProgrammaticStreamSerialization, programmaticStreamSerializationAllowed = 1)});
  tell("ended", cudaStreamEndCapture(first, &graph));
  replay("all", graph);
}

void clusters() {
  auto of = [](unsigned blocks) { return ATTRIBUTE(ClusterDimension, clusterDim = {blocks, 1, 1}); };
  launch(tell_shape, 0, first);
  report("no cluster");
  for (unsigned blocks : {0, 1, 3, 4}) launch(tell_shape, 0, first, {of(blocks)}), report("a cluster");
  for (unsigned blocks : {2, 4}) launch(at_most_two, 0, first, {of(blocks)}), report("bounded");
  launch(meet_everyone, 0, first, {ATTRIBUTE(Cooperative, cooperative = 1)});
  report("cooperative");

  cudaGraph_t graph = capture([&] { launch(tell_shape, 0, first, {of(2)}); }), copy;
  cudaGraphClone(&copy, graph);
  replay("cloned", copy);
  cudaGraphExec_t executable;
  cudaGraphInstantiate(&executable, copy);
  cudaGraphNode_t node;
  size_t count = 1;
  cudaGraphGetNodes(graph, &node, &count);
  cudaKernelNodeParams parameters;
  cudaGraphKernelNodeGetParams(node, &parameters);
  parameters.gridDim = 4;
  cudaGraphKernelNodeSetParams(node, &parameters);
  replay("with another grid", graph);
  cudaLaunchAttributeValue shape = of(4).val;
  cudaGraphKernelNodeSetAttribute(node, cudaLaunchAttributeClusterDimension, &shape);
  replay("with another cluster", graph);
  cudaGraphExecUpdateResultInfo outcome;
  printf("%s, ", cudaGetErrorName(cudaGraphExecUpdate(executable, graph, &outcome)));
  cudaGraphLaunch(executable, first);
  report("updated");

  CUfunction function;
  cudaGetFuncBySymbol(&function, (void*)tell_shape);
  for (auto side : {CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT,
                    CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH})
    cuFuncSetAttribute(function, side, side == CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH ? 8 : 1);
  tell_shape<<<16, 32>>>(value, 0);
  report("required through the driver");
}

int main() {
  cudaMalloc(&value, 2 * sizeof *value);
  cudaMemset(value, 0, 2 * sizeof *value);
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  dependents();
  clusters();
  edge_data();
}
