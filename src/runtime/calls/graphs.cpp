// The calls on whole graphs, their edges, and their executable forms.
#include "runtime/calls/calls.h"
#include "runtime/graph_edges.h"
#include "runtime/graph_exec.h"
#include "support/files.h"

namespace heddle::runtime::calls {
namespace {

/// With no `out`, tells how many there are. Otherwise fills its `*count` places, the spare ones with null.
Status list(const std::vector<Node*>& nodes, cudaGraphNode_t* out, size_t* count) {
  HEDDLE_TRY(require(count));
  for (size_t index = 0; out && index < *count; ++index)
    out[index] = reinterpret_cast<cudaGraphNode_t>(index < nodes.size() ? nodes[index] : nullptr);
  return store(count, out ? std::min(*count, nodes.size()) : nodes.size());
}

/// Goes before the `list` of the edges' ends in `ends`, which has `*room` places.
Status list_data(const std::vector<Node*>& from, const std::vector<Node*>& to, const cudaGraphNode_t* ends,
                 cudaGraphEdgeData* out, const size_t* room) {
  HEDDLE_TRY(require(room && (ends || !out)));
  for (size_t index = 0; ends && index < *room; ++index) {
    cudaGraphEdgeData data = index < to.size() ? data_from(to[index]->edge_data, from[index]) : cudaGraphEdgeData{};
    HEDDLE_TRY(require(out || !data.from_port, cudaErrorLossyQuery));
    if (out) out[index] = data;
  }
  return {};
}

Status list_nodes(Call& call, cudaGraph_t handle, bool roots_only, cudaGraphNode_t* out, size_t* count) {
  HEDDLE_ASSIGN(auto graph, find_graph(call, handle));
  std::vector<Node*> nodes;
  for (const auto& node : graph->nodes)
    if (!roots_only || node->dependencies.empty()) nodes.push_back(node.get());
  return list(nodes, out, count);
}

Result<Node*> find_switchable_node(Call& call, cudaGraphExec_t exec, cudaGraphNode_t handle) {
  HEDDLE_ASSIGN(Node * node, find_exec_node(call, exec, handle));
  HEDDLE_TRY(require(node->type() <= cudaGraphNodeTypeMemset));
  return node;
}

}  // namespace

Status GraphCreate(Call& call, cudaGraph_t* graph, unsigned flags) {
  HEDDLE_TRY(require(graph && flags == 0));
  return store(graph, call.runtime.graphs.add(std::make_shared<Graph>(), &call.context()));
}

Status GraphClone(Call& call, cudaGraph_t* clone, cudaGraph_t graph) {
  HEDDLE_ASSIGN(auto found, find_graph(call, graph));
  HEDDLE_TRY(require(clone));
  return store(clone, call.runtime.graphs.add(runtime::clone(call, *found), &call.context()));
}

Status GraphDestroy(Call& call, cudaGraph_t graph) { return call.runtime.graphs.remove(graph, cudaErrorInvalidValue); }

Status GraphGetNodes(Call& call, cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return list_nodes(call, graph, false, nodes, count);
}

Status GraphGetRootNodes(Call& call, cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return list_nodes(call, graph, true, nodes, count);
}

Status GraphGetEdges(Call& call, cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                     cudaGraphEdgeData* edgeData, size_t* count) {
  HEDDLE_ASSIGN(auto found, find_graph(call, graph));
  HEDDLE_TRY(require(count && !from == !to));
  std::vector<Node*> sources, targets;
  for (const auto& node : found->nodes) {
    sources.insert(sources.end(), node->dependencies.begin(), node->dependencies.end());
    targets.resize(sources.size(), node.get());
  }
  size_t room = *count;
  HEDDLE_TRY(list_data(sources, targets, from, edgeData, count));
  HEDDLE_TRY(list(sources, from, &room));
  return list(targets, to, count);
}

Status GraphAddDependencies(Call& call, cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                            const cudaGraphEdgeData* edgeData, size_t count) {
  HEDDLE_ASSIGN(auto found, find_graph(call, graph));
  return add_edges(call, *found, from, to, edgeData, count);
}

Status GraphRemoveDependencies(Call& call, cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                               const cudaGraphEdgeData*, size_t count) {
  HEDDLE_ASSIGN(auto found, find_graph(call, graph));
  return remove_edges(call, *found, from, to, count);
}

Status GraphDebugDotPrint(Call& call, cudaGraph_t graph, const char* path, unsigned) {
  HEDDLE_ASSIGN(auto found, find_graph(call, graph));
  HEDDLE_TRY(require(path));
  Status written = write_file_atomically(path, to_dot(call, *found));
  return written.ok() ? written : refuse(cudaErrorOperatingSystem, written.message());
}

Status GraphDestroyNode(Call& call, cudaGraphNode_t node) {
  HEDDLE_ASSIGN(Node * found, find_node(call, node));
  return remove_node(call, *found);
}

Status GraphNodeGetType(Call& call, cudaGraphNode_t node, cudaGraphNodeType* type) {
  HEDDLE_ASSIGN(Node * found, find_node(call, node));
  return store(type, found->type());
}

Status GraphNodeGetDependencies(Call& call, cudaGraphNode_t node, cudaGraphNode_t* nodes, cudaGraphEdgeData* edgeData,
                                size_t* count) {
  HEDDLE_ASSIGN(Node * found, find_node(call, node));
  HEDDLE_TRY(list_data(found->dependencies, std::vector(found->dependencies.size(), found), nodes, edgeData, count));
  return list(found->dependencies, nodes, count);
}

Status GraphNodeGetDependentNodes(Call& call, cudaGraphNode_t node, cudaGraphNode_t* nodes, cudaGraphEdgeData* edgeData,
                                  size_t* count) {
  HEDDLE_ASSIGN(Node * found, find_node(call, node));
  std::vector<Node*> after = dependents(*found);
  HEDDLE_TRY(list_data(std::vector(after.size(), found), after, nodes, edgeData, count));
  return list(after, nodes, count);
}

Status GraphNodeFindInClone(Call& call, cudaGraphNode_t* found, cudaGraphNode_t node, cudaGraph_t clone) {
  HEDDLE_ASSIGN(Node * original, find_node(call, node));
  HEDDLE_ASSIGN(auto graph, find_graph(call, clone));
  return store(found, copy_in(*graph, *original));
}

Status GraphInstantiate(Call& call, cudaGraphExec_t* exec, cudaGraph_t graph, unsigned long long flags) {
  return GraphInstantiateWithFlags(call, exec, graph, flags);
}

Status GraphInstantiateWithFlags(Call& call, cudaGraphExec_t* exec, cudaGraph_t graph, unsigned long long flags) {
  HEDDLE_ASSIGN(auto found, find_graph(call, graph));
  HEDDLE_TRY(require(exec));
  return store(exec, instantiate(call, *found, flags));
}

Status GraphInstantiateWithParams(Call& call, cudaGraphExec_t* exec, cudaGraph_t graph,
                                  cudaGraphInstantiateParams* params) {
  HEDDLE_TRY(require(params));
  Status status = GraphInstantiateWithFlags(call, exec, graph, params->flags);
  params->errNode_out = nullptr;
  params->result_out = status.ok()                              ? cudaGraphInstantiateSuccess
                       : status.code() == cudaErrorNotSupported ? cudaGraphInstantiateNodeOperationNotSupported
                                                                : cudaGraphInstantiateError;
  return status;
}

Status GraphExecGetFlags(Call& call, cudaGraphExec_t exec, unsigned long long* flags) {
  HEDDLE_ASSIGN(auto executable, find_exec(call, exec));
  return store(flags, executable->flags);
}

Status GraphExecUpdate(Call& call, cudaGraphExec_t exec, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* info) {
  HEDDLE_ASSIGN(auto executable, find_exec(call, exec));
  HEDDLE_ASSIGN(auto found, find_graph(call, graph));
  HEDDLE_TRY(require(info));
  return update(call, *executable, *found, *info);
}

Status GraphExecDestroy(Call& call, cudaGraphExec_t exec) {
  return call.runtime.graph_execs.remove(exec, cudaErrorInvalidValue);
}

Status GraphNodeSetEnabled(Call& call, cudaGraphExec_t exec, cudaGraphNode_t node, unsigned isEnabled) {
  HEDDLE_ASSIGN(Node * found, find_switchable_node(call, exec, node));
  HEDDLE_TRY(will_change(call, exec));
  return store(&found->is_enabled, isEnabled);
}

Status GraphNodeGetEnabled(Call& call, cudaGraphExec_t exec, cudaGraphNode_t node, unsigned* isEnabled) {
  HEDDLE_ASSIGN(Node * found, find_switchable_node(call, exec, node));
  return store(isEnabled, found->is_enabled);
}

// An executable graph is ready to run from the moment it is made.
Status GraphUpload(Call& call, cudaGraphExec_t exec, cudaStream_t stream) {
  HEDDLE_TRY(find_exec(call, exec).status());
  return use_stream(call, stream).status();
}

Status GraphLaunch(Call& call, cudaGraphExec_t exec, cudaStream_t stream) {
  HEDDLE_ASSIGN(auto executable, find_exec(call, exec));
  HEDDLE_ASSIGN(StreamRef found, use_stream(call, stream));
  return launch_graph(call, *executable, *found);
}

}  // namespace heddle::runtime::calls
