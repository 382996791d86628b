// A function is instrumented in three steps. Its operations are listed first, while its control flow is the source's.
// Then each gets its event, or for a local array a test of the offset. Last, once taints are known, the places that use
// a value are made to report an undefined one.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "check/model/effect_sites.h"
#include "frontend/check/flatten.h"
#include "frontend/check/idioms.h"
#include "frontend/check/instrument.h"
#include "frontend/check/module_sites.h"
#include "frontend/check/origins.h"
#include "frontend/check/phases.h"
#include "frontend/check/places.h"
#include "frontend/check/taints.h"
#include "frontend/device_limits.h"

namespace heddle::frontend {
namespace check {
namespace {

using namespace llvm;
using namespace abi;
using heddle::check::KernelFacts;
using heddle::check::ParameterField;
using heddle::check::SiteInfo;

constexpr const char* kCheckedFlag = "heddle-check";
constexpr const char* kProgramAttribute = "heddle-program";
constexpr unsigned kThirdOperand = ModuleSites::kThirdOperand;

bool is_kernel(const Function& function) { return function.getCallingConv() == CallingConv::PTX_Kernel; }

/// Where a kernel's parameters hold `root`, if they do.
std::optional<ParameterField> parameter_field(Value* root) {
  if (auto* parameter = dyn_cast<Argument>(root); parameter && is_kernel(*parameter->getParent()))
    return ParameterField{parameter->getArgNo(), 0};
  auto* load = dyn_cast<LoadInst>(root);
  if (!load || !is_kernel(*load->getFunction())) return std::nullopt;
  APInt offset(64, 0);
  auto* holder = dyn_cast<Argument>(
      load->getPointerOperand()->stripAndAccumulateConstantOffsets(load->getDataLayout(), offset, true));
  if (!holder || !holder->hasByValAttr()) return std::nullopt;
  return ParameterField{holder->getArgNo(), uint32_t(offset.getZExtValue())};
}

std::optional<uint64_t> local_bytes(Value* root, const DataLayout& layout) {
  if (auto* parameter = dyn_cast<Argument>(root)) return layout.getTypeAllocSize(parameter->getParamByValType());
  return cast<AllocaInst>(root)->getAllocationSize(layout);
}

/// Null for a value that is no scalar of up to 8 bytes.
Value* digest_of(IRBuilder<>& builder, Value* value) {
  if (value && value->getType()->isPointerTy()) value = builder.CreatePtrToInt(value, builder.getInt64Ty());
  unsigned width = value ? value->getType()->getPrimitiveSizeInBits() : 0;
  if (width == 0 || width > 64) return nullptr;
  Value* bits = builder.CreateZExt(builder.CreateBitCast(value, builder.getIntNTy(width)), builder.getInt64Ty());
  if (width <= 32) return bits;
  return builder.CreateAnd(
      builder.CreateAdd(bits, builder.CreateMul(builder.CreateLShr(bits, 32), builder.getInt64(kDigestFactor))),
      UINT32_MAX);
}

/// Of the lane's own part: see `ptx::MatrixLines`.
Value* offset_in_matrix(IRBuilder<>& builder, const Operation& operation) {
  const ptx::MatrixLines& lines = operation.lines;
  auto wide = [&](Value* value) { return builder.CreateZExt(value, builder.getInt64Ty()); };
  Value *lane = wide(builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_laneid, {})),
        *per_line = builder.getInt64(lines.lanes_per_line());
  Value* line_bytes =
      builder.CreateLShr(builder.CreateMul(wide(operation.pitch), builder.getInt64(lines.element_bits)), 3);
  return builder.CreateAdd(
      builder.CreateMul(builder.CreateUDiv(lane, per_line), line_bytes),
      builder.CreateMul(builder.CreateURem(lane, per_line), builder.getInt64(lines.bytes_per_lane())));
}

/// Unrolling a loop with events would multiply them, and the time to compile, for no gain.
void keep_loops_rolled(Function& function) {
  auto is_event = [](const Instruction& instruction) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    if (call && call->isInlineAsm())
      return cast<InlineAsm>(call->getCalledOperand())->getAsmString().contains(ptx::kMarkPragma);
    return call && call->getCalledOperand()->getName() == kEventFunction;
  };
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  for (Loop* loop : loops.getLoopsInPreorder())
    if (any_of(loop->blocks(), [&](BasicBlock* block) { return any_of(*block, is_event); }))
      loop->setLoopAlreadyUnrolled();
}

class FunctionInstrumenter {
 public:
  FunctionInstrumenter(Function& function, ModuleSites& sites) : function_(function), sites_(sites) {
    facts_.symbol = function.getName();
  }

  void run() {
    list_operations();
    bool is_whole_kernel = is_kernel(function_) && !calls_program_;
    recognise_idioms(function_, operations_);
    rate_barriers(function_, operations_, is_whole_kernel);
    if (is_whole_kernel) phases_.emplace(function_, operations_);
    for (auto& [instruction, operation] : operations_) instrument(*instruction, operation);
    taints_.propagate(function_, shadowable_);
    for (auto [event, value] : stores_) {
      Value* taint = taints_.of(value);
      if (!taint) continue;
      IRBuilder<> builder(event);
      taint = builder.CreateShl(builder.CreateZExt(taint, builder.getInt64Ty()), 32);
      event->setArgOperand(kThirdOperand, builder.CreateOr(event->getArgOperand(kThirdOperand), taint));
    }
    for (auto [user, value] : uses_) report_if_unset(*user, value);
    for (const RareEvent& rare : rare_events_) {
      IRBuilder<> builder(SplitBlockAndInsertIfThen(rare.condition, rare.before, false));
      sites_.emit(builder, sites_.table.sites[rare.site].event, rare.site, rare.operands);
    }
    for (auto& [instruction, operation] : operations_) {
      if (!operation.is_mark) continue;
      if (!instruction->use_empty()) instruction->replaceAllUsesWith(Constant::getNullValue(instruction->getType()));
      instruction->eraseFromParent();
    }
    keep_loops_rolled(function_);
    if (is_kernel(function_)) sites_.table.kernels.push_back(facts_);
  }

 private:
  struct RareEvent {
    Instruction* before;
    Value* condition;
    uint32_t site;
    SmallVector<Value*, 2> operands;
  };

  void list_operations() {
    for (Instruction& instruction : instructions(function_)) {
      bool in_library = sites_.places.is_library(instruction);
      for (Operation& operation : operations_of(instruction)) {
        SiteInfo& site = operation.site;
        if (site.flags & kSiteVolatile && in_library)
          site.flags = (site.flags & ~(kSiteVolatile | kSiteRelaxed)) | kSiteAtomic;
        facts_.has_fences |= heddle::check::orders_some_threads(site.event);
        operations_.emplace_back(&instruction, operation);
      }
      if (!in_library) list_uses(instruction);
      if (auto* array = dyn_cast<AllocaInst>(&instruction); array && Taints::can_shadow(*array))
        shadowable_.insert(array);
      if (auto* call = dyn_cast<CallInst>(&instruction)) note_call(*call);
    }
  }

  void list_uses(Instruction& instruction) {
    if (auto* branch = dyn_cast<BranchInst>(&instruction); branch && branch->isConditional())
      uses_.emplace_back(branch, branch->getCondition());
    if (auto* choice = dyn_cast<SwitchInst>(&instruction)) uses_.emplace_back(choice, choice->getCondition());
    if (auto* store = dyn_cast<StoreInst>(&instruction)) {
      auto* buffer = dyn_cast<AllocaInst>(store->getPointerOperand()->stripInBoundsConstantOffsets());
      auto prints = [](User* user) {
        return isa<CallInst>(user) && cast<CallInst>(user)->getCalledOperand()->getName() == "vprintf";
      };
      if (buffer && any_of(buffer->users(), prints)) uses_.emplace_back(store, store->getValueOperand());
    }
    if (auto* call = dyn_cast<IntrinsicInst>(&instruction); call && call->isConvergent()) {
      StringRef name = call->getCalledFunction()->getName();
      if (name.starts_with("llvm.nvvm.redux.")) uses_.emplace_back(call, call->getArgOperand(0));
      if (name.starts_with("llvm.nvvm.vote.") || name.starts_with("llvm.nvvm.barrier.cta.red."))
        uses_.emplace_back(call, call->getArgOperand(call->arg_size() - 1));
    }
  }

  void note_call(CallInst& call) {
    const Function* callee = call.getCalledFunction();
    if (call.isIndirectCall() || (callee && callee->hasFnAttribute(kProgramAttribute)))
      calls_program_ = facts_.writes_anywhere = facts_.has_fences = true;
    if (auto* transfer = dyn_cast<MemIntrinsic>(&call)) note_write(transfer->getDest());
  }

  void note_write(Value* pointer) {
    for (Value* root : roots_of(pointer)) {
      if (isa<Constant, AllocaInst>(root)) continue;
      // Writing to a parameter may change the pointers in it.
      std::optional<ParameterField> field = is_local(root) ? std::nullopt : parameter_field(root);
      if (field && noted_roots_.insert(root).second) facts_.written.push_back(*field);
      facts_.writes_anywhere |= !field;
    }
  }

  void instrument(Instruction& instruction, Operation& operation) {
    if (operation.is_left_to_ptx) return leave(cast<CallInst>(instruction), operation);
    if (operation.is_mark) return instrument_mark(instruction, operation.site);
    if (operation.pointer) return instrument_access(instruction, operation);
    IRBuilder<> builder(&instruction);
    CheckEvent event = operation.site.event;
    uint32_t site = sites_.add(operation.site, instruction);
    auto address_of = [&](Value* pointer) { return generic_address(builder, pointer); };
    if (event == CheckEvent::Allocate) {
      // The spare bytes tell a pointer past the end of one block from the start of the next.
      constexpr uint64_t kGapBytes = 16;
      Value* bytes = instruction.getOperand(0);
      instruction.setOperand(0, builder.CreateBinaryIntrinsic(Intrinsic::uadd_sat, bytes, builder.getInt64(kGapBytes)));
      builder.SetInsertPoint(instruction.getNextNode());
      sites_.emit(builder, event, site, {address_of(&instruction), bytes});
    } else if (event == CheckEvent::Free) {
      Value* pointer = instruction.getOperand(0);
      Value* goes_on = builder.CreateIsNotNull(sites_.emit(builder, event, site, address_of(pointer)));
      instruction.setOperand(0, builder.CreateSelect(goes_on, pointer, Constant::getNullValue(pointer->getType())));
    } else if (event == CheckEvent::PhaseWait) {
      builder.SetInsertPoint(instruction.getNextNode());
      sites_.emit(builder, event, site, {operation.operand, &instruction});
    } else {
      if (event == CheckEvent::ClusterWait) builder.SetInsertPoint(instruction.getNextNode());
      sites_.emit(builder, event, site, operation.operand ? ArrayRef(operation.operand) : ArrayRef<Value*>());
    }
    if (event == CheckEvent::Collective && Meeting(operation.site.detail) == Meeting::Shuffle &&
        isa<IntrinsicInst>(instruction) && !sites_.places.is_library(instruction))
      taints_.add_shuffle(cast<CallInst>(instruction), (site + 1) | kComputedTaint);
  }

  void instrument_mark(Instruction& mark, const SiteInfo& info) {
    IRBuilder<> builder(&mark);
    if (info.event == CheckEvent::Declare) return taints_.add_load(mark, builder.getInt32(sites_.add(info, mark) + 1));
    Value *first = mark.getOperand(0), *second = mark.getOperand(1);
    Value* is_faulty = info.event == CheckEvent::IndexFault ? builder.CreateICmpUGE(first, second) : builder.getTrue();
    if (is_faulty != builder.getFalse())
      rare_events_.push_back({&mark, is_faulty, sites_.add(info, mark), {first, second}});
  }

  void leave(CallInst& assembly, const Operation& operation) {
    if (operation.pointer) {
      bool writes = operation.site.flags & kSiteWrites;
      if (writes) note_write(operation.pointer);
      facts_.writes_anywhere |= writes && isa<ConstantPointerNull>(operation.pointer);
      for (Value* root : roots_of(operation.pointer)) shadowable_.erase(dyn_cast<AllocaInst>(root));
    }
    if (operation.site.event == CheckEvent::Transfer && operation.gives_value) taints_.add_product(assembly);
    if (std::exchange(latest_left_, &assembly) != &assembly) leave_to_ptx(assembly, sites_.add({}, assembly));
  }

  static uint32_t origin_flags(const Operation& operation, ArrayRef<Value*> roots) {
    auto is_constant = [](Value* root) {
      auto* variable = dyn_cast<GlobalVariable>(root);
      return variable && (variable->isConstant() || variable->getAddressSpace() == kConstantSpace);
    };
    uint32_t flags = 0;
    if (all_of(roots, IsaPred<GlobalVariable>)) flags |= kSiteNamedOrigin;
    if (all_of(roots, is_constant)) flags |= kSiteConstant;
    if (roots.size() > 1 || !(isa<GlobalVariable>(roots[0]) || (isa<Argument>(roots[0]) && parameter_field(roots[0]))))
      return flags;
    APInt offset(64, 0);
    const DataLayout& layout = isa<Argument>(roots[0]) ? cast<Argument>(roots[0])->getParent()->getDataLayout()
                                                       : cast<GlobalValue>(roots[0])->getDataLayout();
    if (isa_and_nonnull<Constant>(operation.operand) && operation.site.event == CheckEvent::Store &&
        operation.pointer->stripAndAccumulateConstantOffsets(layout, offset, true) == roots[0])
      flags |= kSiteRaisesFlag;
    return flags | kSiteUniformOrigin;
  }

  void instrument_access(Instruction& instruction, Operation& operation) {
    SiteInfo& info = operation.site;
    bool in_library = sites_.places.is_library(instruction);
    auto roots = roots_of(operation.pointer);
    if (info.bytes == 0 || roots.empty()) return;
    if (info.flags & kSiteWrites) note_write(operation.pointer);
    if (!in_library) uses_.emplace_back(&instruction, operation.pointer);
    if (all_of(roots, is_local)) {
      if (!in_library && roots.size() == 1 && isa<LoadInst, StoreInst>(instruction))
        return test_local_access(instruction, info, roots[0]);
      for (Value* root : roots) shadowable_.erase(dyn_cast<AllocaInst>(root));
      return;
    }

    IRBuilder<> builder(&instruction);
    info.flags |= origin_flags(operation, roots);
    Value* digest = info.event == CheckEvent::Store ? digest_of(builder, operation.operand) : builder.getInt64(0);
    if (!digest) info.flags |= kSiteNoValue;
    if (may_be_quiet(instruction, operation, roots[0], in_library)) {
      info.flags |= kSiteMayBeQuiet;
      if (info.event == CheckEvent::Update) info.flags &= ~kSiteDecides;  // With no fence, there is nothing to learn.
      info.detail = sites_.quiet_range_count++;
    }
    uint32_t site = sites_.add(info, instruction);
    Value *address = generic_address(builder, operation.pointer),
          *origin = origins_.address(builder, operation.pointer);
    if (operation.pitch) address = builder.CreateAdd(address, offset_in_matrix(builder, operation));
    if (info.event == CheckEvent::Load) {
      Value* is_unset = builder.CreateIsNotNull(emit_access(builder, info, site, {address, origin}));
      // CUB reads the idle part of a tile, and computes with it, on purpose.
      auto is_shared = [](Value* root) { return root->getType()->getPointerAddressSpace() == kSharedSpace; };
      if (operation.gives_value && !(info.flags & kSiteConstant) && !(in_library && all_of(roots, is_shared)))
        taints_.add_load(instruction, builder.CreateSelect(is_unset, builder.getInt32(site + 1), builder.getInt32(0)));
    } else if (info.flags & kSiteMayBeQuiet) {
      emit_access(builder, info, site, {address, origin, digest});
      if (operation.operand) uses_.emplace_back(&instruction, operation.operand);
    } else {
      CallInst* event =
          sites_.emit(builder, info.event, site, {address, origin, digest ? digest : builder.getInt64(0)});
      if (operation.operand) stores_.emplace_back(event, operation.operand);
    }
    if (info.flags & kSiteDecides && info.flags & (kSiteAtomic | kSiteVolatile)) {
      builder.SetInsertPoint(instruction.getNextNode());
      SmallVector<Value*, 3> operands = {address, origin};
      if (info.flags & kSiteTakesLock)
        operands.push_back(builder.CreateIsNull(
            isa<AtomicCmpXchgInst>(instruction) ? builder.CreateExtractValue(&instruction, 0) : &instruction));
      sites_.emit(builder, CheckEvent::Observe, site, operands);
    }
  }

  bool may_be_quiet(Instruction& instruction, const Operation& operation, Value* root, bool in_library) const {
    const SiteInfo& info = operation.site;
    bool is_shared = root->getType()->getPointerAddressSpace() == kSharedSpace;
    if (!(info.flags & kSiteUniformOrigin) || operation.pitch) return false;
    if (info.event == CheckEvent::Update && is_shared && !facts_.has_fences)
      return phases_ && !phases_->may_be_used_plainly_during(instruction, root);
    if (info.event != CheckEvent::Load || in_library || info.flags & (kSiteAtomic | kSiteVolatile)) return false;
    if (!is_shared) return isa<Argument>(root) || info.flags & kSiteConstant;
    return phases_ && !phases_->may_be_written_during(instruction, root);
  }

  /// The operands start with the address and its origin.
  Value* emit_access(IRBuilder<>& builder, const SiteInfo& info, uint32_t site, ArrayRef<Value*> operands) {
    if (!(info.flags & kSiteMayBeQuiet)) return sites_.emit(builder, info.event, site, operands);
    Instruction* load = &*builder.GetInsertPoint();
    BasicBlock* before = load->getParent();
    Value* offset = builder.CreateSub(operands[0], operands[1]);
    Value* is_loud = builder.CreateOr(builder.CreateICmpUGE(offset, sites_.load_quiet_range(builder, info.detail)),
                                      builder.CreateIsNotNull(builder.CreateAnd(offset, info.alignment - 1)));
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(is_loud, load, false));
    CallInst* answer = sites_.emit(builder, info.event, site, operands);
    builder.SetInsertPoint(load);
    PHINode* merged = builder.CreatePHI(answer->getType(), 2);
    merged->addIncoming(answer, answer->getParent());
    merged->addIncoming(builder.getInt32(0), before);
    return merged;
  }

  /// An access that fails the test goes to the start of the array instead.
  void test_local_access(Instruction& instruction, SiteInfo info, Value* root) {
    const DataLayout& layout = function_.getDataLayout();
    std::optional<uint64_t> bytes = local_bytes(root, layout);
    if (!bytes || *bytes < info.bytes) return;
    IRBuilder<> builder(&instruction);
    Use& pointer = instruction.getOperandUse(isa<StoreInst>(instruction) ? 1 : 0);
    APInt fixed(64, 0);
    Value* offset = pointer->stripAndAccumulateConstantOffsets(layout, fixed, true) == root
                        ? builder.getInt(fixed)
                        : builder.CreateSub(generic_address(builder, pointer), generic_address(builder, root));
    info.alignment = std::min(info.alignment, info.bytes);
    Value* is_faulty =
        builder.CreateOr(builder.CreateICmpUGT(offset, builder.getInt64(*bytes - info.bytes)),
                         builder.CreateIsNotNull(builder.CreateAnd(offset, bit_floor(info.alignment) - 1)));
    if (is_faulty != builder.getFalse()) {
      info.event = CheckEvent::LocalFault;
      rare_events_.push_back(
          {&instruction, is_faulty, sites_.add(info, instruction), {offset, builder.getInt64(*bytes)}});
      offset = builder.CreateSelect(is_faulty, builder.getInt64(0), offset);
      pointer = builder.CreatePtrAdd(root, offset);
    }
    if (auto* array = dyn_cast<AllocaInst>(root)) taints_.add_local_access(instruction, *array, offset);
  }

  void report_if_unset(Instruction& user, Value* value) {
    Value* taint = taints_.of(value);
    if (!taint || (isa<Constant>(taint) && cast<Constant>(taint)->isNullValue())) return;
    // Ahead of the access's own event, which would see only a wild address.
    Instruction* before = &user;
    if (auto* known = dyn_cast<Instruction>(value);
        known && known->getParent() == user.getParent() && !user.isTerminator())
      before = &**known->getInsertionPointAfterDef();
    Value* is_unset = IRBuilder<>(before).CreateIsNotNull(taint);
    rare_events_.push_back({before, is_unset, sites_.add({.event = CheckEvent::UnsetUse}, user), {taint}});
  }

  Function& function_;
  ModuleSites& sites_;
  KernelFacts facts_;
  bool calls_program_ = false;
  CallInst* latest_left_ = nullptr;
  std::optional<Phases> phases_;
  Origins origins_;
  Taints taints_;
  ListedOperations operations_;
  std::vector<std::pair<CallInst*, Value*>> stores_;  ///< An event, and the value whose taint it still lacks.
  std::vector<std::pair<Instruction*, Value*>> uses_;
  std::vector<RareEvent> rare_events_;
  SmallPtrSet<AllocaInst*, 8> shadowable_;
  SmallPtrSet<Value*, 8> noted_roots_;
};

}  // namespace
}  // namespace check

void mark_as_checked(llvm::Module& module) { module.setModuleFlag(llvm::Module::Max, check::kCheckedFlag, 1U); }

bool is_checked(const llvm::Module& module) { return module.getModuleFlag(check::kCheckedFlag); }

Status instrument_device_code(llvm::Module& module, llvm::function_ref<Status()> link_library) {
  for (llvm::Function& function : module)
    if (!function.isDeclaration()) function.addFnAttr(check::kProgramAttribute);
  HEDDLE_TRY(link_library());

  // Of the device library, only functions such as `sincosf`, which write through a pointer, need checking.
  std::vector<llvm::Function*> functions;
  for (llvm::Function& function : module) {
    bool takes_pointer = llvm::any_of(function.args(), [](auto& each) { return each.getType()->isPointerTy(); });
    if (function.hasFnAttribute(check::kProgramAttribute) || (takes_pointer && !function.isDeclaration()))
      functions.push_back(&function);
  }
  check::ModuleSites sites(module);
  check::flatten(module, functions, sites.places);
  for (llvm::Function& function : module)
    if (function.hasFnAttribute(check::kProgramAttribute)) check::FunctionInstrumenter(function, sites).run();
  sites.embed();
  return {};
}

}  // namespace heddle::frontend
