#include "backend/cpu/engine/tuning_job.h"

#include <unistd.h>

#include <cstdio>

#include "backend/cpu/engine/per_process.h"
#include "os/threads.h"

namespace heddle::cpu {
namespace {

/// Loading takes a millisecond, unless the machine is very busy.
constexpr std::chrono::seconds kLongestLoad{1};

struct Census {
  std::atomic<unsigned> running = 0;
};

}  // namespace

TuningJob::TuningJob(Recipe recipe, const char* origin, Compile compile)
    : recipe_(std::move(recipe)), origin_(origin), compile_(std::move(compile)), process_(getpid()) {}

std::shared_ptr<TuningJob> TuningJob::start(const Recipe& recipe, const char* origin, Compile compile) {
  std::shared_ptr<TuningJob> job(new TuningJob(recipe, origin, std::move(compile)));
  job->self_ = job;
  ++the<Census>().running;
  if (!os::start_thread<&TuningJob::run>("heddle-tuner", job.get())) job->run();
  return job;
}

unsigned TuningJob::running() { return the<Census>().running; }

void TuningJob::run() {
  std::shared_ptr<TuningJob> self = std::move(self_);
  Status status = [&]() -> Status {
    HEDDLE_ASSIGN(CacheEntry entry, compile_(recipe_));
    reach(Stage::Loading);
    HEDDLE_ASSIGN(loaded_, recipe_.load(entry, origin_));
    return {};
  }();
  if (!status.ok())
    std::fprintf(stderr, "heddle: kernel `%s` runs slowly, since it could not be tuned: %s\n", recipe_.name().c_str(),
                 status.message().c_str());
  result_.store(loaded_.get(), std::memory_order_release);
  --the<Census>().running;
  reach(Stage::Over);
}

void TuningJob::reach(Stage stage) {
  std::lock_guard lock(mutex_);
  stage_ = stage;
  stage_changed_.notify_all();
}

void TuningJob::wait() {
  if (getpid() != process_) return;
  WaitNotice notice("tuning kernel `" + recipe_.name() + "` for the CPU");
  std::unique_lock lock(mutex_);
  while (!stage_changed_.wait_for(lock, WaitNotice::kTick, [&] { return stage_ != Stage::Compiling; })) notice.tick();
  stage_changed_.wait_for(lock, kLongestLoad, [&] { return stage_ == Stage::Over; });
}

}  // namespace heddle::cpu
