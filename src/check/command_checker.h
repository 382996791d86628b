#pragma once

#include "backend/cpu/device_observer.h"
#include "check/checker.h"

namespace heddle::check {

/// Puts a command in its stream's order, and follows it as it runs. Needs the turn.
std::unique_ptr<cpu::CommandObserver> check_command(Checker& checker, const backend::Queue& queue,
                                                    const backend::Command& command, Place place);

/// The host function that the calling thread runs for a stream, or null.
Submission* running_callback();

}  // namespace heddle::check
