#pragma once

namespace llvm {
class Module;
}

namespace heddle::frontend {

/// Turns a device module's debug information, if it has more than lines, into a `ptx::DebugDescription` and lines.
///
/// Requires: the module is not optimised, so that each variable has an address.
void describe_variables(llvm::Module& module);

}  // namespace heddle::frontend
