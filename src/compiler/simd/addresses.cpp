// Each thread has its own `int a[3]`. Laid out frame after frame, `a[k]` would be a gather even for a uniform `k`:
//
//   frame after frame     a0 a1 a2 .. | a0 a1 a2 .. | a0 a1 a2 ..      lanes 0, 1, 2
//   interleaved           a0 a0 a0 | a1 a1 a1 | a2 a2 a2
//
// An interleaved frame has no address that a generic access, the runtime or another thread could use. So it is chosen
// only if local addresses end nowhere but in local accesses and in comparisons.
#include "compiler/simd/addresses.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/simd/plan.h"
#include "compiler/simd/thread_access.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

/// Where an interleaved frame seems to start, so that a pointer into it is not null, has room below it, and is like no
/// other pointer. It costs nothing, since an access takes only the low 32 bits.
constexpr int64_t kInterleavedFrameStart = int64_t{1} << 62;

/// Whether the addresses, and what is computed from them, end up anywhere but in `Space::Local` accesses.
bool escape(ArrayRef<CallInst*> addresses) {
  SetVector<Value*> derived(addresses.begin(), addresses.end());
  for (size_t next = 0; next < derived.size(); next++)
    for (User* user : derived[next]->users()) {
      if (isa<BinaryOperator, PHINode, SelectInst>(user)) {
        derived.insert(user);
      } else if (!isa<ICmpInst>(user) &&
                 !(isa<IntToPtrInst>(user) && Space{user->getType()->getPointerAddressSpace()} == Space::Local)) {
        return true;
      }
    }
  return false;
}

/// The terms that `next` adds to `phi`, if all are uniform.
bool collect_steps(const Plan& plan, Value* next, PHINode& phi, SmallVectorImpl<Value*>& steps) {
  while (next != &phi) {
    if (!is_addition(next)) return false;
    Value *rest = cast<User>(next)->getOperand(0), *step = cast<User>(next)->getOperand(1);
    if (!plan.pattern(step).is_uniform()) std::swap(rest, step);
    if (!plan.pattern(step).is_uniform()) return false;
    steps.push_back(step);
    next = rest;
  }
  return true;
}

class Narrower {
 public:
  Value* narrow(Value* value, Instruction* user, unsigned depth = 0) {
    if (Value* known = narrowed_.lookup(value)) return known;
    auto* instruction = dyn_cast<Instruction>(value);
    IRBuilder<> builder(user);
    if (!instruction) return builder.CreateZExtOrTrunc(value, builder.getInt32Ty());
    builder.SetInsertPoint(*instruction->getInsertionPointAfterDef());
    auto operand = [&](unsigned index) { return narrow(instruction->getOperand(index), instruction, depth + 1); };
    auto* count =
        instruction->getOpcode() == Instruction::Shl ? dyn_cast<ConstantInt>(instruction->getOperand(1)) : nullptr;
    constexpr unsigned kModular[] = {Instruction::Add, Instruction::Sub, Instruction::Mul,
                                     Instruction::And, Instruction::Or,  Instruction::Xor};
    bool is_modular = is_contained(kModular, instruction->getOpcode()) || (count && count->getZExtValue() < 32);
    Value* result = nullptr;
    if (isa<ZExtInst, SExtInst>(value)) {
      result = builder.CreateIntCast(instruction->getOperand(0), builder.getInt32Ty(), isa<SExtInst>(value));
    } else if (is_modular && value->getType()->isIntegerTy(64) && depth < kDeepest) {
      auto opcode = is_addition(value) ? Instruction::Add : cast<BinaryOperator>(value)->getOpcode();
      Value *left = operand(0), *right = operand(1);
      result = builder.CreateBinOp(opcode, left, right);
    } else {
      result = builder.CreateZExtOrTrunc(value, builder.getInt32Ty());
    }
    return narrowed_[value] = result;
  }

 private:
  static constexpr unsigned kDeepest = 64;
  DenseMap<Value*, Value*> narrowed_;
};

}  // namespace

Frame lay_out_frame(Function& kernel, bool may_interleave) {
  SmallVector<CallInst*> addresses;
  SmallVector<ThreadAccess> accesses;
  Frame frame;
  for (Instruction& instruction : instructions(kernel)) {
    if (primitive_of(&instruction) == Primitive::LocalAddress) addresses.push_back(cast<CallInst>(&instruction));
    if (auto access = ThreadAccess::of(instruction); access && access->space() == Space::Local) {
      accesses.push_back(*access);
      frame.granule = std::max(frame.granule, access->bytes());
    }
  }
  if (!may_interleave || addresses.empty() || escape(addresses)) frame.granule = 0;
  if (frame.granule == 0)
    for (const ThreadAccess& access : accesses) access.redirect(access.address(), Space::Generic);

  DenseMap<AllocaInst*, int64_t> offsets;
  for (CallInst* address : addresses) {
    auto* variable = cast<AllocaInst>(address->getArgOperand(0));
    if (!offsets.contains(variable)) {
      offsets[variable] = static_cast<int64_t>(alignTo(frame.bytes, variable->getAlign()));
      frame.bytes = offsets[variable] + static_cast<int64_t>(*variable->getAllocationSize(kernel.getDataLayout()));
      frame.alignment = std::max<int64_t>(frame.alignment, variable->getAlign().value());
    }
    IRBuilder<> builder(address);
    Value* offset = builder.getInt64(offsets[variable] + (frame.granule ? kInterleavedFrameStart : 0));
    address->replaceAllUsesWith(
        frame.granule ? offset : builder.CreateAdd(call_primitive(builder, Primitive::LocalAddress), offset));
    address->eraseFromParent();
  }
  for (auto [variable, offset] : offsets) variable->eraseFromParent();
  frame.bytes = static_cast<int64_t>(alignTo(frame.bytes, frame.alignment));
  return frame;
}

void separate_inductions(const Plan& plan) {
  for (Loop* loop : plan.order.loops.getLoopsInPreorder()) {
    BasicBlock *header = loop->getHeader(), *latch = loop->getLoopLatch(), *preheader = loop->getLoopPreheader();
    for (PHINode* phi : to_vector(make_pointer_range(header->phis()))) {
      SmallVector<Value*> steps;
      if (plan.pattern(phi).is_uniform() || !collect_steps(plan, phi->getIncomingValueForBlock(latch), *phi, steps))
        continue;
      IRBuilder<> builder(phi);
      PHINode* offset = builder.CreatePHI(phi->getType(), 2);
      builder.SetInsertPoint(latch->getTerminator());
      Value* next = offset;
      for (Value* step : steps) next = builder.CreateAdd(next, step);
      offset->addIncoming(Constant::getNullValue(phi->getType()), preheader);
      offset->addIncoming(next, latch);
      builder.SetInsertPoint(header->getFirstInsertionPt());
      phi->replaceAllUsesWith(builder.CreateAdd(phi->getIncomingValueForBlock(preheader), offset));
    }
  }
}

void narrow_offsets(Function& kernel) {
  Narrower narrower;
  for (Instruction& instruction : instructions(kernel))
    if (auto access = ThreadAccess::of(instruction); access && access->is_private())
      access->redirect(narrower.narrow(access->address(), &instruction), access->space());
}

void remove_dead_values(Function& kernel) {
  SmallVector<WeakTrackingVH> candidates(make_pointer_range(instructions(kernel)));
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(candidates);
}

std::pair<Value*, int64_t> split_constant(Value* address) {
  int64_t offset = 0;
  while (is_addition(address)) {
    auto* constant = dyn_cast<ConstantInt>(cast<User>(address)->getOperand(1));
    if (!constant || !isInt<24>(constant->getSExtValue())) break;
    offset += constant->getSExtValue();
    address = cast<User>(address)->getOperand(0);
  }
  return {address, offset};
}

}  // namespace heddle::compiler::simd
