#include "frontend/check/host_values.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "abi/check_abi.h"

namespace heddle::frontend::check {
namespace {

using namespace llvm;

bool holds_pointers(Type* type) { return type->isPointerTy() || any_of(type->subtypes(), holds_pointers); }

}  // namespace

SmallVector<LoadInst*> loads_of_used_values(Function& function) {
  // Without optimisation these stand for registers.
  SmallPtrSet<const Value*, 32> scalars;
  for (Instruction& instruction : instructions(function))
    if (auto* variable = dyn_cast<AllocaInst>(&instruction); variable && isAllocaPromotable(variable))
      scalars.insert(variable);
  auto only_copies = [&](User* user) { return isa<StoreInst>(user) && !scalars.contains(user->getOperand(1)); };
  SmallVector<LoadInst*> loads;
  for (Instruction& instruction : instructions(function)) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    if (!load || !load->isSimple() || load->getPointerAddressSpace() != 0 ||
        scalars.contains(load->getPointerOperand()))
      continue;
    Type* type = load->getType();
    unsigned bits = isa<ScalableVectorType>(type) ? 0 : type->getScalarSizeInBits();
    bool is_number = is_contained({32U, 64U}, bits) || (is_contained({8U, 16U}, bits) && !type->isVectorTy());
    if (is_number && !all_of(load->users(), only_copies)) loads.push_back(load);
  }
  return loads;
}

UnsetTest compare_with_unset_word(IRBuilder<>& builder, LoadInst& load) {
  unsigned bits = load.getType()->getScalarSizeInBits();
  Type* integers = load.getType()->getWithNewType(builder.getIntNTy(bits));
  Value* address = builder.CreatePtrToInt(load.getPointerOperand(), builder.getInt64Ty());
  Value* pattern = bits >= 32
                       ? ConstantInt::get(integers, APInt::getSplat(bits, APInt(32, abi::kUnsetWord)))
                       : builder.CreateTrunc(builder.CreateLShr(builder.getInt64(abi::kUnsetWord),
                                                                builder.CreateShl(builder.CreateAnd(address, 3), 3)),
                                             integers);
  Value* matches = builder.CreateICmpEQ(builder.CreateBitCast(&load, integers), pattern);
  auto* vector = dyn_cast<FixedVectorType>(integers);
  if (!vector) return {matches, address, bits / 8};
  Value* mask = builder.CreateZExt(builder.CreateBitCast(matches, builder.getIntNTy(vector->getNumElements())),
                                   builder.getInt64Ty());
  Value* first = builder.CreateBinaryIntrinsic(Intrinsic::cttz, mask, builder.getFalse());
  return {builder.CreateIsNotNull(mask),
          builder.CreateAdd(address, builder.CreateMul(first, builder.getInt64(bits / 8))), bits / 8};
}

bool may_wait_for_thread(const Instruction& instruction) {
  if (isa<LoadInst, AtomicCmpXchgInst>(instruction)) return instruction.isAtomic() || instruction.isVolatile();
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction)) return update->getOperation() == AtomicRMWInst::Xchg;
  const auto* call = dyn_cast<CallBase>(&instruction);
  const Function* callee = call && !call->isMustTailCall() ? call->getCalledFunction() : nullptr;
  if (!callee || !callee->isDeclaration()) return false;
  StringRef name = callee->getName();
  constexpr StringRef kWaits[] = {"pthread_cond_",
                                  "pthread_mutex_lock",
                                  "pthread_join",
                                  "pthread_barrier_wait",
                                  "sem_",
                                  "_ZNSt18condition_variable4wait",
                                  "_ZNSt28__atomic_futex",
                                  "_ZNSt6thread4join"};
  return is_contained({"read", "poll", "syscall"}, name) ||
         any_of(kWaits, [&](StringRef wait) { return name.starts_with(wait); });
}

void show_variables_of_main(Module& module) {
  Function* main = module.getFunction("main");
  if (!main || main->isDeclaration()) return;
  SmallVector<AllocaInst*> variables;
  BasicBlock::iterator body = main->getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  for (Instruction& instruction : make_range(main->getEntryBlock().begin(), body))
    if (holds_pointers(cast<AllocaInst>(instruction).getAllocatedType()))
      variables.push_back(cast<AllocaInst>(&instruction));

  IRBuilder<> builder(&*body);
  Type* entry = StructType::get(builder.getPtrTy(), builder.getInt64Ty());
  Value* table = builder.CreateAlloca(ArrayType::get(entry, variables.size()));
  for (auto [index, variable] : enumerate(variables)) {
    Value* slot = builder.CreateConstGEP1_64(entry, table, index);
    builder.CreateStore(variable, slot);
    builder.CreateStore(builder.getInt64(*variable->getAllocationSize(module.getDataLayout())),
                        builder.CreateStructGEP(entry, slot, 1));
  }
  // Each keeps its place and its value to the end.
  for (AllocaInst* variable : variables)
    for (User* user : make_early_inc_range(variable->users()))
      if (auto* marker = dyn_cast<LifetimeIntrinsic>(user)) marker->eraseFromParent();
  FunctionCallee ends = module.getOrInsertFunction("__heddle_check_main_ends", builder.getVoidTy(), builder.getPtrTy(),
                                                   builder.getInt64Ty());
  for (BasicBlock& block : *main) {
    if (!isa<ReturnInst>(block.getTerminator())) continue;
    builder.SetInsertPoint(block.getTerminator());
    builder.CreateCall(ends, {table, builder.getInt64(variables.size())})->setDoesNotThrow();
  }
}

}  // namespace heddle::frontend::check
