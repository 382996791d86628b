// One launch, while it runs.
#pragma once

#include <atomic>

#include "backend/cpu/engine.h"
#include "profile/estimate/stream_clocks.h"
#include "profile/record/recorder.h"

namespace heddle::profile {

/// Of the latest launch. Read without a lock, so the parts may be of different launches for a moment.
struct Progress {
  std::atomic<const RecordedKernel*> kernel = nullptr;
  std::atomic<uint64_t> launches = 0, blocks = 0, blocks_done = 0;
};

/// Adds the grid's estimated time to `span` if the settings ask for GPU time.
std::unique_ptr<cpu::GridObserver> observe_run(Recorder& recorder, Progress& progress, RecordedLaunch& launch,
                                               const LaunchShape& shape, KernelSpan& span);

}  // namespace heddle::profile
