// The memory instructions that NVIDIA's assembler makes of a function's PTX.
#pragma once

#include "profile/model/code.h"

namespace heddle::profile {

struct MachineAccess {
  uint32_t step;
  uint8_t effect;  ///< Its address is that of this effect of the step, plus `offset`.
  int32_t offset;
  RequestType type;
};

/// Most accesses stay as they are. The assembler changes two kinds:
///   ld.shared [a], [a+4], [a+8]       with `a` known to be aligned    one 16-byte load
///   ld.global.v4 {x, y, z, w}, [a]    of which only x and w are used  two 4-byte loads
std::vector<MachineAccess> machine_accesses(const Code& code, const ptx::Function& kernel);

}  // namespace heddle::profile
