// Leaves the sums of one `wgmma` where the next takes them.
#pragma once

#include "compiler/options.h"

namespace llvm {
class Module;
}

namespace heddle::compiler {

///   multiply;  x = get(0);  put(0, x);  multiply;  y = get(0);        multiply;  multiply;  y = get(0);
///
/// Assumes: another warp, which may use the same `abi::Product`, runs only at a barrier, a service or an access. Later
/// passes add their yields and pauses only there, and at the ends of blocks.
void chain_products(llvm::Module& module, const Options& options);

}  // namespace heddle::compiler
