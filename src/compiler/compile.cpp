#include "compiler/compile.h"

#include "compiler/chain_products.h"
#include "compiler/clean_up.h"
#include "compiler/coroutine/schedule_coroutines.h"
#include "compiler/cut_long_blocks.h"
#include "compiler/fold_block_shape.h"
#include "compiler/group_products.h"
#include "compiler/guards/guard_alignment.h"
#include "compiler/guards/guard_local_arrays.h"
#include "compiler/inline_calls.h"
#include "compiler/pipeline.h"
#include "compiler/quick/quick_code.h"
#include "compiler/simd/schedule_simd.h"
#include "compiler/simd/tune_sweeps.h"
#include "compiler/waits/keep_abreast.h"
#include "compiler/waits/mark_polling_loops.h"

namespace heddle::compiler {
namespace {

Result<abi::KernelInfo> schedule(llvm::Function& kernel, const Options& options) {
  if (options.scheduler == SchedulerChoice::Coroutine) return schedule_coroutines(kernel, options, "it was asked for");
  if (options.scheduler == SchedulerChoice::Automatic && options.debug)
    return schedule_coroutines(kernel, options, "a debugger steps through one thread at a time");
  Result<abi::KernelInfo> lockstep = schedule_simd(kernel, options);
  if (lockstep.ok()) return lockstep;
  if (options.scheduler == SchedulerChoice::Simd)
    return Status::error("the SIMD scheduler cannot run it: " + lockstep.status().message());
  return schedule_coroutines(kernel, options, lockstep.status().message());
}

/// Events change a kernel's schedule, so the profiler is told about that of the kernel without them.
std::string explain_plain_kernel(const Source& source, Options options) {
  std::string explanation;
  options.profile = false;
  options.explanation = &explanation;
  (void)compile_kernel(source, options, {.stop_after = "schedule"});  // The real compilation reports any failure.
  return explanation;
}

}  // namespace

Result<std::string> compile_kernel(const Source& source, const Options& options, const Request& request) {
  bool steppable = options.debug && options.scheduler != SchedulerChoice::Simd;
  Pipeline p(options, request);  // Times and verifies each pass; stops at the first error.
  p.lower(source);
  p.run("promote-registers", promote_registers);  // Inlining judges sizes, and copies less, without the allocas.
  if (!steppable) {
    p.run("inline-calls", inline_calls);
    p.run("fold-block-shape", fold_block_shape);
    p.run("clean-up", clean_up);
  }
  p.run("group-products", group_products);
  p.run("chain-products", chain_products);
  p.run("mark-polling-loops", mark_polling_loops);  // Follows values through the phis that cleaning has simplified.
  if (!steppable) p.run("keep-abreast", keep_abreast);
  p.run("guard-local-arrays", guard_local_arrays);
  p.run("guard-alignment", guard_alignment);  // Late, so that no test hinders the passes above.
  p.schedule(schedule, options.profile ? explain_plain_kernel(source, options) : "");
  if (p.choose_tier() == Tier::Quick) return p.finish();  // All that a kernel can observe is settled by now.
  if (options.resume) p.run("make-resumption", make_resumption);
  p.run("tune-sweeps", tune_sweeps);
  p.run("cut-long-blocks", cut_long_blocks);
  return p.finish();
}

}  // namespace heddle::compiler
