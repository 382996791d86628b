#include "runtime/graph_exec.h"

#include "runtime/graph_edges.h"

#include <algorithm>

namespace heddle::runtime {
namespace {

Status check_bodies(const Graph& graph, bool is_in_body) {
  HEDDLE_TRY(running_order(graph).status());
  for (const auto& node : graph.nodes) {
    const auto* host = node->get_if<backend::HostCall>();
    bool needs_host =
        (host && !host->work) || (node->type() >= cudaGraphNodeTypeWaitEvent && node->type() <= kValuesNode);
    if (is_in_body && needs_host)
      return refuse(cudaErrorNotSupported,
                    std::string("a conditional node's body may hold no ") + type_label(node->type()) + " node");
    for (const auto& inner : node->inner_graphs())
      HEDDLE_TRY(check_bodies(*inner, is_in_body || node->get_if<Conditional>()));
  }
  return {};
}

bool is_one_row(const cudaExtent& extent) { return extent.height * extent.depth == 1; }

/// The first way in which `after` could not stand for `before`, whose nodes it pairs in the order of their making.
cudaGraphExecUpdateResultInfo compare(const Graph& before, const Graph& after) {
  if (before.nodes.size() != after.nodes.size()) return {cudaGraphExecUpdateErrorTopologyChanged};
  auto old_position = positions(before), new_position = positions(after);
  for (size_t index = 0; index < before.nodes.size(); ++index) {
    Node &old_node = *before.nodes[index], &node = *after.nodes[index];
    auto differs = [&](cudaGraphExecUpdateResult how) {
      return cudaGraphExecUpdateResultInfo{how, reinterpret_cast<cudaGraphNode_t>(&node)};
    };
    auto same = [&](const Node* old_one, const Node* new_one) {
      cudaGraphEdgeData old_data = data_from(old_node.edge_data, old_one), data = data_from(node.edge_data, new_one);
      return old_position[old_one] == new_position[new_one] && old_data.from_port == data.from_port &&
             old_data.type == data.type;
    };
    if (!std::ranges::equal(old_node.dependencies, node.dependencies, same))
      return differs(cudaGraphExecUpdateErrorTopologyChanged);
    if (old_node.type() != node.type()) return differs(cudaGraphExecUpdateErrorNodeTypeChanged);
    if (!can_update(old_node.operation, node.operation)) return differs(cudaGraphExecUpdateErrorParametersChanged);
  }
  return {cudaGraphExecUpdateSuccess};
}

}  // namespace

Result<std::shared_ptr<GraphExec>> find_exec(Call& call, cudaGraphExec_t handle) {
  return call.runtime.graph_execs.find(handle, cudaErrorInvalidValue);
}

Result<Node*> find_exec_node(Call& call, cudaGraphExec_t exec, cudaGraphNode_t handle) {
  HEDDLE_ASSIGN(auto executable, find_exec(call, exec));
  HEDDLE_ASSIGN(Node * original, find_node(call, handle));
  return copy_in(*executable->graph, *original);
}

Status will_change(Call& call, cudaGraphExec_t exec) {
  HEDDLE_ASSIGN(auto executable, find_exec(call, exec));
  return store(&executable->plan, nullptr);
}

Result<GraphExec*> instantiate(Call& call, const Graph& graph, unsigned long long flags) {
  if (flags & cudaGraphInstantiateFlagDeviceLaunch)
    return refuse(cudaErrorNotSupported, "launching a graph from a kernel is not supported");
  HEDDLE_TRY(require(flags < 2 * cudaGraphInstantiateFlagUseNodePriority));
  HEDDLE_TRY(check_bodies(graph, false));
  return call.runtime.graph_execs.add(std::make_shared<GraphExec>(GraphExec{clone(call, graph), flags}),
                                      &call.context());
}

// A CPU could take any change. These are the ones that CUDA's manual rules out, but for a copy's direction, which an
// H200 lets change.
bool can_update(const Operation& before, const Operation& after) {
  if (const auto* child = std::get_if<ChildGraph>(&before))
    return compare(*child->graph, *std::get<ChildGraph>(after).graph).result == cudaGraphExecUpdateSuccess;
  if (const auto* choice = std::get_if<Conditional>(&before)) {
    const auto& other = std::get<Conditional>(after);
    return choice->type == other.type && std::ranges::equal(choice->bodies, other.bodies, [](auto& one, auto& two) {
             return compare(*one, *two).result == cudaGraphExecUpdateSuccess;
           });
  }
  const auto *old_command = std::get_if<backend::Command>(&before), *command = std::get_if<backend::Command>(&after);
  if (const auto* old_fill = std::get_if<backend::Fill>(old_command)) {
    const auto& fill = std::get<backend::Fill>(*command);
    auto shape = [](const backend::Fill& of) {
      return std::tie(of.extent.width, of.extent.height, of.extent.depth, of.to.pitch, of.element_bytes);
    };
    return (is_one_row(old_fill->extent) && is_one_row(fill.extent)) || shape(*old_fill) == shape(fill);
  }
  if (const auto* old_copy = std::get_if<backend::Copy>(old_command)) {
    const auto& copy = std::get<backend::Copy>(*command);
    auto kinds = [](const backend::Copy& of) {
      return std::tuple(!of.to.array, !of.from.array, is_one_row(of.extent));
    };
    return kinds(*old_copy) == kinds(copy);
  }
  const auto* old_launch = std::get_if<backend::Launch>(old_command);
  return !old_launch || old_launch->cooperative == std::get<backend::Launch>(*command).cooperative;
}

Status update(Call& call, GraphExec& exec, const Graph& graph, cudaGraphExecUpdateResultInfo& info) {
  info = compare(*exec.graph, graph);
  HEDDLE_TRY(require(info.result == cudaGraphExecUpdateSuccess, cudaErrorGraphExecUpdateFailure));
  std::shared_ptr<Graph> copy = clone(call, graph);
  for (size_t index = 0; index < copy->nodes.size(); ++index)
    exec.graph->nodes[index]->operation = std::move(copy->nodes[index]->operation);
  exec.graph->conditions = graph.conditions;
  exec.graph->user_objects = graph.user_objects;
  exec.plan = nullptr;
  return {};
}

}  // namespace heddle::runtime
