#include "frontend/host_runtimes.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <filesystem>

namespace heddle::frontend {
namespace {

using namespace llvm;
namespace fs = std::filesystem;

constexpr unsigned kMostSharedVariables = 64;  ///< As in gnu_openmp.h.

bool counts_coverage(const Options& options) {
  return any_of(options.host_flags, [](const std::string& flag) {
    return is_contained({"--coverage", "-coverage", "-fprofile-arcs", "-ftest-coverage"}, flag);
  });
}

Function* bridge_for(const Function& function) {
  return function.getParent()->getFunction(("__heddle_" + function.getName().drop_front(2)).str());
}

bool has_bridge(const Function& function) {
  constexpr unsigned kOwnArguments = 3;
  auto shares_too_much = [](const User* user) {
    const auto* call = dyn_cast<CallBase>(user);
    return call && call->arg_size() > kOwnArguments + kMostSharedVariables;
  };
  return bridge_for(function) && none_of(function.users(), shares_too_much);
}

void redirect(Module& module, StringRef from, StringRef to) {
  Function* function = module.getFunction(from);
  if (!function) return;
  function->replaceAllUsesWith(module.getOrInsertFunction(to, function->getFunctionType()).getCallee());
  function->eraseFromParent();
}

}  // namespace

Arguments host_runtime_flags(const Options& options, const std::string& source, const std::string& output) {
  Arguments flags;
  if (options.uses_openmp()) flags = {"-include", "heddle/gnu_openmp.h"};
  if (!counts_coverage(options)) return flags;
  // Named as g++ names them: after the object, or if that is not kept, after the program and the source.
  std::string program = options.output.empty() ? "a" : options.output;
  fs::path stem = options.phase == nvcc::Phase::Compile ? fs::path(output).replace_extension()
                                                        : fs::path(program + "-" + fs::path(source).stem().string());
  std::error_code error;
  std::string path = fs::absolute(stem, error);
  nvcc::append(flags, {"-include", "heddle/coverage.h", "-Xclang", "-coverage-notes-file=" + path + ".gcno", "-Xclang",
                       "-coverage-data-file=" + path + ".gcda"});
  return flags;
}

void call_gnu_openmp(Module& module) {
  removeFromUsedLists(module, [](Constant* used) { return used->getName().starts_with("__heddle_kmpc_"); });
  SmallVector<Function*> called;
  for (Function& function : module)
    if (function.getName().starts_with("__kmpc_") && !function.use_empty()) called.push_back(&function);
  if (all_of(called, [](const Function* function) { return has_bridge(*function); }))
    for (Function* function : called) redirect(module, function->getName(), bridge_for(*function)->getName());
  // Even at -O0, a file that uses no OpenMP must link without it.
  for (bool has_erased = true; std::exchange(has_erased, false);) {
    for (Function& function : make_early_inc_range(module)) {
      function.removeDeadConstantUsers();
      bool is_ours = function.getName().starts_with("__heddle_kmpc_") || function.getName().contains("__heddle_openmp");
      if (!is_ours || !function.use_empty()) continue;
      function.eraseFromParent();
      has_erased = true;
    }
  }
}

void call_gnu_instrumentation(Module& module) {
  // g++'s ThreadSanitizer watches these as the C library's.
  redirect(module, "__tsan_memcpy", "memcpy");
  redirect(module, "__tsan_memmove", "memmove");
  redirect(module, "__tsan_memset", "memset");
  // coverage.h hears of a fork by itself.
  redirect(module, "__gcov_fork", "fork");
}

}  // namespace heddle::frontend
