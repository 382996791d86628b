#include "compiler/lower/emitter.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "compiler/warp_function.h"

namespace heddle::compiler::lower {
namespace {

llvm::AtomicOrdering ordering_of(Order order) {
  using enum llvm::AtomicOrdering;
  constexpr llvm::AtomicOrdering kOrderings[] = {NotAtomic, Monotonic,      Acquire,
                                                 Release,   AcquireRelease, SequentiallyConsistent};
  return kOrderings[int(order)];
}

/// A block runs on one worker, and no other sees its shared memory.
llvm::SyncScope::ID scope_of(bool is_block_scoped, Space space = Space::Generic) {
  return is_block_scoped || space == Space::Shared ? llvm::SyncScope::SingleThread : llvm::SyncScope::System;
}

llvm::AtomicRMWInst::BinOp operation_of(Update update, bool is_float) {
  using enum llvm::AtomicRMWInst::BinOp;
  constexpr llvm::AtomicRMWInst::BinOp kOperations[] = {Xchg,     Add, And, Or,   Xor, UIncWrap,
                                                        UDecWrap, Min, Max, UMin, UMax};
  return is_float ? FAdd : kOperations[int(update)];
}

llvm::Align alignment_of(const MemoryRef& access, unsigned width) {
  return llvm::Align(access.slot ? 1 : access.alignment ? access.alignment : width / 8);
}

std::vector<llvm::Value*> unwrap(const std::vector<Val>& values) {
  std::vector<llvm::Value*> raw;
  raw.reserve(values.size());
  for (Val value : values) raw.push_back(value.get());
  return raw;
}

}  // namespace

Emitter::Emitter(llvm::IRBuilderBase& builder, llvm::Function& function) : builder_(builder), function_(function) {
  builder_.SetInsertPoint(new_block());
  continue_in(new_block());
}

Val Emitter::integer(unsigned width, uint64_t number) {
  return {builder_, builder_.getInt(llvm::APInt(64, number).zextOrTrunc(width))};
}

Val Emitter::argument(unsigned index) { return {builder_, function_.getArg(index)}; }

Val Emitter::primitive(Primitive primitive, const std::vector<Val>& operands) {
  return {builder_, call_primitive(builder_, primitive, unwrap(operands))};
}

Val Emitter::service(abi::Service service, const std::vector<Val>& arguments) {
  std::vector<Val> operands = {word(uint32_t(service))};
  for (Val argument : arguments) operands.push_back(argument.resize(64));
  return primitive(Primitive::Service, operands);
}

llvm::Value* Emitter::slot(uint64_t bytes) {
  llvm::IRBuilder<> entry(function_.getEntryBlock().getTerminator());
  llvm::Value* slot = entry.CreateAlloca(llvm::ArrayType::get(entry.getInt8Ty(), bytes));
  entry.CreateMemSet(slot, entry.getInt8(0), bytes, llvm::Align(1));
  return slot;
}

Val Emitter::local_memory(uint64_t bytes, uint32_t alignment) {
  llvm::IRBuilder<> entry(function_.getEntryBlock().getTerminator());
  llvm::AllocaInst* memory = entry.CreateAlloca(llvm::ArrayType::get(entry.getInt8Ty(), std::max<uint64_t>(bytes, 1)));
  memory->setAlignment(llvm::Align(alignment));
  return {builder_, call_primitive(entry, Primitive::LocalAddress, {memory})};
}

Val Emitter::allocate_on_stack(Val bytes, uint32_t alignment) {
  llvm::AllocaInst* memory = builder_.CreateAlloca(builder_.getInt8Ty(), bytes.get());
  memory->setAlignment(llvm::Align(alignment));
  return {builder_, call_primitive(builder_, Primitive::LocalAddress, {memory})};
}

Val Emitter::save_stack() {
  return {builder_, builder_.CreatePtrToInt(builder_.CreateStackSave(), builder_.getInt64Ty())};
}

void Emitter::restore_stack(Val saved) {
  builder_.CreateStackRestore(builder_.CreateIntToPtr(saved.get(), builder_.getPtrTy()));
}

llvm::Value* Emitter::pointer(const MemoryRef& access) {
  if (access.slot) return builder_.CreatePtrAdd(access.slot, access.address.get());
  return builder_.CreateIntToPtr(access.address.get(), builder_.getPtrTy(unsigned(access.space)));
}

Val Emitter::load(const MemoryRef& access, unsigned width, bool is_float) {
  Val zero = is_float ? integer(width, 0).as_float() : integer(width, 0);
  llvm::LoadInst* load = builder_.CreateAlignedLoad(zero.get()->getType(), pointer(access), alignment_of(access, width),
                                                    access.is_volatile);
  if (access.order != Order::Plain)
    load->setAtomic(ordering_of(access.order), scope_of(access.is_block_scoped, access.space));
  if (access.is_invariant)
    load->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(builder_.getContext(), {}));
  if (access.is_mbarrier) load->setMetadata(kMbarrierMetadata, llvm::MDNode::get(builder_.getContext(), {}));
  return {builder_, load};
}

void Emitter::store(const MemoryRef& access, Val value) {
  llvm::StoreInst* store =
      builder_.CreateAlignedStore(value.get(), pointer(access), alignment_of(access, value.bits()), access.is_volatile);
  if (access.order != Order::Plain)
    store->setAtomic(ordering_of(access.order), scope_of(access.is_block_scoped, access.space));
}

Val Emitter::update(const MemoryRef& access, Update update, Val value) {
  return {builder_, builder_.CreateAtomicRMW(operation_of(update, value.is_float()), pointer(access), value.get(),
                                             alignment_of(access, value.bits()), ordering_of(access.order),
                                             scope_of(access.is_block_scoped, access.space))};
}

Val Emitter::compare_and_swap(const MemoryRef& access, Val expected, Val value) {
  llvm::AtomicOrdering ordering = ordering_of(access.order);
  llvm::Value* pair = builder_.CreateAtomicCmpXchg(
      pointer(access), expected.get(), value.get(), alignment_of(access, value.bits()), ordering,
      llvm::AtomicCmpXchgInst::getStrongestFailureOrdering(ordering), scope_of(access.is_block_scoped, access.space));
  return {builder_, builder_.CreateExtractValue(pair, 0)};
}

void Emitter::fence(Order order, bool is_block_scoped) {
  builder_.CreateFence(ordering_of(order), scope_of(is_block_scoped));
}

void Emitter::mark_module(const char* name) { function_.getParent()->getOrInsertNamedMetadata(name); }

Block Emitter::new_block() { return llvm::BasicBlock::Create(builder_.getContext(), "", &function_); }
Block Emitter::current_block() const { return builder_.GetInsertBlock(); }

void Emitter::continue_in(Block block) {
  if (!current_block()->getTerminator()) jump(block);
  block->moveAfter(current_block());  // Keeps the program's order, which a scheduler takes as a hint.
  builder_.SetInsertPoint(block);
}

void Emitter::jump(Block target) { builder_.CreateBr(target); }

void Emitter::branch(Val condition, Block if_true, Block if_false) {
  builder_.CreateCondBr(condition.get(), if_true, if_false);
}

void Emitter::branch_on(Val value, std::span<const std::pair<uint64_t, Block>> cases, Block otherwise) {
  llvm::SwitchInst* choice = builder_.CreateSwitch(value.get(), otherwise, cases.size());
  for (auto [number, target] : cases) choice->addCase(builder_.getIntN(value.bits(), number), target);
}

void Emitter::return_values(const std::vector<Val>& values) {
  if (values.empty()) return void(builder_.CreateRetVoid());
  if (values.size() == 1) return void(builder_.CreateRet(values[0].get()));
  llvm::Value* all = llvm::Constant::getNullValue(function_.getReturnType());
  for (unsigned i = 0; i < values.size(); ++i) all = builder_.CreateInsertValue(all, values[i].get(), i);
  builder_.CreateRet(all);
}

void Emitter::exit_thread() {
  primitive(Primitive::Exit);
  builder_.CreateUnreachable();
}

void Emitter::fault(abi::Service service, const std::vector<Val>& arguments) {
  this->service(service, arguments);
  exit_thread();
}

std::vector<Val> Emitter::call(llvm::Function& callee, const std::vector<Val>& arguments) {
  llvm::Value* result = builder_.CreateCall(&callee, unwrap(arguments));
  if (result->getType()->isVoidTy()) return {};
  if (!result->getType()->isStructTy()) return {{builder_, result}};
  std::vector<Val> values(result->getType()->getStructNumElements());
  for (unsigned i = 0; i < values.size(); ++i) values[i] = {builder_, builder_.CreateExtractValue(result, i)};
  return values;
}

llvm::Function* Emitter::declare_warp_function(std::string_view name, const std::vector<Val>& arguments,
                                               unsigned result_count, unsigned result_width) {
  std::string full_name = kWarpFunctionPrefix + std::string(name);
  if (llvm::Function* known = function_.getParent()->getFunction(full_name)) return known;
  llvm::SmallVector<llvm::Type*> results(result_count, builder_.getIntNTy(result_width)), types;
  for (Val argument : arguments) types.push_back(argument.get()->getType());
  auto* type = llvm::FunctionType::get(llvm::StructType::get(builder_.getContext(), results), types, false);
  auto* callee = llvm::Function::Create(type, llvm::Function::ExternalLinkage, full_name, function_.getParent());
  callee->setDoesNotThrow();
  callee->setConvergent();
  return callee;
}

std::vector<Val> Emitter::call_product(std::string_view name, const std::vector<Val>& arguments, unsigned result_count,
                                       abi::ProductForm form) {
  llvm::Function* callee = declare_warp_function(name, arguments, result_count, 32);
  callee->addFnAttr(kProductAttribute, std::to_string(std::bit_cast<uint64_t>(form)));
  return call(*callee, arguments);
}

std::vector<Val> Emitter::call_warp_function(std::string_view name, const std::vector<Val>& arguments,
                                             unsigned result_count, unsigned result_width, const WarpBody& body) {
  llvm::Function* callee = declare_warp_function(name, arguments, result_count, result_width);
  if (callee->isDeclaration()) {
    callee->setLinkage(llvm::Function::InternalLinkage);
    llvm::IRBuilderBase::InsertPointGuard back_to_caller(builder_);
    builder_.SetInsertPoint(llvm::BasicBlock::Create(builder_.getContext(), "", callee));
    builder_.SetCurrentDebugLocation({});
    std::vector<Val> parameters;
    for (llvm::Argument& parameter : callee->args()) parameters.emplace_back(builder_, &parameter);
    llvm::Value* all = llvm::PoisonValue::get(callee->getReturnType());
    for (auto [index, value] : llvm::enumerate(body(parameters)))
      all = builder_.CreateInsertValue(all, value.as_integer().get(), unsigned(index));
    builder_.CreateRet(all);
  }
  return call(*callee, arguments);
}

}  // namespace heddle::compiler::lower
