#include "compiler/simd/gang.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include "compiler/thread_ir.h"

namespace heddle::compiler::simd {

using namespace llvm;

namespace {
constexpr char kSuspend[] = "heddle.simd.suspend";
}

SmallVector<Type*> gang_argument_types(LLVMContext& context) {
  SmallVector<Type*> types(static_cast<unsigned>(GangArgument::BlockX), PointerType::get(context, 0));
  types.resize(static_cast<unsigned>(GangArgument::Count), Type::getInt32Ty(context));
  return types;
}

void emit_suspension(LaneBuilder& builder, Suspension why) {
  Module* module = builder.GetInsertBlock()->getModule();
  FunctionCallee suspend = module->getOrInsertFunction(kSuspend, builder.getVoidTy(), builder.getInt32Ty());
  builder.CreateCall(suspend, builder.getInt32(static_cast<uint32_t>(why)));
}

std::optional<Suspension> suspension_of(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (!call || call->getCalledOperand()->getName() != kSuspend) return std::nullopt;
  return static_cast<Suspension>(constant_operand(*call, 0));
}

LoadInst* load_field(LaneBuilder& builder, Type* type, Value* object, size_t offset) {
  LoadInst* load = builder.CreateLoad(type, builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), object, offset));
  load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(builder.getContext(), {}));
  return load;
}

Value* call_worker(LaneBuilder& builder, const Gang& gang, size_t offset, Values operands, Type* result) {
  operands.insert(operands.begin(), gang.argument(GangArgument::Worker));
  SmallVector<Type*> types;
  for (Value* value : operands) types.push_back(value->getType());
  Value* function = load_field(builder, builder.getPtrTy(), operands[0], offset);
  return builder.CreateCall(FunctionType::get(result ? result : builder.getVoidTy(), types, false), function, operands);
}

Instruction* tag(Instruction* access, Memory memory) {
  constexpr const char* kNames[] = {"generic", "global", "shared", "frame", "saved"};
  MDBuilder metadata(access->getContext());
  MDNode* parent = metadata.createTBAARoot("heddle");
  if (memory != Memory::Generic && memory != Memory::Saved)
    parent = metadata.createTBAAScalarTypeNode(kNames[0], parent);
  MDNode* type = metadata.createTBAAScalarTypeNode(kNames[static_cast<int>(memory)], parent);
  access->setMetadata(LLVMContext::MD_tbaa, metadata.createTBAAStructTagNode(type, type, 0));
  return access;
}

}  // namespace heddle::compiler::simd
