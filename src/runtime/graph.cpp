#include "runtime/graph.h"

#include <algorithm>

#include "runtime/memory.h"
#include "runtime/module.h"

namespace heddle::runtime {
namespace {

constexpr cudaGraphNodeType kCommandTypes[] = {cudaGraphNodeTypeKernel, cudaGraphNodeTypeMemcpy,
                                               cudaGraphNodeTypeMemset, cudaGraphNodeTypeHost};
constexpr cudaGraphNodeType kOperationTypes[] = {
    cudaGraphNodeTypeEmpty,       cudaGraphNodeTypeCount,    cudaGraphNodeTypeGraph,  cudaGraphNodeTypeWaitEvent,
    cudaGraphNodeTypeEventRecord, cudaGraphNodeTypeMemAlloc, cudaGraphNodeTypeMemFree};
constexpr const char* kTypeLabels[] = {"kernel",     "memcpy",       "memset", "host", "graph",    "empty",
                                       "event wait", "event record", "",       "",     "allocate", "free"};

cudaGraphNodeType type_of(const Operation& operation) {
  const auto* command = std::get_if<backend::Command>(&operation);
  return command ? kCommandTypes[command->index()] : kOperationTypes[operation.index()];
}

Operation deferred(Operation operation) {
  if (auto* copy = std::get_if<backend::Copy>(std::get_if<backend::Command>(&operation))) copy->deferred = true;
  return operation;
}

std::unordered_map<const Node*, size_t> positions(const Graph& graph) {
  std::unordered_map<const Node*, size_t> result;
  for (const auto& node : graph.nodes) result.emplace(node.get(), result.size());
  return result;
}

/// Dependencies first, and otherwise in the order of creation. Fails on a cycle.
Result<std::vector<Node*>> running_order(const Graph& graph) {
  auto position = positions(graph);
  std::vector<size_t> waiting(graph.nodes.size());
  std::vector<std::vector<size_t>> followers(graph.nodes.size());
  std::set<size_t> ready;
  for (size_t index = 0; index < graph.nodes.size(); ++index) {
    for (const Node* dependency : graph.nodes[index]->dependencies) followers[position[dependency]].push_back(index);
    waiting[index] = graph.nodes[index]->dependencies.size();
    if (waiting[index] == 0) ready.insert(index);
  }
  std::vector<Node*> order;
  while (!ready.empty()) {
    size_t index = ready.extract(ready.begin()).value();
    order.push_back(graph.nodes[index].get());
    for (size_t follower : followers[index])
      if (--waiting[follower] == 0) ready.insert(follower);
  }
  if (order.size() < graph.nodes.size()) return refuse(cudaErrorInvalidValue, "a graph's dependencies form a cycle");
  return order;
}

/// Lists the operations of one launch, with child graphs spliced in. They are copies, so later changes miss them.
Status flatten(const std::vector<Node*>& order, std::vector<Operation>& operations) {
  for (Node* node : order) {
    if (const auto* child = node->get_if<ChildGraph>()) {
      HEDDLE_ASSIGN(auto inner, running_order(*child->graph));
      HEDDLE_TRY(flatten(inner, operations));
    } else if (node->is_enabled) {
      operations.push_back(node->operation);
    }
  }
  return {};
}

/// Marks what a launch allocates and frees. The memory itself stays put.
Status account_for_memory(Call& call, const GraphExec& exec, const std::vector<Operation>& operations) {
  bool auto_free = exec.flags & cudaGraphInstantiateFlagAutoFreeOnLaunch;
  for (const Operation& operation : operations) {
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

Status submit(Operation& operation, backend::Queue& queue) {
  if (auto* command = std::get_if<backend::Command>(&operation)) return queue.submit(std::move(*command));
  if (const auto* wait = std::get_if<WaitForEvent>(&operation)) return queue.wait(*wait->event->marker);
  if (const auto* record = std::get_if<RecordEvent>(&operation)) return queue.record(*record->event->marker);
  return {};
}

void write_dot(Call& call, const Graph& graph, std::string& text) {
  auto name = [](const Node& node) { return "n" + std::to_string(node.id); };
  for (const auto& node : graph.nodes) {
    std::string label = kTypeLabels[node->type()];
    if (const auto* launch = node->get_if<backend::Launch>()) {
      if (Result<FunctionRef> function = find_function(call, launch->handle); function.ok())
        label += " " + (*function)->declaration.name;
    }
    text += name(*node) + " [label=\"" + label + "\"];\n";
    for (const Node* dependency : node->dependencies) text += name(*dependency) + " -> " + name(*node) + ";\n";
    if (const auto* child = node->get_if<ChildGraph>()) {
      text += "subgraph cluster_" + name(*node) + " {\n";
      write_dot(call, *child->graph, text);
      text += "}\n";
    }
  }
}

}  // namespace

GraphMemory::~GraphMemory() {
  auto entry = Runtime::get().allocations.find(address);
  if (opening.expired() || entry == Runtime::get().allocations.end()) return;
  // A launch may still be running, and this must not wait for it, so the default pool takes the block.
  context.device.default_pool->adopt(bytes, {address, &context, 0, last_use});
  Runtime::get().allocations.erase(entry);
}

Node::Node(Runtime& runtime, Graph& graph, Operation operation)
    : runtime(runtime), graph(graph), id(++runtime.last_id), operation(deferred(std::move(operation))) {
  runtime.nodes[this] = this;
}

cudaGraphNodeType Node::type() const { return type_of(operation); }

Result<std::shared_ptr<Graph>> find_graph(Call& call, const void* handle) {
  if (auto graph = call.runtime.graphs.find(handle); graph.ok()) return graph;
  for (const auto& capture : call.runtime.captures)
    if (capture->graph.get() == handle) return capture->graph;
  for (const auto& [key, node] : call.runtime.nodes)
    if (const auto* child = node->get_if<ChildGraph>(); child && child->graph.get() == handle) return child->graph;
  return fail(cudaErrorInvalidValue);
}

Result<Node*> find_node(Call& call, const void* handle) {
  auto entry = call.runtime.nodes.find(handle);
  HEDDLE_TRY(require(entry != call.runtime.nodes.end()));
  return entry->second;
}

Result<std::vector<Node*>> find_nodes(Call& call, const Graph& graph, const cudaGraphNode_t* handles, size_t count) {
  HEDDLE_TRY(require(handles || count == 0));
  std::vector<Node*> nodes;
  for (cudaGraphNode_t handle : std::span(handles, count)) {
    HEDDLE_ASSIGN(Node * node, find_node(call, handle));
    HEDDLE_TRY(require(&node->graph == &graph));
    nodes.push_back(node);
  }
  HEDDLE_TRY(require(std::set(nodes.begin(), nodes.end()).size() == count));
  return nodes;
}

Node* add_node(Call& call, Graph& graph, Operation operation, std::vector<Node*> dependencies) {
  Node& node = *graph.nodes.emplace_back(std::make_unique<Node>(call.runtime, graph, std::move(operation)));
  node.dependencies = std::move(dependencies);
  return &node;
}

Status capture_node(Call& call, Stream& stream, Operation operation) {
  const auto* host = std::get_if<backend::HostCall>(std::get_if<backend::Command>(&operation));
  if (host && host->callback)
    return invalidate(*stream.capture, cudaErrorStreamCaptureUnsupported,
                      "cudaStreamAddCallback cannot be captured; use cudaLaunchHostFunc");
  stream.frontier = {add_node(call, *stream.capture->graph, std::move(operation), stream.frontier)};
  return {};
}

Status remove_node(Call& call, Node& node) {
  for (const auto& capture : call.runtime.captures)
    HEDDLE_TRY(require(capture->graph.get() != &node.graph, cudaErrorStreamCaptureUnsupported));
  for (Node* dependent : dependents(node)) std::erase(dependent->dependencies, &node);
  auto& nodes = node.graph.nodes;
  nodes.erase(std::ranges::find(nodes, &node, &std::unique_ptr<Node>::get));
  return {};
}

Status replace_operation(Node& node, Operation operation) {
  HEDDLE_TRY(require(node.type() == type_of(operation)));
  auto* launch = std::get_if<backend::Launch>(std::get_if<backend::Command>(&operation));
  if (launch) launch->cooperative = node.get_if<backend::Launch>()->cooperative;
  node.operation = deferred(std::move(operation));
  return {};
}

Status set_edges(Call& call, Graph& graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to, size_t count,
                 bool present) {
  HEDDLE_TRY(require((from && to) || count == 0));
  for (size_t index = 0; index < count; ++index) {
    cudaGraphNode_t handles[] = {from[index], to[index]};
    HEDDLE_ASSIGN(auto ends, find_nodes(call, graph, handles, 2));
    std::vector<Node*>& dependencies = ends[1]->dependencies;
    HEDDLE_TRY(require((std::ranges::count(dependencies, ends[0]) > 0) != present));
    if (!std::erase(dependencies, ends[0])) dependencies.push_back(ends[0]);
  }
  return {};
}

std::vector<Node*> dependents(const Node& node) {
  std::vector<Node*> result;
  for (const auto& other : node.graph.nodes)
    if (std::ranges::count(other->dependencies, &node)) result.push_back(other.get());
  return result;
}

std::shared_ptr<Graph> clone(Call& call, const Graph& graph) {
  auto copy = std::make_shared<Graph>();
  for (const auto& node : graph.nodes) {
    Node* twin = add_node(call, *copy, node->operation, node->dependencies);
    twin->original_id = node->id;
    twin->is_enabled = node->is_enabled;
    if (auto* child = twin->get_if<ChildGraph>()) child->graph = clone(call, *child->graph);
  }
  auto position = positions(graph);
  for (const auto& twin : copy->nodes)
    for (Node*& dependency : twin->dependencies) dependency = copy->nodes[position[dependency]].get();
  return copy;
}

Result<Node*> copy_in(const Graph& clone, const Node& original) {
  for (const auto& node : clone.nodes) {
    if (node->original_id == original.id) return node.get();
    if (const auto* child = node->get_if<ChildGraph>())
      if (Result<Node*> found = copy_in(*child->graph, original); found.ok()) return found;
  }
  return fail(cudaErrorInvalidValue);
}

Result<cudaKernelNodeParams> describe_launch(Call& call, Node& node) {
  auto* launch = node.get_if<backend::Launch>();
  HEDDLE_TRY(require(launch));
  HEDDLE_ASSIGN(FunctionRef function, find_function(call, launch->handle));
  node.arguments.clear();
  for (const ptx::Variable& parameter : function->declaration.parameters)
    node.arguments.push_back(launch->parameters.data() + parameter.offset);
  auto size = [](const backend::Shape& shape) { return dim3(shape[0], shape[1], shape[2]); };
  return cudaKernelNodeParams{const_cast<void*>(launch->handle), size(launch->grid),    size(launch->block),
                              launch->dynamic_shared_bytes,      node.arguments.data(), nullptr};
}

std::string to_dot(Call& call, const Graph& graph) {
  std::string text = "digraph dot {\n";
  write_dot(call, graph, text);
  return text + "}\n";
}

Result<AllocateMemory> allocate_for_graph(Call& call, Device& device, size_t bytes) {
  Context& context = &device == &call.context().device ? call.context() : *device.primary;
  HEDDLE_TRY(open_context(call, context));
  HEDDLE_ASSIGN(Address address, context.backend->allocate(MemoryKind::Device, bytes, 0));
  add_allocation(call, {address, bytes, MemoryKind::Device, Allocation::Origin::Graph, &context});
  return AllocateMemory{std::make_shared<GraphMemory>(address, bytes, context)};
}

Result<FreeMemory> free_for_graph(Call& call, Address address) {
  const Allocation* allocation = find_allocation(call, address);
  if (allocation && allocation->address == address && allocation->origin == Allocation::Origin::Graph)
    return FreeMemory{address};
  return refuse(cudaErrorInvalidValue, "a graph can free only memory that a graph allocated");
}

Result<GraphExec*> instantiate(Call& call, const Graph& graph, unsigned long long flags) {
  if (flags & cudaGraphInstantiateFlagDeviceLaunch)
    return refuse(cudaErrorNotSupported, "launching a graph from a kernel is not supported");
  HEDDLE_TRY(require(flags < 2 * cudaGraphInstantiateFlagUseNodePriority));
  auto exec = std::make_shared<GraphExec>(GraphExec{clone(call, graph), {}, flags});
  HEDDLE_ASSIGN(exec->order, running_order(*exec->graph));
  return call.runtime.graph_execs.add(exec, &call.context());
}

Status update(Call& call, GraphExec& exec, const Graph& graph, cudaGraphExecUpdateResultInfo& info) {
  auto differs = [&](cudaGraphExecUpdateResult how, Node* node) {
    info = {how, reinterpret_cast<cudaGraphNode_t>(node), nullptr};
    return fail(cudaErrorGraphExecUpdateFailure);
  };
  const auto& old_nodes = exec.graph->nodes;
  if (old_nodes.size() != graph.nodes.size()) return differs(cudaGraphExecUpdateErrorTopologyChanged, nullptr);
  auto old_position = positions(*exec.graph), new_position = positions(graph);
  for (size_t index = 0; index < old_nodes.size(); ++index) {
    Node* node = graph.nodes[index].get();
    auto same = [&](const Node* before, const Node* after) { return old_position[before] == new_position[after]; };
    if (!std::ranges::equal(old_nodes[index]->dependencies, node->dependencies, same))
      return differs(cudaGraphExecUpdateErrorTopologyChanged, node);
    if (old_nodes[index]->type() != node->type()) return differs(cudaGraphExecUpdateErrorNodeTypeChanged, node);
  }
  std::shared_ptr<Graph> copy = clone(call, graph);
  for (size_t index = 0; index < old_nodes.size(); ++index)
    old_nodes[index]->operation = std::move(copy->nodes[index]->operation);
  info = {cudaGraphExecUpdateSuccess, nullptr, nullptr};
  return {};
}

Status launch_graph(Call& call, GraphExec& exec, Stream& stream) {
  if (stream.capture) return capture_node(call, stream, ChildGraph{clone(call, *exec.graph)});
  std::vector<Operation> operations;
  operations.reserve(exec.order.size());
  HEDDLE_TRY(flatten(exec.order, operations));
  for (const Operation& operation : operations)
    if (const auto* record = std::get_if<RecordEvent>(&operation)) record->event->capture.reset();
  if (exec.last_launch) HEDDLE_TRY(stream.queue->wait(*exec.last_launch));
  if (std::exchange(exec.last_context, &stream.context) != &stream.context) {
    HEDDLE_ASSIGN(exec.last_launch, stream.context.backend->create_marker(cudaEventDisableTiming));
  }
  HEDDLE_TRY(account_for_memory(call, exec, operations));
  return call.unlocked([&, end = exec.last_launch] {
    for (Operation& operation : operations) HEDDLE_TRY(submit(operation, *stream.queue));
    return stream.queue->record(*end);
  });
}

}  // namespace heddle::runtime
