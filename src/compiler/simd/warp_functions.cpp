// The gang's form of a warp function takes one pointer, to a vector for each argument and then one for each result.
//
// It runs in two phases. The first works on the whole warp, up to the shuffles, whose sources fold to constants. The
// second is all that follows a shuffle, and loops over the warp a register at a time, so that its sums stay in
// registers. A shuffle's result is seldom stored whole between the two:
//
//   lanes take from      as for           the first phase stores    the second
//   0 0 0 0 4 4 4 4 ..   a row of A       the source                loads it, and shuffles within the register
//   0 8 16 24 0 8 ..     a column of B    four elements             loads them into each quarter of the register
#include "compiler/simd/warp_functions.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "compiler/simd/vector_arithmetic.h"
#include "compiler/thread_ir.h"
#include "compiler/warp_function.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

constexpr unsigned kQuad = 4;
constexpr size_t kSlotBytes = 32 * sizeof(uint64_t);

Value* slot(LaneBuilder& b, Value* slots, size_t index) {
  return b.CreateConstInBoundsGEP1_64(b.getInt8Ty(), slots, index * kSlotBytes);
}

class BodyWidener {
 public:
  BodyWidener(Function& thread, Function& gang, unsigned width, Isa isa)
      : thread_(thread), slots_(gang.getArg(0)), warp_(gang, width, isa), part_(gang, register_bits(isa) / 32, isa) {}

  void run() {
    BasicBlock* second_phase = part_.GetInsertBlock();
    SmallVector<Instruction*> late;
    for (Instruction& instruction : instructions(thread_)) {
      if (instruction.isTerminator()) continue;
      if (isa<InsertValueInst>(instruction) || any_of(instruction.operands(), [&](Value* v) { return is_late(v); })) {
        late.push_back(&instruction);
        parts_[&instruction] = nullptr;
      } else {
        run_early(instruction);
      }
    }
    for (auto& [source, shuffles] : periodic_) keep_periods(source, shuffles);
    Value* nothing = store(warp_.getInt32(0));
    part_.repeat(part_.getInt32(warp_.width / part_.width), [&](Value* index) {
      first_lane_ = part_.CreateMul(index, part_.getInt32(part_.width));
      zero_ = part_.CreateLoad(part_.getInt32Ty(), nothing, /*isVolatile=*/true);
      for (Instruction* instruction : late) run_late(*instruction);
    });
    part_.CreateRetVoid();
    warp_.CreateBr(second_phase);
  }

 private:
  /// Where the first phase leaves a value, and how a register of it is got back.
  struct Stored {
    Value* address;
    unsigned period = 0;     ///< If not 0, the value repeats after this many lanes, and only they are there.
    SmallVector<int> picks;  ///< If not empty, a shuffle of what is loaded.
  };

  bool is_late(Value* value) const { return parts_.contains(value) || primitive_of(value) == Primitive::Shuffle; }

  Value* whole(Value* value) {
    if (isa<Constant>(value)) return warp_.splat(value);
    if (auto* argument = dyn_cast<Argument>(value))
      return warp_.CreateAlignedLoad(warp_.vector_type(value->getType()), slot(warp_, slots_, argument->getArgNo()),
                                     Align(64));
    return wholes_.at(value);
  }

  void run_early(Instruction& instruction) {
    auto primitive = primitive_of(&instruction);
    if (primitive == Primitive::Shuffle) return shuffle(instruction);
    Value* value = primitive == Primitive::Special ? warp_.steps(warp_.getInt32Ty(), 1, warp_.width)
                                                   : compute(warp_, instruction, [&](Value* v) { return whole(v); });
    wholes_[&instruction] = value;
  }

  static SmallVector<int> mask_of(Value* constant) {
    SmallVector<int> sources;
    ShuffleVectorInst::getShuffleMask(cast<Constant>(constant), sources);
    return sources;
  }

  void shuffle(Instruction& call) {
    SmallVector<int> sources = mask_of(whole(call.getOperand(1)));
    auto shifted = [&](unsigned lanes, int by) {
      return std::equal(sources.begin() + lanes, sources.end(), sources.begin(),
                        [&](int a, int b) { return a == b + by; });
    };
    if (shifted(kQuad, 0)) return periodic_[call.getOperand(0)].push_back(&call);
    Stored stored;
    if (part_.width < warp_.width && shifted(part_.width, static_cast<int>(part_.width))) {
      stored = {keep(call.getOperand(0)).address, 0, to_vector(ArrayRef(sources).take_front(part_.width))};
    } else {
      stored = {store(warp_.CreateShuffleVector(whole(call.getOperand(0)), sources))};
    }
    stored_[&call] = stored;
  }

  /// The periods of all the shuffles of one source are made together, so that they fill registers.
  void keep_periods(Value* source, ArrayRef<Instruction*> shuffles) {
    SmallVector<int> picks;
    for (Instruction* call : shuffles)
      append_range(picks, ArrayRef<int>(mask_of(whole(call->getOperand(1)))).take_front(kQuad));
    Value* address = store(warp_.CreateShuffleVector(whole(source), picks));
    for (auto [index, call] : enumerate(shuffles))
      stored_[call] = {warp_.CreateConstInBoundsGEP1_64(call->getType(), address, index * kQuad), kQuad};
  }

  Value* store(Value* vector) {
    AllocaInst* address = warp_.variable(vector->getType());
    address->setAlignment(Align(64));
    warp_.CreateAlignedStore(vector, address, Align(64));
    return address;
  }

  Stored keep(Value* value) {
    if (auto* argument = dyn_cast<Argument>(value)) return {slot(warp_, slots_, argument->getArgNo())};
    if (!stored_.contains(value)) stored_[value] = {store(whole(value))};
    return stored_.at(value);
  }

  Value* part(Value* value) {
    if (isa<Constant>(value)) return part_.splat(value);
    if (Value* known = parts_.lookup(value)) return known;
    auto [address, period, picks] = keep(value);
    // What repeats is at an offset of zero that LLVM cannot see through, or it would load all of it ahead of the loop.
    Value* first = period ? zero_ : first_lane_;
    Value* loaded = part_.CreateAlignedLoad(FixedVectorType::get(value->getType(), period ? period : part_.width),
                                            part_.CreateInBoundsGEP(value->getType(), address, first), Align(4));
    for (unsigned lane = 0; period && lane < part_.width; lane++) picks.push_back(static_cast<int>(lane % period));
    return parts_[value] = picks.empty() ? loaded : part_.CreateShuffleVector(loaded, picks);
  }

  void run_late(Instruction& instruction) {
    if (auto* result = dyn_cast<InsertValueInst>(&instruction)) {
      Value* value = result->getInsertedValueOperand();
      Value* place = slot(part_, slots_, thread_.arg_size() + result->getIndices()[0]);
      part_.CreateAlignedStore(part(value), part_.CreateInBoundsGEP(value->getType(), place, first_lane_), Align(4));
    } else {
      Value* value = compute(part_, instruction, [&](Value* v) { return part(v); });
      parts_[&instruction] = value;
    }
  }

  static Value* compute(LaneBuilder& b, Instruction& instruction, function_ref<Value*(Value*)> vector) {
    if (isa<FreezeInst>(instruction)) return vector(instruction.getOperand(0));
    auto* call = dyn_cast<IntrinsicInst>(&instruction);
    Values operands;
    for (Use& use : call ? call->args() : instruction.operands()) {
      bool stays_scalar =
          call && isVectorIntrinsicWithScalarOpAtArg(call->getIntrinsicID(), use.getOperandNo(), nullptr);
      operands.push_back(stays_scalar ? use.get() : vector(use));
    }
    return emit_vector_arithmetic(b, instruction, operands, b.all_lanes());
  }

  Function& thread_;
  Value* slots_;
  LaneBuilder warp_, part_;
  Value *first_lane_ = nullptr, *zero_ = nullptr;
  DenseMap<Value*, Value*> wholes_, parts_;
  DenseMap<Value*, Stored> stored_;
  MapVector<Value*, SmallVector<Instruction*>> periodic_;  ///< The shuffles that repeat, by their source.
};

Function* gang_form(Function& thread, LaneBuilder& caller) {
  std::string name = "gang." + thread.getName().str();
  if (Function* known = thread.getParent()->getFunction(name)) return known;
  auto* type = FunctionType::get(caller.getVoidTy(), {caller.getPtrTy()}, false);
  Function* gang = Function::Create(type, Function::InternalLinkage, name, thread.getParent());
  gang->setDoesNotThrow();
  gang->setWillReturn();
  gang->setOnlyAccessesArgMemory();
  gang->addFnAttr("min-legal-vector-width", "512");
  BodyWidener(thread, *gang, caller.width, caller.target).run();
  return gang;
}

/// Undoes LLVM's merging of `extractvalue`s into a phi of whole results.
class ResultSplitter {
 public:
  Value* field(Value* results, unsigned index) {
    if (Value* known = fields_.lookup({results, index})) return known;
    if (auto* constant = dyn_cast<Constant>(results)) return constant->getAggregateElement(index);
    auto* instruction = cast<Instruction>(results);
    if (auto* phi = dyn_cast<PHINode>(results)) {
      PHINode* merged = PHINode::Create(phi->getType()->getStructElementType(index), 0, "", phi->getIterator());
      fields_[{results, index}] = merged;
      for (Use& incoming : phi->incoming_values())
        merged->addIncoming(field(incoming, index), phi->getIncomingBlock(incoming));
      return merged;
    }
    IRBuilder<> builder(instruction->getNextNode());
    Value* found = builder.CreateExtractValue(results, index);
    return fields_[{results, index}] = found;
  }

 private:
  DenseMap<std::pair<Value*, unsigned>, Value*> fields_;
};

}  // namespace

void split_call_results(Function& kernel) {
  ResultSplitter splitter;
  for (Instruction* instruction : to_vector(make_pointer_range(instructions(kernel)))) {
    auto* extract = dyn_cast<ExtractValueInst>(instruction);
    Value* results = extract ? extract->getAggregateOperand() : nullptr;
    if (extract && (is_warp_or_thread_call(results) || isa<PHINode>(results)))
      extract->replaceAllUsesWith(splitter.field(results, extract->getIndices()[0]));
  }
}

void widen_warp_call(GangValues& values, CallInst& call) {
  LaneBuilder& b = values.b;
  Value* slots = b.record(kSlotBytes * (call.arg_size() + call.getType()->getStructNumElements()));
  for (Use& argument : call.args())
    b.CreateAlignedStore(values.vector(argument), slot(b, slots, argument.getOperandNo()), Align(64));
  b.CreateCall(gang_form(*call.getCalledFunction(), b), slots);
  for (User* user : call.users()) {
    auto* result = cast<ExtractValueInst>(user);
    Value* place = slot(b, slots, call.arg_size() + result->getIndices()[0]);
    values.define_vector(*result, b.CreateAlignedLoad(b.vector_type(result->getType()), place, Align(64)));
  }
}

}  // namespace heddle::compiler::simd
