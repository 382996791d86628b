#include "compiler/coroutine/fiber_function.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "abi/coroutine_abi.h"
#include "compiler/dot_bytes.h"
#include "compiler/flushing_add.h"
#include "compiler/guards/fault_handler.h"
#include "compiler/mbarrier_update.h"
#include "compiler/odd_fma.h"
#include "compiler/thread_ir.h"

namespace heddle::compiler {
namespace {

using abi::Block;
using abi::Launch;
using abi::Position;
using abi::Request;
using abi::Thread;
using abi::Worker;
using llvm::Value;

static_assert(static_cast<uint32_t>(Request::ReduceXor) - static_cast<uint32_t>(Request::ReduceAdd) ==
                  static_cast<uint32_t>(Reduction::Xor),
              "the reductions are in the same order");
static_assert(offsetof(Thread, position) == 0, "a thread is its own innermost position");

bool is_variable(const llvm::Instruction& instruction) {
  return llvm::isa<llvm::AllocaInst>(instruction) && llvm::cast<llvm::AllocaInst>(instruction).isStaticAlloca();
}

class FiberFunction {
 public:
  FiberFunction(llvm::Function& function, const Stops& stops)
      : function_(function), stops_(stops), thread_(function.getArg(0)), b_(function.getContext()) {}

  void rewrite(bool is_kernel) {
    std::vector<llvm::Instruction*> originals;
    for (llvm::Instruction& instruction : llvm::instructions(function_)) originals.push_back(&instruction);
    // A block of its own for what is read once, ahead of everything but the allocas.
    llvm::BasicBlock& entry = function_.getEntryBlock();
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(entry))
      if (is_variable(instruction) && &instruction != &entry.front()) instruction.moveBefore(entry.begin());
    entry.splitBasicBlock(llvm::find_if_not(entry, is_variable));
    prologue_end_ = entry.getTerminator();
    prologue_end_->setDebugLoc({});

    for (llvm::Instruction* instruction : originals) {
      b_.SetInsertPoint(instruction);
      if (auto stop = stops_.before.find(instruction); stop != stops_.before.end())
        ask(Request::Converge, stop->second);
      rewrite_instruction(*instruction, is_kernel);
    }
    if (!is_kernel) check_stack(prologue_end_, b_.getInt64(0));
  }

 private:
  struct Operands {
    Value* members = nullptr;
    Value* selector = nullptr;
    Value* value = nullptr;
  };

  void rewrite_instruction(llvm::Instruction& instruction, bool is_kernel) {
    if (std::optional<Primitive> primitive = primitive_of(&instruction)) {
      Value* result = lower_primitive(*primitive, llvm::cast<llvm::CallInst>(instruction));
      if (!instruction.use_empty()) instruction.replaceAllUsesWith(b_.CreateZExtOrTrunc(result, instruction.getType()));
      instruction.eraseFromParent();
    } else if (auto stop = stops_.at.find(&instruction); stop != stops_.at.end()) {
      track_call(instruction, stop->second);
    } else if (llvm::isa<llvm::ReturnInst>(instruction)) {
      if (is_kernel) ask(Request::Exit, 0);
    } else if (llvm::isa<llvm::LoadInst, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)) {
      // Code generation could make a read-only load late, after the program has overwritten its input in place.
      instruction.setMetadata(llvm::LLVMContext::MD_invariant_load, nullptr);
      bool flushes = flushes_subnormals(instruction);
      translate_address(instruction.getOperandUse(0));
      if (flushes) replace_by_flushing_add(llvm::cast<llvm::AtomicRMWInst>(instruction));
    } else if (auto* space = llvm::dyn_cast<llvm::AllocaInst>(&instruction); space && !space->isStaticAlloca()) {
      llvm::Value* element_bytes = b_.getInt64(function_.getDataLayout().getTypeAllocSize(space->getAllocatedType()));
      check_stack(space, b_.CreateMul(space->getArraySize(), element_bytes));
    } else if (llvm::isa<llvm::StoreInst>(instruction)) {
      translate_address(instruction.getOperandUse(1));
    }
  }

  Value* field(Value* base, size_t offset) { return b_.CreateConstInBoundsGEP1_64(b_.getInt8Ty(), base, offset); }

  /// A field that is constant while the thread runs, read in the prologue.
  Value* constant(Value* base, size_t offset, llvm::Type* type) {
    Value*& known = constants_[{base, offset}];
    if (known) return known;
    llvm::IRBuilderBase::InsertPointGuard guard(b_);
    b_.SetInsertPoint(prologue_end_);
    return known = b_.CreateLoad(type, field(base, offset));
  }
  Value* word(Value* base, size_t offset) { return constant(base, offset, b_.getInt32Ty()); }
  Value* wide(Value* base, size_t offset) { return constant(base, offset, b_.getInt64Ty()); }
  Value* pointer(Value* base, size_t offset) { return constant(base, offset, b_.getPtrTy()); }

  Value* block() { return pointer(thread_, offsetof(Thread, block)); }
  Value* worker() { return pointer(block(), offsetof(Block, worker)); }
  Value* launch() { return pointer(worker(), offsetof(Worker, launch)); }
  Value* shared() { return pointer(worker(), offsetof(Worker, shared)); }
  Value* parameters() { return pointer(launch(), offsetof(Launch, parameters)); }
  Value* memory_offset() { return wide(launch(), offsetof(Launch, memory_offset)); }

  Value* device_address(Value* host) { return b_.CreateSub(b_.CreatePtrToInt(host, b_.getInt64Ty()), memory_offset()); }

  Value* local_buffer(llvm::AllocaInst*& buffer, size_t bytes) {
    if (buffer) return buffer;
    llvm::IRBuilder<> entry(&function_.getEntryBlock(), function_.getEntryBlock().begin());
    return buffer = entry.CreateAlloca(llvm::ArrayType::get(b_.getInt64Ty(), llvm::divideCeil(bytes, 8)));
  }

  void translate_address(llvm::Use& use) {
    unsigned space = use->getType()->getPointerAddressSpace();
    if (space == 0) return;
    auto* cast = llvm::dyn_cast<llvm::IntToPtrInst>(use.get());
    Value* address = cast ? b_.CreateZExtOrTrunc(cast->getOperand(0), b_.getInt64Ty())
                          : b_.CreatePtrToInt(use.get(), b_.getInt64Ty());
    switch (Space{space}) {
      case Space::Shared:
        use = b_.CreatePtrAdd(shared(), b_.CreateSExt(b_.CreateTrunc(address, b_.getInt32Ty()), b_.getInt64Ty()));
        break;
      case Space::Parameter: use = b_.CreatePtrAdd(parameters(), address); break;
      default: use = b_.CreateIntToPtr(b_.CreateAdd(address, memory_offset()), b_.getPtrTy());
    }
  }

  /// Stops the fiber, which the engine resumes when it has the answer.
  void ask(Request request, uint32_t position) { ask(request, position, Operands()); }
  void ask(Request request, uint32_t position, const Operands& operands) {
    b_.CreateStore(b_.getInt32(position), field(thread_, offsetof(Position, index)));
    b_.CreateStore(b_.getInt32(static_cast<uint32_t>(request)), field(thread_, offsetof(Thread, request)));
    if (operands.members) b_.CreateStore(operands.members, field(thread_, offsetof(Thread, members)));
    if (operands.selector) b_.CreateStore(operands.selector, field(thread_, offsetof(Thread, selector)));
    if (operands.value)
      b_.CreateStore(b_.CreateZExt(operands.value, b_.getInt64Ty()), field(thread_, offsetof(Thread, value)));
    Value* successor = b_.CreateLoad(b_.getPtrTy(), field(thread_, offsetof(Thread, successor)));
    auto* type = llvm::FunctionType::get(b_.getVoidTy(), {b_.getPtrTy(), b_.getPtrTy()}, false);
    b_.CreateCall(type, pointer(block(), offsetof(Block, switch_stack)),
                  {field(thread_, offsetof(Thread, saved_stack)), b_.CreateLoad(b_.getPtrTy(), successor)});
  }

  Value* lower_primitive(Primitive primitive, llvm::CallInst& call) {
    auto operand = [&](unsigned index) { return call.getArgOperand(index); };
    auto answer = [&](Request request, const Operands& operands) -> Value* {
      ask(request, stops_.at.lookup(&call), operands);
      return call.use_empty() ? nullptr : b_.CreateLoad(b_.getInt64Ty(), field(thread_, offsetof(Thread, value)));
    };
    switch (primitive) {
      case Primitive::Special: return special(static_cast<Special>(constant_operand(call, 0)));
      case Primitive::GridId: return wide(launch(), offsetof(Launch, grid_id));
      case Primitive::VariableAddress:
        return wide(pointer(launch(), offsetof(Launch, variables)), constant_operand(call, 0) * sizeof(uint64_t));
      case Primitive::LocalAddress: return device_address(operand(0));
      case Primitive::SharedWindow: return device_address(shared());
      case Primitive::ParameterWindow: return device_address(parameters());
      case Primitive::IsShared:
        return b_.CreateICmpULT(b_.CreateSub(operand(0), device_address(shared())),
                                b_.CreateZExt(word(launch(), offsetof(Launch, shared_stride)), b_.getInt64Ty()));
      case Primitive::IsLocal:
        return b_.CreateAnd(
            b_.CreateICmpUGE(operand(0), device_address(pointer(thread_, offsetof(Thread, stack_limit)))),
            b_.CreateICmpULT(operand(0), device_address(pointer(thread_, offsetof(Thread, stack_top)))));
      case Primitive::OddFma: return emit_odd_fma(b_, {operand(0), operand(1), operand(2)});
      case Primitive::DotBytes: return emit_dot_bytes(b_, call, operand(0), operand(1));
      case Primitive::FaultIf: {
        Value* runtime = worker();
        b_.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(operand(0), call.getIterator(), true));
        return call_fault_handler(b_, runtime, call);
      }

      case Primitive::ActiveMask: return answer(Request::ActiveMask, {});
      case Primitive::SyncWarp: return answer(Request::SyncWarp, {.members = operand(0)});
      case Primitive::Shuffle:
        return answer(Request::Shuffle, {.members = operand(2), .selector = operand(1), .value = operand(0)});
      case Primitive::Ballot: return answer(Request::Ballot, {.members = operand(1), .value = operand(0)});
      case Primitive::Match: return answer(Request::Match, {.members = operand(1), .value = operand(0)});
      case Primitive::Reduce:
        return answer(static_cast<Request>(static_cast<uint32_t>(Request::ReduceAdd) + constant_operand(call, 0)),
                      {.members = operand(2), .value = operand(1)});
      case Primitive::Barrier: return answer(Request::Barrier, {.members = operand(1), .selector = operand(0)});
      case Primitive::BarrierArrive:
        return answer(Request::BarrierArrive, {.members = operand(1), .selector = operand(0)});
      case Primitive::BarrierCount:
        return answer(Request::Barrier, {.members = operand(1), .selector = operand(0), .value = operand(2)});
      case Primitive::UpdateMbarrier:
        ask(Request::Converge, stops_.at.lookup(&call));
        return emit_mbarrier_update(b_, shared(), llvm::to_vector(call.operand_values()));
      case Primitive::Await:
        return answer(Request::Await, {.selector = b_.CreateZExt(operand(1), b_.getInt32Ty()), .value = operand(0)});
      case Primitive::PutRegister: return b_.CreateStore(operand(1), product_register(call));
      case Primitive::GetRegister: return b_.CreateLoad(b_.getInt32Ty(), product_register(call));
      case Primitive::Multiply:
        for (unsigned i = 0; i < call.arg_size(); ++i)
          b_.CreateStore(operand(i), field(product(), offsetof(abi::Product, form) + i * sizeof(uint64_t)));
        return answer(Request::Multiply, {.members = b_.getInt32(~0U)});
      case Primitive::Service: return service(call);
      case Primitive::Event: return answer(Request::Event, {.value = describe_event(call)});
      case Primitive::Exit: return answer(Request::Exit, {});
      case Primitive::Yield:
      case Primitive::Pause:
      case Primitive::Poll: return answer(Request::Poll, {});
      case Primitive::Argument:
      case Primitive::Result: break;
    }
    llvm_unreachable("every primitive is lowered");
  }

  Value* product() {
    Value* warp = b_.CreateZExt(special(Special::Warp), b_.getInt64Ty());
    return b_.CreatePtrAdd(pointer(block(), offsetof(Block, products)),
                           b_.CreateMul(warp, b_.getInt64(sizeof(abi::Product))));
  }

  Value* product_register(llvm::CallInst& call) {
    Value* first = field(product(), constant_operand(call, 0) * sizeof(abi::Product::registers[0]));
    return b_.CreateGEP(b_.getInt32Ty(), first, special(Special::Lane));
  }

  Value* special(Special which) {
    auto axis = [&](Special x) { return (static_cast<uint32_t>(which) - static_cast<uint32_t>(x)) * sizeof(uint32_t); };
    if (which <= Special::ThreadZ) return word(thread_, offsetof(Thread, index) + axis(Special::ThreadX));
    if (which <= Special::BlockDimZ) return word(launch(), offsetof(Launch, block) + axis(Special::BlockDimX));
    if (which <= Special::BlockZ) return word(block(), offsetof(Block, index) + axis(Special::BlockX));
    if (which <= Special::GridDimZ) return word(launch(), offsetof(Launch, grid) + axis(Special::GridDimX));
    switch (which) {
      case Special::Lane: return b_.CreateAnd(word(thread_, offsetof(Thread, linear_index)), abi::kWarpSize - 1);
      case Special::Warp:
        return b_.CreateLShr(word(thread_, offsetof(Thread, linear_index)), llvm::Log2_32(abi::kWarpSize));
      case Special::SmId: return word(worker(), offsetof(Worker, sm_id));
      case Special::SmCount: return word(launch(), offsetof(Launch, sm_count));
      case Special::DynamicSharedBytes: return word(launch(), offsetof(Launch, dynamic_shared_bytes));
      case Special::StackBytes: return word(launch(), offsetof(Launch, stack_bytes));
      case Special::GridWorkspaceHigh:
      case Special::GridWorkspaceLow:
        return word(launch(), offsetof(Launch, grid_workspace) + axis(Special::GridWorkspaceHigh));
      case Special::ClusterDimX:
      case Special::ClusterDimY:
      case Special::ClusterDimZ:
      case Special::IsExplicitCluster: return word(launch(), offsetof(Launch, cluster) + axis(Special::ClusterDimX));
      default: llvm_unreachable("every special is lowered");
    }
  }

  Value* service(llvm::CallInst& call) {
    Value* record = local_buffer(service_call_, sizeof(abi::ServiceCall));
    for (unsigned i = 0; i < abi::kServiceArguments; ++i)
      b_.CreateStore(call.getArgOperand(i + 1), field(record, offsetof(abi::ServiceCall, arguments) + 8 * i));
    ask(Request::Service, stops_.at.lookup(&call),
        {.selector = call.getArgOperand(0), .value = b_.CreatePtrToInt(record, b_.getInt64Ty())});
    return b_.CreateAlignedLoad(b_.getInt128Ty(), field(record, offsetof(abi::ServiceCall, results)), llvm::Align(8));
  }

  Value* describe_event(llvm::CallInst& call) {
    Value* record = local_buffer(event_, sizeof(abi::ThreadEvent));
    b_.CreateStore(call.getArgOperand(0), field(record, offsetof(abi::ThreadEvent, kind)));
    b_.CreateStore(call.getArgOperand(1), field(record, offsetof(abi::ThreadEvent, site)));
    for (unsigned i = 0; i < abi::kEventOperands; ++i)
      b_.CreateStore(call.getArgOperand(i + 3), field(record, offsetof(abi::ThreadEvent, operands) + 8 * i));
    return b_.CreatePtrToInt(record, b_.getInt64Ty());
  }

  /// Keeps this function's position in its frame for as long as the callee runs.
  void track_call(llvm::Instruction& call, uint32_t position) {
    Value* frame = local_buffer(call_position_, sizeof(Position));
    Value* caller = pointer(thread_, offsetof(Position, caller));
    Value* depth = word(thread_, offsetof(Position, depth));
    auto link = [&](Value* record, Value* to, Value* at_depth) {
      b_.CreateStore(to, field(record, offsetof(Position, caller)));
      b_.CreateStore(at_depth, field(record, offsetof(Position, depth)));
    };
    link(frame, caller, depth);
    b_.CreateStore(b_.getInt32(position), field(frame, offsetof(Position, index)));
    link(thread_, frame, b_.CreateAdd(depth, b_.getInt32(1)));
    b_.SetInsertPoint(call.getParent(), std::next(call.getIterator()));
    link(thread_, caller, depth);
  }

  /// Tests, ahead of `place`, that the stack has room for `bytes` more.
  void check_stack(llvm::Instruction* place, Value* bytes) {
    Value* limit = pointer(thread_, offsetof(Thread, stack_limit));
    pointer(block(), offsetof(Block, switch_stack));  // Read before the prologue is split.
    b_.SetInsertPoint(place);
    Value* needed =
        b_.CreateBinaryIntrinsic(llvm::Intrinsic::uadd_sat, b_.CreatePtrToInt(limit, b_.getInt64Ty()), bytes);
    Value* overflowed = b_.CreateICmpULT(b_.CreatePtrToInt(b_.CreateStackSave(), b_.getInt64Ty()), needed);
    b_.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(overflowed, place->getIterator(), true));
    ask(Request::StackOverflow, 0);
  }

  llvm::Function& function_;
  const Stops& stops_;
  Value* thread_;
  llvm::IRBuilder<> b_;
  llvm::Instruction* prologue_end_ = nullptr;
  llvm::DenseMap<std::pair<Value*, size_t>, Value*> constants_;
  llvm::AllocaInst* service_call_ = nullptr;
  llvm::AllocaInst* event_ = nullptr;
  llvm::AllocaInst* call_position_ = nullptr;
};

}  // namespace

void rewrite_for_fiber(llvm::Function& function, const Stops& stops, bool is_kernel) {
  FiberFunction(function, stops).rewrite(is_kernel);
}

}  // namespace heddle::compiler
