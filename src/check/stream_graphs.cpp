// The order of a graph's nodes. The CPU runs them one by one in the launch's stream, but a GPU runs branches side by
// side. So the graph is cut into chains, and each chain counts as a stream of its own.
#include "check/stream_order.h"

namespace heddle::check {

void StreamOrder::begin_graph(const backend::GraphPlan& plan, const backend::Queue& queue) {
  LaunchedGraph graph{.stream = &follow_implicit_order(queue)};
  std::vector<size_t> ends;  // Of each chain so far.
  for (const backend::GraphStep& step : plan) {
    const auto* command = std::get_if<backend::Command>(&step.work);
    // These become any number of commands, which could not be matched with their nodes.
    if (std::holds_alternative<backend::ChooseBody>(step.work) ||
        (command && std::holds_alternative<backend::ValueSteps>(*command)))
      return;
    size_t branch = std::ranges::find_first_of(ends, step.dependencies) - ends.begin();
    ends.resize(std::max(ends.size(), branch + 1));
    ends[branch] = graph.nodes.size();
    graph.nodes.push_back({branch, step.dependencies, command != nullptr});
  }
  if (ends.size() < 2) return;
  Stream& stream = *graph.stream;
  while (stream.branches.size() < ends.size()) {
    auto id = uint32_t(streams_.size());
    stream.branches.push_back(
        streams_.emplace_back(new Stream{id, backend::QueueKind::NonBlocking, stream.context}).get());
  }
  graph.before = stream.clock;
  launched_graphs_[std::this_thread::get_id()] = std::move(graph);
}

StreamOrder::Stream* StreamOrder::place_in_graph(Stream& stream, Work& work) {
  auto entry = launched_graphs_.find(std::this_thread::get_id());
  if (entry == launched_graphs_.end() || entry->second.stream != &stream) return nullptr;
  for (LaunchedGraph& graph = entry->second; graph.next < graph.nodes.size();) {
    LaunchedGraph::Node& node = graph.nodes[graph.next++];
    node.clock = graph.before;
    for (size_t dependency : node.dependencies) merge(node.clock, graph.nodes[dependency].clock);
    if (!node.is_command) continue;
    Stream* branch = stream.branches[node.branch];
    node.clock[branch->id] = work.tick;
    work.clock = node.clock;
    work.is_branch = true;
    return branch;
  }
  return nullptr;
}

}  // namespace heddle::check
