// Control flow. Each block that lanes can wait at has a variable for its mask, and each phi has variables for its
// value. Taking an edge writes them: plainly if no lanes can be waiting at the target yet, else merged with what is
// there. LLVM turns the variables into registers afterwards. Other values need no variables, since the plan's
// branches keep every dominance that a use relies on.
#include "compiler/simd/widen.h"

#include <llvm/IR/Module.h>

#include "compiler/simd/access_groups.h"
#include "compiler/simd/conditions.h"
#include "compiler/simd/records.h"
#include "compiler/simd/warp_functions.h"
#include "compiler/simd/widen_accesses.h"
#include "compiler/simd/widen_atomics.h"
#include "compiler/simd/widen_calls.h"
#include "compiler/simd/widen_cooperation.h"
#include "compiler/simd/widen_primitives.h"
#include "compiler/warp_function.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

class Widener {
 public:
  Widener(const Plan& plan, const Frame& frame, const Traversal& traversal, Gang& gang, Isa isa)
      : plan_(plan), order_(plan.order), values_(plan, frame, traversal, gang, isa), b_(values_.b) {}

  void run() {
    for (unsigned position = 0; position < order_.end(); position++) declare(position);
    blocks_.push_back({b_.new_block("end")});
    blocks_[0].mask = values_.gang.is_callee ? enter_callee(values_) : existing_lanes(values_);
    b_.CreateBr(blocks_[0].start);
    for (unsigned position = 0; position < order_.end(); position++) {
      enter(position);
      widen_instructions(*order_.block(position));
      leave(position);
    }
    b_.SetInsertPoint(blocks_.back().start);
    if (values_.gang.is_callee) return leave_callee(values_);
    leave_barriers(values_);
    b_.CreateRetVoid();
  }

 private:
  struct Block {
    BasicBlock* start;
    AllocaInst* mask_variable = nullptr;
    Value* mask = nullptr;
    bool is_seldom_partial = true;  ///< Only tests for the edges of the data keep lanes from it.
  };

  Value* read(AllocaInst* variable) { return b_.CreateLoad(variable->getAllocatedType(), variable); }
  void clear(AllocaInst* variable) { b_.CreateStore(Constant::getNullValue(variable->getAllocatedType()), variable); }

  void declare(unsigned position) {
    BasicBlock* block = order_.block(position);
    bool has_own_mask = position != 0 && plan_.at(position).mask_source == position;
    blocks_.push_back({b_.new_block(block->getName()), has_own_mask ? b_.variable(b_.mask_type()) : nullptr});
    for (PHINode& phi : block->phis()) {
      LanePattern pattern = plan_.pattern(&phi);
      Type* type = phi.getType();
      if (pattern.is_varying()) type = type->isIntegerTy(1) ? static_cast<Type*>(b_.mask_type()) : b_.vector_type(type);
      for (unsigned i = 0; i < (pattern.kind == LanePattern::Affine ? values_.layout.segments() : 1); i++)
        phi_variables_[&phi].push_back(b_.variable(type));
      if (pattern.is_guarded())
        phi_variables_[&phi].append({b_.variable(b_.getInt1Ty()), b_.variable(b_.vector_type(type))});
    }
  }

  void enter(unsigned position) {
    const BlockPlan& plan = plan_.at(position);
    Block& block = blocks_[position];
    b_.SetInsertPoint(block.start);
    values_.mask = block.mask = block.mask_variable ? read(block.mask_variable) : blocks_[plan.mask_source].mask;
    if (plan.skippable) {
      BranchInst* skip = branch(b_.CreateIsNull(values_.mask), [&] { go_to_first(plan.waiting); }, [] {});
      if (std::optional<bool> is_entered = is_usually_entered(*order_.block(position))) b_.expect(skip, !*is_entered);
    }
    for (PHINode& phi : order_.block(position)->phis()) {
      Values parts;
      for (AllocaInst* variable : phi_variables_[&phi]) parts.push_back(read(variable));
      if (plan_.pattern(&phi).is_guarded())
        values_.define_counter(phi, Values(parts.begin(), parts.end() - 2), parts.end()[-2], parts.back());
      else if (!plan_.pattern(&phi).is_varying())
        values_.define_bases(phi, parts);
      else
        values_.define_vector(phi, phi.getType()->isIntegerTy(1) ? b_.to_predicate(parts[0]) : parts[0]);
    }
  }

  std::optional<bool> is_usually_entered(BasicBlock& block) const {
    BasicBlock* before = block.getSinglePredecessor();
    auto* end = before ? cast<BranchInst>(before->getTerminator()) : nullptr;
    std::optional<bool> answer = end && end->isConditional() ? usual_answer(plan_, end->getCondition()) : std::nullopt;
    return answer ? std::optional(end->getSuccessor(*answer ? 0 : 1) == &block) : std::nullopt;
  }

  /// A group is loaded with its first field, and stored with its last.
  void widen_field(const ThreadAccess& access) {
    bool is_first = !later_fields_.contains(access.instruction);
    if (is_first) {
      group_ = find_group(plan_, b_.target, access, later_fields_);
      for (const ThreadAccess& field : group_.fields) later_fields_.insert(field.instruction);
    }
    later_fields_.erase(access.instruction);
    if (access.is_load() ? !is_first : !later_fields_.empty()) return;
    if (group_.cover) return widen_in_pieces(values_, group_.fields, *group_.cover);
    group_.fields.size() > 1 ? widen_record(values_, group_.fields) : widen_access(values_, access);
  }

  /// A record is updated with its last field.
  void widen_update_field(const ThreadAccess& access) {
    if (!later_fields_.contains(access.instruction)) {
      group_ = find_update_group(plan_, access);
      for (const ThreadAccess& field : group_.fields) later_fields_.insert(field.instruction);
    }
    later_fields_.erase(access.instruction);
    if (later_fields_.empty()) widen_updates(values_, group_.fields);
  }

  void widen_instructions(BasicBlock& block) {
    for (Instruction& instruction : block) {
      if (isa<PHINode, IntToPtrInst>(instruction) || instruction.isTerminator()) continue;
      if (auto access = ThreadAccess::of(instruction)) {
        access->is_update() ? widen_update_field(*access) : widen_field(*access);
      } else if (auto primitive = primitive_of(&instruction)) {
        widen_primitive(values_, cast<CallInst>(instruction), *primitive);
      } else if (is_warp_call(&instruction)) {
        widen_warp_call(values_, cast<CallInst>(instruction));
      } else if (is_thread_call(&instruction)) {
        widen_thread_call(values_, cast<CallInst>(instruction));
      } else if (isa<ExtractValueInst>(instruction)) {
        if (is_warp_or_thread_call(instruction.getOperand(0))) continue;
        values_.define_vector(instruction, values_.vector(instruction.getOperand(0)));
      } else if (isa<FenceInst>(instruction)) {
        b_.Insert(instruction.clone());
      } else {
        values_.widen_arithmetic(instruction);
      }
    }
  }

  /// Leaves the builder at the end of the second arm.
  BranchInst* branch(Value* condition, function_ref<void()> if_true, function_ref<void()> if_false) {
    BasicBlock *first = b_.new_block(), *second = b_.new_block();
    BranchInst* fork = b_.CreateCondBr(condition, first, second);
    b_.SetInsertPoint(first);
    if_true();
    b_.SetInsertPoint(second);
    if_false();
    return fork;
  }

  /// Sends `lanes` from the block at `position` to `to`, and adds that to `waiting` unless it is a loop's header.
  void send(unsigned position, BasicBlock* to, Value* lanes, Positions& waiting) {
    unsigned target = order_.position(to);
    if (target == order_.end()) return;
    auto assign = [&](bool joins_others) {
      assign_variables(position, to, lanes, joins_others);
      return Values{};
    };
    bool joins_others = is_contained(waiting, target);
    auto* end = cast<BranchInst>(order_.block(position)->getTerminator());
    bool is_steady = blocks_[plan_.at(position).mask_source].is_seldom_partial &&
                     (!plan_.at(position).diverges || is_edge_test(plan_, end->getCondition()));
    blocks_[target].is_seldom_partial &= is_steady;
    // Without mask registers, a merge costs more than a test that skips it.
    if (joins_others && is_steady && b_.target != Isa::Avx512 && !to->phis().empty())
      b_.choose(b_.is_full(lanes), [&] { return assign(false); }, [&] { return assign(true); });
    else
      assign(joins_others);
    if (target > position) waiting = with(waiting, target);
  }

  void assign_variables(unsigned position, BasicBlock* to, Value* lanes, bool joins_others) {
    if (AllocaInst* variable = blocks_[order_.position(to)].mask_variable)
      b_.CreateStore(joins_others ? b_.CreateOr(read(variable), lanes) : lanes, variable);
    for (PHINode& phi : to->phis()) {
      Value* incoming = phi.getIncomingValueForBlock(order_.block(position));
      if (plan_.pattern(&phi).is_guarded()) {
        assign_counter(phi, incoming, lanes, /*is_first=*/order_.position(to) > position);
        continue;
      }
      for (auto [segment, variable] : enumerate(phi_variables_[&phi])) {
        Value* value = nullptr;
        if (!plan_.pattern(&phi).is_varying()) {
          value = values_.base(incoming, segment);
        } else if (phi.getType()->isIntegerTy(1)) {
          value = lanes_where(values_, incoming);
          if (joins_others)
            value = b_.CreateOr(b_.CreateAnd(value, lanes), b_.CreateAnd(read(variable), b_.CreateNot(lanes)));
        } else {
          value = values_.vector(incoming);
          if (joins_others) value = b_.blend(lanes, value, read(variable));
        }
        b_.CreateStore(value, variable);
      }
    }
  }

  /// The variables of a guarded counter are its bases, its guard and its vector, which counts only if the guard fails.
  /// After a trip on which it has failed, the lanes may be in step again, from other bases.
  void assign_counter(PHINode& phi, Value* incoming, Value* lanes, bool is_first) {
    ArrayRef<AllocaInst*> variables = phi_variables_[&phi];
    if (is_first) clear(variables.back());
    auto in_step = [&] {
      Values parts;
      for (unsigned segment = 0; segment < values_.layout.segments(); segment++)
        parts.push_back(values_.base(incoming, segment));
      parts.push_back(b_.getTrue());
      return parts;
    };
    auto anew = [&] {
      Value* exact = values_.vector(incoming);
      b_.CreateStore(exact, variables.back());
      Values parts;
      for (unsigned lane = 0; lane < b_.width; lane += values_.layout.segment)
        parts.push_back(b_.CreateExtractElement(exact, lane));
      Value* strays = b_.to_mask(b_.CreateICmpNE(exact, values_.spread(parts, plan_.pattern(&phi).stride)));
      parts.push_back(b_.CreateIsNull(b_.both(strays, lanes)));
      return parts;
    };
    for (auto [value, variable] : zip(b_.choose(values_.guard(incoming), in_step, anew), variables))
      b_.CreateStore(value, variable);
  }

  /// Other ways into `target` may have lanes waiting where this one has none.
  void go_to(unsigned target, const Positions& waiting) {
    for (unsigned other : plan_.at(target).waiting) {
      if (is_contained(waiting, other)) continue;
      if (blocks_[other].mask_variable) clear(blocks_[other].mask_variable);
      for (PHINode& phi : order_.block(other)->phis())
        for (AllocaInst* variable : phi_variables_[&phi]) clear(variable);
    }
    b_.CreateBr(blocks_[target].start);
  }

  void go_to_first(const Positions& waiting) {
    waiting.empty() ? (void)b_.CreateBr(blocks_.back().start) : go_to(waiting.front(), waiting);
  }

  /// The count goes on from one entry of the loop to the next, which does no harm.
  void yield_after(unsigned trips) {
    if (trips == 1) return emit_suspension(b_, Suspension::Yield);
    AllocaInst* taken = b_.variable(b_.getInt32Ty());
    IRBuilder<>(taken->getParent()->getTerminator()).CreateStore(b_.getInt32(0), taken);
    Value* count = b_.CreateAdd(read(taken), b_.getInt32(1));
    b_.CreateStore(count, taken);
    b_.when(b_.CreateICmpEQ(count, b_.getInt32(trips)), [&] {
      emit_suspension(b_, Suspension::Yield);
      clear(taken);
    });
  }

  void repeat_loop(unsigned latch, const Positions& waiting) {
    Loop* loop = order_.loop(latch);
    if (unsigned trips = values_.traversal.yielding_loops.lookup(loop)) yield_after(trips);
    go_to(order_.position(loop->getHeader()), waiting);
  }

  void leave(unsigned position) {
    BasicBlock* block = order_.block(position);
    Positions waiting = plan_.at(position).waiting;
    auto* end = dyn_cast<BranchInst>(block->getTerminator());
    if (!end) return go_to_first(waiting);
    auto goes_back = [&](unsigned side) { return order_.position(end->getSuccessor(side)) <= position; };
    auto take = [&](unsigned side) {
      Positions after = waiting;
      send(position, end->getSuccessor(side), values_.mask, after);
      goes_back(side) ? repeat_loop(position, after) : go_to_first(after);
    };
    if (block->getUniqueSuccessor()) return take(0);
    if (!plan_.at(position).diverges)
      return (void)branch(values_.base(end->getCondition()), [&] { take(0); }, [&] { take(1); });

    Value* taken = lanes_where(values_, end->getCondition());
    Value* lanes[] = {b_.both(values_.mask, taken), b_.both(values_.mask, b_.CreateNot(taken))};
    for (unsigned side : {0, 1}) {
      BasicBlock* to = end->getSuccessor(side);
      auto send_side = [&] { send(position, to, lanes[side], waiting); };
      // On most trips no lane leaves a loop, and there is nothing to merge.
      bool merges_at_exit = order_.loop(position) && !order_.loop(position)->contains(to) && !to->phis().empty() &&
                            is_contained(waiting, order_.position(to));
      merges_at_exit ? b_.expect(b_.when(b_.CreateIsNotNull(lanes[side]), send_side), false) : send_side();
    }
    if (!goes_back(0) && !goes_back(1)) return go_to_first(waiting);
    branch(
        b_.CreateIsNotNull(lanes[goes_back(1)]), [&] { repeat_loop(position, waiting); },
        [&] { go_to_first(waiting); });
  }

  const Plan& plan_;
  const BlockOrder& order_;

  GangValues values_;
  LaneBuilder& b_;
  std::vector<Block> blocks_;
  AccessGroup group_;
  SmallPtrSet<Instruction*, 8> later_fields_;
  DenseMap<PHINode*, SmallVector<AllocaInst*, 1>> phi_variables_;
};

}  // namespace

Gang widen(const Plan& plan, const Callees& callees, const Frame& frame, const Traversal& traversal, Isa isa) {
  Module* module = plan.order.block(0)->getModule();
  LLVMContext& context = module->getContext();
  auto* type = FunctionType::get(Type::getVoidTy(context), gang_argument_types(context), false);
  Gang gang{Function::Create(type, Function::InternalLinkage, "gang", module)};
  SmallVector<Function*> called;
  for (const auto& [original, callee] : callees.by_original()) called.push_back(declare_gang_callee(*original, callee));
  Widener(plan, frame, traversal, gang, isa).run();

  Traversal plain;
  plain.may_wait = true;  // So that no update is put off: only the kernel would make it.
  plain.may_run_alone = traversal.may_run_alone;
  for (auto [function, entry] : zip_equal(called, callees.by_original())) {
    Gang inner{.function = function, .is_callee = true};
    Frame frames = entry.second.frame.bytes > 0 ? entry.second.frame : frame;  // `IsLocal` asks about the kernel's.
    Widener(*entry.second.plan, frames, plain, inner, isa).run();
    gang.gains_alone |= inner.gains_alone;
  }
  return gang;
}

}  // namespace heddle::compiler::simd
