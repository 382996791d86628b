// A driver refuses PTX of a version newer than itself, whatever the code uses. So code says the oldest that it needs.
#pragma once

#include <string>
#include <string_view>

#include "image/target.h"

namespace heddle::frontend {

/// 70 for 7.0. Code with anything that ptx_versions.def lacks gets a version that is likely to be new enough.
int oldest_ptx_version(std::string_view ptx, const image::Target& target);

/// Rewrites the `.version` directive that LLVM wrote, if there is one.
void set_ptx_version(std::string& ptx, int version);

}  // namespace heddle::frontend
