// The functions of a recursive kernel, which a gang calls as a whole.
#pragma once

#include <llvm/ADT/MapVector.h>

#include "compiler/simd/addresses.h"
#include "compiler/simd/plan.h"
#include "support/status.h"

namespace heddle::compiler::simd {

/// A copy of a function in the form of a kernel: `void()`, with `Primitive::Argument` and `Primitive::Result`.
struct Callee {
  llvm::Function* thread = nullptr;
  Frame frame;
  std::unique_ptr<BlockOrder> order;
  std::unique_ptr<Plan> plan;
  llvm::SmallVector<bool> is_uniform;  ///< For each argument, in every call.
};

/// The lanes that are active at a call go into the function together, under their mask, and all have returned before
/// any goes on. So a gang walks the union of its lanes' trees of calls, and is always at one depth.
///
/// Requires, and refuses otherwise: no callee waits for other threads, looks at its warp, or ends its thread. Then no
/// thread can tell when the others made their calls.
class Callees {
 public:
  Callees() = default;
  Callees(const Callees&) = delete;
  ~Callees();

  /// Copies and normalises all that `kernel` may call. It leaves the originals, which calls go on naming, as they are.
  Status collect(llvm::Function& kernel, const Options& options);
  /// Plans each in the kernel's layout, with as many uniform arguments as all its calls allow.
  void plan_under(const Plan& kernel);

  const llvm::MapVector<llvm::Function*, Callee>& by_original() const { return callees_; }

 private:
  /// Says whether the calls in `caller` showed that an argument is not uniform.
  bool learn_from_calls(const Plan& caller);

  llvm::MapVector<llvm::Function*, Callee> callees_;
};

}  // namespace heddle::compiler::simd
