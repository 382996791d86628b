// A warp that waits is suspended as one that polls is, so the sweeps give every other warp its turn:
//
//   bar.sync 1, 128        arrive(warp, 1, 128);  do suspend; while (pass(warp) == kStillWaits);
//
// It is suspended even if it need not wait, so that the code after the wait belongs to one region, and is not copied.
#include "compiler/simd/widen_cooperation.h"

#include "compiler/mbarrier_update.h"
#include "compiler/simd/conditions.h"
#include "compiler/simd/widen_primitives.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;
using abi::Worker;

class CooperationWidener {
 public:
  CooperationWidener(GangValues& values, CallInst& call) : values_(values), b_(values.b), call_(call) {}

  void barrier(Primitive primitive) {
    Value* votes = primitive == Primitive::BarrierCount
                       ? b_.lane_count(b_.both(lanes_where(values_, operand(2)), values_.mask))
                       : b_.getInt32(primitive == Primitive::Barrier ? 0 : static_cast<uint32_t>(abi::kOnlyArrives));
    call_for_warp(offsetof(Worker, arrive), {of_any_lane(0), of_any_lane(1), votes});
    if (primitive == Primitive::BarrierArrive) return;
    BasicBlock *waiting = b_.new_block("waiting"), *passed = b_.new_block("passed");
    b_.CreateBr(waiting);
    b_.SetInsertPoint(waiting);
    emit_suspension(b_, Suspension::Poll);
    Value* answer = call_for_warp(offsetof(Worker, pass), {}, b_.getInt32Ty());
    b_.CreateCondBr(b_.CreateIsNeg(answer), waiting, passed);
    b_.SetInsertPoint(passed);
    if (primitive == Primitive::BarrierCount) values_.define_scalar(call_, answer);
  }

  void await() {
    call_for_warp(offsetof(Worker, await), {of_any_lane(0), b_.CreateZExt(of_any_lane(1), b_.getInt32Ty())});
    emit_suspension(b_, Suspension::Poll);
  }

  void update_mbarrier() {
    if (all_of(call_.args(), [&](Value* each) { return values_.pattern(each).is_uniform(); })) return update_as_one();
    Values varying;
    for (Value* each : call_.args())
      if (!values_.pattern(each).is_uniform())
        varying.push_back(b_.CreateZExt(values_.vector(each), b_.vector_type(b_.getInt32Ty())));
    Value* old = b_.for_each_lane(values_.mask, varying, [&](Value*, ArrayRef<Value*> own) {
      Values operands;
      for (Value* each : call_.args())
        operands.push_back(values_.pattern(each).is_uniform() ? values_.base(each)
                                                              : b_.CreateTrunc(own.consume_front(), each->getType()));
      Value* before = emit_mbarrier_update(b_, values_.gang.argument(GangArgument::Shared), operands);
      return call_.use_empty() ? nullptr : before;
    });
    if (old) values_.define_vector(call_, old);
  }

  void put_register() { b_.CreateAlignedStore(values_.vector(operand(1)), product_register(), Align(64)); }

  void get_register() {
    values_.define_vector(call_, b_.CreateAlignedLoad(b_.vector_type(b_.getInt32Ty()), product_register(), Align(64)));
  }

  void multiply() {
    for (unsigned index = 0; index < call_.arg_size(); index++)
      b_.CreateStore(of_any_lane(index), in_product(offsetof(abi::Product, form) + index * sizeof(uint64_t)));
    call_for_warp(offsetof(Worker, multiply), {in_product(0)});
  }

 private:
  Value* operand(unsigned index) const { return call_.getArgOperand(index); }

  /// As on a GPU, lanes that do the same to one mbarrier make a single update, so they cannot end two phases. Each
  /// gets the old word less the arrivals of the lanes before it, which shows the lane that is one too many.
  void update_as_one() {
    static_assert(abi::mbarrier::kPending == 0);
    Values operands;
    for (Value* each : call_.args()) operands.push_back(values_.base(each));
    Value *arrivals = operands[1], *lanes = b_.lane_count(values_.mask);
    for (unsigned index : {1, 3}) operands[index] = b_.CreateMul(operands[index], lanes);
    auto update = [&] {
      return Values{emit_mbarrier_update(b_, values_.gang.argument(GangArgument::Shared), operands)};
    };
    Value* old = b_.choose(b_.CreateIsNotNull(lanes), update, [&] { return Values{b_.getInt64(0)}; })[0];
    if (call_.use_empty()) return;
    Value* taken =
        b_.CreateZExt(b_.CreateMul(b_.lanes_before(values_.mask), b_.splat(arrivals)), b_.vector_type(b_.getInt64Ty()));
    values_.define_vector(call_, b_.CreateSub(b_.splat(old), taken));
  }

  /// For an operand that PTX requires to be the same in all lanes.
  Value* of_any_lane(unsigned index) {
    if (values_.pattern(operand(index)).is_uniform()) return values_.base(operand(index));
    return b_.CreateExtractElement(values_.vector(operand(index)), b_.last_lane(values_.mask));
  }

  Value* call_for_warp(size_t function, Values operands, Type* result = nullptr) {
    operands.insert(operands.begin(), gang_index(values_));
    return call_worker(b_, values_.gang, function, operands, result);
  }

  /// The gangs share one, since none is suspended while it uses it.
  Value* in_product(size_t offset) {
    return b_.CreateConstInBoundsGEP1_64(b_.getInt8Ty(), b_.record(sizeof(abi::Product)), offset);
  }
  Value* product_register() { return in_product(constant_operand(call_, 0) * sizeof(abi::Product::registers[0])); }

  GangValues& values_;
  LaneBuilder& b_;
  CallInst& call_;
};

}  // namespace

bool widen_cooperation(GangValues& values, CallInst& call, Primitive primitive) {
  CooperationWidener widener(values, call);
  if (is_barrier(call) && values.traversal.waits_in_engine) return widener.barrier(primitive), true;
  switch (primitive) {
    case Primitive::Await: return widener.await(), true;
    case Primitive::UpdateMbarrier: return widener.update_mbarrier(), true;
    case Primitive::PutRegister: return widener.put_register(), true;
    case Primitive::GetRegister: return widener.get_register(), true;
    case Primitive::Multiply: return widener.multiply(), true;
    default: return false;
  }
}

void leave_barriers(GangValues& values) {
  if (values.traversal.waits_in_engine)
    call_worker(values.b, values.gang, offsetof(Worker, leave), {gang_index(values)});
}

}  // namespace heddle::compiler::simd
