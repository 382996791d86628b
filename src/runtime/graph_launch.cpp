// A launch copies a graph into a list of steps, so that later changes miss it, and gives them to one stream.
#include "runtime/graph.h"
#include "runtime/memory.h"

namespace heddle::runtime {
namespace {

struct Step {
  Operation operation;
  std::vector<std::vector<Step>> bodies;  ///< Of a conditional.
};
using Steps = std::vector<Step>;
using UserObjects = std::vector<std::shared_ptr<UserObject>>;

backend::CopyEnd word_at(Address address, MemoryKind kind) { return {kind, address, sizeof(unsigned), 1}; }

/// What a launch needs from a graph and from those within it, besides their nodes.
struct Needs {
  std::vector<backend::Fill> initial_conditions;
  UserObjects user_objects;
};

/// Child graphs are spliced in.
Status flatten(const Graph& graph, const std::vector<Node*>& order, Steps& steps, Needs& needs) {
  for (const auto& [value, at_launch] : graph.conditions)
    needs.initial_conditions.push_back(
        {word_at(value->address, MemoryKind::Device), at_launch, sizeof(unsigned), {1, 1, 1}});
  for (const auto& [object, references] : graph.user_objects) needs.user_objects.push_back(object);
  for (Node* node : order) {
    bool is_spliced = node->get_if<ChildGraph>();
    if (!is_spliced && node->is_enabled) steps.push_back({node->operation});
    for (const auto& inner : node->inner_graphs()) {
      HEDDLE_ASSIGN(auto inner_order, running_order(*inner));
      HEDDLE_TRY(flatten(*inner, inner_order, is_spliced ? steps : steps.back().bodies.emplace_back(), needs));
    }
  }
  return {};
}

/// Marks what a launch allocates and frees. The memory itself stays put.
Status account_for_memory(Call& call, const GraphExec& exec, const Steps& steps) {
  bool auto_free = exec.flags & cudaGraphInstantiateFlagAutoFreeOnLaunch;
  for (const auto& [operation, bodies] : steps) {
    if (const auto* node = std::get_if<AllocateMemory>(&operation)) {
      Allocation* allocation = find_allocation(call, node->memory->address);
      HEDDLE_TRY(require(allocation));
      if (allocation->graph_hold && !auto_free)
        return refuse(cudaErrorInvalidValue,
                      "a graph was launched again before the memory that it allocates was freed");
      allocation->graph_hold = node->memory;
      node->memory->last_use = exec.last_launch;
    } else if (const auto* freed = std::get_if<FreeMemory>(&operation)) {
      Allocation* allocation = find_allocation(call, freed->address);
      HEDDLE_TRY(require(allocation && allocation->graph_hold));
      std::exchange(allocation->graph_hold, nullptr)->last_use = exec.last_launch;
    }
  }
  return {};
}

Result<unsigned> await_value(const Conditional& conditional, backend::Queue& queue) {
  unsigned value = 0;
  HEDDLE_TRY(queue.submit(backend::Copy{word_at(address_of(&value), MemoryKind::Pageable),
                                        word_at(conditional.value->address, MemoryKind::Device),
                                        {sizeof value, 1, 1}}));
  HEDDLE_TRY(queue.synchronize());
  return value;
}

/// Steps that may run again are copied, and others are used up.
Status submit(Steps& steps, backend::Queue& queue, bool may_repeat) {
  for (auto& [operation, bodies] : steps) {
    if (auto* command = std::get_if<backend::Command>(&operation))
      HEDDLE_TRY(may_repeat ? queue.submit(*command) : queue.submit(std::move(*command)));
    if (const auto* wait = std::get_if<WaitForEvent>(&operation)) HEDDLE_TRY(queue.wait(*wait->event->marker));
    if (const auto* record = std::get_if<RecordEvent>(&operation)) HEDDLE_TRY(queue.record(*record->event->marker));
    for (const auto* conditional = std::get_if<Conditional>(&operation); conditional;) {
      HEDDLE_ASSIGN(unsigned value, await_value(*conditional, queue));
      size_t chosen = conditional->type == cudaGraphCondTypeSwitch ? value : !value;
      if (chosen < bodies.size()) HEDDLE_TRY(submit(bodies[chosen], queue, true));
      if (conditional->type != cudaGraphCondTypeWhile || !value) break;
    }
  }
  return {};
}

/// Holds the objects until the queue's work so far has ended, with or without a fault.
Status hold_until_done(UserObjects objects, backend::Queue& queue) {
  if (objects.empty()) return {};
  auto* held = new UserObjects(std::move(objects));
  auto release = [](cudaStream_t, cudaError_t, void* data) { delete static_cast<UserObjects*>(data); };
  Status status = queue.submit(backend::HostCall{.callback = release, .data = held});
  if (!status.ok()) delete held;
  return status;
}

}  // namespace

Status launch_graph(Call& call, GraphExec& exec, Stream& stream) {
  if (stream.capture) return capture_node(call, stream, ChildGraph{clone(call, *exec.graph)});
  Steps steps;
  Needs needs;
  steps.reserve(exec.order.size());
  HEDDLE_TRY(flatten(*exec.graph, exec.order, steps, needs));
  for (const Step& step : steps)
    if (const auto* record = std::get_if<RecordEvent>(&step.operation)) record->event->capture.reset();
  if (exec.last_launch) HEDDLE_TRY(stream.queue->wait(*exec.last_launch));
  if (std::exchange(exec.last_context, &stream.context) != &stream.context) {
    HEDDLE_ASSIGN(exec.last_launch, stream.context.backend->create_marker(cudaEventDisableTiming));
  }
  HEDDLE_TRY(account_for_memory(call, exec, steps));
  for (const Graph::Condition& condition : exec.graph->conditions) condition.value->last_use = exec.last_launch;
  std::shared_ptr<backend::Marker> end = exec.last_launch;
  return call.unlocked([&] {
    for (const backend::Fill& fill : needs.initial_conditions) HEDDLE_TRY(stream.queue->submit(fill));
    HEDDLE_TRY(submit(steps, *stream.queue, false));
    HEDDLE_TRY(hold_until_done(std::move(needs.user_objects), *stream.queue));
    return stream.queue->record(*end);
  });
}

}  // namespace heddle::runtime
