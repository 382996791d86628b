#include "frontend/check/flatten.h"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LowerMemIntrinsics.h>

#include "compiler/run_passes.h"
#include "frontend/check/origins.h"
#include "frontend/check/source_marks.h"

namespace heddle::frontend::check {
namespace {

using namespace llvm;

constexpr uint64_t kMostPieces = 16;

bool is_within_thread(const MemIntrinsic& call) {
  const auto* transfer = dyn_cast<MemTransferInst>(&call);
  return is_local(getUnderlyingObject(call.getDest())) &&
         (!transfer || is_local(getUnderlyingObject(transfer->getSource())));
}

/// A piece is at most a word, so that a field which is unset stays apart from its neighbours.
bool expand_in_pieces(MemIntrinsic& call) {
  auto* length = dyn_cast<ConstantInt>(call.getLength());
  if (!length) return false;
  auto* transfer = dyn_cast<MemTransferInst>(&call);
  Align to = call.getDestAlign().valueOrOne(), from = transfer ? transfer->getSourceAlign().valueOrOne() : to;
  uint64_t piece = commonAlignment(std::min({to, from, Align(4)}), length->getZExtValue()).value();
  uint64_t count = length->getZExtValue() / piece;
  if (count > kMostPieces && isa<MemMoveInst>(call)) return false;

  IRBuilder<> builder(&call);
  Type* type = builder.getIntNTy(8 * piece);
  auto read = [&](Value* index, Align alignment) -> Value* {
    if (transfer) {
      Value* source = builder.CreateGEP(type, transfer->getRawSource(), index);
      return builder.CreateAlignedLoad(type, source, alignment, call.isVolatile());
    }
    Value* byte = builder.CreateZExt(cast<MemSetInst>(call).getValue(), type);
    return builder.CreateMul(byte, builder.getInt(APInt::getSplat(8 * piece, APInt(8, 1))));
  };
  auto write = [&](Value* value, Value* index, Align alignment) {
    builder.CreateAlignedStore(value, builder.CreateGEP(type, call.getRawDest(), index), alignment, call.isVolatile());
  };
  if (count > kMostPieces) {
    auto [body, index] = SplitBlockAndInsertSimpleForLoop(builder.getInt64(count), call.getIterator());
    builder.SetInsertPoint(body);
    builder.SetCurrentDebugLocation(call.getDebugLoc());
    write(read(index, Align(piece)), index, Align(piece));
    return true;
  }
  SmallVector<Value*> values;
  for (uint64_t i = 0; i < count; ++i) values.push_back(read(builder.getInt64(i), commonAlignment(from, i * piece)));
  for (uint64_t i = 0; i < count; ++i) write(values[i], builder.getInt64(i), commonAlignment(to, i * piece));
  return true;
}

bool expand_as_loop(MemIntrinsic& call) {
  TargetTransformInfo target(call.getDataLayout());
  Function& function = *call.getFunction();
  SmallPtrSet<BasicBlock*, 32> older(from_range, make_pointer_range(function));
  if (auto* move = dyn_cast<MemMoveInst>(&call)) {
    if (!expandMemMoveAsLoop(move, target)) return false;
  } else if (auto* copy = dyn_cast<MemCpyInst>(&call)) {
    expandMemCpyAsLoop(copy, target);
  } else {
    expandMemSetAsLoop(cast<MemSetInst>(&call));
  }
  for (Instruction& instruction : instructions(function))
    if (!instruction.getDebugLoc() && !older.contains(instruction.getParent()))
      instruction.setDebugLoc(call.getDebugLoc());
  return true;
}

void expand_transfers(Function& function) {
  SmallVector<MemIntrinsic*> calls;
  for (Instruction& instruction : instructions(function))
    if (auto* call = dyn_cast<MemIntrinsic>(&instruction); call && !is_within_thread(*call)) calls.push_back(call);
  for (MemIntrinsic* call : calls)
    if (expand_in_pieces(*call) || expand_as_loop(*call)) call->eraseFromParent();
}

/// What the program promises about its pointers is what is being checked.
void drop_promises(Function& function) {
  for (Argument& parameter : function.args()) {
    for (auto kind : {Attribute::NoAlias, Attribute::NonNull, Attribute::Dereferenceable}) parameter.removeAttr(kind);
  }
  for (Instruction& instruction : instructions(function))
    if (auto* step = dyn_cast<GetElementPtrInst>(&instruction)) step->setNoWrapFlags(GEPNoWrapFlags::none());
}

void set_inlining(Function& function, bool is_wanted) {
  if (function.getCallingConv() == CallingConv::PTX_Kernel) return;
  for (auto kind : {Attribute::NoInline, Attribute::OptimizeNone, Attribute::AlwaysInline}) function.removeFnAttr(kind);
  if (is_wanted) function.addFnAttr(Attribute::AlwaysInline);
}

}  // namespace

void flatten(Module& module, ArrayRef<Function*> functions, Places& places) {
  SmallVector<WeakVH> kept(functions.begin(), functions.end());
  for (Function* function : functions) {
    drop_promises(*function);
    bool is_users = !places.is_library(*function);
    set_inlining(*function, is_users);
    if (!is_users) continue;
    mark_indices(*function, places);
    mark_unset_locals(*function, places);
  }
  // Libraries wait for the second round, since inlining all their layers without SROA would be slow.
  compiler::run_passes(module, "cgscc(inline<only-mandatory>,function(mem2reg))");
  for (Value* each : kept) {
    auto* function = cast_or_null<Function>(each);
    if (!function) continue;
    if (!places.is_library(*function)) mark_local_faults(*function, places);
    set_inlining(*function, true);
  }
  // Not SimplifyCFG, which makes loads of shared variables that the source only makes under a condition.
  compiler::run_passes(module, "cgscc(inline<only-mandatory>,function(sroa<preserve-cfg>,instsimplify)),globaldce");
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    removeUnreachableBlocks(function);
    expand_transfers(function);
  }
}

}  // namespace heddle::frontend::check
