// Checks what host code does with CUDA's memory, and with the values that came from there. These take the turn.
#pragma once

#include "abi/check_abi.h"
#include "check/checker.h"

namespace heddle::check {

/// `flags` are `abi::SiteFlags`.
void check_host_access(Checker& checker, const abi::HostSite* site, uint64_t address, uint64_t bytes, uint32_t flags);
/// The bytes look like `abi::kUnsetWord`.
void check_host_value(Checker& checker, const abi::HostSite* site, uint64_t address, uint64_t bytes);
/// The calling thread has just faulted at a device pointer.
void explain_host_fault(Checker& checker, uint64_t address);

}  // namespace heddle::check
