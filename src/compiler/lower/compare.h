#pragma once

#include "compiler/lower/site.h"

namespace heddle::compiler::lower {

/// Applies the comparison that the opcode names, such as `.lt`, `.hs` or `.neu`.
Val compare_as_named(const LoweringSite& site, Val a, Val b, bool is_signed);

}  // namespace heddle::compiler::lower
