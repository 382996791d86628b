// Host code is instrumented after optimization, so that its loops stay fast. Lines reach the runtime as constants in
// the program, which therefore needs neither debug information nor a symbolizer.
#include <llvm/Analysis/MemoryBuiltins.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "abi/check_abi.h"
#include "frontend/check/host_values.h"
#include "frontend/check/instrument.h"
#include "frontend/check/places.h"
#include "support/demangle.h"

namespace heddle::frontend {
namespace check {
namespace {

using namespace llvm;

constexpr StringRef kStubPrefix = "__device_stub__";
/// Ahead of the registration of device code, which allocates managed variables.
constexpr int kConstructorPriority = 100;

bool is_api(const Function* callee) {
  return callee && callee->isDeclaration() && callee->getName().starts_with("cuda");
}
bool is_stub(const Function* callee) { return callee && callee->getName().contains(kStubPrefix); }

/// Without optimization, a result that is assigned and never read is still stored.
bool is_unread(CallBase& call) {
  return all_of(call.users(), [](User* user) {
    auto* store = dyn_cast<StoreInst>(user);
    auto* variable = store ? dyn_cast<AllocaInst>(store->getPointerOperand()) : nullptr;
    return variable && all_of(variable->uses(), [](Use& use) {
             return isa<StoreInst>(use.getUser()) ? use.getOperandNo() == 1
                                                  : cast<Instruction>(use.getUser())->isLifetimeStartOrEnd();
           });
  });
}

/// Where code can go that follows a call's normal return.
Instruction* after(CallBase& call) {
  auto* invoke = dyn_cast<InvokeInst>(&call);
  if (!invoke) return call.getNextNode();
  BasicBlock* next = invoke->getNormalDest();
  if (!next->getSinglePredecessor()) next = SplitEdge(invoke->getParent(), next);
  return &*next->getFirstInsertionPt();
}

class HostInstrumenter {
 public:
  explicit HostInstrumenter(Module& module) : module_(module), builder_(module.getContext()) {}

  void run() {
    std::vector<Constant*> variables = list_variables();
    std::vector<Instruction*> candidates;
    for (Function& function : module_) {
      if (function.getName().starts_with("__heddle") || function.getName().starts_with("__cuda_")) continue;
      for (Instruction& instruction : instructions(function))
        if (instruction.mayReadOrWriteMemory()) candidates.push_back(&instruction);
      values_to_test_.insert_range(loads_of_used_values(function));
    }
    for (Instruction* instruction : candidates) instrument(*instruction);
    define_constructor(variables);
  }

 private:
  Value* integer(Value* value) {
    if (value->getType()->isPointerTy()) return builder_.CreatePtrToInt(value, builder_.getInt64Ty());
    return value->getType()->isIntegerTy() ? builder_.CreateZExtOrTrunc(value, builder_.getInt64Ty())
                                           : builder_.getInt64(0);
  }

  void call_runtime(StringRef name, ArrayRef<Value*> arguments) {
    SmallVector<Type*> types(map_range(arguments, [](Value* value) { return value->getType(); }));
    builder_
        .CreateCall(module_.getOrInsertFunction(name, FunctionType::get(builder_.getVoidTy(), types, false)), arguments)
        ->setDoesNotThrow();
  }

  Constant* constant(Constant* value) {
    return new GlobalVariable(module_, value->getType(), true, GlobalValue::PrivateLinkage, value, "__heddle_check");
  }

  Constant* text(const std::string& content) {
    Constant*& known = texts_[content];
    if (!known) known = constant(ConstantDataArray::getString(module_.getContext(), content));
    return known;
  }

  /// An `abi::HostSite`, or null in a library's code.
  Constant* site(Instruction& instruction, const std::string& callee = {}, uint32_t flags = 0) {
    const DILocation* place = is_stub(instruction.getFunction()) ? nullptr : places_.user_place(instruction);
    if (!place) return ConstantPointerNull::get(builder_.getPtrTy());
    return constant(ConstantStruct::getAnon({text(Places::absolute_path(*place->getFile())), text(callee),
                                             builder_.getInt32(place->getLine()), builder_.getInt32(place->getColumn()),
                                             builder_.getInt32(flags)}));
  }

  void instrument(Instruction& instruction) {
    const DataLayout& layout = module_.getDataLayout();
    auto bytes_of = [&](Type* type) { return builder_.getInt64(layout.getTypeStoreSize(type).getKnownMinValue()); };
    uint32_t strong = instruction.isAtomic() || instruction.isVolatile() ? uint32_t{abi::kSiteAtomic} : 0;
    if (Value* pointer = getLoadStorePointerOperand(&instruction)) {
      uint32_t writes = isa<StoreInst>(instruction) ? uint32_t{abi::kSiteWrites} : 0;
      test_access(instruction, pointer, bytes_of(getLoadStoreType(&instruction)), strong | writes);
      if (auto* load = dyn_cast<LoadInst>(&instruction)) test_value(*load);
    } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
      test_access(instruction, instruction.getOperand(0), bytes_of(instruction.getOperand(1)->getType()),
                  strong | abi::kSiteWrites);
    } else if (auto* transfer = dyn_cast<MemIntrinsic>(&instruction)) {
      if (auto* copy = dyn_cast<MemTransferInst>(transfer)) test_access(*copy, copy->getSource(), copy->getLength(), 0);
      test_access(*transfer, transfer->getDest(), transfer->getLength(), abi::kSiteWrites);
    } else if (auto* call = dyn_cast<CallBase>(&instruction);
               call && !isa<IntrinsicInst>(call) && !call->isInlineAsm() && !call->isMustTailCall()) {
      note_heap(*call);
      note_call(*call);
    }
    if (!may_wait_for_thread(instruction)) return;
    builder_.SetInsertPoint(isa<CallBase>(instruction) ? after(cast<CallBase>(instruction))
                                                       : instruction.getNextNode());
    call_runtime("__heddle_check_waited", {});
  }

  void test_access(Instruction& access, Value* pointer, Value* bytes, uint32_t flags) {
    const Value* object = getUnderlyingObject(pointer);
    if (pointer->getType()->getPointerAddressSpace() != 0 || isa<AllocaInst, GlobalValue>(object)) return;
    Constant* place = site(access);
    builder_.SetInsertPoint(&access);
    Type* wide = builder_.getInt64Ty();
    Constant* range = module_.getOrInsertGlobal("__heddle_check_range", ArrayType::get(wide, 2));
    Value* address = integer(pointer);
    Value* offset = builder_.CreateSub(address, builder_.CreateLoad(wide, range));
    Value* is_inside =
        builder_.CreateICmpULT(offset, builder_.CreateLoad(wide, builder_.CreateConstGEP1_64(wide, range, 1)));
    builder_.SetInsertPoint(SplitBlockAndInsertIfThen(is_inside, &access, false));
    call_runtime("__heddle_check_access", {place, address, integer(bytes), builder_.getInt32(flags)});
  }

  void test_value(LoadInst& load) {
    if (!values_to_test_.contains(&load)) return;
    Constant* place = site(load);
    builder_.SetInsertPoint(load.getNextNode());
    auto [looks_unset, address, bytes] = compare_with_unset_word(builder_, load);
    builder_.SetInsertPoint(SplitBlockAndInsertIfThen(looks_unset, builder_.GetInsertPoint(), false));
    call_runtime("__heddle_check_value", {place, address, builder_.getInt64(bytes)});
  }

  void note_heap(CallBase& call) {
    StringRef name = call.getCalledOperand()->getName();
    if (call.arg_empty()) return;
    Value* first = call.getArgOperand(0);
    if (name == "free" || name == "realloc" || name.starts_with("_ZdlPv") || name.starts_with("_ZdaPv")) {
      builder_.SetInsertPoint(&call);
      call_runtime("__heddle_check_heap", {integer(first), builder_.getInt64(0)});
    }
    bool is_second = call.arg_size() == 2 && is_contained({"realloc", "aligned_alloc", "calloc"}, name);
    if (!is_second && !is_contained({"malloc", "_Znwm", "_Znam"}, name)) return;
    builder_.SetInsertPoint(after(call));
    Value* bytes = integer(call.getArgOperand(is_second ? 1 : 0));
    call_runtime("__heddle_check_heap",
                 {integer(&call), name == "calloc" ? builder_.CreateMul(bytes, integer(first)) : bytes});
  }

  void note_call(CallBase& call) {
    Function* callee = call.getCalledFunction();
    if (callee && callee->getName().starts_with("__heddle_check")) return;
    if (callee && !callee->isDeclaration() && !is_stub(callee) && !places_.is_library(*callee)) return;
    std::string name = callee ? short_function_name(callee->getName().str()) : "";
    uint32_t flags = 0;
    if (is_stub(callee)) {
      name.erase(name.find(kStubPrefix), kStubPrefix.size());
      flags = abi::kLaunch | abi::kResultUnread;
    } else if (name.starts_with("cuda") && call.getType()->isIntegerTy(32) && is_unread(call)) {
      flags = abi::kResultUnread;
    }
    Constant* place = site(call, name, flags);
    builder_.SetInsertPoint(&call);
    if (!place->isNullValue()) set_current_site(place);
    if (is_api(callee) || name == "exit") pass_arguments(call);
    if (place->isNullValue() || call.doesNotReturn()) return;
    builder_.SetInsertPoint(after(call));
    set_current_site(ConstantPointerNull::get(builder_.getPtrTy()));
  }

  void set_current_site(Constant* place) {
    auto* current = cast<GlobalVariable>(module_.getOrInsertGlobal("__heddle_check_site", builder_.getPtrTy()));
    current->setThreadLocal(true);
    builder_.CreateStore(place, builder_.CreateThreadLocalAddress(current));
  }

  void pass_arguments(CallBase& call) {
    SmallVector<Value*> arguments = {text(call.getCalledFunction()->getName().str())};
    for (unsigned i = 0; i < abi::kHostCallArguments; ++i)
      arguments.push_back(i < call.arg_size() ? integer(call.getArgOperand(i)) : builder_.getInt64(0));
    for (unsigned i = 0; i < 2; ++i) {
      uint64_t room = 0;
      bool is_known = i < call.arg_size() && call.getArgOperand(i)->getType()->isPointerTy() &&
                      isa<AllocaInst, GlobalVariable>(getUnderlyingObject(call.getArgOperand(i))) &&
                      getObjectSize(call.getArgOperand(i), room, module_.getDataLayout(), nullptr);
      arguments.push_back(builder_.getInt64(is_known ? room : abi::kUnknownRoom));
    }
    call_runtime("__heddle_check_call", arguments);
  }

  std::vector<Constant*> list_variables() {
    std::vector<Constant*> variables;
    for (GlobalVariable& variable : module_.globals()) {
      if (variable.isDeclarationForLinker() || variable.isConstant() || variable.isThreadLocal() ||
          variable.getName().starts_with("llvm.") || variable.getName().starts_with("__heddle") ||
          (variable.hasComdat() && variable.hasLocalLinkage()))
        continue;
      uint64_t bytes = module_.getDataLayout().getTypeAllocSize(variable.getValueType());
      if (bytes >= sizeof(void*)) variables.push_back(ConstantStruct::getAnon({&variable, builder_.getInt64(bytes)}));
    }
    return variables;
  }

  void define_constructor(ArrayRef<Constant*> variables) {
    Function* constructor =
        Function::createWithDefaultAttr(FunctionType::get(builder_.getVoidTy(), false), GlobalValue::InternalLinkage, 0,
                                        "__heddle_check_start", &module_);
    builder_.SetInsertPoint(BasicBlock::Create(module_.getContext(), "", constructor));
    builder_.SetCurrentDebugLocation({});
    bool creates_streams = any_of(module_, [](const Function& function) {
      return function.getName().starts_with("cudaStreamCreateWith") || function.getName().starts_with("cuStreamCreate");
    });
    Type* entry = StructType::get(builder_.getPtrTy(), builder_.getInt64Ty());
    call_runtime("__heddle_check_module",
                 {builder_.getInt32(abi::kCheckVersion),
                  builder_.getInt32(creates_streams ? uint32_t{abi::kMayCreateNonBlockingStreams} : 0),
                  constant(ConstantArray::get(ArrayType::get(entry, variables.size()), variables)),
                  builder_.getInt64(variables.size())});
    builder_.CreateRetVoid();
    appendToGlobalCtors(module_, constructor, kConstructorPriority);
  }

  Module& module_;
  IRBuilder<> builder_;
  Places places_;
  StringMap<Constant*> texts_;
  DenseSet<LoadInst*> values_to_test_;
};

/// Keeps each call of CUDA at a line of its own, and each launch a call of its kernel's stub.
void keep_calls_apart(Module& module) {
  for (Function& function : module) {
    if (is_api(&function) || is_stub(&function)) function.addFnAttr(Attribute::NoMerge);
    if (!is_stub(&function) || function.isDeclaration()) continue;
    function.removeFnAttr(Attribute::AlwaysInline);
    function.addFnAttr(Attribute::NoInline);
  }
}

}  // namespace
}  // namespace check

void instrument_host_code(llvm::Module& module, llvm::function_ref<void()> optimize) {
  check::keep_calls_apart(module);
  check::show_variables_of_main(module);
  optimize();
  check::HostInstrumenter(module).run();
}

}  // namespace heddle::frontend
