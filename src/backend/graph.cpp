#include "backend/graph.h"

#include <mutex>

namespace heddle::backend {
namespace {

Result<unsigned> await_value(Address address, Queue& queue) {
  unsigned value = 0;
  HEDDLE_TRY(queue.submit(Copy{{MemoryKind::Pageable, reinterpret_cast<Address>(&value), sizeof value, 1},
                               {MemoryKind::Device, address, sizeof value, 1},
                               {sizeof value, 1, 1}}));
  HEDDLE_TRY(queue.synchronize());
  return value;
}

Status replay_choice(const ChooseBody& choice, Queue& queue) {
  for (;;) {
    HEDDLE_ASSIGN(unsigned value, await_value(choice.value, queue));
    size_t chosen = choice.type == cudaGraphCondTypeSwitch ? value : !value;
    if (chosen < choice.bodies.size()) HEDDLE_TRY(replay(choice.bodies[chosen], queue));
    if (choice.type != cudaGraphCondTypeWhile || !value) return {};
  }
}

class ReplayedGraph final : public Graph {
 public:
  Status launch(Queue& queue) override { return replay(*current_plan(), queue); }

  void update(std::shared_ptr<const GraphPlan> plan) override {
    std::lock_guard lock(mutex_);
    plan_ = std::move(plan);
  }

 private:
  std::shared_ptr<const GraphPlan> current_plan() {
    std::lock_guard lock(mutex_);
    return plan_;
  }

  std::mutex mutex_;
  std::shared_ptr<const GraphPlan> plan_;
};

}  // namespace

Status submit_step(const GraphStep& step, Queue& queue) {
  if (const auto* command = std::get_if<Command>(&step.work)) return queue.submit(*command);
  if (const auto* wait = std::get_if<AwaitMarker>(&step.work)) return queue.wait(*wait->marker);
  if (const auto* record = std::get_if<RecordMarker>(&step.work)) return queue.record(*record->marker);
  const auto* choice = std::get_if<ChooseBody>(&step.work);
  return choice ? replay_choice(*choice, queue) : Status();
}

Status replay(const GraphPlan& plan, Queue& queue) {
  for (const GraphStep& step : plan) HEDDLE_TRY(submit_step(step, queue));
  return {};
}

std::shared_ptr<Graph> create_replayed_graph() { return std::make_shared<ReplayedGraph>(); }

}  // namespace heddle::backend
