#include "compiler/flushing_add.h"

#include <llvm/IR/MDBuilder.h>

#include "compiler/thread_ir.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

BasicBlock* new_block(IRBuilderBase& builder) {
  return BasicBlock::Create(builder.getContext(), "", builder.GetInsertBlock()->getParent());
}

Value* is_smaller(IRBuilderBase& builder, Value* value, float bound) {
  return builder.CreateFCmpOLT(builder.CreateUnaryIntrinsic(Intrinsic::fabs, value),
                               ConstantFP::get(value->getType(), bound));
}

Value* flush(IRBuilderBase& builder, Value* value) {
  Value* zero = builder.CreateCopySign(ConstantFP::getZero(value->getType()), value);
  return builder.CreateSelect(is_smaller(builder, value, std::numeric_limits<float>::min()), zero, value);
}

}  // namespace

bool flushes_subnormals(const Instruction& instruction) {
  const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
  return update && update->getOperation() == AtomicRMWInst::FAdd && update->getType()->isFloatTy() &&
         Space{update->getPointerAddressSpace()} == Space::Global;
}

Value* flushed_sum(IRBuilderBase& builder, Value* a, Value* b) {
  Value* first = flush(builder, a);
  return flush(builder, builder.CreateFAdd(first, flush(builder, b)));
}

Value* flushing_sum(IRBuilderBase& builder, Value* a, Value* b) {
  BasicBlock *before = builder.GetInsertBlock(), *tiny = new_block(builder), *after = new_block(builder);
  Value* sum = builder.CreateFAdd(a, b);
  Value* is_tiny = is_smaller(builder, sum, kLeastUnaffectedSum);
  builder.CreateCondBr(is_tiny->getType()->isVectorTy() ? builder.CreateOrReduce(is_tiny) : is_tiny, tiny, after,
                       MDBuilder(builder.getContext()).createUnlikelyBranchWeights());
  builder.SetInsertPoint(tiny);
  Value* flushed = flushed_sum(builder, a, b);
  builder.CreateBr(after);
  builder.SetInsertPoint(after);
  PHINode* result = builder.CreatePHI(sum->getType(), 2);
  result->addIncoming(sum, before);
  result->addIncoming(flushed, tiny);
  return result;
}

Value* emit_flushing_add(IRBuilderBase& builder, Value* pointer, Value* operand, AtomicOrdering ordering) {
  BasicBlock *before = builder.GetInsertBlock(), *attempt = new_block(builder);
  LoadInst* guess = builder.CreateLoad(builder.getInt32Ty(), pointer);
  guess->setAtomic(AtomicOrdering::Monotonic);
  builder.CreateBr(attempt);
  builder.SetInsertPoint(attempt);
  PHINode* expected = builder.CreatePHI(guess->getType(), 2);
  Value* old = builder.CreateBitCast(expected, operand->getType());
  Value* desired = builder.CreateBitCast(flushing_sum(builder, old, operand), guess->getType());
  Value* outcome = builder.CreateAtomicCmpXchg(pointer, expected, desired, {}, ordering,
                                               AtomicCmpXchgInst::getStrongestFailureOrdering(ordering));
  expected->addIncoming(guess, before);
  expected->addIncoming(builder.CreateExtractValue(outcome, 0), builder.GetInsertBlock());
  BasicBlock* done = new_block(builder);
  builder.CreateCondBr(builder.CreateExtractValue(outcome, 1), done, attempt);
  builder.SetInsertPoint(done);
  return old;
}

void replace_by_flushing_add(AtomicRMWInst& update) {
  IRBuilder<> builder(&update);
  BasicBlock *before = update.getParent(), *after = before->splitBasicBlock(&update);
  before->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(before);
  update.replaceAllUsesWith(
      emit_flushing_add(builder, update.getPointerOperand(), update.getValOperand(), update.getOrdering()));
  builder.CreateBr(after);
  update.eraseFromParent();
}

}  // namespace heddle::compiler
