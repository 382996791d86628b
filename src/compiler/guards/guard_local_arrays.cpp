// The address is followed back to its variable, and its offset is worked out again in 32 bits, which is all that a
// GPU's local addresses have. A test is added unless ScalarEvolution can bound that offset.
//
//   int a[8]; a[i] = 1;    =>    int a[8 + spare]; fault_if(4 * i is far from [0, 32)); a[min(4 * i, 32) / 4] = 1;
#include "compiler/guards/guard_local_arrays.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "compiler/evolution.h"
#include "compiler/guards/fault_handler.h"
#include "compiler/run_passes.h"
#include "compiler/simd/thread_access.h"

namespace heddle::compiler {
namespace {

using namespace llvm;
using simd::ThreadAccess;

/// A GPU's default stack. An access within it does not fault there.
constexpr uint32_t kToleratedBytes = 1024;
constexpr uint32_t kWidestAccess = 16;

bool is_sum(const Value* value) {
  const auto* disjoint = dyn_cast<PossiblyDisjointInst>(value);
  return disjoint ? disjoint->isDisjoint() : Operator::getOpcode(value) == Instruction::Add;
}

/// The operands that `step` hands on as they are, or with something added.
SmallVector<Value*, 2> bases_of(Instruction& step) {
  if (isa<PHINode, IntToPtrInst, FreezeInst>(step) || is_sum(&step)) return to_vector<2>(step.operand_values());
  if (isa<SelectInst>(step)) return {step.getOperand(1), step.getOperand(2)};
  return step.getOpcode() == Instruction::Sub ? SmallVector<Value*, 2>{step.getOperand(0)} : SmallVector<Value*, 2>{};
}

/// The addresses that are surely that of one variable, plus an offset.
class Offsets {
 public:
  explicit Offsets(CallInst& start) : start_(start) {
    SetVector<Value*> reached;
    reached.insert(&start);
    for (size_t next = 0; next < reached.size(); ++next)
      for (User* user : reached[next]->users())
        if (is_contained(bases_of(*cast<Instruction>(user)), reached[next])) reached.insert(user);
    addresses_ = reached;
    while (addresses_.remove_if([&](Value* each) { return !is_sure(*cast<Instruction>(each), reached); })) continue;
  }

  ArrayRef<Value*> addresses() const { return addresses_.getArrayRef(); }

  /// The low 32 bits of an integer, or of the offset in an address.
  Value* narrow(Value* value) {
    Type* word = Type::getInt32Ty(value->getContext());
    if (value == &start_ || isa<UndefValue>(value)) return ConstantInt::get(word, 0);
    if (auto* number = dyn_cast<ConstantInt>(value)) return ConstantInt::get(word, number->getValue().zextOrTrunc(32));
    if (Value* known = narrowed_.lookup(value)) return known;
    if (auto* phi = dyn_cast<PHINode>(value); phi && addresses_.contains(phi)) {
      PHINode* merged = PHINode::Create(word, phi->getNumIncomingValues(), "", phi->getIterator());
      narrowed_[value] = merged;
      for (auto [incoming, block] : zip(phi->incoming_values(), phi->blocks()))
        merged->addIncoming(narrow(incoming), block);
      return merged;
    }
    Value* result = compute(value);
    return narrowed_[value] = result;
  }

 private:
  bool is_sure(Instruction& step, const SetVector<Value*>& reached) const {
    if (&step == &start_) return true;
    SmallVector<Value*, 2> bases = bases_of(step);
    size_t sure = count_if(bases, [&](Value* base) { return addresses_.contains(base); });
    if (!isa<BinaryOperator>(step)) return sure == bases.size();
    // `local + (other - local)` is no address of this variable.
    auto is_index = [&](Value* term) {
      return !reached.contains(term) && !isa<LoadInst, Argument>(term) && Operator::getOpcode(term) != Instruction::Sub;
    };
    return sure == 1 && any_of(step.operand_values(), is_index);
  }

  Value* compute(Value* value) {
    auto* step = dyn_cast<Instruction>(value);
    IRBuilder<> builder(value->getContext());  // It must not simplify: some phis still lack their operands.
    builder.SetInsertPoint(step ? *step->getInsertionPointAfterDef()
                                : start_.getFunction()->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    Type* word = builder.getInt32Ty();
    if (isa<ZExtInst, SExtInst>(value)) return builder.CreateIntCast(step->getOperand(0), word, isa<SExtInst>(value));
    auto* number = isa<BinaryOperator>(value) ? dyn_cast<ConstantInt>(step->getOperand(1)) : nullptr;
    bool is_scaled = number && (step->getOpcode() == Instruction::Mul ||
                                (step->getOpcode() == Instruction::Shl && number->getZExtValue() < 32));
    if (!addresses_.contains(value) && !is_scaled) return builder.CreateZExtOrTrunc(value, word);
    if (isa<IntToPtrInst, FreezeInst>(value)) return narrow(step->getOperand(0));
    Value *left = narrow(step->getOperand(step->getNumOperands() - 2)),
          *right = narrow(step->getOperand(step->getNumOperands() - 1));
    if (isa<SelectInst>(value)) return builder.CreateSelect(step->getOperand(0), left, right);
    return builder.CreateBinOp(is_sum(value) ? Instruction::Add : cast<BinaryOperator>(value)->getOpcode(), left,
                               right);
  }

  CallInst& start_;
  SetVector<Value*> addresses_;
  DenseMap<Value*, Value*> narrowed_;
};

struct IndexedAccess {
  ThreadAccess access;
  CallInst* start;
  Value* offset;
  uint32_t variable_bytes;
};

AllocaInst& variable_of(CallInst& start) { return *cast<AllocaInst>(start.getArgOperand(0)); }

void find_accesses(CallInst& start, std::vector<IndexedAccess>& found) {
  if (!variable_of(start).isStaticAlloca()) return;
  auto bytes = uint32_t(*variable_of(start).getAllocationSize(start.getDataLayout()));
  Offsets offsets(start);
  for (Value* address : offsets.addresses()) {
    for (Use& use : address->uses()) {
      std::optional<ThreadAccess> access = ThreadAccess::of(*cast<Instruction>(use.getUser()));
      if (access && access->pointer == &use) found.push_back({*access, &start, offsets.narrow(address), bytes});
    }
  }
}

void guard(const IndexedAccess& indexed) {
  const auto& [access, start, offset, variable_bytes] = indexed;
  IRBuilder<> builder(access.instruction);
  Value* is_far = builder.CreateICmpUGE(builder.CreateAdd(offset, builder.getInt32(kToleratedBytes)),
                                        builder.getInt32(variable_bytes + 2 * kToleratedBytes));
  fault_if(builder, is_far, abi::Violation::LocalOverrun, access.bytes());
  if (access.is_load()) return;
  uint32_t spare = alignTo(variable_bytes, kWidestAccess);
  variable_of(*start).setAllocatedType(ArrayType::get(builder.getInt8Ty(), spare + kWidestAccess));
  variable_of(*start).setOperand(0, builder.getInt32(1));
  Value* kept = builder.CreateBinaryIntrinsic(Intrinsic::umin, offset, builder.getInt32(spare));
  access.redirect(builder.CreateAdd(start, builder.CreateZExt(kept, builder.getInt64Ty())), access.space());
}

void guard_function(Function& function) {
  std::vector<IndexedAccess> accesses;
  for (Instruction* instruction : to_vector(make_pointer_range(instructions(function))))
    if (primitive_of(instruction) == Primitive::LocalAddress) find_accesses(*cast<CallInst>(instruction), accesses);
  if (accesses.empty()) return;
  {
    Evolution evolution(function);
    std::erase_if(accesses, [&](const IndexedAccess& each) {
      int64_t last = each.variable_bytes - each.access.bytes();
      const SCEV* offset = evolution.scalars.getSCEV(each.offset);
      return last >= 0 && evolution.scalars.isKnownPredicateAt(CmpInst::ICMP_ULE, offset,
                                                               evolution.scalars.getConstant(offset->getType(), last),
                                                               each.access.instruction);
    });
  }
  for_each(accesses, guard);
  run_passes(function, "adce");
}

}  // namespace

void guard_local_arrays(Module& module, const Options& options) {
  for (Function& function : make_early_inc_range(module))
    if (options.has_guards() && !function.isDeclaration()) guard_function(function);
}

}  // namespace heddle::compiler
