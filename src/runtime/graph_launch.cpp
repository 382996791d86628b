// Turns an executable graph into a back end's plan, and launches it.
#include "runtime/graph_edges.h"
#include "runtime/graph_exec.h"
#include "runtime/memory.h"
#include "runtime/tool.h"

namespace heddle::runtime {
namespace {

using backend::GraphPlan;
using Positions = std::vector<size_t>;
using UserObjects = std::vector<std::shared_ptr<UserObject>>;

size_t add_step(GraphPlan& steps, backend::GraphStep step) {
  steps.push_back(std::move(step));
  return steps.size() - 1;
}

/// The conditions of a graph and of those within it take their first values once, as the launch starts.
void set_conditions(const Graph& graph, GraphPlan& steps, Positions& fills) {
  for (const auto& [value, at_launch] : graph.conditions) {
    backend::CopyEnd word{MemoryKind::Device, value->address, sizeof(unsigned), 1};
    fills.push_back(add_step(steps, {backend::Fill{word, at_launch, sizeof(unsigned), {1, 1, 1}}}));
  }
  for (const auto& node : graph.nodes)
    for (const auto& inner : node->inner_graphs()) set_conditions(*inner, steps, fills);
}

bool follows_a_trigger(const Node& node) {
  return std::ranges::any_of(node.dependencies, [&](const Node* from) {
    return from->is_enabled && data_from(node.edge_data, from).from_port == kProgrammaticEdge.from_port;
  });
}

/// Adds a graph's nodes to `steps`, after those in `before`. Gives the steps that nothing in it depends on.
Result<Positions> splice(const Graph& graph, const Positions& before, GraphPlan& steps, LaunchPlan& plan) {
  for (const auto& [object, references] : graph.user_objects) plan.user_objects.push_back(object);
  HEDDLE_ASSIGN(auto order, running_order(graph));
  std::unordered_map<const Node*, size_t> step_of;
  std::set<size_t> ends;
  for (Node* node : order) {
    backend::GraphStep step{{}, node->dependencies.empty() ? before : Positions()};
    for (const Node* dependency : node->dependencies) ends.erase(step.dependencies.emplace_back(step_of[dependency]));
    if (const auto* command = std::get_if<backend::Command>(&node->operation); command && node->is_enabled) {
      step.work = *command;
      // A launch overlaps whatever is ahead of it in a stream, so that must be the kernel that it was meant for.
      if (auto* launch = std::get_if<backend::Launch>(&std::get<backend::Command>(step.work)))
        launch->may_start_early &= step.dependencies == Positions{steps.size() - 1} && follows_a_trigger(*node);
    } else if (const auto* child = node->get_if<ChildGraph>()) {
      HEDDLE_ASSIGN(step.dependencies, splice(*child->graph, step.dependencies, steps, plan));
    } else if (const auto* wait = node->get_if<WaitForEvent>()) {
      step.work = backend::AwaitMarker{wait->event->marker};
    } else if (const auto* record = node->get_if<RecordEvent>()) {
      step.work = backend::RecordMarker{plan.recorded_events.emplace_back(record->event)->marker};
    } else if (const auto* allocation = node->get_if<AllocateMemory>()) {
      plan.memory.emplace_back(*allocation);
    } else if (const auto* freed = node->get_if<FreeMemory>()) {
      plan.memory.emplace_back(*freed);
    } else if (const auto* conditional = node->get_if<Conditional>()) {
      backend::ChooseBody choice{conditional->value->address, conditional->type};
      for (const auto& body : conditional->bodies)
        HEDDLE_TRY(splice(*body, {}, choice.bodies.emplace_back(), plan).status());
      step.work = std::move(choice);
    }
    ends.insert(step_of[node] = add_step(steps, std::move(step)));
  }
  return order.empty() ? before : Positions(ends.begin(), ends.end());
}

/// Brings the back end's graph up to date, for a launch in `context`.
Status prepare(GraphExec& exec, Context& context) {
  bool has_moved = exec.context != &context;
  if (exec.plan && !has_moved) return {};
  if (has_moved) {
    HEDDLE_ASSIGN(exec.last_launch, context.backend->create_marker(cudaEventDisableTiming));
    exec.backend = context.backend->create_graph();
    exec.context = &context;
  }
  auto plan = std::make_shared<LaunchPlan>();
  auto steps = std::make_shared<GraphPlan>();
  Positions fills;
  set_conditions(*exec.graph, *steps, fills);
  HEDDLE_TRY(splice(*exec.graph, fills, *steps, *plan).status());
  exec.backend->update(plan->steps = steps);
  exec.plan = std::move(plan);
  return {};
}

/// Marks what a launch allocates and frees. The memory itself stays put.
Status account_for_memory(Call& call, const GraphExec& exec) {
  bool auto_free = exec.flags & cudaGraphInstantiateFlagAutoFreeOnLaunch;
  for (const auto& operation : exec.plan->memory) {
    if (const auto* node = std::get_if<AllocateMemory>(&operation)) {
      Allocation* allocation = find_allocation(call, node->memory->address);
      HEDDLE_TRY(require(allocation));
      if (allocation->graph_hold && !auto_free)
        return refuse(cudaErrorInvalidValue,
                      "a graph was launched again before the memory that it allocates was freed");
      allocation->graph_hold = node->memory;
      node->memory->last_use = exec.last_launch;
    } else {
      Allocation* allocation = find_allocation(call, std::get<FreeMemory>(operation).address);
      HEDDLE_TRY(require(allocation && allocation->graph_hold));
      std::exchange(allocation->graph_hold, nullptr)->last_use = exec.last_launch;
    }
  }
  return {};
}

/// Holds the objects until the queue's work so far has ended, with or without a fault.
Status hold_until_done(const UserObjects& objects, backend::Queue& queue) {
  if (objects.empty()) return {};
  auto* held = new UserObjects(objects);
  auto release = [](cudaStream_t, cudaError_t, void* data) { delete static_cast<UserObjects*>(data); };
  Status status = queue.submit(backend::HostCall{.callback = release, .data = held});
  if (!status.ok()) delete held;
  return status;
}

}  // namespace

Status launch_graph(Call& call, GraphExec& exec, Stream& stream) {
  if (stream.capture) return capture_node(call, stream, ChildGraph{clone(call, *exec.graph)});
  if (exec.last_launch) HEDDLE_TRY(stream.queue->wait(*exec.last_launch));
  HEDDLE_TRY(prepare(exec, stream.context));
  std::shared_ptr<const LaunchPlan> plan = exec.plan;
  for (const EventRef& event : plan->recorded_events) event->capture.reset();
  HEDDLE_TRY(account_for_memory(call, exec));
  for (const Graph::Condition& condition : exec.graph->conditions) condition.value->last_use = exec.last_launch;
  if (tool) tool->graph_launched(*plan->steps, *stream.queue);
  std::shared_ptr<backend::Graph> graph = exec.backend;
  std::shared_ptr<backend::Marker> end = exec.last_launch;
  return call.unlocked([&] {
    HEDDLE_TRY(graph->launch(*stream.queue));
    HEDDLE_TRY(hold_until_done(plan->user_objects, *stream.queue));
    HEDDLE_TRY(stream.queue->record(*end));
    return call.runtime.launches_block ? stream.queue->synchronize() : Status();
  });
}

}  // namespace heddle::runtime
