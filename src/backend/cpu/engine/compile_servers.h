// This process's compile servers. There is one for each compilation that has been under way at the same time.
#pragma once

#include <string>
#include <vector>

#include "backend/cpu/engine/kernel_compiler.h"
#include "backend/cpu/engine/wait_notice.h"

namespace heddle::cpu {

struct Compiled {
  bool is_quick;
  std::string object;
};

/// Any number of threads may call it at once. A crash of the compiler fails only the call that it was serving.
Result<Compiled> compile_on_server(const CompilerInput& input, const std::vector<std::string>& flags,
                                   WaitNotice* notice);

}  // namespace heddle::cpu
