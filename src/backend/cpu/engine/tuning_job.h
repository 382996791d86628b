// Tuned code in the making, on a thread of its own.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>

#include "backend/cpu/engine/recipe.h"

namespace heddle::cpu {

/// A process that exits leaves its jobs unfinished, and their servers end with it.
class TuningJob {
 public:
  using Compile = std::function<Result<CacheEntry>(const Recipe&)>;

  /// `origin` is for the log. A job that fails says so on standard error.
  static std::shared_ptr<TuningJob> start(const Recipe& recipe, const char* origin, Compile compile);
  /// How many are under way in this process.
  static unsigned running();

  /// Null until the code is there, and for ever if the job fails.
  const LoadedCode* result() const { return result_.load(std::memory_order_acquire); }

  /// Waits for the compiler, but not long for the loader: the thread that holds its lock may be waiting for this very
  /// kernel, in a constructor of a library. In a forked child, where the job's thread is missing, it returns at once.
  void wait();

 private:
  enum class Stage { Compiling, Loading, Over };

  TuningJob(Recipe recipe, const char* origin, Compile compile);
  void run();
  void reach(Stage stage);

  const Recipe recipe_;
  const char* origin_;
  const Compile compile_;
  const pid_t process_;
  std::shared_ptr<TuningJob> self_;  ///< Until the thread has it.
  std::unique_ptr<LoadedCode> loaded_;
  std::atomic<const LoadedCode*> result_ = nullptr;
  std::mutex mutex_;
  std::condition_variable stage_changed_;
  Stage stage_ = Stage::Compiling;
};

}  // namespace heddle::cpu
