// Runs a library's work on a CPU device.
#pragma once

#include "abi/library_work.h"
#include "backend/cpu/device_observer.h"

namespace heddle::cpu {

/// `observer`, if any, sees what the work writes as fills.
Status run_library_work(const abi::LibraryWork& work, CommandObserver* observer);

}  // namespace heddle::cpu
