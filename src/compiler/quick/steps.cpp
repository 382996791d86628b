// Most instructions are a step each. A phi is a copy on each edge that leads to it, and so is whatever only moves
// bytes, since a copy needs no handler of its own for each type and lane.
#include "compiler/quick/steps.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/quick/handlers.h"
#include "compiler/quick/slots.h"

namespace heddle::compiler::quick {
namespace {

using namespace llvm;

constexpr uint64_t kWidestAlignment = 64;

bool has_slot(const Value* value) { return !isa<Constant>(value) || has_known_bytes(*cast<Constant>(value)); }

class StepWriter {
 public:
  StepWriter(Function& entry, const FrameLayout& frame)
      : frame_(frame),
        data_(entry.getDataLayout()),
        handlers_(entry),
        spare_(alignTo(frame.bytes(), kWidestAlignment)) {
    steps_.frame_bytes = spare_;
  }

  Steps write() {
    const std::vector<BasicBlock*>& blocks = frame_.blocks();
    size_t loops = 0;
    for (auto [index, block] : enumerate(blocks)) {
      starts_[block] = steps_.words.size();
      if (loops < frame_.loop_heads().size() && frame_.loop_heads()[loops] == block)
        step(handlers_.loop_head(), {static_cast<int32_t>(loops++)});
      for (Instruction& instruction : make_range(block->getFirstNonPHIIt(), block->getTerminator()->getIterator()))
        if (!write_as_copies(instruction)) write_operation(instruction);
      write_ending(*block, index + 1 < blocks.size() ? blocks[index + 1] : nullptr);
    }
    for (auto [jump, block] : jumps_to_blocks_) aim(jump, starts_.at(block));

    steps_.constants.resize(alignTo(constant_bytes_, kWidestAlignment));
    for (auto [constant, offset] : constants_) {
      std::string bytes = slot_contents(*constant, data_);
      bytes.copy(&steps_.constants[steps_.constants.size() + offset], bytes.size());
    }
    return std::move(steps_);
  }

 private:
  /// The indices of a step's first word and of its last, which is a distance.
  struct Jump {
    uint32_t step, distance;
  };
  struct Copy {
    int32_t from, to;
    uint64_t bytes;
  };

  uint64_t bytes_of(const Value* value) const { return slot_bytes(value->getType(), data_); }

  int32_t slot(const Value* value) {
    const auto* constant = dyn_cast<Constant>(value);
    if (!constant) return static_cast<int32_t>(frame_.slot(value));
    int32_t& offset = constants_[constant];
    if (offset == 0) {
      constant_bytes_ = alignTo(constant_bytes_ + bytes_of(value), slot_alignment(bytes_of(value)));
      offset = -static_cast<int32_t>(constant_bytes_);
    }
    return offset;
  }

  Jump step(Function* handler, ArrayRef<int32_t> operands = {}) {
    auto first = static_cast<uint32_t>(steps_.words.size());
    steps_.handlers.emplace_back(first, handler);
    steps_.words.push_back(0);
    append_range(steps_.words, operands);
    return {first, static_cast<uint32_t>(first + operands.size())};
  }

  void aim(Jump jump, size_t word) {
    steps_.words[jump.distance] = static_cast<int32_t>((word - jump.step) * sizeof(int32_t));
  }

  void copy(Copy what) { step(handlers_.copy(what.bytes), {what.from, what.to}); }

  void write_operation(Instruction& instruction) {
    if (auto* variable = dyn_cast<AllocaInst>(&instruction))
      return (void)step(handlers_.address(), {static_cast<int32_t>(frame_.storage(variable)), slot(variable)});
    SmallVector<int32_t> slots;
    for (const Use& operand : instruction.operands())
      if (!is_built_in(operand)) slots.push_back(slot(operand));
    if (!instruction.getType()->isVoidTy()) slots.push_back(slot(&instruction));
    step(handlers_.operation(instruction), slots);
  }

  bool write_as_copies(Instruction& instruction) {
    if (!isa<ExtractElementInst, InsertElementInst, ShuffleVectorInst, BitCastInst, FreezeInst>(instruction) ||
        !all_of(instruction.operand_values(), has_slot))
      return false;
    Value* source = instruction.getOperand(0);
    Type* element = source->getType()->getScalarType();
    auto lane_bytes = static_cast<int32_t>(slot_bytes(element, data_));
    auto copy_from_lane = [&](int32_t lane) {
      copy({slot(source) + lane * lane_bytes, slot(&instruction), bytes_of(&instruction)});
      return true;
    };
    auto is_unpadded = [](Type* type) {
      return type->getScalarSizeInBits() >= 8 && isPowerOf2_32(type->getScalarSizeInBits());
    };
    if (isa<FreezeInst>(instruction)) return copy_from_lane(0);
    if (isa<BitCastInst>(instruction))
      return is_unpadded(element) && is_unpadded(instruction.getType()) && copy_from_lane(0);
    if (auto* shuffle = dyn_cast<ShuffleVectorInst>(&instruction)) {
      int first = 0;
      return shuffle->isExtractSubvectorMask(first) && isa<UndefValue>(shuffle->getOperand(1)) &&
             isPowerOf2_64(shuffle->getShuffleMask().size()) && shuffle->getMaskValue(0) == first &&
             copy_from_lane(first);
    }
    auto* index = dyn_cast<ConstantInt>(instruction.getOperand(instruction.getNumOperands() - 1));
    if (!index || index->uge(cast<FixedVectorType>(source->getType())->getNumElements())) return false;
    auto lane = static_cast<int32_t>(index->getZExtValue());
    if (isa<ExtractElementInst>(instruction)) return copy_from_lane(lane);
    if (!isa<UndefValue>(source)) copy_from_lane(0);
    copy({slot(instruction.getOperand(1)), slot(&instruction) + lane * lane_bytes, static_cast<uint64_t>(lane_bytes)});
    return true;
  }

  /// All phis take their values at once, so one that another reads is set aside first.
  void set_phis(BasicBlock& from, BasicBlock& to) {
    SmallVector<Copy> copies;
    uint64_t set_aside = spare_;
    for (PHINode& phi : to.phis()) {
      Value* value = phi.getIncomingValueForBlock(&from);
      if (value == &phi) continue;
      Copy& made = copies.emplace_back(Copy{slot(value), slot(&phi), bytes_of(value)});
      if (!isa<PHINode>(value) || cast<PHINode>(value)->getParent() != &to) continue;
      copy({made.from, static_cast<int32_t>(set_aside), made.bytes});
      made.from = static_cast<int32_t>(set_aside);
      set_aside += made.bytes;
    }
    steps_.frame_bytes = std::max(steps_.frame_bytes, set_aside);
    for (Copy each : copies) copy(each);
  }

  void write_ending(BasicBlock& block, BasicBlock* next) {
    Instruction* end = block.getTerminator();
    if (end->getNumSuccessors() == 0) return (void)step(isa<ReturnInst>(end) ? handlers_.finish() : handlers_.trap());

    SmallVector<std::pair<Jump, BasicBlock*>> taken;
    BasicBlock* otherwise = end->getSuccessor(0);
    if (auto* choice = dyn_cast<SwitchInst>(end)) {
      Value* value = choice->getCondition();
      for (const auto& each : choice->cases())
        taken.emplace_back(step(handlers_.jump_if_equal(bytes_of(value)), {slot(value), slot(each.getCaseValue()), 0}),
                           each.getCaseSuccessor());
    } else if (auto* branch = cast<BranchInst>(end); branch->isConditional()) {
      taken.emplace_back(step(handlers_.jump_if(), {slot(branch->getCondition()), 0}), branch->getSuccessor(0));
      otherwise = branch->getSuccessor(1);
    }

    // An edge with phis to set has steps of its own, after those of the edge that is taken without a jump.
    set_phis(block, *otherwise);
    BasicBlock* pending = otherwise;
    for (auto [jump, target] : taken) {
      if (target->phis().empty()) {
        jumps_to_blocks_.emplace_back(jump, target);
        continue;
      }
      jumps_to_blocks_.emplace_back(step(handlers_.jump(), {0}), std::exchange(pending, target));
      aim(jump, steps_.words.size());
      set_phis(block, *target);
    }
    if (pending != next) jumps_to_blocks_.emplace_back(step(handlers_.jump(), {0}), pending);
  }

  const FrameLayout& frame_;
  const DataLayout& data_;
  Handlers handlers_;
  const uint64_t spare_;  ///< Where the frame has room to set phis aside.
  Steps steps_;
  DenseMap<const Constant*, int32_t> constants_;
  uint64_t constant_bytes_ = 0;
  DenseMap<BasicBlock*, size_t> starts_;
  std::vector<std::pair<Jump, BasicBlock*>> jumps_to_blocks_;
};

}  // namespace

uint64_t Steps::fingerprint() const {
  std::string text = constants;
  text.append(reinterpret_cast<const char*>(words.data()), words.size() * sizeof(int32_t));
  for (auto [word, handler] : handlers) text += handler->getName();
  return xxh3_64bits(text);
}

void prepare_for_steps(Function& entry) {
  EliminateUnreachableBlocks(entry);
  // Phis and branches have no handlers of their own, into which an address could be built.
  for (Instruction& instruction : instructions(entry)) {
    auto* phi = dyn_cast<PHINode>(&instruction);
    if (!phi && !instruction.isTerminator()) continue;
    for (Use& operand : instruction.operands())
      if (!has_slot(operand))
        operand.set(new FreezeInst(operand, "", entry.getEntryBlock().getTerminator()->getIterator()));
  }
}

Steps write_steps(Function& entry, const FrameLayout& frame) { return StepWriter(entry, frame).write(); }

}  // namespace heddle::compiler::quick
