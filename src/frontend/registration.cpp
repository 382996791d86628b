#include "frontend/registration.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "frontend/symbol_names.h"
#include "image/image.h"

namespace heddle::frontend {
namespace {

using namespace llvm;

constexpr const char* kImageName = "__heddle_image";
constexpr const char* kLinkedPrefix = "__heddle_register_";
/// The first priority that is not the C library's. A program's own constructors may launch kernels.
constexpr int kConstructorPriority = 101;

Function* define_function(Module& module, const Twine& name, ArrayRef<Type*> parameters,
                          GlobalValue::LinkageTypes linkage) {
  auto* type = FunctionType::get(Type::getVoidTy(module.getContext()), parameters, false);
  Function* function = Function::createWithDefaultAttr(type, linkage, 0, name, &module);
  BasicBlock::Create(module.getContext(), "", function);
  return function;
}

CallInst* call(IRBuilder<>& builder, StringRef name, Type* result, ArrayRef<Value*> arguments) {
  SmallVector<Type*> types(map_range(arguments, [](Value* value) { return value->getType(); }));
  Module& module = *builder.GetInsertBlock()->getModule();
  return builder.CreateCall(module.getOrInsertFunction(name, FunctionType::get(result, types, false)), arguments);
}

GlobalVariable* define_null_pointer(Module& module, const Twine& name, GlobalValue::LinkageTypes linkage) {
  PointerType* pointer = PointerType::getUnqual(module.getContext());
  return new GlobalVariable(module, pointer, false, linkage, ConstantPointerNull::get(pointer), name);
}

/// void register_with_image(void (*register_symbols)(void** handle)) {
///   if (!handle) handle = __cudaRegisterFatBinary(&wrapper), atexit(unregister);
///   register_symbols(handle);
///   __cudaRegisterFatBinaryEnd(handle);
/// }
Function* define_register_with_image(Module& module) {
  LLVMContext& context = module.getContext();
  IRBuilder<> builder(context);
  PointerType* pointer = builder.getPtrTy();
  auto* image =
      new GlobalVariable(module, builder.getInt8Ty(), true, GlobalValue::ExternalLinkage, nullptr, kImageName);
  Constant* fields = ConstantStruct::getAnon(
      {builder.getInt32(image::Wrapper::kMagic), builder.getInt32(1), image, ConstantPointerNull::get(pointer)});
  auto* wrapper =
      new GlobalVariable(module, fields->getType(), true, GlobalValue::InternalLinkage, fields, "__heddle_wrapper");
  GlobalVariable* handle = define_null_pointer(module, "__heddle_handle", GlobalValue::InternalLinkage);

  Function* unregister = define_function(module, "__heddle_unregister", {}, GlobalValue::InternalLinkage);
  builder.SetInsertPoint(&unregister->front());
  call(builder, "__cudaUnregisterFatBinary", builder.getVoidTy(), {builder.CreateLoad(pointer, handle)});
  builder.CreateRetVoid();

  Function* function = define_function(module, "__heddle_register_with_image", {pointer}, GlobalValue::InternalLinkage);
  BasicBlock* first_time = BasicBlock::Create(context, "", function);
  BasicBlock* registered = BasicBlock::Create(context, "", function);
  builder.SetInsertPoint(&function->front());
  builder.CreateCondBr(builder.CreateIsNull(builder.CreateLoad(pointer, handle)), first_time, registered);
  builder.SetInsertPoint(first_time);
  builder.CreateStore(call(builder, "__cudaRegisterFatBinary", pointer, {wrapper}), handle);
  call(builder, "atexit", builder.getInt32Ty(), {unregister});
  builder.CreateBr(registered);
  builder.SetInsertPoint(registered);
  Value* current = builder.CreateLoad(pointer, handle);
  builder.CreateCall(function->getFunctionType(), function->getArg(0), {current});
  call(builder, "__cudaRegisterFatBinaryEnd", builder.getVoidTy(), {current});
  builder.CreateRetVoid();
  return function;
}

void erase_if_unused(GlobalValue* symbol) {
  if (!symbol) return;
  symbol->removeDeadConstantUsers();
  if (symbol->use_empty()) symbol->eraseFromParent();
}

void remove_clang_registration(Module& module) {
  Function* constructor = module.getFunction("__cuda_module_ctor");
  if (!constructor) return;
  transformGlobalCtors(module, [&](Constant* entry) { return entry->getOperand(1) == constructor ? nullptr : entry; });
  erase_if_unused(constructor);
  erase_if_unused(module.getFunction("__cuda_module_dtor"));
  for (GlobalAlias& alias : make_early_inc_range(module.aliases())) {
    if (alias.getName().starts_with("__fatbinwrap")) alias.eraseFromParent();
  }
  erase_if_unused(module.getNamedGlobal("__cuda_fatbin_wrapper"));
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    if (is_contained({".nv_fatbin", "__nv_relfatbin", "__nv_module_id"}, variable.getSection()))
      erase_if_unused(&variable);
  }
}

SmallVector<CallInst*> calls_to(Function* caller, StringRef callee) {
  SmallVector<CallInst*> calls;
  if (!caller) return calls;
  for (Instruction& instruction : instructions(caller)) {
    auto* call = dyn_cast<CallInst>(&instruction);
    if (call && call->getCalledOperand()->getName() == callee) calls.push_back(call);
  }
  return calls;
}

/// clang names a kernel's host side `__device_stub__k`. A file compiled by g++ knows it as `k`, as under nvcc.
void alias_kernels(Function* register_symbols) {
  for (CallInst* registration : calls_to(register_symbols, "__cudaRegisterFunction")) {
    auto* stub = cast<Function>(registration->getArgOperand(1));
    auto* text = cast<GlobalVariable>(registration->getArgOperand(2))->getInitializer();
    StringRef name = cast<ConstantDataArray>(text)->getAsCString();
    if (stub->hasExternalLinkage() && !stub->getParent()->getNamedValue(name)) {
      GlobalAlias::create(GlobalValue::WeakAnyLinkage, name, stub)->setVisibility(stub->getVisibility());
    }
  }
}

/// Each registration gives the device's name for the symbol twice.
void register_ptx_names(Function& register_symbols) {
  for (Instruction& instruction : instructions(register_symbols)) {
    StringRef name;
    auto* registration = dyn_cast<CallInst>(&instruction);
    if (!registration || registration->arg_size() < 4 || !getConstantStringInfo(registration->getArgOperand(3), name) ||
        ptx_name(name) == name)
      continue;
    Value* text = IRBuilder<>(registration).CreateGlobalString(ptx_name(name));
    for (unsigned index : {2, 3}) registration->setArgOperand(index, text);
  }
}

Status redirect_managed(GlobalVariable& variable, Function* register_symbols) {
  Module& module = *variable.getParent();
  GlobalVariable* slot = define_null_pointer(module, variable.getName() + ".managed", variable.getLinkage());
  if (variable.isDeclaration()) slot->setInitializer(nullptr);
  for (CallInst* registration : calls_to(register_symbols, "__cudaRegisterVar")) {
    if (registration->getArgOperand(1) != &variable) continue;
    SmallVector<Value*> arguments(registration->args());
    arguments[1] = slot;
    IRBuilder<> builder(registration);
    call(builder, "__cudaRegisterManagedVar", builder.getVoidTy(), arguments);
    registration->eraseFromParent();
  }
  removeFromUsedLists(module, [&](Constant* used) { return used == &variable; });
  convertUsersOfConstantsToInstructions({&variable});
  variable.removeDeadConstantUsers();
  for (Use& use : make_early_inc_range(variable.uses())) {
    auto* user = dyn_cast<Instruction>(use.getUser());
    if (!user) {
      return Status::error("the address of __managed__ variable `" + demangle(variable.getName()) +
                           "` is not a constant, so it cannot initialize static data; take it inside a function");
    }
    IRBuilder<> builder(&*user->getFunction()->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    use.set(builder.CreateLoad(builder.getPtrTy(), slot));
  }
  variable.eraseFromParent();
  return {};
}

/// A template may name a `__device__` function on a path that the host never takes.
void abort_on_call(Function& device_function) {
  IRBuilder<> builder(BasicBlock::Create(device_function.getContext(), "", &device_function));
  std::string message = "host code called " + demangle(device_function.getName()) + ", which is device code\n";
  call(builder, "write", builder.getInt64Ty(),
       {builder.getInt32(2), builder.CreateGlobalString(message), builder.getInt64(message.size())});
  call(builder, "abort", builder.getVoidTy(), {});
  builder.CreateUnreachable();
  device_function.setLinkage(GlobalValue::InternalLinkage);
  device_function.setSubprogram(nullptr);
}

}  // namespace

Status prepare_host_module(Translation& translation, const std::string& identifier) {
  Module& module = *translation.module;
  // These lists name device variables, but no code reads them.
  removeFromUsedLists(module, [](Constant* used) { return used->getName() == "__clang_gpu_used_external"; });
  for (const char* list : {"llvm.global.annotations", "__clang_gpu_used_external"})
    erase_if_unused(module.getNamedGlobal(list));
  remove_clang_registration(module);
  Function* register_symbols = module.getFunction("__cuda_register_globals");
  alias_kernels(register_symbols);
  for (const std::string& name : translation.managed)
    HEDDLE_TRY(redirect_managed(*module.getNamedGlobal(name), register_symbols));
  for (const std::string& name : translation.other_side) {
    // A C name may be the host library's too, as sinf is.
    if (name.starts_with("_Z")) abort_on_call(*module.getFunction(name));
  }
  if (!register_symbols) return {};
  register_ptx_names(*register_symbols);

  Function* constructor = define_function(module, "__heddle_constructor", {}, GlobalValue::InternalLinkage);
  IRBuilder<> builder(&constructor->front());
  std::string callee =
      identifier.empty() ? define_register_with_image(module)->getName().str() : kLinkedPrefix + identifier;
  call(builder, callee, builder.getVoidTy(), {register_symbols});
  builder.CreateRetVoid();
  appendToGlobalCtors(module, constructor, kConstructorPriority);
  return {};
}

void embed_image(Module& module, std::string_view image) {
  GlobalVariable* variable = module.getNamedGlobal(kImageName);
  if (!variable) return;  // The file has neither kernels nor device variables.
  variable->replaceInitializer(ConstantDataArray::getString(module.getContext(), image, false));
  variable->setLinkage(GlobalValue::InternalLinkage);
  variable->setAlignment(Align(image::kImageAlignment));
}

void embed_in_section(Module& module, std::string_view section, std::string_view bytes) {
  embedBufferInModule(module, MemoryBufferRef(bytes, ""), section, Align(8));
}

void define_linked_registration(Module& module, const std::vector<std::string>& identifiers) {
  Function* register_with_image = define_register_with_image(module);
  for (const std::string& identifier : identifiers) {
    // Weak, since two libraries may each have linked the same object.
    GlobalAlias::create(GlobalValue::WeakAnyLinkage, kLinkedPrefix + identifier, register_with_image);
  }
}

}  // namespace heddle::frontend
