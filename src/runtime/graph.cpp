#include "runtime/graph.h"

#include <algorithm>
#include <thread>

#include "runtime/graph_edges.h"
#include "runtime/memory.h"
#include "runtime/module.h"

namespace heddle::runtime {
namespace {

constexpr cudaGraphNodeType kCommandTypes[] = {cudaGraphNodeTypeKernel, cudaGraphNodeTypeMemcpy,
                                               cudaGraphNodeTypeMemset, cudaGraphNodeTypeHost, kValuesNode};
constexpr cudaGraphNodeType kOperationTypes[] = {
    cudaGraphNodeTypeEmpty,       cudaGraphNodeTypeCount,    cudaGraphNodeTypeGraph,   cudaGraphNodeTypeWaitEvent,
    cudaGraphNodeTypeEventRecord, cudaGraphNodeTypeMemAlloc, cudaGraphNodeTypeMemFree, cudaGraphNodeTypeConditional};
constexpr const char* kTypeLabels[] = {"kernel",   "memcpy",     "memset",        "host",       "graph",
                                       "empty",    "event wait", "event record",  "",           "",
                                       "allocate", "free",       "stream values", "conditional"};

cudaGraphNodeType type_of(const Operation& operation) {
  const auto* command = std::get_if<backend::Command>(&operation);
  return command ? kCommandTypes[command->index()] : kOperationTypes[operation.index()];
}

Operation deferred(Operation operation) {
  if (auto* copy = std::get_if<backend::Copy>(std::get_if<backend::Command>(&operation))) copy->deferred = true;
  return operation;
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
    for (int index = 0; const auto& inner : node->inner_graphs()) {
      text += "subgraph cluster_" + name(*node) + "_" + std::to_string(index++) + " {\n";
      write_dot(call, *inner, text);
      text += "}\n";
    }
  }
}

}  // namespace

// As under CUDA, it is destroyed on a thread of its own, with no lock held.
UserObject::~UserObject() { std::thread(destroy, pointer).detach(); }

GraphMemory::GraphMemory(Address address, size_t bytes, Context& context)
    : address(address), bytes(bytes), context(context) {
  device.most_graph_bytes = std::max(device.most_graph_bytes, device.graph_bytes += bytes);
}

GraphMemory::~GraphMemory() {
  device.graph_bytes -= bytes;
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

std::span<std::shared_ptr<Graph>> Node::inner_graphs() {
  if (auto* child = get_if<ChildGraph>()) return {&child->graph, 1};
  if (auto* conditional = get_if<Conditional>()) return conditional->bodies;
  return {};
}

Result<std::shared_ptr<Graph>> find_graph(Call& call, const void* handle) {
  if (auto graph = call.runtime.graphs.find(handle); graph.ok()) return graph;
  for (const auto& capture : call.runtime.captures)
    if (capture->graph.get() == handle) return capture->graph;
  for (const auto& [key, node] : call.runtime.nodes)
    for (const auto& inner : node->inner_graphs())
      if (inner.get() == handle) return inner;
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
  Node* node = add_node(call, *stream.capture->graph, std::move(operation), stream.frontier);
  mark_captured_edges(*node, std::exchange(stream.frontier_data, {}));
  stream.frontier = {node};
  return {};
}

Status remove_node(Call& call, Node& node) {
  for (const auto& capture : call.runtime.captures)
    HEDDLE_TRY(require(capture->graph.get() != &node.graph, cudaErrorStreamCaptureUnsupported));
  for (Node* dependent : dependents(node)) remove_edge(node, *dependent);
  auto& nodes = node.graph.nodes;
  nodes.erase(std::ranges::find(nodes, &node, &std::unique_ptr<Node>::get));
  return {};
}

Result<Operation> fit_to(Node& node, Operation operation) {
  HEDDLE_TRY(require(node.type() == type_of(operation)));
  auto* launch = std::get_if<backend::Launch>(std::get_if<backend::Command>(&operation));
  if (launch) {
    const backend::Launch& before = *node.get_if<backend::Launch>();
    launch->cooperative = before.cooperative;
    if (before.is_cluster_explicit && !launch->is_cluster_explicit) {
      HEDDLE_TRY(require(backend::divides(before.cluster, launch->grid), cudaErrorInvalidClusterSize));
      launch->cluster = before.cluster;
      launch->is_cluster_explicit = true;
    }
  }
  return deferred(std::move(operation));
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
    twin->attributes = node->attributes;
    for (auto& inner : twin->inner_graphs()) inner = clone(call, *inner);
  }
  copy->conditions = graph.conditions;
  copy->user_objects = graph.user_objects;
  auto position = positions(graph);
  auto twin_of = [&](const Node* node) { return copy->nodes[position[node]].get(); };
  for (const auto& node : graph.nodes) {
    Node* twin = twin_of(node.get());
    for (Node*& dependency : twin->dependencies) dependency = twin_of(dependency);
    for (const auto& [from, data] : node->edge_data) twin->edge_data[twin_of(from)] = data;
  }
  return copy;
}

Result<Node*> copy_in(const Graph& clone, const Node& original) {
  for (const auto& node : clone.nodes) {
    if (node->original_id == original.id) return node.get();
    for (const auto& inner : node->inner_graphs())
      if (Result<Node*> found = copy_in(*inner, original); found.ok()) return found;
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
  auto size = [](const backend::Dimensions& shape) { return dim3(shape[0], shape[1], shape[2]); };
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

std::unordered_map<const Node*, size_t> positions(const Graph& graph) {
  std::unordered_map<const Node*, size_t> result;
  for (const auto& node : graph.nodes) result.emplace(node.get(), result.size());
  return result;
}

const char* type_label(cudaGraphNodeType type) { return kTypeLabels[type]; }

}  // namespace heddle::runtime
