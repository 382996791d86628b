#include "compiler/simd/widen_primitives.h"

#include <llvm/IR/IntrinsicsX86.h>

#include "abi/kernel_abi.h"
#include "compiler/dot_bytes.h"
#include "compiler/guards/fault_handler.h"
#include "compiler/odd_fma.h"
#include "compiler/simd/conditions.h"
#include "compiler/simd/reductions.h"
#include "compiler/simd/widen_calls.h"
#include "compiler/simd/widen_cooperation.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;
using Triple = std::array<Value*, 3>;

/// Works out `threadIdx` from the gang's place in its block.
class Threads {
 public:
  explicit Threads(GangValues& values) : b_(values.b), gang_(values.gang), layout_(values.layout) {}

  Value* launch_field(size_t offset, unsigned index = 0) {
    return load_field(b_, b_.getInt32Ty(), gang_.argument(GangArgument::Launch), offset + index * sizeof(uint32_t));
  }
  Value* block_size(unsigned axis) {
    return layout_.block[axis] ? b_.getInt32(layout_.block[axis]) : launch_field(offsetof(abi::Launch, block), axis);
  }
  Value* gang_index() {
    if (layout_.is_1d()) return gang_.argument(GangArgument::Column);
    return b_.CreateAdd(b_.CreateMul(gang_.argument(GangArgument::Line), b_.getInt32(columns(layout_))),
                        gang_.argument(GangArgument::Column));
  }

  /// The index of the thread in one lane, given as an `i32`, or in each lane of a vector. It is past the end of the
  /// block in an idle lane.
  Triple index(Value* lane) {
    auto like_lane = [&](Value* scalar) { return lane->getType()->isVectorTy() ? b_.splat(scalar) : scalar; };
    auto count_from = [&](Value* gang) {
      return b_.CreateAdd(like_lane(b_.CreateMul(gang, b_.getInt32(b_.width))), lane);
    };
    Value *x = count_from(gang_.argument(GangArgument::Column)), *zero = Constant::getNullValue(lane->getType());
    if (layout_.is_1d()) return {x, zero, zero};
    Value* row = like_lane(gang_.argument(GangArgument::Line));
    if (layout_.row == 0 || layout_.row % b_.width != 0)
      std::tie(row, x) =
          divide(count_from(gang_index()), like_lane(layout_.row ? b_.getInt32(layout_.row) : block_size(0)));
    if (layout_.block[2] == 1) return {x, row, zero};
    auto [z, y] = divide(row, like_lane(block_size(1)));
    return {x, y, z};
  }

  Triple index_in_each_lane() { return index(b_.steps(b_.getInt32Ty(), 1, b_.width)); }

 private:
  std::pair<Value*, Value*> divide(Value* dividend, Value* divisor) {
    Value* quotient = nullptr;
    if (dividend->getType()->isVectorTy() && !isa<Constant>(divisor)) {  // Exact for numbers as small as these.
      Type* real = b_.vector_type(b_.getFloatTy());
      quotient = b_.CreateFPToSI(b_.CreateFDiv(b_.CreateSIToFP(dividend, real), b_.CreateSIToFP(divisor, real)),
                                 dividend->getType());
    } else {
      quotient = b_.CreateUDiv(dividend, divisor);
    }
    return {quotient, b_.CreateSub(dividend, b_.CreateMul(quotient, divisor))};
  }

  LaneBuilder& b_;
  const Gang& gang_;
  const Layout& layout_;
};

class PrimitiveWidener {
 public:
  PrimitiveWidener(GangValues& values, CallInst& call) : values_(values), b_(values.b), call_(call), threads_(values) {}

  void run(Primitive primitive) {
    switch (primitive) {
      case Primitive::Special: return special(static_cast<Special>(constant_operand(call_, 0)));
      case Primitive::GridId: return scalar(load_field(b_, b_.getInt64Ty(), launch(), offsetof(abi::Launch, grid_id)));
      case Primitive::VariableAddress: return variable_address();
      case Primitive::LocalAddress: return frames();
      case Primitive::SharedWindow: return scalar(generic(argument(GangArgument::Shared)));
      case Primitive::ParameterWindow: return scalar(generic(argument(GangArgument::Parameters)));
      case Primitive::IsShared:
        return is_within(GangArgument::Shared, threads_.launch_field(offsetof(abi::Launch, shared_stride)));
      case Primitive::IsLocal: return is_within(GangArgument::Frames, b_.getInt64(values_.frame.bytes * b_.width));
      case Primitive::OddFma:
        return vector(emit_odd_fma(b_, {vector_operand(0), vector_operand(1), vector_operand(2)}));
      case Primitive::DotBytes: return vector(emit_dot_bytes(b_, call_, vector_operand(0), vector_operand(1)));
      case Primitive::FaultIf: return fault_if();
      case Primitive::ActiveMask: return scalar(values_.mask);
      case Primitive::SyncWarp: return;
      case Primitive::Shuffle: return shuffle();
      case Primitive::Ballot: return ballot();
      case Primitive::Match: return match();
      case Primitive::Reduce: return reduce();
      case Primitive::Barrier: return emit_suspension(b_, Suspension::Barrier);
      case Primitive::BarrierCount: return barrier_count();
      case Primitive::Service: return service();
      case Primitive::Event: return event();
      case Primitive::Argument: return widen_argument(values_, call_);
      case Primitive::Result: return widen_result(values_, call_);
      case Primitive::Yield: return yield();
      case Primitive::Pause:
      case Primitive::Poll:
        call_worker(b_, values_.gang, offsetof(abi::Worker, poll), {});
        return emit_suspension(b_, Suspension::Poll);
      case Primitive::Exit: llvm_unreachable("normalize leaves none");
      default: llvm_unreachable("widen_cooperation takes the rest");
    }
  }

 private:
  Value* argument(GangArgument which) const { return values_.gang.argument(which); }
  Value* launch() const { return argument(GangArgument::Launch); }
  Value* operand(unsigned index) const { return call_.getArgOperand(index); }
  bool is_uniform(unsigned index) const { return values_.pattern(operand(index)).is_uniform(); }
  Value* vector_operand(unsigned index) { return values_.vector(operand(index)); }
  Value* block_index(unsigned axis) const {
    return argument(static_cast<GangArgument>(static_cast<unsigned>(GangArgument::BlockX) + axis));
  }
  void scalar(Value* value) { values_.define_scalar(call_, value); }
  void vector(Value* value) { values_.define_vector(call_, value); }

  /// `base` gives the value in a lane.
  void affine(function_ref<Value*(unsigned lane)> base) {
    Values bases;
    for (unsigned lane = 0; lane < b_.width; lane += values_.layout.segment) bases.push_back(base(lane));
    values_.define_bases(call_, bases);
  }

  Value* generic(Value* pointer) {
    return b_.CreateSub(b_.CreatePtrToInt(pointer, b_.getInt64Ty()),
                        b_.CreatePtrToInt(argument(GangArgument::Memory), b_.getInt64Ty()));
  }

  void special(Special which) {
    unsigned axis = static_cast<unsigned>(which) % 3;
    if (which <= Special::ThreadZ) {
      if (values_.pattern(&call_).is_varying()) return vector(threads_.index_in_each_lane()[axis]);
      return affine([&](unsigned lane) { return threads_.index(b_.getInt32(lane))[axis]; });
    }
    if (which <= Special::BlockDimZ) return scalar(threads_.block_size(axis));
    if (which <= Special::BlockZ) return scalar(block_index(axis));
    if (which <= Special::GridDimZ) return scalar(threads_.launch_field(offsetof(abi::Launch, grid), axis));
    switch (which) {
      case Special::Lane: return affine([&](unsigned lane) { return b_.getInt32(lane); });
      case Special::Warp: return scalar(threads_.gang_index());
      case Special::SmId:
        return scalar(load_field(b_, b_.getInt32Ty(), argument(GangArgument::Worker), offsetof(abi::Worker, sm_id)));
      case Special::SmCount: return scalar(threads_.launch_field(offsetof(abi::Launch, sm_count)));
      case Special::StackBytes: return scalar(threads_.launch_field(offsetof(abi::Launch, stack_bytes)));
      case Special::GridWorkspaceHigh:
      case Special::GridWorkspaceLow:
        return scalar(threads_.launch_field(offsetof(abi::Launch, grid_workspace), which == Special::GridWorkspaceLow));
      case Special::DynamicSharedBytes:
        return scalar(threads_.launch_field(offsetof(abi::Launch, dynamic_shared_bytes)));
      case Special::ClusterDimX:
      case Special::ClusterDimY:
      case Special::ClusterDimZ:
      case Special::IsExplicitCluster:
        return scalar(
            threads_.launch_field(offsetof(abi::Launch, cluster), unsigned(which) - unsigned(Special::ClusterDimX)));
      default: llvm_unreachable("the axes are handled above");
    }
  }

  void variable_address() {
    Value* table = load_field(b_, b_.getPtrTy(), launch(), offsetof(abi::Launch, variables));
    scalar(load_field(b_, b_.getInt64Ty(), table, constant_operand(call_, 0) * sizeof(uint64_t)));
  }

  void frames() {
    Value* first = generic(values_.gang.own_frames ? values_.gang.own_frames : argument(GangArgument::Frames));
    affine([&](unsigned lane) { return b_.CreateAdd(first, b_.getInt64(lane * values_.frame.bytes)); });
  }

  void is_within(GangArgument start, Value* bytes) {
    Value* offsets = b_.CreateSub(vector_operand(0), b_.splat(generic(argument(start))));
    vector(b_.CreateICmpULT(offsets, b_.splat(b_.CreateZExt(bytes, b_.getInt64Ty()))));
  }

  void fault_if() {
    Value* faults = is_uniform(0) ? values_.base(operand(0))
                                  : b_.CreateIsNotNull(b_.both(lanes_where(values_, operand(0)), values_.mask));
    BasicBlock *fault = b_.new_block("fault"), *rest = b_.new_block();
    b_.CreateCondBr(faults, fault, rest);
    b_.SetInsertPoint(fault);
    call_fault_handler(b_, argument(GangArgument::Worker), call_);
    b_.CreateUnreachable();
    b_.SetInsertPoint(rest);
  }

  void shuffle() {
    Value* values = vector_operand(0);
    // PTX leaves an idle lane's value undefined, but reductions over part of a warp count on a GPU's zero.
    if (values_.mask != b_.all_lanes())
      values = b_.blend(values_.mask, values, Constant::getNullValue(values->getType()));
    if (is_uniform(1))
      return scalar(b_.CreateExtractElement(values, b_.CreateAnd(values_.base(operand(1)), b_.width - 1)));
    Value* sources = b_.CreateAnd(vector_operand(1), b_.width - 1);
    if (auto* known = dyn_cast<Constant>(sources)) return vector(b_.CreateShuffleVector(values, values, known));
    if (b_.target == Isa::Avx512) {
      auto half = [&](unsigned first) {
        return b_.CreateIntrinsic(Intrinsic::x86_avx512_vpermi2var_d_512,
                                  {b_.slice(values, 0, 16), b_.slice(sources, first, 16), b_.slice(values, 16, 16)});
      };
      return vector(b_.concatenate({half(0), half(16)}));
    }
    Value* pointers = b_.CreateGEP(b_.getInt32Ty(), b_.spill(values, 0), sources);
    vector(b_.CreateMaskedGather(values->getType(), pointers, Align(4)));
  }

  void ballot() {
    Value* votes = b_.both(lanes_where(values_, operand(0)), values_.mask);
    if (is_uniform(1)) return scalar(b_.both(votes, values_.base(operand(1))));
    vector(b_.CreateAnd(b_.splat(votes), vector_operand(1)));
  }

  void match() {
    Value* keys = vector_operand(0);
    vector(b_.for_each_lane(values_.mask, {keys, vector_operand(1)}, [&](Value*, ArrayRef<Value*> lane) {
      return b_.both(b_.to_mask(b_.CreateICmpEQ(keys, b_.splat(lane[0]))), b_.both(lane[1], values_.mask));
    }));
  }

  void reduce() {
    Value* terms = vector_operand(1);
    auto over = [&](Value* members) {
      return reduce_lanes(b_, static_cast<Reduction>(constant_operand(call_, 0)), terms,
                          b_.both(members, values_.mask));
    };
    if (is_uniform(2)) return scalar(over(values_.base(operand(2))));
    vector(b_.for_each_lane(values_.mask, {vector_operand(2)},
                            [&](Value*, ArrayRef<Value*> lane) { return over(lane[0]); }));
  }

  /// A barrier is cheaper to sweep, but a gang that is still waiting may need what this one does next.
  void yield() {
    bool all_will_come = values_.traversal.convergent_barriers && !values_.traversal.may_wait;
    emit_suspension(b_, all_will_come ? Suspension::Barrier : Suspension::Yield);
  }

  /// The tally only ever grows, and all gangs read it before any adds to it.
  void barrier_count() {
    auto tally = [&] { return tag(b_.CreateLoad(b_.getInt32Ty(), argument(GangArgument::Tally)), Memory::Saved); };
    Value* votes = b_.lane_count(b_.both(lanes_where(values_, operand(2)), values_.mask));
    Value* before = tally();
    emit_suspension(b_, Suspension::Barrier);
    tag(b_.CreateStore(b_.CreateAdd(tally(), votes), argument(GangArgument::Tally)), Memory::Saved);
    emit_suspension(b_, Suspension::Barrier);
    scalar(b_.CreateSub(tally(), before));
  }

  void event() {
    Value* record = b_.record(sizeof(abi::WarpEvent));
    for (unsigned index = 0; index < constant_operand(call_, 2); index++)
      store_field(record, offsetof(abi::WarpEvent, operands) + index * sizeof(abi::WarpEvent::operands[0]),
                  vector_operand(3 + index));
    store_field(record, offsetof(abi::WarpEvent, kind), operand(0));
    store_field(record, offsetof(abi::WarpEvent, site), operand(1));
    store_field(record, offsetof(abi::WarpEvent, mask), values_.mask);
    store_field(record, offsetof(abi::WarpEvent, warp), threads_.gang_index());
    store_block_index(record, offsetof(abi::WarpEvent, block));
    vector(b_.to_predicate(call_worker(b_, values_.gang, offsetof(abi::Worker, event), {record}, b_.mask_type())));
  }

  Value* field(Value* record, size_t offset) { return b_.CreateConstInBoundsGEP1_64(b_.getInt8Ty(), record, offset); }
  void store_field(Value* record, size_t offset, Value* value) {
    b_.CreateAlignedStore(value, field(record, offset), Align(4));
  }
  void store_block_index(Value* record, size_t offset) {
    for (unsigned axis = 0; axis < 3; axis++) store_field(record, offset + axis * sizeof(uint32_t), block_index(axis));
  }

  void service() {
    Value* record = b_.record(sizeof(abi::ServiceCall));
    store_block_index(record, offsetof(abi::ServiceCall, block));
    Values arguments;
    for (unsigned index = 0; index < abi::kServiceArguments; index++) arguments.push_back(vector_operand(1 + index));
    Value* results = b_.for_each_lane(values_.mask, arguments, [&](Value* lane, ArrayRef<Value*> words) -> Value* {
      for (auto [index, word] : enumerate(words))
        store_field(record, offsetof(abi::ServiceCall, arguments) + index * sizeof(uint64_t), word);
      auto [x, y, z] = threads_.index(lane);
      Value* row = b_.CreateAdd(y, b_.CreateMul(z, threads_.block_size(1)));
      store_field(record, offsetof(abi::ServiceCall, thread),
                  b_.CreateAdd(x, b_.CreateMul(row, threads_.block_size(0))));
      call_worker(b_, values_.gang, offsetof(abi::Worker, service), {operand(0), record});
      return call_.use_empty()
                 ? nullptr
                 : b_.CreateAlignedLoad(call_.getType(), field(record, offsetof(abi::ServiceCall, results)), Align(8));
    });
    if (results) vector(results);
  }

  GangValues& values_;
  LaneBuilder& b_;
  CallInst& call_;
  Threads threads_;
};

}  // namespace

void widen_primitive(GangValues& values, CallInst& call, Primitive primitive) {
  if (!widen_cooperation(values, call, primitive)) PrimitiveWidener(values, call).run(primitive);
}

Value* gang_index(GangValues& values) { return Threads(values).gang_index(); }

Value* existing_lanes(GangValues& values) {
  LaneBuilder& b = values.b;
  const Layout& layout = values.layout;
  if (layout.joined > 1) {
    Value* left = b.CreateZExt(values.gang.argument(GangArgument::ThreadsLeft), b.getInt64Ty());
    return b.first_lanes(left);
  }
  if (!layout.has_idle_lanes()) return b.all_lanes();
  Threads threads(values);
  Triple index = threads.index_in_each_lane();
  auto inside = [&](unsigned axis) { return b.CreateICmpSLT(index[axis], b.splat(threads.block_size(axis))); };
  return b.to_mask(layout.is_1d() ? inside(0) : b.CreateAnd(inside(0), inside(layout.block[2] == 1 ? 1 : 2)));
}

}  // namespace heddle::compiler::simd
