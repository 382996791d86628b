// Where checked host code is. The program and each plugin have their own copy of the variables that it uses.
#pragma once

#include "abi/check_abi.h"

namespace heddle::check {

void add_host_variables(const abi::CheckedCodeVariables& variables);

/// The call that the thread is in, or null if it is in no call that checked code made.
const abi::HostSite* current_site();

/// Tells checked code which addresses CUDA hands out.
void publish_cuda_range(uint64_t first, uint64_t bytes);
bool is_in_cuda_range(uint64_t address);

}  // namespace heddle::check
