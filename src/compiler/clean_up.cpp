#include "compiler/clean_up.h"

#include <llvm/IR/Module.h>

#include "compiler/fold_space_tests.h"
#include "compiler/pinned_loads.h"
#include "compiler/promote_variables.h"
#include "compiler/run_passes.h"

namespace heddle::compiler {
namespace {

// `simplify-cond-branch` threads jumps, which can make a loop irreducible and lose a point of reconvergence.
const std::string kSimplifyCfg =
    "simplifycfg<no-simplify-cond-branch;keep-loops;no-switch-range-to-icmp;no-switch-to-lookup;no-hoist-common-insts;"
    "no-sink-common-insts>";

void run_on_functions(llvm::Module& module, const std::string& passes) {
  for (llvm::Function& function : module)
    if (!function.isDeclaration()) run_passes(function, passes);
}

}  // namespace

void promote_registers(llvm::Module& module, const Options&) {
  run_on_functions(module, "unreachableblockelim");
  for (llvm::Function& function : module) promote_variables_if_large(function);
  run_on_functions(module, "sroa<preserve-cfg>");
}

void clean_up(llvm::Module& module, const Options&) {
  PinnedLoads pinned(module);
  run_on_functions(module, "sroa<preserve-cfg>,early-cse," + kSimplifyCfg + ",instcombine<no-verify-fixpoint>");
  fold_space_tests(module);
  run_on_functions(module, "adce," + kSimplifyCfg + ",early-cse,instcombine<no-verify-fixpoint>");
}

}  // namespace heddle::compiler
