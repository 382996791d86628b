// A graph on a GPU is the driver's, so a launch is one call and its branches run side by side.
//
// It is built by capturing a stream of its own, whose dependencies are set by hand before each step. That reuses the
// code that issues commands, and takes in whatever kernels NVIDIA's libraries launch.
#include <mutex>

#include "backend/gpu/gpu_queue.h"
#include "backend/graph.h"

namespace heddle::gpu {
namespace {

using backend::GraphPlan;
using Nodes = std::vector<CUgraphNode>;

Status issue_steps(const GraphPlan& plan, GpuQueue& queue) {
  GpuContext& context = *queue.context;
  std::vector<Nodes> ends_of;
  for (const backend::GraphStep& step : plan) {
    Nodes ends;
    for (size_t dependency : step.dependencies)
      for (CUgraphNode node : ends_of[dependency])
        if (!std::ranges::count(ends, node)) ends.push_back(node);
    HEDDLE_TRY(context.call(driver.set_capture_dependencies, queue.handle, ends.data(), ends.size(),
                            CU_STREAM_SET_CAPTURE_DEPENDENCIES));
    HEDDLE_TRY(backend::submit_step(step, queue));
    CUstreamCaptureStatus status{};
    const CUgraphNode* nodes = nullptr;
    size_t count = 0;
    HEDDLE_TRY(context.call(driver.get_capture_info, queue.handle, &status, nullptr, nullptr, &nodes, &count));
    ends_of.emplace_back(nodes, nodes + count);
  }
  return {};
}

class GpuGraph final : public backend::Graph {
 public:
  explicit GpuGraph(GpuContext& context) : context_(context.shared_from_this()) {}

  Status launch(backend::Queue& queue) override {
    std::unique_lock lock(mutex_);
    if (std::exchange(is_stale_, false) && !build().ok()) executable_.reset();
    if (executable_)
      return context_->call(driver.cuGraphLaunch, executable_->handle, static_cast<GpuQueue&>(queue).handle);
    std::shared_ptr<const GraphPlan> plan = plan_;
    lock.unlock();
    return backend::replay(*plan, queue);
  }

  void update(std::shared_ptr<const GraphPlan> plan) override {
    std::lock_guard lock(mutex_);
    plan_ = std::move(plan);
    is_stale_ = true;
  }

 private:
  /// A plan that the driver cannot take is replayed, which reports any fault that is its own.
  Status build() {
    // Kernels set a condition by a store, where the driver's conditional nodes need a call of its device runtime.
    HEDDLE_TRY(require(std::ranges::none_of(*plan_, [](const backend::GraphStep& step) {
      return std::holds_alternative<backend::ChooseBody>(step.work);
    })));
    HEDDLE_ASSIGN(auto created, context_->create_queue(backend::QueueKind::NonBlocking, 0));
    auto& queue = static_cast<GpuQueue&>(*created);
    queue.is_captured = true;
    HEDDLE_TRY(context_->call(driver.cuStreamBeginCapture, queue.handle, CU_STREAM_CAPTURE_MODE_RELAXED));
    Status issued = issue_steps(*plan_, queue);
    CUgraph handle = nullptr;
    HEDDLE_TRY(context_->call(driver.cuStreamEndCapture, queue.handle, &handle));
    Owned<CUgraph> graph(*context_, handle, driver.cuGraphDestroy);
    HEDDLE_TRY(issued);

    CUgraphNode culprit = nullptr;
    CUgraphExecUpdateResult how{};
    if (executable_ && context_->call(driver.update_graph, executable_->handle, handle, &culprit, &how).ok()) return {};
    CUgraphExec executable = nullptr;
    HEDDLE_TRY(context_->call(driver.cuGraphInstantiateWithFlags, &executable, handle, 0));
    executable_.emplace(*context_, executable, driver.cuGraphExecDestroy);
    return {};
  }

  const std::shared_ptr<GpuContext> context_;
  std::mutex mutex_;
  std::shared_ptr<const GraphPlan> plan_;
  bool is_stale_ = false;
  std::optional<Owned<CUgraphExec>> executable_;
};

}  // namespace

std::shared_ptr<backend::Graph> GpuContext::create_graph() { return std::make_shared<GpuGraph>(*this); }

}  // namespace heddle::gpu
