// The calls that led to a place. Every function needs the turn.
#pragma once

#include "check/place.h"

namespace heddle::check {

const HostStack* capture_stack();

/// The user's lines, from the innermost. A host's come from the program's line tables, by way of `addr2line`.
std::vector<SourcePlace> lines_of(const Place& place);

}  // namespace heddle::check
