// Graphs, as a program builds them. graph_exec.h has their executable form.
#pragma once

#include <variant>

#include "runtime/stream.h"

namespace heddle::runtime {

/// Only the driver API names this type: `CU_GRAPH_NODE_TYPE_BATCH_MEM_OP`.
inline constexpr auto kValuesNode = cudaGraphNodeType(12);

/// A graph's allocation has one address for all launches, and is freed with the last graph that names it.
struct GraphMemory {
  GraphMemory(Address address, size_t bytes, Context& context);
  GraphMemory(const GraphMemory&) = delete;
  ~GraphMemory();

  const Address address;
  const size_t bytes;
  Context& context;
  Device& device = context.device;
  const std::weak_ptr<Stream> opening = context.legacy_stream;  ///< Expires when the context closes.
  std::shared_ptr<backend::Marker> last_use;
};

struct ChildGraph {
  std::shared_ptr<Graph> graph;
};
struct WaitForEvent {
  EventRef event;
};
struct RecordEvent {
  EventRef event;
};
struct AllocateMemory {
  std::shared_ptr<GraphMemory> memory;
};
struct FreeMemory {
  Address address = 0;
};
/// Runs one of its bodies, or none, by a word of device memory that kernels set.
struct Conditional {
  std::shared_ptr<GraphMemory> value;
  cudaGraphConditionalNodeType type{};
  std::vector<std::shared_ptr<Graph>> bodies;
};
using Operation = std::variant<std::monostate, backend::Command, ChildGraph, WaitForEvent, RecordEvent, AllocateMemory,
                               FreeMemory, Conditional>;

/// Something of the program's that must live as long as graphs and their launches need it.
struct UserObject {
  UserObject(void* pointer, cudaHostFn_t destroy, uint64_t references)
      : pointer(pointer), destroy(destroy), references(references) {}
  UserObject(const UserObject&) = delete;
  ~UserObject();

  void* const pointer;
  const cudaHostFn_t destroy;
  uint64_t references;  ///< The program's own.
};

struct Node {
  Node(Runtime& runtime, Graph& graph, Operation operation);
  Node(const Node&) = delete;
  ~Node() { runtime.nodes.erase(this); }

  cudaGraphNodeType type() const;
  /// A child graph, or a conditional's bodies.
  std::span<std::shared_ptr<Graph>> inner_graphs();
  template <class T>
  T* get_if() {
    if constexpr (std::is_constructible_v<backend::Command, T>) {
      return std::get_if<T>(std::get_if<backend::Command>(&operation));
    } else {
      return std::get_if<T>(&operation);
    }
  }

  Runtime& runtime;
  Graph& graph;
  const uint64_t id;
  uint64_t original_id = 0;  ///< Of the node that this one is a copy of.
  Operation operation;
  std::vector<Node*> dependencies;
  EdgeData edge_data;
  bool is_enabled = true;
  std::vector<void*> arguments;  ///< What `cudaGraphKernelNodeGetParams` points at.
  std::vector<cudaGraph_t> body_handles;
  std::shared_ptr<void> description;  ///< What `cuGraphBatchMemOpNodeGetParams` points at.
  std::map<cudaLaunchAttributeID, cudaLaunchAttributeValue> attributes;
};

struct Graph {
  struct Condition {
    std::shared_ptr<GraphMemory> value;
    unsigned at_launch = 0;
  };

  std::vector<std::unique_ptr<Node>> nodes;
  std::vector<Condition> conditions;
  std::map<std::shared_ptr<UserObject>, uint64_t> user_objects;  ///< With how many references it holds.
};

/// Also finds a child graph, and one that is being captured.
Result<std::shared_ptr<Graph>> find_graph(Call& call, const void* handle);
Result<Node*> find_node(Call& call, const void* handle);
/// The nodes must be distinct, and of `graph`.
Result<std::vector<Node*>> find_nodes(Call& call, const Graph& graph, const cudaGraphNode_t* handles, size_t count);

Node* add_node(Call& call, Graph& graph, Operation operation, std::vector<Node*> dependencies);
Status capture_node(Call& call, Stream& stream, Operation operation);
Status remove_node(Call& call, Node& node);
/// The operation as the node would hold it. It must be of the node's type.
Result<Operation> fit_to(Node& node, Operation operation);
std::vector<Node*> dependents(const Node& node);
std::shared_ptr<Graph> clone(Call& call, const Graph& graph);
Result<Node*> copy_in(const Graph& clone, const Node& original);
/// The arguments that it points at are the node's own.
Result<cudaKernelNodeParams> describe_launch(Call& call, Node& node);
std::string to_dot(Call& call, const Graph& graph);

Result<AllocateMemory> allocate_for_graph(Call& call, Device& device, size_t bytes);
Result<FreeMemory> free_for_graph(Call& call, Address address);

/// Dependencies first, and otherwise in the order of creation. Fails on a cycle.
Result<std::vector<Node*>> running_order(const Graph& graph);
/// Where each node is among those of its graph.
std::unordered_map<const Node*, size_t> positions(const Graph& graph);
const char* type_label(cudaGraphNodeType type);

}  // namespace heddle::runtime
