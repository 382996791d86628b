// The latest failed calls, for `cudaLogs*` and `CUDA_LOG_FILE`. The runtime's lock guards them.
#pragma once

#include <deque>
#include <list>

#include "runtime/runtime.h"

namespace heddle::runtime {

struct ErrorLog {
  struct Listener {
    cudaLogsCallback_t callback;
    void* data;
  };

  static ErrorLog& get();

  /// Releases the lock while it tells the listeners.
  void add(Call& call, const char* function, const Status& failure);
  /// The lines from number `first` on, after one that says so if some of those are gone.
  std::deque<std::string> lines_from(cudaLogIterator first) const;

  cudaLogIterator count = 0;  ///< Of all lines so far.
  std::deque<std::string> lines;
  std::list<Listener> listeners;
};

}  // namespace heddle::runtime
