#include "compiler/thread_ir.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace heddle::compiler {
namespace {

enum class Effect { Pure, Stops, Convergent };

struct PrimitiveRow {
  llvm::StringRef spelling;
  llvm::StringRef signature;
  Effect effect;
};

constexpr PrimitiveRow kPrimitives[] = {
#define HEDDLE_PRIMITIVE(name, spelling, signature, effect) {spelling, signature, Effect::effect},
#include "compiler/primitives.def"
};

llvm::Type* type_of(char letter, llvm::IRBuilderBase& builder) {
  switch (letter) {
    case 'b': return builder.getInt1Ty();
    case 'w': return builder.getInt32Ty();
    case 'l': return builder.getInt64Ty();
    case 'q': return builder.getInt128Ty();
    case 'p': return builder.getPtrTy();
    default: return builder.getVoidTy();
  }
}

llvm::Function* declare(llvm::IRBuilderBase& builder, const PrimitiveRow& row) {
  llvm::Module* module = builder.GetInsertBlock()->getModule();
  if (llvm::Function* known = module->getFunction(row.spelling)) return known;
  llvm::SmallVector<llvm::Type*> operands;
  for (char letter : row.signature.drop_front()) operands.push_back(type_of(letter, builder));
  auto* type = llvm::FunctionType::get(type_of(row.signature.front(), builder), operands, false);
  auto* function = llvm::Function::Create(type, llvm::Function::ExternalLinkage, row.spelling, module);
  function->setDoesNotThrow();
  if (row.effect == Effect::Pure) {
    function->setDoesNotAccessMemory();
    function->setWillReturn();
    function->setSpeculatable();
  } else if (row.effect == Effect::Stops) {
    function->setOnlyAccessesInaccessibleMemory();
  } else {
    function->setConvergent();
    function->addFnAttr(llvm::Attribute::NoMerge);
  }
  return function;
}

}  // namespace

llvm::CallInst* call_primitive(llvm::IRBuilderBase& builder, Primitive primitive,
                               llvm::ArrayRef<llvm::Value*> operands) {
  llvm::Function* function = declare(builder, kPrimitives[static_cast<int>(primitive)]);
  llvm::SmallVector<llvm::Value*> all(operands);
  while (all.size() < function->arg_size())
    all.push_back(llvm::Constant::getNullValue(function->getArg(all.size())->getType()));
  return builder.CreateCall(function, all);
}

std::optional<Primitive> primitive_of(const llvm::Value* value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(value);
  const llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
  if (!callee || callee->isIntrinsic()) return std::nullopt;
  return llvm::StringSwitch<std::optional<Primitive>>(callee->getName())
#define HEDDLE_PRIMITIVE(name, spelling, signature, effect) .Case(spelling, Primitive::name)
#include "compiler/primitives.def"
      .Default(std::nullopt);
}

bool is_service(const llvm::Instruction& instruction, llvm::ArrayRef<abi::Service> services) {
  return primitive_of(&instruction) == Primitive::Service &&
         llvm::is_contained(services, abi::Service(constant_operand(llvm::cast<llvm::CallInst>(instruction), 0)));
}

uint64_t constant_operand(const llvm::CallInst& call, unsigned index) {
  return llvm::cast<llvm::ConstantInt>(call.getArgOperand(index))->getZExtValue();
}

}  // namespace heddle::compiler
