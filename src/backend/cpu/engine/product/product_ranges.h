#pragma once

#include <vector>

#include "abi/cooperation_abi.h"
#include "backend/cpu/engine.h"

namespace heddle::cpu {

/// What `multiply_rows` reads of the shared memory at the device address `shared`.
std::vector<BlockObserver::Range> ranges_read_by(const abi::Product& product, unsigned part, uint64_t shared);

}  // namespace heddle::cpu
