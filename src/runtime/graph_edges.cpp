#include "runtime/graph_edges.h"

#include <algorithm>

namespace heddle::runtime {
namespace {

bool is_kernel(const Node& node) { return node.type() == cudaGraphNodeTypeKernel; }

Status check_edge(const Node& from, const cudaGraphEdgeData& data, bool leads_to_kernel) {
  auto wrong = [](const std::string& reason) { return refuse(cudaErrorInvalidValue, "a graph's edge " + reason); };
  if (data.to_port || data.from_port > cudaGraphKernelNodePortLaunchCompletion ||
      data.type > cudaGraphDependencyTypeProgrammatic || std::ranges::max(data.reserved))
    return wrong("has an unknown port or type, or reserved bytes that are not 0");
  if (data.from_port && !is_kernel(from)) return wrong("has a port, and does not come from a kernel");
  if (data.type && !leads_to_kernel) return wrong("is programmatic, and does not lead to a kernel");
  if (data.from_port != cudaGraphKernelNodePortLaunchCompletion && bool(data.from_port) != bool(data.type))
    return wrong("needs cudaGraphKernelNodePortProgrammatic and cudaGraphDependencyTypeProgrammatic together");
  return {};
}

Result<std::vector<Node*>> find_ends(Call& call, const Graph& graph, cudaGraphNode_t from, cudaGraphNode_t to,
                                     bool are_joined) {
  cudaGraphNode_t handles[] = {from, to};
  HEDDLE_ASSIGN(auto ends, find_nodes(call, graph, handles, 2));
  HEDDLE_TRY(require((std::ranges::count(ends[1]->dependencies, ends[0]) > 0) == are_joined));
  return ends;
}

}  // namespace

Result<EdgeData> read_edge_data(const std::vector<Node*>& from, const cudaGraphEdgeData* data, bool leads_to_kernel) {
  EdgeData edges;
  for (size_t index = 0; data && index < from.size(); ++index) {
    HEDDLE_TRY(check_edge(*from[index], data[index], leads_to_kernel));
    if (data[index].from_port) edges[from[index]] = data[index];
  }
  return edges;
}

cudaGraphEdgeData data_from(const EdgeData& edges, const Node* from) {
  return edges.contains(from) ? edges.at(from) : cudaGraphEdgeData{};
}

Status add_edges(Call& call, Graph& graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                 const cudaGraphEdgeData* data, size_t count) {
  HEDDLE_TRY(require((from && to) || count == 0));
  for (size_t index = 0; index < count; ++index) {
    HEDDLE_ASSIGN(auto ends, find_ends(call, graph, from[index], to[index], false));
    HEDDLE_ASSIGN(EdgeData edge, read_edge_data({ends[0]}, data ? data + index : nullptr, is_kernel(*ends[1])));
    ends[1]->dependencies.push_back(ends[0]);
    ends[1]->edge_data.merge(edge);
  }
  return {};
}

Status remove_edges(Call& call, Graph& graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to, size_t count) {
  HEDDLE_TRY(require((from && to) || count == 0));
  for (size_t index = 0; index < count; ++index) {
    HEDDLE_ASSIGN(auto ends, find_ends(call, graph, from[index], to[index], true));
    remove_edge(*ends[0], *ends[1]);
  }
  return {};
}

void remove_edge(Node& from, Node& to) {
  std::erase(to.dependencies, &from);
  to.edge_data.erase(&from);
}

void mark_captured_edges(Node& node, const EdgeData& frontier) {
  const auto* launch = node.get_if<backend::Launch>();
  for (const Node* from : node.dependencies) {
    cudaGraphEdgeData data =
        launch && launch->may_start_early && is_kernel(*from) ? kProgrammaticEdge : data_from(frontier, from);
    if (data.from_port && (launch || !data.type)) node.edge_data[from] = data;
  }
}

}  // namespace heddle::runtime
