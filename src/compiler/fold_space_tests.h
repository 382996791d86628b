// Settles `isspacep.shared` where an address plainly comes from `cvta.shared`.
#pragma once

namespace llvm {
class Module;
}

namespace heddle::compiler {

///   p = (shared_window + x + 1023) & -1024;  is_shared(p)        true
///
/// libcu++ makes this test in every operation of a `cuda::barrier`. Its other arm is a polling loop on atomics, which
/// would take the kernel off vectors. Assumes: 32-bit steps from a shared address stay in shared memory. They do not in
/// a kernel that spans a cluster, which is left alone.
void fold_space_tests(llvm::Module& module);

}  // namespace heddle::compiler
