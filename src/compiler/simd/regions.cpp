// Other gangs run at each suspension, so no value may stay in a register across one:
//
//   i = first + t;  x = in[i];          region 0:   i = first + t;  saved.x = in[i];
//   __syncthreads();
//   out[i] = x;                         region 1:   i = first + t;  out[i] = saved.x;
//
// `i` is a few steps from the gang's arguments, which do not change, so it is computed again. `x` is not, since the
// barrier is there to let others write `in`. A block that two suspensions lead to belongs to both regions.
#include "compiler/simd/regions.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/promote_variables.h"
#include "compiler/run_passes.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;
using Entries = MapVector<BasicBlock*, Suspension>;

/// Regions that may share a block. It only bounds the copying.
constexpr size_t kMostCopies = 4;
/// In instructions. Addresses and indices take far fewer: no kernel of bench/workloads changes at half or twice this.
constexpr size_t kLargestRecomputation = 32;

/// Gives each suspension a block boundary. Each region gets its own copy of the blocks that it reaches, so where too
/// many regions flow together, a yield starts a new one and keeps the copying linear.
Entries cut_blocks(Function& function, size_t most_copies) {
  Entries entries;
  entries[&function.getEntryBlock()] = Suspension::Yield;
  SmallVector<Instruction*> suspensions;
  for (Instruction& instruction : instructions(function))
    if (suspension_of(instruction)) suspensions.push_back(&instruction);
  // From the end, so that each instruction moves once.
  for (Instruction* suspension : reverse(suspensions)) suspension->getParent()->splitBasicBlock(suspension, "resume");
  for (Instruction* suspension : suspensions) {
    entries[suspension->getParent()] = *suspension_of(*suspension);
    suspension->eraseFromParent();
  }
  DenseMap<BasicBlock*, SmallSetVector<BasicBlock*, kMostCopies>> reached_from;
  for (BasicBlock* block : to_vector(ReversePostOrderTraversal<Function*>(&function))) {
    auto sources = reached_from.lookup(block);
    if (sources.size() > most_copies && !isa<ReturnInst>(block->front())) {
      block = block->splitBasicBlock(block->getFirstNonPHIIt(), "rejoin");
      entries[block] = Suspension::Yield;
    }
    if (entries.contains(block)) {
      sources.clear();
      sources.insert(block);
    }
    for (BasicBlock* successor : successors(block)) reached_from[successor].insert_range(sources);
  }
  return entries;
}

BasicBlock* block_of(const Use& use) {
  auto* user = cast<Instruction>(use.getUser());
  return isa<PHINode>(user) ? cast<PHINode>(user)->getIncomingBlock(use) : user->getParent();
}

bool crosses_suspension(Instruction& value, const Entries& entries) {
  SmallSetVector<BasicBlock*, 8> live;
  for (Use& use : value.uses()) live.insert(block_of(use));
  for (size_t next = 0; next < live.size(); next++) {
    if (live[next] == value.getParent()) continue;
    if (entries.contains(live[next])) return true;
    live.insert_range(predecessors(live[next]));
  }
  return false;
}

/// Adds to `steps`, operands first, the instructions that compute `value` from the gang's arguments alone.
bool find_recipe(Value* value, SmallSetVector<Instruction*, 8>& steps, size_t depth = 0) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || steps.contains(instruction)) return true;
  bool is_repeatable = !instruction->mayReadOrWriteMemory() || instruction->hasMetadata(LLVMContext::MD_invariant_load);
  bool is_slow = instruction->getOpcode() == Instruction::FDiv ||
                 (instruction->isIntDivRem() && !isa<Constant>(instruction->getOperand(1)));
  if (isa<PHINode, AllocaInst>(instruction) || !is_repeatable || is_slow ||
      steps.size() + depth > kLargestRecomputation)
    return false;
  for (Value* operand : instruction->operands())
    if (!find_recipe(operand, steps, depth + 1)) return false;
  steps.insert(instruction);
  return true;
}

/// Gives each other block that uses `value` its own, from `make`, just before its first use there.
void replace_distant_uses(Instruction& value, function_ref<Value*(IRBuilder<>&)> make) {
  MapVector<BasicBlock*, SmallVector<Use*>> uses;
  for (Use& use : value.uses())
    if (block_of(use) != value.getParent()) uses[block_of(use)].push_back(&use);
  for (auto& [block, in_block] : uses) {
    Instruction* first = block->getTerminator();
    for (Use* use : in_block)
      if (auto* user = cast<Instruction>(use->getUser()); !isa<PHINode>(user) && user->comesBefore(first)) first = user;
    IRBuilder<> builder(first);
    Value* local = make(builder);
    for (Use* use : in_block) use->set(local);
  }
}

void recompute(Instruction& value, ArrayRef<Instruction*> steps) {
  replace_distant_uses(value, [&](IRBuilder<>& builder) {
    DenseMap<Value*, Value*> copies;
    for (Instruction* step : steps) {
      Instruction* copy = builder.Insert(step->clone());
      for (Use& operand : copy->operands()) operand.set(copies.lookup_or(operand, operand.get()));
      copies[step] = copy;
    }
    return copies[&value];
  });
}

/// A predicate is saved as a mask.
Type* saved_type(const Value& value) {
  Type* type = value.getType();
  bool is_predicate = type->isVectorTy() && type->isIntOrIntVectorTy(1);
  return is_predicate ? Type::getIntNTy(value.getContext(), type->getPrimitiveSizeInBits()) : type;
}

void save(Instruction& value, Value* saved, uint64_t offset, Align alignment) {
  auto slot = [&](IRBuilder<>& builder) {
    return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), saved, offset);
  };
  replace_distant_uses(value, [&](IRBuilder<>& builder) {
    Value* loaded = tag(builder.CreateAlignedLoad(saved_type(value), slot(builder), alignment), Memory::Saved);
    return builder.CreateBitCast(loaded, value.getType());
  });
  IRBuilder<> builder(value.getParent(), *value.getInsertionPointAfterDef());
  Value* stored = builder.CreateBitCast(&value, saved_type(value));
  tag(builder.CreateAlignedStore(stored, slot(builder), alignment), Memory::Saved);
}

uint64_t carry_values(Gang& gang, const Entries& entries) {
  SmallVector<Instruction*> crossing, to_save;
  for (Instruction& instruction : instructions(gang.function))
    if (!isa<AllocaInst>(instruction) && crosses_suspension(instruction, entries)) crossing.push_back(&instruction);
  for (Instruction* value : crossing) {
    SmallSetVector<Instruction*, 8> steps;
    find_recipe(value, steps) ? recompute(*value, steps.getArrayRef()) : to_save.push_back(value);
  }

  auto bytes = [&](Instruction* value) {
    return bit_ceil<uint64_t>(value->getDataLayout().getTypeStoreSize(saved_type(*value)));
  };
  auto alignment = [&](Instruction* value) { return Align(std::min<uint64_t>(bytes(value), 64)); };
  sort(to_save, [&](Instruction* a, Instruction* b) { return bytes(a) > bytes(b); });
  uint64_t size = 0;
  for (Instruction* value : to_save) {
    save(*value, gang.argument(GangArgument::Saved), size, alignment(value));
    size += bytes(value);
  }
  return to_save.empty() ? 0 : alignTo(size, alignment(to_save[0]));
}

}  // namespace

Regions split_into_regions(Gang& gang, bool may_copy) {
  // These variables outlive a gang, so they must stay in memory for now.
  SmallVector<AllocaInst*> lasting;
  for (const DeferredUpdate& update : gang.deferred) lasting.append({update.addresses, update.operands});
  for (const Stream& stream : gang.streams) lasting.push_back(stream.end);
  SmallVector<Instruction*> pins;
  IRBuilder<> builder(gang.function->getEntryBlock().getTerminator());
  for (AllocaInst* variable : lasting)
    pins.push_back(builder.CreateLoad(builder.getInt8Ty(), variable, /*isVolatile=*/true));
  promote_variables_if_large(*gang.function);
  // Nothing here merges computations, which would make values live longer. LCSSA moves a save out of its loop.
  run_passes(*gang.function, "mem2reg,instsimplify,adce,lcssa");
  for (Instruction* pin : pins) pin->eraseFromParent();

  Entries entries = cut_blocks(*gang.function, may_copy ? kMostCopies : 1);
  Regions result;
  if (entries.size() > 1) result.saved_bytes = carry_values(gang, entries);
  for (auto [entry, why] : entries) {
    SetVector<BasicBlock*> blocks;
    blocks.insert(entry);
    for (size_t next = 0; next < blocks.size(); next++)
      for (BasicBlock* successor : successors(blocks[next]))
        if (!entries.contains(successor)) blocks.insert(successor);
    result.regions.push_back({why, to_vector(blocks)});
  }
  return result;
}

}  // namespace heddle::compiler::simd
