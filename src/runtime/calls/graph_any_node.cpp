// The calls on graph nodes of any type by one structure, conditional nodes, and the attributes of kernel nodes.
#include <algorithm>

#include "runtime/calls/calls.h"
#include "runtime/graph.h"
#include "runtime/graph_edges.h"
#include "runtime/module.h"

namespace heddle::runtime::calls {
namespace {

constexpr unsigned kMostSwitchCases = 1 << 16;

/// A handle belongs to the graph of its node, or to one around that.
Result<std::shared_ptr<GraphMemory>> find_condition(Call& call, const Graph& graph, cudaGraphConditionalHandle handle) {
  for (const Graph::Condition& condition : graph.conditions)
    if (condition.value->address == handle) return condition.value;
  for (const auto& [key, node] : call.runtime.nodes)
    if (std::ranges::count(node->inner_graphs(), &graph, &std::shared_ptr<Graph>::get))
      return find_condition(call, node->graph, handle);
  return refuse(cudaErrorInvalidValue, "a conditional node's handle was not created for its graph");
}

Status add_conditional(Call& call, cudaGraphNode_t* out, cudaGraph_t handle, const cudaGraphNode_t* dependencies,
                       size_t count, cudaConditionalNodeParams& params) {
  constexpr unsigned kMostBodies[] = {2, 1, kMostSwitchCases};
  HEDDLE_TRY(require(out && unsigned(params.type) <= cudaGraphCondTypeSwitch && params.size >= 1 &&
                     params.size <= kMostBodies[params.type]));
  HEDDLE_ASSIGN(auto graph, find_graph(call, handle));
  HEDDLE_ASSIGN(auto before, find_nodes(call, *graph, dependencies, count));
  HEDDLE_ASSIGN(auto value, find_condition(call, *graph, params.handle));
  Conditional conditional{value, params.type};
  std::generate_n(std::back_inserter(conditional.bodies), params.size, [] { return std::make_shared<Graph>(); });
  Node* node = add_node(call, *graph, conditional, std::move(before));
  for (const auto& body : conditional.bodies) node->body_handles.push_back(reinterpret_cast<cudaGraph_t>(body.get()));
  params.phGraph_out = node->body_handles.data();
  return store(out, node);
}

Status add_child(Call& call, cudaGraphNode_t* out, cudaGraph_t graph, const cudaGraphNode_t* dependencies, size_t count,
                 const cudaChildGraphNodeParams& params) {
  if (params.ownership == cudaGraphChildGraphOwnershipClone)
    return GraphAddChildGraphNode(call, out, graph, dependencies, count, params.graph);
  HEDDLE_ASSIGN(auto parent, call.runtime.graphs.find(graph, cudaErrorInvalidValue));
  HEDDLE_ASSIGN(auto child, call.runtime.graphs.find(params.graph, cudaErrorInvalidValue));
  HEDDLE_ASSIGN(auto before, find_nodes(call, *parent, dependencies, count));
  HEDDLE_TRY(require(out && child != parent));
  HEDDLE_TRY(call.runtime.graphs.remove(params.graph));
  return store(out, add_node(call, *parent, ChildGraph{child}, std::move(before)));
}

Result<Node*> find_kernel_node(Call& call, cudaGraphNode_t handle) {
  HEDDLE_ASSIGN(Node * node, find_node(call, handle));
  HEDDLE_TRY(require(node->get_if<backend::Launch>()));
  return node;
}

Status add_any_node(Call& call, cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                    size_t count, cudaGraphNodeParams* params) {
  auto add = [&](auto function, auto&&... rest) { return function(call, node, graph, dependencies, count, rest...); };
  switch (params ? params->type : cudaGraphNodeTypeCount) {
    case cudaGraphNodeTypeEmpty: return add(GraphAddEmptyNode);
    case cudaGraphNodeTypeKernel: return add(GraphAddKernelNode, &params->kernel);
    case cudaGraphNodeTypeMemcpy: return add(GraphAddMemcpyNode, &params->memcpy.copyParams);
    case cudaGraphNodeTypeMemset: return add(GraphAddMemsetNode, &params->memset);
    case cudaGraphNodeTypeHost: return add(GraphAddHostNode, &params->host);
    case cudaGraphNodeTypeGraph: return add(add_child, params->graph);
    case cudaGraphNodeTypeWaitEvent: return add(GraphAddEventWaitNode, params->eventWait.event);
    case cudaGraphNodeTypeEventRecord: return add(GraphAddEventRecordNode, params->eventRecord.event);
    case cudaGraphNodeTypeMemAlloc: return add(GraphAddMemAllocNode, &params->alloc);
    case cudaGraphNodeTypeMemFree: return add(GraphAddMemFreeNode, params->free.dptr);
    case cudaGraphNodeTypeConditional: return add(add_conditional, params->conditional);
    case cudaGraphNodeTypeExtSemaphoreSignal:
    case cudaGraphNodeTypeExtSemaphoreWait:
      return refuse(cudaErrorNotSupported, "external semaphores are not supported");
    default: return fail(cudaErrorInvalidValue);
  }
}

}  // namespace

Status GraphAddNode(Call& call, cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                    const cudaGraphEdgeData* edgeData, size_t count, cudaGraphNodeParams* params) {
  HEDDLE_ASSIGN(auto found, find_graph(call, graph));
  HEDDLE_ASSIGN(auto before, find_nodes(call, *found, dependencies, count));
  HEDDLE_ASSIGN(EdgeData data, read_edge_data(before, edgeData, params && params->type == cudaGraphNodeTypeKernel));
  HEDDLE_TRY(add_any_node(call, node, graph, dependencies, count, params));
  return store(&found->nodes.back()->edge_data, data);
}

Status GraphNodeSetParams(Call& call, cudaGraphNode_t node, cudaGraphNodeParams* params) {
  switch (params ? params->type : cudaGraphNodeTypeCount) {
    case cudaGraphNodeTypeKernel: return GraphKernelNodeSetParams(call, node, &params->kernel);
    case cudaGraphNodeTypeMemcpy: return GraphMemcpyNodeSetParams(call, node, &params->memcpy.copyParams);
    case cudaGraphNodeTypeMemset: return GraphMemsetNodeSetParams(call, node, &params->memset);
    case cudaGraphNodeTypeHost: return GraphHostNodeSetParams(call, node, &params->host);
    case cudaGraphNodeTypeWaitEvent: return GraphEventWaitNodeSetEvent(call, node, params->eventWait.event);
    case cudaGraphNodeTypeEventRecord: return GraphEventRecordNodeSetEvent(call, node, params->eventRecord.event);
    default: return fail(cudaErrorInvalidValue);
  }
}

Status GraphExecNodeSetParams(Call& call, cudaGraphExec_t exec, cudaGraphNode_t node, cudaGraphNodeParams* params) {
  auto set = [&](auto function, auto value) { return function(call, exec, node, value); };
  switch (params ? params->type : cudaGraphNodeTypeCount) {
    case cudaGraphNodeTypeKernel: return set(GraphExecKernelNodeSetParams, &params->kernel);
    case cudaGraphNodeTypeMemcpy: return set(GraphExecMemcpyNodeSetParams, &params->memcpy.copyParams);
    case cudaGraphNodeTypeMemset: return set(GraphExecMemsetNodeSetParams, &params->memset);
    case cudaGraphNodeTypeHost: return set(GraphExecHostNodeSetParams, &params->host);
    case cudaGraphNodeTypeGraph: return set(GraphExecChildGraphNodeSetParams, params->graph.graph);
    case cudaGraphNodeTypeWaitEvent: return set(GraphExecEventWaitNodeSetEvent, params->eventWait.event);
    case cudaGraphNodeTypeEventRecord: return set(GraphExecEventRecordNodeSetEvent, params->eventRecord.event);
    default: return fail(cudaErrorInvalidValue);
  }
}

Status GraphConditionalHandleCreate(Call& call, cudaGraphConditionalHandle* handle, cudaGraph_t graph,
                                    unsigned defaultLaunchValue, unsigned flags) {
  HEDDLE_ASSIGN(auto found, find_graph(call, graph));
  HEDDLE_TRY(require(handle && flags <= cudaGraphCondAssignDefault));
  HEDDLE_ASSIGN(AllocateMemory word, allocate_for_graph(call, call.context().device, sizeof(unsigned)));
  found->conditions.push_back({word.memory, flags ? defaultLaunchValue : 0});
  return store(handle, word.memory->address);
}

Status GraphKernelNodeGetAttribute(Call& call, cudaGraphNode_t node, cudaKernelNodeAttrID attr,
                                   cudaKernelNodeAttrValue* value) {
  HEDDLE_ASSIGN(Node * found, find_kernel_node(call, node));
  const backend::Launch& launch = *found->get_if<backend::Launch>();
  if (attr == cudaLaunchAttributeCooperative) found->attributes[attr].cooperative = launch.cooperative;
  if (attr == cudaLaunchAttributeClusterDimension && launch.is_cluster_explicit)
    found->attributes[attr].clusterDim = {launch.cluster[0], launch.cluster[1], launch.cluster[2]};
  return store(value, found->attributes[attr]);
}

Status GraphKernelNodeSetAttribute(Call& call, cudaGraphNode_t node, cudaKernelNodeAttrID attr,
                                   const cudaKernelNodeAttrValue* value) {
  HEDDLE_ASSIGN(Node * found, find_kernel_node(call, node));
  HEDDLE_TRY(require(value));
  cudaLaunchAttribute attribute{attr, {}, *value};
  HEDDLE_ASSIGN(LaunchOptions options, read_launch_attributes({&attribute, 1}));
  HEDDLE_TRY(require(options.events.empty()));
  if (attr == cudaLaunchAttributeCooperative || attr == cudaLaunchAttributeClusterDimension) {
    backend::Launch& launch = *found->get_if<backend::Launch>();
    if (attr != cudaLaunchAttributeCooperative) options.cooperative = launch.cooperative;
    if (attr != cudaLaunchAttributeClusterDimension && launch.is_cluster_explicit) options.cluster = launch.cluster;
    HEDDLE_ASSIGN(cudaKernelNodeParams params, describe_launch(call, *found));
    HEDDLE_ASSIGN(backend::Launch changed, make_launch(call, params, options));
    // The program may hold pointers into the parameters.
    launch.cooperative = changed.cooperative;
    launch.cluster = changed.cluster;
    launch.is_cluster_explicit = changed.is_cluster_explicit;
  }
  return store(&found->attributes[attr], *value);
}

Status GraphKernelNodeCopyAttributes(Call& call, cudaGraphNode_t dst, cudaGraphNode_t src) {
  for (cudaKernelNodeAttrID attr : {cudaLaunchAttributeCooperative, cudaLaunchAttributeClusterDimension}) {
    cudaKernelNodeAttrValue value{};
    HEDDLE_TRY(GraphKernelNodeGetAttribute(call, src, attr, &value));
    HEDDLE_TRY(GraphKernelNodeSetAttribute(call, dst, attr, &value));
  }
  HEDDLE_ASSIGN(Node * to, find_node(call, dst));
  HEDDLE_ASSIGN(Node * from, find_node(call, src));
  return store(&to->attributes, from->attributes);
}

}  // namespace heddle::runtime::calls
