#include "frontend/check/taints.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/PatternMatch.h>

#include "abi/check_abi.h"
#include "frontend/check/origins.h"

namespace heddle::frontend::check {
namespace {

using namespace llvm;
using namespace PatternMatch;

constexpr unsigned kWordBytes = 4;

/// One of the steps by which a compiler puts a field into a wider integer.
bool makes_room_or_places(Value* value) {
  return match(value, m_And(m_Value(), m_ConstantInt())) || match(value, m_Shl(m_ZExt(m_Value()), m_ConstantInt()));
}

bool packs_fields(Instruction& instruction) {
  return instruction.getOpcode() == Instruction::Or && any_of(instruction.operand_values(), makes_room_or_places);
}

/// Clearing a bit-field reads the word around it.
bool clears_field(Instruction& instruction) {
  return match(&instruction, m_And(m_Value(), m_ConstantInt())) &&
         all_of(instruction.users(), [](User* user) { return isa<StoreInst>(user); });
}

bool only_moves_bits(Instruction& instruction) {
  return isa<BitCastInst, TruncInst, ZExtInst, PtrToIntInst, IntToPtrInst, AddrSpaceCastInst, FreezeInst,
             ExtractValueInst, ExtractElementInst>(instruction) ||
         match(&instruction, m_LShr(m_Value(), m_ConstantInt())) || makes_room_or_places(&instruction);
}

/// Assembly with no code, which keeps a compiler from moving a register's uses.
bool pins_value(Instruction& instruction) {
  auto* call = dyn_cast<CallInst>(&instruction);
  return call && call->isInlineAsm() && cast<InlineAsm>(call->getCalledOperand())->getAsmString().empty() &&
         call->arg_size() == 1;
}

/// Whether the result is undefined when an operand is. What is partly defined counts as defined.
bool passes_taint(Instruction& instruction) {
  if (instruction.getType()->isVoidTy() || clears_field(instruction)) return false;
  if (pins_value(instruction)) return true;
  return !instruction.mayReadOrWriteMemory() && !isa<InsertValueInst, InsertElementInst, AllocaInst>(instruction);
}

/// The lane that a shuffle reads, as the PTX ISA defines it.
Value* source_lane(IRBuilder<>& builder, CallInst& shuffle) {
  StringRef name = shuffle.getCalledFunction()->getName();
  Value* lane = builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_laneid, {});
  Value *step = builder.CreateAnd(shuffle.getArgOperand(2), 31), *control = shuffle.getArgOperand(3);
  Value* segment = builder.CreateAnd(builder.CreateLShr(control, 8), 31);
  auto in_segment = [&](Value* index) {
    return builder.CreateOr(builder.CreateAnd(lane, segment), builder.CreateAnd(index, builder.CreateXor(segment, 31)));
  };
  Value* source = name.contains(".up.")     ? builder.CreateSub(lane, step)
                  : name.contains(".down.") ? builder.CreateAdd(lane, step)
                  : name.contains(".bfly.") ? builder.CreateXor(lane, step)
                                            : in_segment(step);
  Value* is_outside =
      builder.CreateICmp(name.contains(".up.") ? CmpInst::ICMP_SLT : CmpInst::ICMP_SGT, source, in_segment(control));
  return builder.CreateSelect(is_outside, lane, source);
}

}  // namespace

void Taints::add_load(Instruction& load, Value* taint) {
  taints_[&load] = taint;
  suspects_.insert(&load);
}

void Taints::add_shuffle(CallInst& shuffle, uint32_t taint) {
  shuffles_[&shuffle] = taint;
  suspects_.insert(&shuffle);
}

void Taints::add_product(CallInst& assembly) {
  IRBuilder<> builder(&assembly.getFunction()->getEntryBlock().front());
  if (!product_count_) {
    product_count_ = builder.CreateAlloca(builder.getInt32Ty());
    builder.SetInsertPointPastAllocas(assembly.getFunction());
    builder.CreateStore(builder.getInt32(abi::kComputedTaint | abi::kProductTaint), product_count_);
  }
  builder.SetInsertPoint(&assembly);
  Value* count = builder.CreateAdd(builder.CreateLoad(builder.getInt32Ty(), product_count_), builder.getInt32(1));
  builder.CreateStore(count, product_count_);
  if (!assembly.use_empty()) add_load(assembly, count);
}

void Taints::add_local_access(Instruction& access, AllocaInst& array, Value* offset) {
  local_accesses_.insert({&access, {&array, offset}});
}

bool Taints::can_shadow(AllocaInst& array) {
  SmallSetVector<Value*, 8> pointers;
  pointers.insert(&array);
  for (size_t i = 0; i < pointers.size(); ++i) {
    for (Use& use : pointers[i]->uses()) {
      auto* user = cast<Instruction>(use.getUser());
      auto* fill = dyn_cast<MemSetInst>(user);
      if (isa<GetElementPtrInst>(user) || (isa<PHINode, SelectInst>(user) && roots_of(user).size() == 1)) {
        pointers.insert(user);
      } else if (isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1)) {
        if (getLoadStoreAlignment(user) < kWordBytes ||
            array.getDataLayout().getTypeStoreSize(getLoadStoreType(user)) % kWordBytes != 0)
          return false;
      } else if (!user->isLifetimeStartOrEnd() && !isa<ICmpInst>(user) && !(fill && fill->getRawDest() == &array)) {
        return false;
      }
    }
  }
  return array.isStaticAlloca();
}

void Taints::find_suspects(const SmallPtrSetImpl<AllocaInst*>& candidates) {
  for (size_t i = 0; i < suspects_.size(); ++i) {
    for (Use& use : suspects_[i]->uses()) {
      auto* user = cast<Instruction>(use.getUser());
      if (passes_taint(*user)) suspects_.insert(user);
      auto* local = local_accesses_.find(user);
      if (local == local_accesses_.end() || !isa<StoreInst>(user) || use.getOperandNo() != 0) continue;
      AllocaInst* array = local->second.array;
      if (!candidates.contains(array) || !shadows_.insert({array, nullptr}).second) continue;
      for (auto& [access, place] : local_accesses_)
        if (place.array == array && isa<LoadInst>(access)) suspects_.insert(access);
    }
  }
}

void Taints::create_shadow(AllocaInst& array, AllocaInst*& shadow) {
  shadow = cast<AllocaInst>(array.clone());
  shadow->insertBefore(array.getIterator());
  auto clear = [&](BasicBlock::iterator place) {
    IRBuilder<> builder(&*place);
    builder.CreateMemSet(shadow, builder.getInt8(0), *array.getAllocationSize(array.getDataLayout()), array.getAlign());
  };
  clear(*array.getInsertionPointAfterDef());
  for (User* user : array.users())
    if (auto* fill = dyn_cast<MemSetInst>(user)) clear(fill->getIterator());
}

Value* Taints::or_zero(Value* value) const {
  Value* taint = of(value);
  return taint ? taint : ConstantInt::get(Type::getInt32Ty(value->getContext()), 0);
}

void Taints::mirror(IRBuilder<>& builder, Instruction& access, const LocalAccess& local) {
  Value* first = builder.CreatePtrAdd(shadows_.lookup(local.array), local.offset);
  auto* store = dyn_cast<StoreInst>(&access);
  if (!store) {
    taints_[&access] = builder.CreateLoad(builder.getInt32Ty(), first);
    return;
  }
  uint64_t words = access.getDataLayout().getTypeStoreSize(getLoadStoreType(store)) / kWordBytes;
  for (uint64_t word = 0; word < words; ++word)
    builder.CreateStore(or_zero(store->getValueOperand()),
                        builder.CreateConstGEP1_64(builder.getInt32Ty(), first, word));
}

Value* Taints::compute_shuffle(IRBuilder<>& builder, CallInst& shuffle, uint32_t taint) {
  Value *members = shuffle.getArgOperand(0), *source = source_lane(builder, shuffle);
  // Every lane shuffles its taint, since the lanes that it meets may be in a branch where the value can have one.
  Value* passed = builder.CreateIntrinsic(Intrinsic::nvvm_shfl_sync_idx_i32,
                                          {members, or_zero(shuffle.getArgOperand(1)), source, builder.getInt32(31)});
  Value* present = builder.CreateIntrinsic(Intrinsic::nvvm_vote_ballot_sync, {members, builder.getTrue()});
  Value* takes_part = builder.CreateTrunc(builder.CreateLShr(present, source), builder.getInt1Ty());
  return builder.CreateSelect(takes_part, passed, builder.getInt32(taint));
}

Value* Taints::compute(IRBuilder<>& builder, Instruction& instruction) {
  if (auto* phi = dyn_cast<PHINode>(&instruction))
    return builder.CreatePHI(builder.getInt32Ty(), phi->getNumIncomingValues());
  if (auto known = shuffles_.find(&instruction); known != shuffles_.end())
    return compute_shuffle(builder, cast<CallInst>(instruction), known->second);
  auto operand = [&](unsigned index) { return or_zero(instruction.getOperand(index)); };
  auto either = [&](Value* a, Value* b) { return builder.CreateBinaryIntrinsic(Intrinsic::umax, a, b); };
  auto computed = [&](Value* taint) {
    return builder.CreateSelect(builder.CreateIsNull(taint), taint, builder.CreateOr(taint, abi::kComputedTaint));
  };
  if (only_moves_bits(instruction) || pins_value(instruction)) return operand(0);
  if (packs_fields(instruction)) return builder.CreateBinaryIntrinsic(Intrinsic::umin, operand(0), operand(1));
  if (auto* select = dyn_cast<SelectInst>(&instruction); select && select->getCondition()->getType()->isIntegerTy())
    return either(computed(operand(0)), builder.CreateSelect(select->getCondition(), operand(1), operand(2)));
  Value* any = nullptr;
  for (Value* each : instruction.operand_values())
    if (Value* taint = of(each)) any = any ? either(any, taint) : taint;
  return any ? computed(any) : builder.getInt32(0);
}

void Taints::propagate(Function& function, const SmallPtrSetImpl<AllocaInst*>& candidates) {
  find_suspects(candidates);
  for (auto& [array, shadow] : shadows_) create_shadow(*array, shadow);
  for (BasicBlock* block : ReversePostOrderTraversal(&function)) {
    for (Instruction& instruction : *block) {
      auto* local = local_accesses_.find(&instruction);
      bool is_shadowed = local != local_accesses_.end() && shadows_.contains(local->second.array);
      if (!is_shadowed && (!suspects_.contains(&instruction) || of(&instruction))) continue;
      IRBuilder<> builder(&instruction);
      if (is_shadowed) {
        mirror(builder, instruction, local->second);
      } else {
        Value* taint = compute(builder, instruction);
        taints_[&instruction] = taint;
      }
    }
  }
  for (Instruction* suspect : suspects_) {
    auto* phi = dyn_cast<PHINode>(suspect);
    if (!phi || !of(phi)) continue;
    for (auto [incoming, block] : zip(phi->incoming_values(), phi->blocks()))
      cast<PHINode>(of(phi))->addIncoming(or_zero(incoming), block);
  }
}

}  // namespace heddle::frontend::check
