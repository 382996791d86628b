// The checker's probes for PTX that the front end has not instrumented: all of a module that was built without
// `--check`, and in one that was, the inline assembly that the front end has marked as beyond it.
//
// PTX has lost which object a pointer was meant for, and which values are undefined. So an access is judged against
// the object that it lands in or near, and a load has no taint.
#pragma once

#include "check/model/site_table.h"
#include "ptx/inlined_calls.h"
#include "ptx/probes.h"

namespace heddle::check {

/// The kernel compiler's flag.
inline constexpr char kCheckFlag[] = "--check";

/// Adds their sites to the module's `table`. Requires: `module` has its functions' bodies. The sites and their
/// numbers are the same without `calls`, which only give them their places.
ptx::Probes add_ptx_sites(const ptx::Module& module, SiteTable& table, const ptx::InlinedCalls& calls = {});

}  // namespace heddle::check
