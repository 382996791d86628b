#include "frontend/floating_point.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

namespace heddle::frontend {
namespace {

using namespace llvm;

constexpr const char* kFlushFlag = "nvvm-reflect-ftz";
constexpr const char* kFastMathFlag = "heddle-fast-math";

bool has_flag(const Module& module, StringRef name) {
  const auto* value = mdconst::extract_or_null<ConstantInt>(module.getModuleFlag(name));
  return value && !value->isZero();
}

bool is_float_division(const Instruction& i) { return i.getOpcode() == Instruction::FDiv && i.getType()->isFloatTy(); }

bool is_float_square_root(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  const Function* callee = call ? call->getCalledFunction() : nullptr;
  return callee && call->getType()->isFloatTy() &&
         (callee->getIntrinsicID() == Intrinsic::sqrt || callee->getName() == "sqrtf");
}

void replace(Instruction& instruction, Value* value) {
  instruction.replaceAllUsesWith(value);
  instruction.eraseFromParent();
}

/// A multiplication that may contract, possibly negated.
struct Product {
  Instruction* multiply = nullptr;
  bool negated = false;
};

Product as_product(Value* value) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (instruction && instruction->getOpcode() == Instruction::FNeg) {
    Product product = as_product(instruction->getOperand(0));
    return {product.multiply, !product.negated};
  }
  bool contracts = instruction && instruction->getOpcode() == Instruction::FMul && instruction->hasAllowContract();
  return {contracts ? instruction : nullptr, false};
}

/// Of two products nvcc fuses the left one, unless the right one has fewer other uses.
void contract(Instruction& sum, SmallVectorImpl<WeakTrackingVH>& maybe_dead) {
  Product products[] = {as_product(sum.getOperand(0)), as_product(sum.getOperand(1))};
  bool right = products[1].multiply &&
               (!products[0].multiply || products[0].multiply->getNumUses() > products[1].multiply->getNumUses());
  Product product = products[right];
  if (!product.multiply) return;
  bool subtracts = sum.getOpcode() == Instruction::FSub;
  IRBuilder<> builder(&sum);
  Value* factor = product.multiply->getOperand(0);
  Value* addend = sum.getOperand(!right);
  if (product.negated != (subtracts && right)) factor = builder.CreateFNeg(factor);
  if (subtracts && !right) addend = builder.CreateFNeg(addend);
  maybe_dead.emplace_back(sum.getOperand(right));
  replace(sum, builder.CreateFMA(factor, product.multiply->getOperand(1), addend));
}

void approximate(Instruction& instruction) {
  const Module& module = *instruction.getModule();
  bool flush = has_flag(module, kFlushFlag);
  IRBuilder<> builder(&instruction);
  Value* first = instruction.getOperand(0);
  if (!is_float_division(instruction)) {
    auto root = flush ? Intrinsic::nvvm_sqrt_approx_ftz_f : Intrinsic::nvvm_sqrt_approx_f;
    return replace(instruction, builder.CreateIntrinsic(root, {first}));
  }
  auto quick = flush ? Intrinsic::nvvm_div_approx_ftz_f : Intrinsic::nvvm_div_approx_f;
  auto full_range = flush ? Intrinsic::nvvm_div_full_ftz : Intrinsic::nvvm_div_full;
  replace(instruction, builder.CreateIntrinsic(has_flag(module, kFastMathFlag) ? quick : full_range,
                                               {first, instruction.getOperand(1)}));
}

}  // namespace

void mark_float_modes(Module& module, const nvcc::Options& options) {
  // When files that disagree are linked, the more exact mode wins.
  auto set_flag = [&](StringRef name, bool value) { module.setModuleFlag(Module::Min, name, uint32_t{value}); };
  if (NamedMDNode* flags = module.getModuleFlagsMetadata()) {
    SmallVector<MDNode*> others(make_filter_range(flags->operands(), [](const MDNode* flag) {
      return cast<MDString>(flag->getOperand(1))->getString() != kFlushFlag;
    }));
    flags->clearOperands();
    for (MDNode* flag : others) flags->addOperand(flag);
  }
  set_flag(kFlushFlag, options.flush_denormals);
  set_flag(kFastMathFlag, options.fast_math);
  for (Function& function : module) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      if (!options.precise_division && is_float_division(instruction)) instruction.setHasApproxFunc(true);
      if (options.precise_square_root || !is_float_square_root(instruction)) continue;
      FastMathFlags approximate_only;
      approximate_only.setApproxFunc();
      replace(
          instruction,
          IRBuilder<>(&instruction).CreateUnaryIntrinsic(Intrinsic::sqrt, instruction.getOperand(0), approximate_only));
    }
  }
}

void spread_denormal_mode(Module& module) {
  bool flush = has_flag(module, kFlushFlag);
  for (Function& function : module) {
    if (function.isIntrinsic()) continue;
    function.removeFnAttr("denormal-fp-math");
    function.removeFnAttr("denormal-fp-math-f32");
    if (flush) function.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
  }
}

void make_rounding_explicit(Module& module) {
  for (Function& function : module) {
    SmallVector<WeakTrackingVH> maybe_dead;
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      bool is_sum = instruction.getOpcode() == Instruction::FAdd || instruction.getOpcode() == Instruction::FSub;
      if (is_sum && instruction.hasAllowContract()) {
        contract(instruction, maybe_dead);
      } else if ((is_float_division(instruction) || is_float_square_root(instruction)) && instruction.hasApproxFunc()) {
        approximate(instruction);
      }
    }
    RecursivelyDeleteTriviallyDeadInstructionsPermissive(maybe_dead);
    for (Instruction& instruction : instructions(function)) {
      if (isa<FPMathOperator>(instruction)) instruction.setHasAllowContract(false);
    }
  }
}

}  // namespace heddle::frontend
