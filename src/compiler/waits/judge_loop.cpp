// A loop waits if the decision to leave it depends on a *watch*: a read that another thread, or time, can change from
// one trip to the next. That is a volatile or atomic read at an address that need not move, or a clock.
//
// The decision is followed backwards within the loop: through operands; from a phi to the branches that choose its
// value; from a block to the branches that decide whether it runs; and from a load to the loop's stores, since one
// thread often watches a flag and tells its block through shared memory. Two kinds of loop depend on a watch and yet
// end alone, and are recognised first: the retry of a compare-and-swap, and a counted loop with work to do.
//
// Only the first of those is a proof, and an address that moves may come round again. So a loop that does not seem to
// wait is looked at once more, in doubt, with every read that could be a watch taken for one.
#include "compiler/waits/judge_loop.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include "abi/kernel_abi.h"
#include "compiler/memory_operands.h"
#include "compiler/waits/releases.h"

namespace heddle::compiler {
namespace {

using llvm::BasicBlock;
using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using llvm::Value;
namespace pattern = llvm::PatternMatch;

/// A counted loop with more instructions than this is taken to be working, not to be a wait with a time limit.
/// Not measured. A wait that is longer is still found in doubt.
constexpr size_t kLargestWait = 64;

bool is_clock(const Instruction& instruction) {
  return is_service(instruction, {abi::Service::Clock, abi::Service::GlobalTimer});
}

bool is_mutable_load(Instruction& instruction) {
  return isa<llvm::LoadInst>(instruction) && !instruction.hasMetadata(llvm::LLVMContext::MD_invariant_load) &&
         space_of(instruction) != Space::Parameter && space_of(instruction) != Space::Constant;
}

bool is_synchronising_read(Instruction& instruction) {
  return is_synchronising(instruction) && !isa<llvm::StoreInst>(instruction);
}

Value* without_bit_casts(Value* value) {
  while (auto* cast = dyn_cast<llvm::BitCastInst>(value)) value = cast->getOperand(0);
  return value;
}

class LoopStudy {
 public:
  LoopStudy(const llvm::Cycle& loop, ControlFlow& flow, const Functions& watching)
      : loop_(loop), flow_(flow), watching_(watching) {
    for (BasicBlock* block : loop.blocks())
      for (Instruction& instruction : *block) {
        body_.push_back(&instruction);
        if (pointer_of(instruction) && !isa<llvm::LoadInst>(instruction)) writes_.push_back(&instruction);
      }
  }

  Waiting judge() {
    if (any([](Instruction& each) { return is_service(each, {abi::Service::Sleep}); })) return Waiting::Likely;
    // Programs poll with plain loads too, if a fence or inline assembly keeps the load in the loop.
    bool stateless = writes_.empty() && loop_.getHeader()->phis().empty();
    plain_loads_watch_ = stateless || any([](Instruction& each) { return isa<llvm::FenceInst>(each); });
    if (!any([&](Instruction& each) { return may_watch(each) || reads_one_place(each); })) return Waiting::Never;

    find_moving_values();
    // A loop that counts, or has a barrier, is not waiting on a plain load.
    fixed_loads_watch_ =
        !any([&](Instruction& each) { return is_counting_exit(each) || primitive_of(&each) == Primitive::Barrier; });
    if (!fixed_loads_watch_ && !any([&](Instruction& each) { return may_watch(each); })) return Waiting::Never;
    if (waits()) return Waiting::Likely;
    in_doubt_ = true;
    return waits() ? Waiting::Perhaps : Waiting::Never;
  }

 private:
  bool waits() {
    llvm::SmallVector<BasicBlock*> exiting;
    loop_.getExitingBlocks(exiting);
    llvm::SmallVector<Value*> decisions;
    for (BasicBlock* block : exiting) {
      decisions.push_back(block->getTerminator());
      auto* branch = dyn_cast<llvm::BranchInst>(block->getTerminator());
      if (branch && runs_on_every_trip(block) &&
          ends_alone(branch->getCondition(), loop_.contains(branch->getSuccessor(0))))
        return false;
    }
    return exiting.empty() || depends_on_watch(decisions);
  }

  template <class Predicate>
  bool any(Predicate holds) const {
    return llvm::any_of(body_, [&](Instruction* instruction) { return holds(*instruction); });
  }

  Instruction* inside(Value* value) const {
    auto* instruction = dyn_cast<Instruction>(value);
    return instruction && loop_.contains(instruction->getParent()) ? instruction : nullptr;
  }

  bool runs_on_every_trip(const BasicBlock* block) const {
    return llvm::all_of(llvm::predecessors(loop_.getHeader()),
                        [&](BasicBlock* latch) { return !loop_.contains(latch) || flow_.dominates(block, latch); });
  }

  bool may_watch(Instruction& instruction) const {
    auto* call = dyn_cast<llvm::CallInst>(&instruction);
    return is_synchronising_read(instruction) || (plain_loads_watch_ && is_mutable_load(instruction)) ||
           (call && (is_clock(instruction) || watching_.contains(call->getCalledFunction())));
  }

  bool is_fixed(Value* value) const {
    Instruction* instruction = inside(value);
    return !instruction ||
           (isa<llvm::BinaryOperator, llvm::CastInst>(instruction) && !inside(instruction->getOperand(0)) &&
            !inside(instruction->getOperand(instruction->getNumOperands() - 1)));
  }

  bool reads_one_place(Instruction& instruction) const {
    return is_mutable_load(instruction) && space_of(instruction) != Space::Local && is_fixed(address_of(instruction));
  }

  bool is_counting_exit(Instruction& instruction) const {
    auto* branch = dyn_cast<llvm::BranchInst>(&instruction);
    return branch && branch->isConditional() && moving_.contains(branch->getCondition()) &&
           !(loop_.contains(branch->getSuccessor(0)) && loop_.contains(branch->getSuccessor(1)));
  }

  bool is_watch(Instruction& instruction) const {
    if (!may_watch(instruction))
      return fixed_loads_watch_ && reads_one_place(instruction) && may_be_a_flag(instruction, loop_, in_doubt_);
    if (in_doubt_ || isa<llvm::CallInst>(instruction)) return true;
    if (!moving_.contains(address_of(instruction))) return !takes_ticket(instruction);
    return goes_round_for_release(instruction, loop_);
  }

  /// A fetch-add that the loop does not undo, as it would a semaphore's, and that is no lock, gives a new value
  /// each time.
  bool takes_ticket(Instruction& instruction) const {
    using Update = llvm::AtomicRMWInst;
    auto* update = dyn_cast<Update>(&instruction);
    if (!update || pattern::match(update->getValOperand(), pattern::m_Zero())) return false;
    return llvm::is_contained({Update::Add, Update::Sub, Update::UIncWrap, Update::UDecWrap}, update->getOperation()) &&
           llvm::none_of(
               writes_,
               [&](Instruction* other) { return other != update && address_of(*other) == address_of(*update); }) &&
           !is_lock_by_addition(*update, loop_);
  }

  /// The values that `value` is always one of, looking through the loop's phis and selects.
  llvm::SmallVector<Value*> origins(Value* value, const Value* stop = nullptr) const {
    llvm::SmallSetVector<Value*, 8> seen;
    llvm::SmallVector<Value*> found;
    seen.insert(without_bit_casts(value));
    for (size_t i = 0; i < seen.size(); ++i) {
      Instruction* instruction = seen[i] == stop ? nullptr : inside(seen[i]);
      if (auto* phi = llvm::dyn_cast_or_null<llvm::PHINode>(instruction)) {
        for (Value* incoming : values_from_loop(*phi)) seen.insert(without_bit_casts(incoming));
      } else if (auto* select = llvm::dyn_cast_or_null<llvm::SelectInst>(instruction)) {
        seen.insert(without_bit_casts(select->getTrueValue()));
        seen.insert(without_bit_casts(select->getFalseValue()));
      } else {
        found.push_back(seen[i]);
      }
    }
    return found;
  }

  llvm::SmallSetVector<Value*, 4> values_from_loop(llvm::PHINode& phi) const {
    llvm::SmallSetVector<Value*, 4> values;
    for (llvm::Use& incoming : phi.incoming_values())
      if (loop_.contains(phi.getIncomingBlock(incoming))) values.insert(incoming);
    return values;
  }

  /// The constants that a trip may have added to `phi` to make `value`. Any other change counts as none of them.
  llvm::ConstantRange steps_to(Value* value, const llvm::PHINode& phi, unsigned depth = 0) const {
    using namespace pattern;
    constexpr unsigned kDeepest = 6;
    unsigned bits = phi.getType()->getIntegerBitWidth();
    if (value == &phi) return llvm::APInt::getZero(bits);
    auto steps = llvm::ConstantRange::getEmpty(bits);
    Instruction* instruction = inside(value);
    if (!instruction || depth == kDeepest) return steps;
    auto of = [&](unsigned operand) { return steps_to(instruction->getOperand(operand), phi, depth + 1); };
    auto added = [&](unsigned operand) {
      const llvm::APInt* constant = nullptr;
      Value* term = instruction->getOperand(operand);
      if (match(term, m_APInt(constant))) return llvm::ConstantRange(*constant);
      bool is_flag =
          inside(term) && (match(term, m_ZExtOrSExt(m_Cmp())) || match(term, m_c_Select(m_Zero(), m_Value())));
      return is_flag ? llvm::ConstantRange(llvm::APInt::getAllOnes(bits), llvm::APInt(bits, 2)) : steps;
    };
    if (instruction->getOpcode() == Instruction::Add) return of(0).add(added(1)).unionWith(of(1).add(added(0)));
    if (instruction->getOpcode() == Instruction::Sub) return of(0).sub(added(1));
    if (isa<llvm::SelectInst>(value)) return of(1).unionWith(of(2));
    if (isa<llvm::PHINode>(value) && instruction->getParent() != loop_.getHeader())
      for (unsigned index = 0; index < instruction->getNumOperands(); index++) steps = steps.unionWith(of(index));
    return steps;
  }

  /// Whether every trip gives `phi` a newly computed value. `i += ready` may not, nor `if (!ready) i--;  i++`.
  bool always_changes(llvm::PHINode& phi) const {
    unsigned bits = phi.getType()->isIntegerTy() ? phi.getType()->getIntegerBitWidth() : 0;
    return llvm::all_of(values_from_loop(phi), [&](Value* next) {
      return (bits < 8 || !steps_to(next, phi).contains(llvm::APInt::getZero(bits))) &&
             llvm::all_of(origins(next, &phi), [&](Value* origin) { return origin != &phi && inside(origin); });
    });
  }

  void find_moving_values() {
    for (llvm::PHINode& phi : loop_.getHeader()->phis())
      if (always_changes(phi)) moving_.insert(&phi);
    for (Instruction* write : writes_)
      if (takes_ticket(*write)) moving_.insert(write);
    for (size_t i = 0; i < moving_.size(); ++i)
      for (llvm::User* user : moving_[i]->users()) {
        Instruction* instruction = inside(user);
        if (!instruction || (isa<llvm::PHINode>(user) && instruction->getParent() == loop_.getHeader())) continue;
        if (!pointer_of(*instruction) || pointer_of(*instruction) == moving_[i]) moving_.insert(user);
      }
  }

  /// Whether `condition`, which must equal `stay` for the loop to go on, cannot do so for ever in a lone thread.
  bool ends_alone(Value* condition, bool stay) {
    using namespace pattern;
    Value *a = nullptr, *b = nullptr;
    if (match(condition, m_Not(m_Value(a)))) return ends_alone(a, !stay);
    if (stay ? match(condition, m_LogicalAnd(m_Value(a), m_Value(b)))
             : match(condition, m_LogicalOr(m_Value(a), m_Value(b))))
      return ends_alone(a, stay) || ends_alone(b, stay);
    return is_failed_retry(condition, stay) ||
           (!in_doubt_ && moving_.contains(condition) && !has_endless_bound(condition) && works() &&
            !depends_on_watch(condition));
  }

  /// No thread counts past 32 bits in earnest.
  static bool has_endless_bound(Value* condition) {
    using namespace pattern;
    const llvm::APInt* bound = nullptr;
    return match(condition, m_ICmp(m_Value(), m_APInt(bound))) && !bound->isSignedIntN(33);
  }

  bool works() const {
    return body_.size() > kLargestWait ||
           any([&](Instruction& each) { return pointer_of(each) && moving_.contains(address_of(each)); });
  }

  static llvm::AtomicCmpXchgInst* swap_behind(Value* value, unsigned field) {
    auto* part = dyn_cast<llvm::ExtractValueInst>(without_bit_casts(value));
    return part && part->getIndices()[0] == field ? dyn_cast<llvm::AtomicCmpXchgInst>(part->getAggregateOperand())
                                                  : nullptr;
  }

  /// Whether `condition == stay` means that a swap failed which expected just what was last seen at its address.
  bool is_failed_retry(Value* condition, bool stay) const {
    llvm::AtomicCmpXchgInst* swap = stay ? nullptr : swap_behind(condition, 1);
    if (auto* test = dyn_cast<llvm::CmpInst>(condition); test && test->isEquality(test->getPredicate())) {
      using Compare = llvm::CmpInst;
      bool unequal = llvm::is_contained({Compare::ICMP_NE, Compare::FCMP_UNE, Compare::FCMP_ONE}, test->getPredicate());
      for (unsigned side = 0; side < 2 && unequal == stay; ++side) {
        llvm::AtomicCmpXchgInst* found = swap_behind(test->getOperand(side), 0);
        if (found && same_bits(found->getCompareOperand(), test->getOperand(1 - side))) swap = found;
      }
    }
    if (!swap || !inside(swap)) return false;
    return llvm::all_of(origins(swap->getCompareOperand()), [&](Value* expected) {
      auto* load = llvm::dyn_cast_or_null<llvm::LoadInst>(inside(expected));
      return swap_behind(expected, 0) == swap || (load && address_of(*load) == address_of(*swap));
    });
  }

  bool same_bits(Value* a, Value* b) const { return origins(a) == origins(b); }

  bool depends_on_watch(llvm::ArrayRef<Value*> roots) {
    llvm::SetVector<Instruction*> slice;
    llvm::SmallDenseSet<Space, 4> spaces_read;
    auto add = [&](Value* value) {
      if (Instruction* instruction = inside(value)) slice.insert(instruction);
    };
    llvm::for_each(roots, add);
    for (size_t i = 0; i < slice.size(); ++i) {
      Instruction& instruction = *slice[i];
      if (is_watch(instruction)) return true;
      if (auto* phi = dyn_cast<llvm::PHINode>(&instruction); phi && values_from_loop(*phi).size() > 1)
        for (BasicBlock* source : phi->blocks()) add(source->getTerminator());
      if (instruction.isTerminator() || isa<llvm::StoreInst>(instruction))
        llvm::for_each(flow_.deciders(instruction.getParent()), add);
      if (is_mutable_load(instruction) && !moving_.contains(address_of(instruction)) &&
          spaces_read.insert(space_of(instruction)).second)
        for (Instruction* other : body_)
          if (may_store_to(*other, space_of(instruction))) add(other);
      llvm::for_each(instruction.operand_values(), add);
    }
    return false;
  }

  bool may_store_to(Instruction& instruction, Space space) const {
    if (auto* call = dyn_cast<llvm::CallInst>(&instruction)) return watching_.contains(call->getCalledFunction());
    return isa<llvm::StoreInst>(instruction) &&
           (space == Space::Generic || llvm::is_contained({space, Space::Generic}, space_of(instruction)));
  }

  const llvm::Cycle& loop_;
  ControlFlow& flow_;
  const Functions& watching_;
  std::vector<Instruction*> body_;
  std::vector<Instruction*> writes_;
  bool plain_loads_watch_ = false;
  bool fixed_loads_watch_ = false;
  bool in_doubt_ = false;
  llvm::SetVector<Value*> moving_;  ///< Values that are computed from one that changes on every trip.
};

}  // namespace

Functions find_watching_functions(llvm::Module& module) {
  llvm::SetVector<llvm::Function*> found;
  for (llvm::Function& function : module)
    for (Instruction& instruction : llvm::instructions(function))
      if (is_synchronising_read(instruction) || is_clock(instruction)) found.insert(&function);
  for (size_t i = 0; i < found.size(); ++i)
    for (llvm::User* call : found[i]->users()) found.insert(llvm::cast<Instruction>(call)->getFunction());
  return {found.begin(), found.end()};
}

Waiting judge_loop(const llvm::Cycle& loop, ControlFlow& flow, const Functions& watching) {
  return LoopStudy(loop, flow, watching).judge();
}

}  // namespace heddle::compiler
