// Which calls an inlined instruction lies in. Only a report needs that, so the parser does not keep it.
#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "ptx/module.h"

namespace heddle::ptx {

/// By the line of the PTX that holds a `.loc`: its position, and then that of each call around it.
using InlinedCalls = std::map<uint32_t, std::vector<SourcePosition>>;

/// Requires that `text` parses. Empty if no `.loc` has an `inlined_at`.
InlinedCalls find_inlined_calls(std::string_view text);

}  // namespace heddle::ptx
