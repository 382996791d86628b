// Most of an address cannot make it misaligned: an index is scaled by the size of its element. What is left is its
// *residue*, usually just a pointer that the kernel was given. So a test costs a gang one scalar instruction, and
// accesses with the same residue share one. A test moves up to the earliest block from which its access is sure to run.
//
//   for (k = 0; k < n; k++)                if (n > 0) fault_if((a | b) & 3);
//     sum += a[i * n + k] * b[k];    =>    for (k = 0; k < n; k++) sum += a[i * n + k] * b[k];
//
// It cannot go further, to the launch: programs test a pointer's alignment themselves, and pick a path by it.
#include "compiler/guards/guard_alignment.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <map>

#include "compiler/guards/fault_handler.h"
#include "compiler/guards/residues.h"
#include "compiler/simd/thread_access.h"
#include "compiler/warp_function.h"

namespace heddle::compiler {
namespace {

using namespace llvm;
using simd::ThreadAccess;

/// In blocks. It only keeps the search linear in the kernel's size.
constexpr size_t kFarthestMove = 128;

/// Gives the alignment that `access` had, and leaves it no more than its size.
Align take_alignment(const ThreadAccess& access) {
  auto take = [&](auto* instruction) {
    Align demanded = instruction->getAlign();
    instruction->setAlignment(std::min(demanded, Align(std::max<int64_t>(access.bytes(), 1))));
    if (demanded > instruction->getAlign()) {
      Constant* bytes = ConstantInt::get(Type::getInt32Ty(instruction->getContext()), demanded.value());
      instruction->setMetadata(simd::kVectorMetadata, MDNode::get(bytes->getContext(), ConstantAsMetadata::get(bytes)));
    }
    return demanded;
  };
  if (access.is_load()) return take(cast<LoadInst>(access.instruction));
  if (access.is_store()) return take(cast<StoreInst>(access.instruction));
  if (auto* update = dyn_cast<AtomicRMWInst>(access.instruction)) return take(update);
  return take(cast<AtomicCmpXchgInst>(access.instruction));
}

/// Whether it may print or end the kernel, so that a fault must not come before it.
bool must_come_first(const Instruction& instruction) {
  if (std::optional<Primitive> primitive = primitive_of(&instruction)) return primitive == Primitive::Service;
  return isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction) && !is_warp_call(&instruction);
}

class AlignmentTests {
 public:
  explicit AlignmentTests(Function& function) : dominators_(function), loops_(dominators_), residues_(dominators_) {
    for (Instruction& instruction : instructions(function))
      if (must_come_first(instruction)) last_obstacle_[instruction.getParent()] = &instruction;
  }

  /// Accesses must come after those that dominate them. `floor` is the latest instruction before this one in its block
  /// that must come first, or null.
  void add(const ThreadAccess& access, Align alignment, Instruction* floor) {
    Residue residue = residues_.of(access.pointer->get(), Log2(alignment));
    BasicBlock* block = access.instruction->getParent();
    if (residue.is_zero() || any_of(tested_[residue], [&](auto* other) { return dominators_.dominates(other, block); }))
      return;
    if (BasicBlock* earlier = floor ? block : hoisted(residue, block); earlier != block) {
      block = earlier;
      floor = last_obstacle_.lookup(block);
    }
    for (unsigned bits = 1; bits <= residue.bits; ++bits) tested_[Residue{bits}.plus(residue)].push_back(block);

    for (auto [term, multiple] : residue.terms) {
      auto* definition = dyn_cast<Instruction>(residues_.value_of(term));
      if (definition && definition->getParent() == block && (!floor || floor->comesBefore(definition)))
        floor = definition;
    }
    Instruction* place = &*(floor && !isa<PHINode>(floor) ? ++floor->getIterator() : block->getFirstInsertionPt());
    tests_[{end_of_arithmetic(place), residue.bits}].push_back(residue);
  }

  void emit() {
    for (auto& [key, residues] : tests_) {
      auto [place, bits] = key;
      IRBuilder<> builder(place);
      Value* any = nullptr;
      for (const Residue& residue : residues) {
        Value* low_bits = residues_.emit(builder, residue);
        any = any ? builder.CreateOr(any, low_bits) : low_bits;
      }
      fault_if(builder, builder.CreateIsNotNull(builder.CreateAnd(any, (1U << bits) - 1)),
               abi::Violation::MisalignedAddress, 1U << bits);
    }
  }

 private:
  /// Tests that wait for the next access can be joined into one.
  static Instruction* end_of_arithmetic(Instruction* place) {
    auto is_parameter = [](Instruction& instruction) {
      std::optional<ThreadAccess> access = ThreadAccess::of(instruction);
      return access && access->space() == Space::Parameter;
    };
    while (!place->isTerminator() && (!place->mayReadOrWriteMemory() || is_parameter(*place)))
      place = place->getNextNode();
    return place;
  }

  /// The earliest of the least nested blocks that lead to `block` on every path, with the same terms.
  BasicBlock* hoisted(const Residue& residue, BasicBlock* block) const {
    SmallPtrSet<BasicBlock*, 4> definitions;
    for (auto [term, multiple] : residue.terms)
      if (auto* definition = dyn_cast<Instruction>(residues_.value_of(term)))
        definitions.insert(definition->getParent());
    SmallSetVector<BasicBlock*, 16> between;
    size_t next = 0;
    BasicBlock* best = block;
    for (DomTreeNode* node = dominators_[block]; !definitions.contains(node->getBlock()) && node->getIDom();) {
      node = node->getIDom();
      for (between.insert_range(successors(node->getBlock())); next < between.size(); ++next) {
        BasicBlock* passed = between[next];
        if (passed == block) continue;
        if (succ_empty(passed) || definitions.contains(passed) || last_obstacle_.contains(passed) ||
            next > kFarthestMove)
          return best;
        between.insert_range(successors(passed));
      }
      if (Loop* loop = loops_.getLoopFor(node->getBlock()); !loop || loop->contains(best)) best = node->getBlock();
    }
    return best;
  }

  DominatorTree dominators_;
  LoopInfo loops_;
  Residues residues_;
  DenseMap<BasicBlock*, Instruction*> last_obstacle_;
  std::map<Residue, SmallVector<BasicBlock*, 2>> tested_;
  MapVector<std::pair<Instruction*, unsigned>, std::vector<Residue>> tests_;
};

void guard_function(Function& function, function_ref<bool(Space)> is_guarded) {
  AlignmentTests tests(function);
  for (BasicBlock* block : ReversePostOrderTraversal(&function)) {
    Instruction* floor = nullptr;
    for (Instruction& instruction : *block) {
      if (must_come_first(instruction)) floor = &instruction;
      std::optional<ThreadAccess> access = ThreadAccess::of(instruction);
      if (!access || access->pointer->get()->getType()->getPointerAddressSpace() == 0) continue;
      if (Align alignment = take_alignment(*access); is_guarded(access->space())) tests.add(*access, alignment, floor);
    }
  }
  tests.emit();
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* condition =
        primitive_of(&instruction) == Primitive::FaultIf ? dyn_cast<Constant>(instruction.getOperand(0)) : nullptr;
    if (condition && condition->isNullValue()) instruction.eraseFromParent();
  }
}

bool has_events(Function& function) {
  return any_of(instructions(function), [](Instruction& each) { return primitive_of(&each) == Primitive::Event; });
}

}  // namespace

void guard_alignment(Module& module, const Options& options) {
  bool is_checked = !options.profile && any_of(module, has_events);
  auto is_guarded = [&](Space space) {
    return options.has_guards() && space != Space::Parameter && (!is_checked || space == Space::Local);
  };
  for (Function& function : make_early_inc_range(module))
    if (!function.isDeclaration()) guard_function(function, is_guarded);
}

}  // namespace heddle::compiler
