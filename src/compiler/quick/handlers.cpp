// A handler is the kernel's own instruction, between loads and a store of slots, so LLVM alone says what it means:
//
//   %sum = fadd <32 x float> %a, %b        void fadd(step, frame) {
//                                            frame[step[3]] = frame[step[1]] + frame[step[2]];
//                                            jump to the handler of step + 4;
//                                          }
#include "compiler/quick/handlers.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "abi/quick_abi.h"
#include "compiler/quick/slots.h"

namespace heddle::compiler::quick {

using namespace llvm;

class Handlers::Builder : public IRBuilder<> {
 public:
  Builder(Function& entry, const Twine& name) : IRBuilder(entry.getContext()) {
    auto* type = FunctionType::get(getVoidTy(), {getPtrTy(), getPtrTy()}, false);
    handler = Function::Create(type, Function::InternalLinkage, "step." + name, entry.getParent());
    handler->addFnAttrs(AttrBuilder(Context, entry.getAttributes().getFnAttrs()));
    SetInsertPoint(new_block());
  }

  BasicBlock* new_block() { return BasicBlock::Create(Context, "", handler); }
  Value* frame() { return handler->getArg(1); }
  Value* next_word() { return CreateLoad(getInt32Ty(), rest_of_step(words_++)); }
  Value* next_slot() { return CreatePtrAdd(frame(), CreateSExt(next_word(), getInt64Ty())); }
  Value* field(size_t offset) { return CreateLoad(getPtrTy(), CreatePtrAdd(frame(), getInt64(offset))); }

  void go_on() { run(rest_of_step(words_)); }
  void jump() { run(CreatePtrAdd(handler->getArg(0), CreateSExt(next_word(), getInt64Ty()))); }

  /// Each way has a jump of its own, for the CPU to predict.
  void jump_if(Value* condition) {
    BasicBlock *taken = new_block(), *not_taken = new_block();
    CreateCondBr(condition, taken, not_taken);
    SetInsertPoint(taken);
    jump();
    SetInsertPoint(not_taken);
    go_on();
  }

  Function* handler;

 private:
  Value* rest_of_step(unsigned word) { return CreatePtrAdd(handler->getArg(0), getInt64(word * sizeof(int32_t))); }

  void run(Value* step) {
    Value* next = CreatePtrAdd(step, CreateSExt(CreateLoad(getInt32Ty(), step), getInt64Ty()));
    CreateCall(handler->getFunctionType(), next, {step, frame()})->setTailCallKind(CallInst::TCK_MustTail);
    CreateRetVoid();
  }

  unsigned words_ = 1;
};

namespace {

size_t hash_operation(const Instruction& instruction) {
  hash_code hash = hash_combine(instruction.getOpcode(), instruction.getType());
  for (const Use& operand : instruction.operands())
    hash = hash_combine(hash, is_built_in(operand) ? static_cast<void*>(operand.get()) : operand->getType());
  if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(&instruction))
    hash = hash_combine(hash, shuffle->getShuffleMaskForBitcode());
  return hash;
}

bool is_same_operation(const Instruction& a, const Instruction& b) {
  return a.isSameOperationAs(&b) && all_of(a.operands(), [&](const Use& operand) {
           const Use& other = b.getOperandUse(operand.getOperandNo());
           return is_built_in(operand) ? operand.get() == other.get() : !is_built_in(other);
         });
}

}  // namespace

bool is_built_in(const Use& operand) {
  if (isa<Instruction, Argument>(operand)) return false;
  const auto* constant = dyn_cast<Constant>(operand);
  if (!constant || !has_known_bytes(*constant)) return true;
  const auto* user = cast<Instruction>(operand.getUser());
  unsigned index = operand.getOperandNo();
  if (const auto* call = dyn_cast<CallInst>(user))
    return call->isArgOperand(&operand) && call->paramHasAttr(index, Attribute::ImmArg);
  if (const auto* address = dyn_cast<GetElementPtrInst>(user)) return address->getNumIndices() > 1 && index > 0;
  // A division of vectors by anything but a constant goes lane by lane.
  return isa<UndefValue>(constant) || (user->isIntDivRem() && user->getType()->isVectorTy() && index == 1);
}

Function* Handlers::operation(Instruction& instruction) {
  size_t hash = hash_operation(instruction);
  for (const auto& [same_hash, known] : make_range(by_operation_.equal_range(hash)))
    if (is_same_operation(instruction, *known.first)) return known.second;

  Builder b(entry_, instruction.getOpcodeName());
  Instruction* copy = instruction.clone();
  // What was known of one instruction's operands need not hold for the others that share the handler.
  copy->dropPoisonGeneratingAnnotations();
  copy->dropUnknownNonDebugMetadata();
  for (const Use& operand : instruction.operands())
    if (!is_built_in(operand))
      copy->setOperand(operand.getOperandNo(), load_slot(b, operand->getType(), b.next_slot()));
  b.Insert(copy);
  if (!copy->getType()->isVoidTy()) store_slot(b, copy, b.next_slot());
  b.go_on();
  by_operation_.emplace(hash, std::pair(&instruction, b.handler));
  return b.handler;
}

Function* Handlers::once(StringRef kind, uint64_t bytes, function_ref<void(Builder&)> build) {
  Function*& known = by_kind_[{kind, bytes}];
  if (known) return known;
  Builder builder(entry_, kind);
  build(builder);
  return known = builder.handler;
}

Function* Handlers::copy(uint64_t bytes) {
  return once("copy", bytes, [&](Builder& b) {
    Type* type =
        bytes <= 8 ? static_cast<Type*>(b.getIntNTy(8 * bytes)) : FixedVectorType::get(b.getInt64Ty(), bytes / 8);
    Value* value = b.CreateAlignedLoad(type, b.next_slot(), Align(1));
    b.CreateAlignedStore(value, b.next_slot(), Align(1));
    b.go_on();
  });
}

Function* Handlers::address() {
  return once("address", 0, [](Builder& b) {
    Value* address = b.next_slot();
    b.CreateStore(address, b.next_slot());
    b.go_on();
  });
}

Function* Handlers::jump() {
  return once("jump", 0, [](Builder& b) { b.jump(); });
}

Function* Handlers::jump_if() {
  return once("jump_if", 0, [](Builder& b) { b.jump_if(load_slot(b, b.getInt1Ty(), b.next_slot())); });
}

Function* Handlers::jump_if_equal(uint64_t bytes) {
  return once("jump_if_equal", bytes, [&](Builder& b) {
    Value* first = load_slot(b, b.getIntNTy(8 * bytes), b.next_slot());
    b.jump_if(b.CreateICmpEQ(first, load_slot(b, first->getType(), b.next_slot())));
  });
}

Function* Handlers::loop_head() {
  return once("loop_head", 0, [](Builder& b) {
    auto* asking = FunctionType::get(b.getPtrTy(), {b.getPtrTy(), b.getInt32Ty()}, false);
    Value* at_loop = b.field(offsetof(abi::QuickFrame, at_loop));
    Value* resume = b.CreateCall(asking, at_loop, {b.field(offsetof(abi::QuickFrame, worker)), b.next_word()});
    BasicBlock *stay = b.new_block(), *leave = b.new_block();
    b.CreateCondBr(b.CreateIsNull(resume), stay, leave);
    b.SetInsertPoint(stay);
    b.go_on();
    b.SetInsertPoint(leave);
    b.CreateCall(FunctionType::get(b.getVoidTy(), {b.getPtrTy()}, false), resume, {b.frame()});
    b.CreateRetVoid();
  });
}

Function* Handlers::finish() {
  return once("finish", 0, [](Builder& b) { b.CreateRetVoid(); });
}

Function* Handlers::trap() {
  return once("trap", 0, [](Builder& b) {
    b.CreateIntrinsic(Intrinsic::trap, {});
    b.CreateUnreachable();
  });
}

}  // namespace heddle::compiler::quick
