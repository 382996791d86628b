// Optimises the SIMD scheduler's entry point, for the tuned tier.
#pragma once

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace heddle::compiler {

/// Marks an entry point whose gangs are single threads.
inline constexpr char kOneLaneAttribute[] = "heddle-one-lane";

/// Leaves a module of the coroutine scheduler as it is. The quick tier skips this, so nothing that a kernel can observe
/// may depend on it.
void tune_sweeps(llvm::Module& module, llvm::TargetMachine& target);

}  // namespace heddle::compiler
