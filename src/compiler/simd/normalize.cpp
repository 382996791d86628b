#include "compiler/simd/normalize.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/run_passes.h"
#include "compiler/simd/thread_access.h"
#include "compiler/simd/warp_functions.h"
#include "compiler/warp_function.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

/// Undoes LLVM's merging of `inttoptr`s into phis and selects of pointers.
class PointerRemover {
 public:
  Value* integer(Value* pointer) {
    if (Value* known = integers_.lookup(pointer)) return known;
    Type* i64 = Type::getInt64Ty(pointer->getContext());
    if (isa<UndefValue, ConstantPointerNull>(pointer)) return Constant::getNullValue(i64);
    if (Operator::getOpcode(pointer) == Instruction::IntToPtr) return cast<User>(pointer)->getOperand(0);
    if (auto* phi = dyn_cast<PHINode>(pointer)) {
      PHINode* merged = PHINode::Create(i64, phi->getNumIncomingValues(), "", phi->getIterator());
      integers_[pointer] = merged;
      for (unsigned i = 0; i < phi->getNumIncomingValues(); i++)
        merged->addIncoming(integer(phi->getIncomingValue(i)), phi->getIncomingBlock(i));
      return merged;
    }
    if (auto* select = dyn_cast<SelectInst>(pointer)) {
      Value* chosen = SelectInst::Create(select->getCondition(), integer(select->getTrueValue()),
                                         integer(select->getFalseValue()), "", select->getIterator());
      return integers_[pointer] = chosen;
    }
    if (isa<FreezeInst>(pointer)) return integer(cast<User>(pointer)->getOperand(0));
    failed = true;
    return Constant::getNullValue(i64);
  }

  bool failed = false;

 private:
  DenseMap<Value*, Value*> integers_;
};

/// Replaces field `field` of every use of the pair `pair`.
void replace_field(Instruction& pair, unsigned field, Value* value) {
  for (User* user : make_early_inc_range(pair.users()))
    if (auto* extract = dyn_cast<ExtractValueInst>(user); extract && extract->getIndices()[0] == field)
      extract->replaceAllUsesWith(value);
}

void expand_overflow_test(WithOverflowInst& operation) {
  IRBuilder<> builder(&operation);
  Type* type = operation.getLHS()->getType();
  auto widen = [&](Value* value) {
    return builder.CreateIntCast(value, builder.getIntNTy(2 * type->getIntegerBitWidth()), operation.isSigned());
  };
  Value* exact = builder.CreateBinOp(operation.getBinaryOp(), widen(operation.getLHS()), widen(operation.getRHS()));
  Value* wrapped = builder.CreateTrunc(exact, type);
  replace_field(operation, 0, wrapped);
  replace_field(operation, 1, builder.CreateICmpNE(exact, widen(wrapped)));
}

void expand_success_flag(AtomicCmpXchgInst& exchange) {
  IRBuilder<> builder(exchange.getNextNode());
  Value* old = builder.CreateExtractValue(&exchange, 0);
  replace_field(exchange, 1, builder.CreateICmpEQ(old, exchange.getCompareOperand()));
}

/// LLVM may have dropped a check because of a branch that inactive lanes did not take.
void make_total(Instruction& instruction) {
  IRBuilder<> builder(&instruction);
  for (Use& operand : instruction.operands())
    if (isa<UndefValue>(operand.get())) operand.set(Constant::getNullValue(operand->getType()));
  if (instruction.isShift() && !isa<Constant>(instruction.getOperand(1))) {
    unsigned bits = instruction.getType()->getIntegerBitWidth();
    Value* count = instruction.getOperand(1);
    Constant* most = ConstantInt::get(count->getType(), bits - 1);
    instruction.setOperand(1, isPowerOf2_32(bits) ? builder.CreateAnd(count, most)
                                                  : builder.CreateBinaryIntrinsic(Intrinsic::umin, count, most));
  }
  if (auto* call = dyn_cast<IntrinsicInst>(&instruction)) {
    if (is_contained({Intrinsic::ctlz, Intrinsic::cttz, Intrinsic::abs}, call->getIntrinsicID()))
      call->setArgOperand(1, builder.getFalse());
    call->dropPoisonGeneratingAnnotations();
  }
}

void end_thread_at(Instruction& instruction) {
  BasicBlock* block = instruction.getParent();
  if (!isa<UnreachableInst>(instruction)) changeToUnreachable(&instruction);
  block->getTerminator()->eraseFromParent();
  ReturnInst::Create(block->getContext(), block);
}

bool is_irreducible(Function& kernel) {
  DominatorTree dominators(kernel);
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> back_edges;
  FindFunctionBackedges(kernel, back_edges);
  return any_of(back_edges, [&](auto edge) { return !dominators.dominates(edge.second, edge.first); });
}

Status check_call(CallInst& call) {
  if (primitive_of(&call)) return {};
  std::string name = call.getCalledOperand()->getName().str();
  if (!isTriviallyVectorizable(call.getIntrinsicID())) return Status::error("`" + name + "` has no vector form");
  return {};
}

Status check(Instruction& instruction) {
  if (auto* slot = dyn_cast<AllocaInst>(&instruction)) {
    bool is_variable = all_of(slot->users(), [](User* user) { return primitive_of(user) == Primitive::LocalAddress; });
    return slot->isStaticAlloca() && is_variable ? Status() : Status::error("it allocates on the stack as it runs");
  }
  if (is_warp_or_thread_call(&instruction)) return {};
  if (auto* call = dyn_cast<CallInst>(&instruction)) HEDDLE_TRY(check_call(*call));
  Type* type = instruction.getType();
  bool is_scalar = type->isVoidTy() || type->isIntegerTy() || type->isFloatingPointTy();
  bool is_known = isa<IntToPtrInst, AtomicCmpXchgInst>(instruction) || (is_scalar && !isa<PtrToIntInst>(instruction));
  if (auto access = ThreadAccess::of(instruction)) is_known &= access->bytes() > 0 && !access->type->isVectorTy();
  if (is_known) return {};
  return Status::error(std::string("`") + instruction.getOpcodeName() + "` on this type has no vector form");
}

}  // namespace

Status normalize(Function& kernel) {
  stripDebugInfo(kernel);
  for (BasicBlock& block : kernel)
    for (Instruction& instruction : block)
      if (primitive_of(&instruction) == Primitive::Exit || isa<UnreachableInst>(instruction)) {
        end_thread_at(instruction);
        break;
      }
  removeUnreachableBlocks(kernel);
  run_passes(kernel, "lower-switch");
  // LLVM 22 loses incoming values of phis when it untangles nested cycles, so it is shown none.
  if (is_irreducible(kernel)) run_passes(kernel, "reg2mem,fix-irreducible,mem2reg");

  split_call_results(kernel);
  PointerRemover pointers;
  for (Instruction* instruction : to_vector(make_pointer_range(instructions(kernel)))) {
    if (auto access = ThreadAccess::of(*instruction))
      access->redirect(pointers.integer(access->pointer->get()), access->space());
    if (auto* cast = dyn_cast<PtrToIntInst>(instruction); cast && cast->getPointerAddressSpace() != 0)
      instruction->replaceAllUsesWith(pointers.integer(instruction->getOperand(0)));
    if (auto* operation = dyn_cast<WithOverflowInst>(instruction)) expand_overflow_test(*operation);
    if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(instruction)) expand_success_flag(*exchange);
    if (isa<FreezeInst>(instruction)) instruction->replaceAllUsesWith(instruction->getOperand(0));
    if (auto* hint = dyn_cast<IntrinsicInst>(instruction); hint && hint->isAssumeLikeIntrinsic() && hint->use_empty())
      hint->eraseFromParent();
  }
  if (pointers.failed) return Status::error("it keeps an array of registers in memory");
  run_passes(kernel, "adce,unreachableblockelim,loop-simplify,lcssa");

  for (Instruction& instruction : instructions(kernel)) {
    HEDDLE_TRY(check(instruction));
    make_total(instruction);
  }
  return {};
}

}  // namespace heddle::compiler::simd
