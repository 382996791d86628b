#include "compiler/simd/places.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/PatternMatch.h>

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

Value* origin(const GangValues& values, Space space) {
  switch (space) {
    case Space::Shared: return values.gang.argument(GangArgument::Shared);
    case Space::Local: return values.gang.argument(GangArgument::Frames);
    case Space::Parameter: return values.gang.argument(GangArgument::Parameters);
    default: return values.gang.argument(GangArgument::Memory);
  }
}

Value* advance(LaneBuilder& b, Value* pointer, Value* bytes) {
  return b.CreatePtrAdd(pointer, b.CreateSExt(bytes, b.getInt64Ty()));
}

/// Where lane 0's byte at `offset` lies in interleaved frames. Works on scalars and vectors.
Value* interleave(GangValues& values, const ThreadAccess& access, Value* offset) {
  LaneBuilder& b = values.b;
  Constant* width = ConstantInt::get(offset->getType(), b.width);
  if (access.bytes() == values.frame.granule) return b.CreateMul(offset, width);
  Value* within = b.CreateAnd(offset, values.frame.granule - 1);
  return b.CreateAdd(b.CreateMul(b.CreateSub(offset, within), width), within);
}

/// The only term of a sum that is not uniform, or else the sum itself. The uniform terms are added to `pointer`.
Value* take_uniform_terms(GangValues& values, Value* sum, Value*& pointer) {
  while (is_addition(sum) && !values.pattern(sum).is_uniform()) {
    Value *rest = cast<User>(sum)->getOperand(0), *term = cast<User>(sum)->getOperand(1);
    if (!values.pattern(term).is_uniform()) std::swap(rest, term);
    if (!values.pattern(term).is_uniform()) break;
    pointer = advance(values.b, pointer, values.base(term));
    sum = rest;
  }
  return sum;
}

bool any_varying_source(const Plan& plan, Value* address, function_ref<bool(Instruction&)> test) {
  constexpr size_t kMostVisited = 48;
  SmallSetVector<Value*, 16> sources;
  sources.insert(address);
  for (size_t next = 0; next < sources.size() && next < kMostVisited; next++) {
    auto* instruction = dyn_cast<Instruction>(sources[next]);
    if (!instruction || !plan.pattern(instruction).is_varying()) continue;
    if (test(*instruction)) return true;
    sources.insert(instruction->value_op_begin(), instruction->value_op_end());
  }
  return false;
}

}  // namespace

Value* StridedPlace::at(LaneBuilder& b, unsigned lane, unsigned segment) const {
  return b.CreatePtrAdd(starts[lane / segment], b.getInt64(stride * (lane % segment)));
}

Value* IndexedPlace::at(LaneBuilder& b, Value* indices) const {
  // Frozen, or LLVM lifts the indices out of a loop as 64-bit pointers, and adds the base to those.
  Value* start = indices->getType()->isVectorTy() ? b.CreateFreeze(base) : base;
  return b.CreateGEP(ArrayType::get(b.getInt8Ty(), scale), start, indices);
}

std::optional<StridedPlace> strided_place(GangValues& values, const ThreadAccess& access) {
  LaneBuilder& b = values.b;
  LanePattern pattern = values.pattern(access.address());
  bool interleaved = access.space() == Space::Local;
  if (pattern.is_varying() || (interleaved && !pattern.is_flat())) return std::nullopt;
  auto [root, offset] = interleaved ? std::pair(access.address(), int64_t{0}) : split_constant(access.address());
  StridedPlace place{{}, interleaved ? values.frame.granule : pattern.stride, values.guard(root)};
  for (unsigned segment = 0; segment < values.layout.segments(); segment++) {
    Value* start = values.base(root, segment);
    if (interleaved) {
      start = interleave(values, access, start);
      offset = place.stride * values.layout.segment * segment;
    }
    place.starts.push_back(b.CreatePtrAdd(advance(b, origin(values, access.space()), start), b.getInt64(offset)));
  }
  return place;
}

IndexedPlace indexed_place(GangValues& values, const ThreadAccess& access) {
  using namespace PatternMatch;
  LaneBuilder& b = values.b;
  Value* base = origin(values, access.space());
  if (access.space() == Space::Local) {
    Value* offsets = interleave(values, access, values.vector(access.address()));
    return {base, b.CreateAdd(offsets, b.steps(b.getInt32Ty(), values.frame.granule, b.width)), 1};
  }
  if (access.space() == Space::Shared) {
    auto [root, offset] = split_constant(access.address());
    return {b.CreatePtrAdd(base, b.getInt64(offset)), values.vector(root), 1};
  }

  Value *term = take_uniform_terms(values, access.address(), base), *index = nullptr;
  uint64_t scale = 1;
  if (match(term, m_Shl(m_Value(index), m_ConstantInt(scale))) && scale < 16) {
    scale = uint64_t{1} << scale;
  } else if (!match(term, m_Mul(m_Value(index), m_ConstantInt(scale))) || scale > 1 << 16) {
    std::tie(index, scale) = std::pair(term, 1);
  }
  auto signed_scale = static_cast<int64_t>(scale);
  if (!isa<SExtInst, ZExtInst>(index) || cast<CastInst>(index)->getSrcTy()->getIntegerBitWidth() > 32)
    return {base, values.vector(index), signed_scale};
  Value* narrow = values.vector(cast<User>(index)->getOperand(0));
  if (is_sign_extension(index) || narrow->getType()->getScalarSizeInBits() < 32)
    return {base, b.CreateIntCast(narrow, b.vector_type(b.getInt32Ty()), is_sign_extension(index)), signed_scale};
  // An unsigned index is a signed one, counted from the middle of its range.
  return {b.CreatePtrAdd(base, b.getInt64(scale << 31)), b.CreateXor(narrow, uint64_t{1} << 31), signed_scale};
}

std::optional<StridedPlace> guess_consecutive(GangValues& values, const ThreadAccess& access,
                                              const IndexedPlace& place) {
  if (access.bytes() % place.scale != 0 || access.space() == Space::Local) return std::nullopt;
  LaneBuilder& b = values.b;
  unsigned segment = values.layout.segment;
  Type* type = place.index->getType()->getScalarType();
  int64_t step = access.bytes() / place.scale;
  StridedPlace guess{{}, access.bytes(), b.getTrue()};
  SmallVector<int> firsts;
  for (unsigned lane = 0; lane < b.width; lane++) firsts.push_back(static_cast<int>(lane / segment * segment));
  for (unsigned lane = 0; lane < b.width; lane += segment) {
    Value* first = b.CreateExtractElement(place.index, lane);
    APInt last_safe = APInt::getSignedMaxValue(type->getIntegerBitWidth()) - step * segment;
    guess.guard = b.both(guess.guard, b.CreateICmpSLE(first, b.getInt(last_safe)));
    guess.starts.push_back(place.at(b, first));
  }
  Value* expected = b.CreateAdd(b.CreateShuffleVector(place.index, firsts), b.steps(type, step, segment));
  if (values.mask == b.all_lanes() && b.width > 1) {
    // The halves are merged while they are vectors, since masks are slow to join.
    Value* errors = b.CreateXor(place.index, expected);
    unsigned half = b.width / 2;
    if (b.width * type->getIntegerBitWidth() > register_bits(b.target))
      errors = b.CreateOr(b.slice(errors, 0, half), b.slice(errors, half, half));
    guess.guard = b.both(guess.guard, b.CreateNot(b.CreateOrReduce(b.CreateIsNotNull(errors))));
    return guess;
  }
  Value* strays = b.both(b.to_mask(b.CreateICmpNE(place.index, expected)), values.mask);
  guess.guard = b.both(guess.guard, b.CreateIsNull(strays));
  return guess;
}

bool may_be_consecutive(const Plan& plan, Value* address) {
  return !any_varying_source(plan, address, [](Instruction& source) {
    return source.mayReadOrWriteMemory() || source.getType()->isFloatingPointTy();
  });
}

bool may_count_lanes(const Plan& plan, Value* address) {
  using namespace PatternMatch;
  return any_varying_source(plan, address, [&](Instruction& source) {
    auto update = ThreadAccess::of(source);
    return match(&source, m_Intrinsic<Intrinsic::ctpop>()) ||
           (update && update->is_update() && plan.pattern(update->address()).is_uniform());
  });
}

bool is_scaled(const Plan& plan, Value* address, int64_t bytes) {
  return any_varying_source(plan, address, [&](Instruction& source) {
    auto* count = source.getOpcode() == Instruction::Shl ? dyn_cast<ConstantInt>(source.getOperand(1)) : nullptr;
    return count ? count->uge(Log2_64(bytes)) : source.getOpcode() == Instruction::Mul;
  });
}

int64_t distance_between(const ThreadAccess& first, const ThreadAccess& second) {
  return split_constant(second.address()).second - split_constant(first.address()).second;
}

unsigned leading_lanes(const Plan& plan, const ThreadAccess& access) {
  using namespace PatternMatch;
  LanePattern address = plan.pattern(access.address());
  BasicBlock *block = access.instruction->getParent(), *before = block->getSinglePredecessor(), *taken = nullptr,
             *other = nullptr;
  CmpPredicate predicate;
  Value* index = nullptr;
  uint64_t bound = 0;
  if (address.is_varying() || address.stride == 0 || !before ||
      !match(before->getTerminator(), m_Br(m_ICmp(predicate, m_Value(index), m_ConstantInt(bound)), taken, other)) ||
      !is_special(index, Special::ThreadX) || !plan.context.layout.is_1d())
    return 0;
  CmpInst::Predicate holds = taken == block ? CmpInst::Predicate(predicate) : CmpInst::getInversePredicate(predicate);
  bool includes_bound = ICmpInst::isLE(holds) || (holds == CmpInst::ICMP_EQ && bound == 0);
  uint64_t lanes = includes_bound ? bound + 1 : ICmpInst::isLT(holds) ? bound : 0;
  bool is_one_piece = access.is_private() && has_single_bit(lanes);
  return lanes < plan.context.layout.segment && (address.stride != access.bytes() || is_one_piece) ? lanes : 0;
}

Memory memory_of(const ThreadAccess& access) {
  switch (access.space()) {
    case Space::Shared: return Memory::Shared;
    case Space::Local: return Memory::Frame;
    case Space::Generic: return Memory::Generic;
    default: return Memory::Global;
  }
}

}  // namespace heddle::compiler::simd
