// A graph's edges. One from a kernel may say that what follows need not wait for its end. That is only a permission, so
// the data is kept, checked and reported as on a GPU, and otherwise nearly every edge runs as a plain one.
#pragma once

#include "runtime/graph.h"

namespace heddle::runtime {

inline constexpr cudaGraphEdgeData kProgrammaticEdge{cudaGraphKernelNodePortProgrammatic, 0,
                                                     cudaGraphDependencyTypeProgrammatic};
inline constexpr cudaGraphEdgeData kLaunchCompletionEdge{cudaGraphKernelNodePortLaunchCompletion};

/// `data` is null, or has an entry for each of `from`.
Result<EdgeData> read_edge_data(const std::vector<Node*>& from, const cudaGraphEdgeData* data, bool leads_to_kernel);
cudaGraphEdgeData data_from(const EdgeData& edges, const Node* from);

Status add_edges(Call& call, Graph& graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                 const cudaGraphEdgeData* data, size_t count);
Status remove_edges(Call& call, Graph& graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to, size_t count);
void remove_edge(Node& from, Node& to);

/// Gives a node's edges what its stream's frontier had, or what its launch asks for.
void mark_captured_edges(Node& node, const EdgeData& frontier);

}  // namespace heddle::runtime
