#include "compiler/simd/lanes.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>

namespace heddle::compiler::simd {

using namespace llvm;

namespace {
constexpr unsigned kResultTemporary = 0, kWidestElement = 16;
}

void set_loop_hint(Instruction* back_edge, StringRef hint) {
  LLVMContext& context = back_edge->getContext();
  MDNode* loop = MDNode::getDistinct(context, {nullptr, MDNode::get(context, MDString::get(context, hint))});
  loop->replaceOperandWith(0, loop);
  back_edge->setMetadata(LLVMContext::MD_loop, loop);
}

LaneBuilder::LaneBuilder(Function& function, unsigned width, Isa isa)
    : IRBuilder(function.getContext(), TargetFolder(function.getDataLayout())),
      width(width),
      target(isa),
      function_(function) {
  SetInsertPoint(new_block("entry"));
}

BasicBlock* LaneBuilder::new_block(const Twine& name) { return BasicBlock::Create(Context, name, &function_); }

AllocaInst* LaneBuilder::variable(Type* type) {
  BasicBlock& entry = function_.getEntryBlock();
  return IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

Constant* LaneBuilder::steps(Type* element, int64_t stride, unsigned period) const {
  SmallVector<Constant*, 32> lanes;
  for (unsigned lane = 0; lane < width; lane++)
    lanes.push_back(ConstantInt::get(element, stride * (lane % period), /*IsSigned=*/true, /*ImplicitTrunc=*/true));
  return ConstantVector::get(lanes);
}

Value* LaneBuilder::slice(Value* vector, unsigned first, unsigned count) {
  if (cast<FixedVectorType>(vector->getType())->getNumElements() == count) return vector;
  return CreateShuffleVector(vector, createSequentialMask(first, count, 0));
}

Value* LaneBuilder::concatenate(ArrayRef<Value*> vectors) {
  return vectors.size() == 1 ? vectors[0] : concatenateVectors(*this, vectors);
}

Values LaneBuilder::transpose_quads(ArrayRef<Value*> rows) {
  auto mix = [&](Value* a, Value* b, std::array<unsigned, 4> pattern) {
    SmallVector<int, 32> picks;
    for (unsigned lane = 0; lane < width; lane++) {
      unsigned pick = pattern[lane % 4];
      picks.push_back(static_cast<int>(pick / 4 * width + lane / 4 * 4 + pick % 4));
    }
    return CreateShuffleVector(a, b, picks);
  };
  Values columns;
  for (unsigned half : {0, 2}) {
    std::array pairs = {half, half + 4, half + 1, half + 5};
    Value *upper = mix(rows[0], rows[1], pairs), *lower = mix(rows[2], rows[3], pairs);
    columns.append({mix(upper, lower, {0, 1, 4, 5}), mix(upper, lower, {2, 3, 6, 7})});
  }
  return columns;
}

Value* LaneBuilder::to_mask(Value* predicate) {
  Value* known = masks_of_predicates_.lookup(predicate);
  return known ? known : CreateBitCast(predicate, mask_type());
}

Value* LaneBuilder::to_predicate(Value* mask) {
  unsigned lanes = mask->getType()->getIntegerBitWidth();
  auto* type = FixedVectorType::get(getInt1Ty(), lanes);
  if (auto* made = dyn_cast<BitCastInst>(mask); made && made->getSrcTy() == type) return made->getOperand(0);
  if (target == Isa::Avx512 || isa<Constant>(mask)) return CreateBitCast(mask, type);
  // Without mask registers, LLVM would move the bits across one by one.
  SmallVector<Constant*, 32> bits;
  for (unsigned lane = 0; lane < lanes; lane++) bits.push_back(getInt32(1U << lane));
  Constant* own_bits = ConstantVector::get(bits);
  Value* predicate =
      CreateICmpEQ(CreateAnd(CreateVectorSplat(lanes, CreateZExt(mask, getInt32Ty())), own_bits), own_bits);
  masks_of_predicates_[predicate] = mask;
  return predicate;
}

Value* LaneBuilder::both(Value* a, Value* b) {
  auto is_all = [](Value* value) { return isa<Constant>(value) && cast<Constant>(value)->isAllOnesValue(); };
  return is_all(a) ? b : is_all(b) ? a : CreateAnd(a, b);
}

Value* LaneBuilder::first_lanes(Value* count) {
  count = CreateBinaryIntrinsic(Intrinsic::smax, count, getInt64(0));
  count = CreateBinaryIntrinsic(Intrinsic::smin, count, getInt64(width));
  return CreateNot(CreateTrunc(CreateShl(getInt64(~uint64_t{0}), count), mask_type()));
}

Value* LaneBuilder::lane_count(Value* mask) {
  return CreateUnaryIntrinsic(Intrinsic::ctpop, CreateZExt(mask, getInt32Ty()));
}

Value* LaneBuilder::lanes_before(Value* mask) {
  SmallVector<uint32_t, 32> earlier;
  for (unsigned lane = 0; lane < width; lane++) earlier.push_back((1U << lane) - 1);
  Value* masks = splat(CreateZExt(mask, getInt32Ty()));
  return CreateUnaryIntrinsic(Intrinsic::ctpop, CreateAnd(masks, ConstantDataVector::get(Context, earlier)));
}

Value* LaneBuilder::last_lane(Value* mask) {
  // An empty mask gives lane 0: LLVM may lift this above the test for one, and then index the stack with the result.
  Value* lanes = CreateOr(CreateZExt(mask, getInt32Ty()), 1);
  return CreateXor(CreateBinaryIntrinsic(Intrinsic::ctlz, lanes, getTrue()), 31);
}

Value* LaneBuilder::blend(Value* mask, Value* active, Value* inactive) {
  return mask == all_lanes() ? active : CreateSelect(to_predicate(mask), active, inactive);
}

Values LaneBuilder::choose(Value* condition, function_ref<Values()> likely, function_ref<Values()> unlikely) {
  if (auto* known = dyn_cast<ConstantInt>(condition)) return known->isOne() ? likely() : unlikely();
  BasicBlock* arms[] = {new_block(), new_block()};
  BasicBlock* join = new_block();
  expect(CreateCondBr(condition, arms[0], arms[1]), true);
  Values results[2];
  for (int side : {0, 1}) {
    SetInsertPoint(arms[side]);
    results[side] = side ? unlikely() : likely();
    arms[side] = CreateBr(join)->getParent();
  }
  SetInsertPoint(join);
  Values merged;
  for (auto [first, second] : zip_equal(results[0], results[1])) {
    PHINode* phi = CreatePHI(first->getType(), 2);
    phi->addIncoming(first, arms[0]);
    phi->addIncoming(second, arms[1]);
    merged.push_back(phi);
  }
  return merged;
}

void LaneBuilder::expect(BranchInst* branch, bool condition) {
  constexpr uint32_t kOdds = 30;
  branch->setMetadata(LLVMContext::MD_prof,
                      MDBuilder(Context).createBranchWeights(condition ? kOdds : 1, condition ? 1 : kOdds));
}

BranchInst* LaneBuilder::when(Value* condition, function_ref<void()> body) {
  BasicBlock *then = new_block(), *join = new_block();
  BranchInst* fork = CreateCondBr(condition, then, join);
  SetInsertPoint(then);
  body();
  CreateBr(join);
  SetInsertPoint(join);
  return fork;
}

Instruction* LaneBuilder::repeat(Value* count, function_ref<void(Value*)> body) {
  Constant *zero = ConstantInt::get(count->getType(), 0), *one = ConstantInt::get(count->getType(), 1);
  if (count == one) {
    body(zero);
    return nullptr;
  }
  BasicBlock* header = new_block();
  BasicBlock* before = CreateBr(header)->getParent();
  SetInsertPoint(header);
  PHINode* index = CreatePHI(count->getType(), 2);
  index->addIncoming(zero, before);
  body(index);
  Value* next = CreateAdd(index, one, "", /*HasNUW=*/true, /*HasNSW=*/true);
  index->addIncoming(next, GetInsertBlock());
  BasicBlock* after = new_block();
  Instruction* back_edge = CreateCondBr(CreateICmpNE(next, count), header, after);
  SetInsertPoint(after);
  return back_edge;
}

Value* LaneBuilder::temporary(unsigned index) {
  while (temporaries_.size() <= index) {
    temporaries_.push_back(variable(ArrayType::get(getInt8Ty(), width * kWidestElement)));
    temporaries_.back()->setAlignment(Align(64));
  }
  return temporaries_[index];
}

Value* LaneBuilder::junk() {
  if (!junk_) junk_ = variable(ArrayType::get(getInt8Ty(), width * kWidestElement));
  junk_->setAlignment(Align(64));
  return junk_;
}

Value* LaneBuilder::record(size_t bytes) {
  AllocaInst*& room = records_[bytes];
  if (!room) room = variable(ArrayType::get(getInt8Ty(), bytes));
  room->setAlignment(Align(64));
  return room;
}

Value* LaneBuilder::spill(Value* vector, unsigned index) {
  Value* address = temporary(kResultTemporary + 1 + index);
  // Volatile, or LLVM replaces the cheap loads that follow with dearer extractions from registers.
  CreateAlignedStore(vector, address, Align(64), /*isVolatile=*/true);
  return address;
}

/// Null for a splat, which needs no memory.
Values LaneBuilder::spill_all(ArrayRef<Value*> vectors) {
  Values spilled;
  for (auto [index, vector] : enumerate(vectors))
    spilled.push_back(getSplatValue(vector) ? nullptr : spill(vector, index));
  return spilled;
}

Type* LaneBuilder::visit_lane(Value* lane, ArrayRef<Value*> vectors, const Values& spilled, LaneBody body) {
  Value* index = CreateZExt(lane, getInt64Ty());
  Values elements;
  for (auto [vector, address] : zip_equal(vectors, spilled)) {
    Type* type = vector->getType()->getScalarType();
    elements.push_back(address ? CreateLoad(type, CreateInBoundsGEP(type, address, index), /*isVolatile=*/true)
                               : getSplatValue(vector));
  }
  Value* result = body(lane, elements);
  if (!result) return nullptr;
  CreateStore(result, CreateInBoundsGEP(result->getType(), temporary(kResultTemporary), index));
  return result->getType();
}

Value* LaneBuilder::collect(Type* element) {
  return element ? CreateAlignedLoad(vector_type(element), temporary(kResultTemporary), Align(64)) : nullptr;
}

Value* LaneBuilder::for_each_lane(Value* mask, ArrayRef<Value*> vectors, LaneBody body) {
  if (width == 1) return for_all_lanes(vectors, body);
  Values spilled = spill_all(vectors);
  Value* start = CreateZExt(mask, getInt32Ty());
  BasicBlock* header = new_block("lane");
  BasicBlock* before = CreateBr(header)->getParent();
  SetInsertPoint(header);
  PHINode* left = CreatePHI(getInt32Ty(), 2);
  left->addIncoming(start, before);
  Type* element = visit_lane(CreateBinaryIntrinsic(Intrinsic::cttz, left, getTrue()), vectors, spilled, body);
  Value* rest = CreateAnd(left, CreateSub(left, getInt32(1)));
  left->addIncoming(rest, GetInsertBlock());
  BasicBlock* after = new_block();
  set_loop_hint(CreateCondBr(CreateIsNotNull(rest), header, after), "llvm.loop.unroll.disable");
  SetInsertPoint(after);
  return collect(element);
}

Value* LaneBuilder::for_all_lanes(ArrayRef<Value*> vectors, LaneBody body) {
  if (width == 1) {
    Values elements;
    for (Value* vector : vectors) elements.push_back(CreateExtractElement(vector, uint64_t{0}));
    Value* result = body(getInt32(0), elements);
    return result ? splat(result) : nullptr;
  }
  Values spilled = spill_all(vectors);
  Type* element = nullptr;
  for (unsigned lane = 0; lane < width; lane++) element = visit_lane(getInt32(lane), vectors, spilled, body);
  return collect(element);
}

}  // namespace heddle::compiler::simd
