// Executable graphs: copies that only some changes can reach, and that a back end launches.
#pragma once

#include "backend/graph.h"
#include "runtime/graph.h"

namespace heddle::runtime {

/// What a launch needs, worked out once after each change.
struct LaunchPlan {
  /// Apart from the rest, since a back end lets go of it with no lock held.
  std::shared_ptr<const backend::GraphPlan> steps;
  std::vector<std::variant<AllocateMemory, FreeMemory>> memory;  ///< In the order of the steps.
  std::vector<EventRef> recorded_events;
  std::vector<std::shared_ptr<UserObject>> user_objects;
};

struct GraphExec {
  std::shared_ptr<Graph> graph;
  unsigned long long flags = 0;
  std::shared_ptr<const LaunchPlan> plan;  ///< Null from a change until the next launch.
  /// These two belong to the context of the last launch.
  const Context* context = nullptr;
  std::shared_ptr<backend::Graph> backend;
  /// Launches of one executable never overlap, even in different streams.
  std::shared_ptr<backend::Marker> last_launch;
};

Result<std::shared_ptr<GraphExec>> find_exec(Call& call, cudaGraphExec_t handle);
/// The executable's copy of a node. Call `will_change` before changing it.
Result<Node*> find_exec_node(Call& call, cudaGraphExec_t exec, cudaGraphNode_t handle);
Status will_change(Call& call, cudaGraphExec_t exec);

Result<GraphExec*> instantiate(Call& call, const Graph& graph, unsigned long long flags);
/// Changes nothing unless it succeeds.
Status update(Call& call, GraphExec& exec, const Graph& graph, cudaGraphExecUpdateResultInfo& info);
/// Whether a node of an executable graph may be given this operation, which is of its type.
bool can_update(const Operation& before, const Operation& after);

Status launch_graph(Call& call, GraphExec& exec, Stream& stream);

}  // namespace heddle::runtime
