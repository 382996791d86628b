// An executable graph, as a back end holds it.
#pragma once

#include "backend/backend.h"

namespace heddle::backend {

struct GraphStep;
/// Each step comes after those that it depends on. Child graphs have been spliced in.
using GraphPlan = std::vector<GraphStep>;

struct AwaitMarker {
  std::shared_ptr<Marker> marker;
};
struct RecordMarker {
  std::shared_ptr<Marker> marker;
};
/// Runs one of its bodies, or none, by a word of device memory that kernels set.
struct ChooseBody {
  Address value = 0;
  cudaGraphConditionalNodeType type{};
  std::vector<GraphPlan> bodies;
};

struct GraphStep {
  /// A step with no work only passes its dependencies on.
  std::variant<std::monostate, Command, AwaitMarker, RecordMarker, ChooseBody> work;
  std::vector<size_t> dependencies;
};

/// A launch is not changed by what is done to the graph afterwards.
class Graph {
 public:
  virtual ~Graph() = default;
  /// Requires that the queue is of the graph's context.
  virtual Status launch(Queue& queue) = 0;
  virtual void update(std::shared_ptr<const GraphPlan> plan) = 0;
};

/// Waits for the work before a `ChooseBody`, since the host makes the choice.
Status submit_step(const GraphStep& step, Queue& queue);
/// Gives a queue the steps one by one.
Status replay(const GraphPlan& plan, Queue& queue);
/// A graph whose launch is `replay`.
std::shared_ptr<Graph> create_replayed_graph();

}  // namespace heddle::backend
