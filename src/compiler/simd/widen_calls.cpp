#include "compiler/simd/widen_calls.h"

#include <llvm/IR/Module.h>

#include "abi/kernel_abi.h"
#include "compiler/thread_ir.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

constexpr char kGangCalleePrefix[] = "gang.calls.";

std::string gang_name(const Function& original) { return kGangCalleePrefix + original.getName().str(); }

Value* callee_argument(const GangValues& values, CalleeArgument which, unsigned index = 0) {
  return values.gang.function->getArg(static_cast<unsigned>(which) + index);
}

/// A GPU's frames take at least 16 bytes of `cudaLimitStackSize`. This allows as deep a recursion as a coroutine does.
Value* levels_left(GangValues& values) {
  constexpr uint32_t kLeastLevels = 2048, kBytesForALevel = 4;
  LaneBuilder& b = values.b;
  if (values.gang.is_callee) return b.CreateSub(callee_argument(values, CalleeArgument::LevelsLeft), b.getInt32(1));
  Value* bytes =
      load_field(b, b.getInt32Ty(), values.gang.argument(GangArgument::Launch), offsetof(abi::Launch, stack_bytes));
  return b.CreateBinaryIntrinsic(Intrinsic::umax, b.CreateUDiv(bytes, b.getInt32(kBytesForALevel)),
                                 b.getInt32(kLeastLevels));
}

void test_stack(GangValues& values) {
  LaneBuilder& b = values.b;
  Value* limit =
      load_field(b, b.getPtrTy(), values.gang.argument(GangArgument::Worker), offsetof(abi::Worker, stack_limit));
  Value* overflows = b.CreateOr(b.CreateIsNull(callee_argument(values, CalleeArgument::LevelsLeft)),
                                b.CreateICmpULT(b.CreateStackSave(), limit));
  BasicBlock *fault = b.new_block("fault"), *rest = b.new_block();
  b.CreateCondBr(overflows, fault, rest);
  b.SetInsertPoint(fault);
  call_worker(b, values.gang, offsetof(abi::Worker, fault),
              {b.getInt32(static_cast<uint32_t>(abi::Violation::DeepRecursion)), b.getInt32(0)});
  b.CreateUnreachable();
  b.SetInsertPoint(rest);
}

}  // namespace

bool is_gang_callee(const Function& function) { return function.getName().starts_with(kGangCalleePrefix); }

Function* declare_gang_callee(Function& original, const Callee& callee) {
  LLVMContext& context = original.getContext();
  unsigned width = callee.plan->context.layout.width;
  SmallVector<Type*> arguments = gang_argument_types(context), results;
  arguments.append({Type::getIntNTy(context, width), Type::getInt32Ty(context)});
  for (auto [argument, is_uniform] : zip_equal(original.args(), callee.is_uniform))
    arguments.push_back(is_uniform ? argument.getType() : FixedVectorType::get(argument.getType(), width));
  Type* returned = original.getReturnType();
  for (Type* result : returned->isIntegerTy() ? ArrayRef(returned) : returned->subtypes())
    results.push_back(FixedVectorType::get(result, width));
  return Function::Create(FunctionType::get(StructType::get(context, results), arguments, false),
                          Function::InternalLinkage, gang_name(original), original.getParent());
}

Value* enter_callee(GangValues& values) {
  LaneBuilder& b = values.b;
  if (values.plan.context.frame_bytes > 0) {
    values.gang.own_frames = b.variable(ArrayType::get(b.getInt8Ty(), values.frame.bytes * b.width));
    values.gang.own_frames->setAlignment(Align(values.frame.alignment));
  }
  for (Type* type : values.gang.function->getReturnType()->subtypes())
    b.CreateStore(Constant::getNullValue(type), values.gang.results.emplace_back(b.variable(type)));
  test_stack(values);
  return b.width == 1 ? b.all_lanes() : callee_argument(values, CalleeArgument::Mask);
}

void leave_callee(GangValues& values) {
  LaneBuilder& b = values.b;
  Value* results = PoisonValue::get(values.gang.function->getReturnType());
  for (auto [index, result] : enumerate(values.gang.results))
    results = b.CreateInsertValue(results, b.CreateLoad(result->getAllocatedType(), result), index);
  b.CreateRet(results);
}

void widen_argument(GangValues& values, CallInst& argument) {
  Value* given = callee_argument(values, CalleeArgument::First, constant_operand(argument, 0));
  Value* wide = values.b.CreateZExt(given, given->getType()->getWithNewBitWidth(64));
  given->getType()->isVectorTy() ? values.define_vector(argument, wide) : values.define_scalar(argument, wide);
}

void widen_result(GangValues& values, CallInst& result) {
  LaneBuilder& b = values.b;
  AllocaInst* variable = values.gang.results[constant_operand(result, 0)];
  Type* type = variable->getAllocatedType();
  Value* narrow = b.CreateTrunc(values.vector(result.getArgOperand(1)), type);
  b.CreateStore(b.blend(values.mask, narrow, b.CreateLoad(type, variable)), variable);
}

void widen_thread_call(GangValues& values, CallInst& call) {
  LaneBuilder& b = values.b;
  Function* callee = call.getModule()->getFunction(gang_name(*call.getCalledFunction()));
  SmallVector<Value*> arguments;
  for (unsigned index = 0; index < static_cast<unsigned>(GangArgument::Count); index++)
    arguments.push_back(values.gang.function->getArg(index));
  arguments.append({values.mask, levels_left(values)});
  for (Value* own : call.args())
    arguments.push_back(callee->getArg(arguments.size())->getType()->isVectorTy() ? values.vector(own)
                                                                                  : values.base(own));
  Value* results = b.CreateCall(callee, arguments);
  if (call.getType()->isIntegerTy()) return values.define_vector(call, b.CreateExtractValue(results, 0));
  for (User* user : call.users())
    values.define_vector(*cast<Instruction>(user),
                         b.CreateExtractValue(results, cast<ExtractValueInst>(user)->getIndices()));
}

}  // namespace heddle::compiler::simd
