// Testing each sum for subnormals would take longer than making it. But a term of 2^-100 or more hides a subnormal, and
// cannot make one. So unless a term is tiny, flushing matters only where a zero is added to a subnormal, which stays
// there to be flushed afterwards.
#include "compiler/simd/add_records.h"

#include <llvm/Analysis/VectorUtils.h>

#include "compiler/flushing_add.h"
#include "compiler/simd/places.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

class RecordAdder {
 public:
  RecordAdder(GangValues& values, const ThreadAccess& first, const Values& terms)
      : values_(values),
        b_(values.b),
        first_(first),
        place_(indexed_place(values, first)),
        record_(FixedVectorType::get(first.type, terms.size())),
        terms_(b_.CreateShuffleVector(b_.concatenate(terms), createInterleaveMask(b_.width, terms.size()))) {}

  void run() {
    bool flushes = flushes_subnormals(*first_.instruction);
    auto carefully = [&] {
      add_each(terms_, [&](Value* old, Value* term) {
        return flushes ? flushing_sum(b_, old, term) : b_.CreateFAdd(old, term);
      });
      return Values{};
    };
    Value* is_usual = b_.is_full(values_.mask);
    if (flushes) is_usual = b_.both(is_usual, b_.CreateNot(any_is_tiny(rank(terms_))));
    b_.choose(is_usual, [&] { return add_all(flushes); }, carefully);
  }

 private:
  using Sum = function_ref<Value*(Value* old, Value* term)>;

  /// Sizes are in the order of their ranks, but for zero, which is last.
  Value* rank(Value* reals) {
    Value* words = b_.CreateBitCast(reals, reals->getType()->getWithNewType(b_.getInt32Ty()));
    return b_.CreateSub(b_.CreateShl(words, 1), ConstantInt::get(words->getType(), 1));
  }

  Value* any_is_tiny(Value* ranks) {
    Value* least = rank(ConstantFP::get(ranks->getType()->getWithNewType(b_.getFloatTy()), kLeastUnaffectedSum));
    return b_.CreateOrReduce(b_.CreateICmpULT(ranks, least));
  }

  void add(Value* spilled_terms, Value* lane, Value* index, Sum sum) {
    Value* own = b_.CreateInBoundsGEP(ArrayType::get(first_.type, record_->getNumElements()), spilled_terms, lane);
    Value *term = b_.CreateAlignedLoad(record_, own, Align(1), /*isVolatile=*/true), *pointer = place_.at(b_, index);
    Value* old = tag(b_.CreateAlignedLoad(record_, pointer, Align(1)), memory_of(first_));
    // Another kernel or the host may be watching global memory, so a loop must not keep it in a register.
    tag(b_.CreateAlignedStore(sum(old, term), pointer, Align(1), !first_.is_private()), memory_of(first_));
  }

  void add_each(Value* terms, Sum sum) {
    Value* spilled = b_.spill(terms, 1);  // The first temporary is for the indices.
    b_.for_each_lane(values_.mask, {place_.index}, [&](Value* lane, ArrayRef<Value*> index) -> Value* {
      add(spilled, lane, index[0], sum);
      return nullptr;
    });
  }

  Values add_all(bool flushes) {
    Value *spilled = b_.spill(terms_, 1), *least = nullptr;
    b_.for_all_lanes({place_.index}, [&](Value* lane, ArrayRef<Value*> index) -> Value* {
      add(spilled, lane, index[0], [&](Value* old, Value* term) {
        Value* sum = b_.CreateFAdd(old, term);
        if (flushes) least = least ? b_.CreateBinaryIntrinsic(Intrinsic::umin, least, rank(sum)) : rank(sum);
        return sum;
      });
      return nullptr;
    });
    if (flushes) b_.expect(b_.when(any_is_tiny(least), [&] { add_zeros_again(); }), false);
    return {};
  }

  /// Adding -0 changes no number, so it stands for the other terms.
  void add_zeros_again() {
    Value* is_zero = b_.CreateFCmpOEQ(terms_, ConstantFP::getZero(terms_->getType()));
    add_each(b_.CreateSelect(is_zero, terms_, ConstantFP::getNegativeZero(terms_->getType())),
             [&](Value* old, Value* term) { return flushed_sum(b_, old, term); });
  }

  GangValues& values_;
  LaneBuilder& b_;
  const ThreadAccess& first_;
  const IndexedPlace place_;
  FixedVectorType* record_;
  Value* terms_;  ///< A record for each lane.
};

}  // namespace

void add_records(GangValues& values, const ThreadAccess& first, const Values& terms) {
  RecordAdder(values, first, terms).run();
}

}  // namespace heddle::compiler::simd
