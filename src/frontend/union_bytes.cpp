#include "frontend/union_bytes.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace heddle::frontend {
namespace {

using namespace llvm;

bool hides_bytes(Type* type, const DataLayout& layout, bool in_union = false) {
  if (auto* array = dyn_cast<ArrayType>(type)) return hides_bytes(array->getElementType(), layout, in_union);
  auto* record = dyn_cast<StructType>(type);
  if (!record) return in_union && layout.getTypeSizeInBits(type) != layout.getTypeAllocSizeInBits(type);
  in_union |= record->hasName() && record->getName().starts_with("union.");
  return (in_union && layout.getStructLayout(record)->hasPadding()) ||
         any_of(record->elements(), [&](Type* field) { return hides_bytes(field, layout, in_union); });
}

/// Null if `type` loses nothing as it is.
Type* gapless(Type* type, const DataLayout& layout) {
  if (!type || !type->isAggregateType() || !hides_bytes(type, layout)) return nullptr;
  uint64_t piece = layout.getABITypeAlign(type).value();
  return ArrayType::get(IntegerType::get(type->getContext(), 8 * piece), layout.getTypeAllocSize(type) / piece);
}

/// For a function or a call.
void retype_parameters(auto& passer, const DataLayout& layout) {
  for (unsigned index = 0; index < passer.arg_size(); index++) {
    Type* whole = gapless(passer.getAttributes().getParamByValType(index), layout);
    if (!whole) continue;
    passer.removeParamAttr(index, Attribute::ByVal);
    passer.addParamAttr(index, Attribute::getWithByValType(passer.getContext(), whole));
  }
}

FunctionType* returning(Type* result, FunctionType* type) {
  return FunctionType::get(result, type->params(), type->isVarArg());
}

/// Puts `value` in a new variable, at the builder's place.
Value* spill(IRBuilder<>& builder, Value* value) {
  BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  Value* variable = IRBuilder<>(&entry, entry.begin()).CreateAlloca(value->getType());
  builder.CreateStore(value, variable);
  return variable;
}

/// Turns the stores of `value`, and of its fields, into copies of the bytes at `source`.
void copy_instead_of_storing(Instruction& value, Value* source) {
  const DataLayout& layout = value.getDataLayout();
  for (User* user : make_early_inc_range(value.users())) {
    IRBuilder<> builder(cast<Instruction>(user));
    if (auto* field = dyn_cast<ExtractValueInst>(user); field && field->getNumIndices() == 1) {
      copy_instead_of_storing(*field, builder.CreateConstGEP2_32(value.getType(), source, 0, field->getIndices()[0]));
    } else if (auto* store = dyn_cast<StoreInst>(user); store && value.getType()->isAggregateType()) {
      builder.CreateMemCpy(store->getPointerOperand(), store->getAlign(), source, Align(1),
                           layout.getTypeAllocSize(value.getType()), store->isVolatile());
      store->eraseFromParent();
    }
  }
}

void retype_result(CallInst& call, Type* whole) {
  IRBuilder<> builder(&call);
  CallInst* replacement = builder.CreateCall(returning(whole, call.getFunctionType()), call.getCalledOperand(),
                                             SmallVector<Value*>(call.args()));
  replacement->setAttributes(call.getAttributes());
  replacement->setCallingConv(call.getCallingConv());
  Value* bytes = spill(builder, replacement);
  copy_instead_of_storing(call, bytes);
  call.replaceAllUsesWith(builder.CreateLoad(call.getType(), bytes));
  call.eraseFromParent();
}

void retype_result(Function& old, Type* whole) {
  Function* function = Function::Create(returning(whole, old.getFunctionType()), old.getLinkage(), "", old.getParent());
  function->copyAttributesFrom(&old);
  function->copyMetadata(&old, 0);
  function->setComdat(old.getComdat());
  function->takeName(&old);
  function->splice(function->begin(), &old);
  for (auto [before, after] : zip_equal(old.args(), function->args())) before.replaceAllUsesWith(&after);
  old.replaceAllUsesWith(function);
  old.eraseFromParent();
  for (BasicBlock& block : *function) {
    auto* end = dyn_cast<ReturnInst>(block.getTerminator());
    if (!end) continue;
    auto* load = dyn_cast<LoadInst>(end->getReturnValue());
    IRBuilder<> builder(load ? static_cast<Instruction*>(load) : end);
    end->setOperand(0, load ? builder.CreateAlignedLoad(whole, load->getPointerOperand(), load->getAlign())
                            : builder.CreateLoad(whole, spill(builder, end->getReturnValue())));
  }
}

}  // namespace

void keep_bytes_of_unions(Module& module) {
  const DataLayout& layout = module.getDataLayout();
  for (Function* function : to_vector(make_pointer_range(module))) {
    if (function->isIntrinsic()) continue;
    SmallVector<CallInst*> calls;
    for (Instruction& instruction : instructions(*function))
      if (auto* call = dyn_cast<CallInst>(&instruction)) calls.push_back(call);
    for (CallInst* call : calls) {
      retype_parameters(*call, layout);
      if (Type* whole = gapless(call->getType(), layout)) retype_result(*call, whole);
    }
    retype_parameters(*function, layout);
    if (Type* whole = gapless(function->getReturnType(), layout)) retype_result(*function, whole);
  }
}

}  // namespace heddle::frontend
