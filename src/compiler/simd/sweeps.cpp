// A *sweep* is a loop nest that runs one region for every gang that is ready for it.
//
// If all gangs are sure to go the same way, the sweeps are simply joined by branches. Otherwise each gang has a *key*:
// the region that it wants next, under a flag for what it is waiting for. The lowest key runs next. A yield has no
// flag, so those gangs go first, earliest region first. When the lowest key has the flag of a barrier, every gang is
// at a barrier or has left, and the sweep clears that flag in all keys as it passes them.
//
//   tile[t] = in[i];            for each gang: tile[t] = in[i]               region 0
//   __syncthreads();
//   out[i] = tile[63 - t];      for each gang: out[i] = tile[63 - t]         region 1, with `i` computed again
#include "compiler/simd/sweeps.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>

#include "abi/kernel_abi.h"
#include "compiler/simd/idle_gangs.h"
#include "compiler/simd/prefetches.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

constexpr uint32_t kPolling = 1U << 29, kAtBarrier = 1U << 30, kLeft = 1U << 31;
constexpr uint32_t kBatchSharedBytes = 32 * 1024;  ///< More would push a batch out of the L1 cache.
constexpr uint64_t kMargin = 512;                  ///< Room for the whole vector of a masked access.
/// In instructions. They bound the time to compile. In bench/workloads, `bitonic_sort` loses an unrolled sweep at half
/// the first, and `scan` at half the second; no kernel there gains one at twice either.
constexpr size_t kLargestUnrolledSweep = 800, kMostUnrolledInAll = 4000;
/// The sweeps over which prefetching is spread. A sum by a tree has about so many.
constexpr unsigned kMostShares = 8;

class SweepBuilder {
 public:
  SweepBuilder(Gang& gang, const Regions& regions, const SweepOptions& options, Function& function)
      : gang_(gang),
        regions_(regions.regions),
        saved_bytes_(regions.saved_bytes),
        options_(options),
        layout_(options.layout),
        function_(function),
        b_(function, layout_.width, options.isa) {
    uses_keys_ = any_of(drop_begin(regions_), [&](const Region& region) {
      return region.after != Suspension::Barrier || !options.convergent_barriers;
    });
    for (auto [index, region] : enumerate(regions_)) {
      region_at_[region.blocks[0]] = index;
      for (BasicBlock* block : region.blocks) ++regions_with_[block];
    }
  }

  uint64_t build() {
    start();
    BasicBlock *next_batch = b_.new_block("batch"), *done = b_.new_block("done");
    b_.CreateCondBr(b_.CreateIsNull(function_.getArg(2)), done, next_batch);
    for (size_t index = 0; index < regions_.size(); index++) sweeps_.push_back(b_.new_block("sweep"));
    batch_end_ = b_.new_block("batch_end");
    dispatch_ = uses_keys_ ? b_.new_block("dispatch") : nullptr;

    b_.SetInsertPoint(next_batch);
    size_batch();
    b_.CreateStore(b_.getInt64(0), shares_fetched_);
    b_.CreateBr(sweeps_[0]);
    for (unsigned index = 0; index < regions_.size(); index++) sweep(index);
    if (uses_keys_) dispatch();

    b_.SetInsertPoint(batch_end_);
    b_.CreateCondBr(advance(), next_batch, done);
    b_.SetInsertPoint(done);
    for (const DeferredUpdate& update : gang_.deferred) update.flush(b_);
    b_.CreateRetVoid();
    return scratch_bytes_ + kMargin;
  }

 private:
  Value* read(AllocaInst* variable) { return b_.CreateLoad(variable->getAllocatedType(), variable); }
  AllocaInst* variable(Value* initial) {
    AllocaInst* slot = b_.variable(initial->getType());
    b_.CreateStore(initial, slot);
    return slot;
  }
  Value*& argument(GangArgument which) { return arguments_[static_cast<unsigned>(which)]; }
  Value* launch_word(size_t offset, unsigned index = 0) {
    return load_field(b_, b_.getInt32Ty(), argument(GangArgument::Launch), offset + index * sizeof(uint32_t));
  }
  Value* wide(Value* value) { return b_.CreateZExt(value, b_.getInt64Ty()); }
  Value* least(Value* a, Value* b) { return b_.CreateBinaryIntrinsic(Intrinsic::umin, a, b); }
  Value* element(Value* array, Value* index, uint64_t bytes) {
    return b_.CreatePtrAdd(array, b_.CreateMul(wide(index), b_.getInt64(bytes)));
  }

  /// Saying how much may be read lets LLVM lift loads of it out of every loop.
  Value* readable_pointer(Value* object, size_t offset, uint64_t bytes) {
    LoadInst* pointer = load_field(b_, b_.getPtrTy(), object, offset);
    auto number = [&](uint64_t value) {
      return MDNode::get(b_.getContext(), ConstantAsMetadata::get(b_.getInt64(value)));
    };
    pointer->setMetadata(LLVMContext::MD_dereferenceable, number(bytes));
    pointer->setMetadata(LLVMContext::MD_align, number(8));
    return pointer;
  }

  /// The bytes of parameters that the gang reads at constant offsets.
  uint64_t parameter_bytes() const {
    uint64_t bytes = 1;
    for (const Region& region : regions_)
      for (BasicBlock* block : region.blocks)
        for (Instruction& instruction : *block) {
          auto* load = dyn_cast<LoadInst>(&instruction);
          APInt offset(64, 0);
          if (load && load->getPointerOperand()->stripAndAccumulateConstantOffsets(
                          load->getDataLayout(), offset, true) == gang_.argument(GangArgument::Parameters))
            bytes = std::max<uint64_t>(bytes,
                                       offset.getZExtValue() + load->getDataLayout().getTypeStoreSize(load->getType()));
        }
    return bytes;
  }

  void start() {
    for (Instruction& instruction : make_early_inc_range(gang_.function->getEntryBlock()))
      if (isa<AllocaInst>(instruction)) instruction.moveBefore(*b_.GetInsertBlock(), b_.GetInsertBlock()->end());
    for (const DeferredUpdate& update : gang_.deferred) update.clear(b_);
    for (const Stream& stream : gang_.streams) b_.CreateStore(Constant::getNullValue(b_.getPtrTy()), stream.end);
    shares_fetched_ = variable(b_.getInt64(0));

    Value* worker = argument(GangArgument::Worker) = function_.getArg(0);
    Value* launch = argument(GangArgument::Launch) =
        readable_pointer(worker, offsetof(abi::Worker, launch), sizeof(abi::Launch));
    argument(GangArgument::Parameters) = readable_pointer(launch, offsetof(abi::Launch, parameters), parameter_bytes());
    argument(GangArgument::Memory) = load_field(b_, b_.getPtrTy(), launch, offsetof(abi::Launch, memory_offset));
    shared_ = load_field(b_, b_.getPtrTy(), worker, offsetof(abi::Worker, shared));
    shared_stride_ = launch_word(offsetof(abi::Launch, shared_stride));

    Value* scratch = load_field(b_, b_.getPtrTy(), worker, offsetof(abi::Worker, scratch));
    auto allot = [&](uint64_t bytes) {
      uint64_t offset = alignTo(scratch_bytes_, std::max<int64_t>(64, options_.frame.alignment));
      scratch_bytes_ = offset + bytes;
      return b_.CreatePtrAdd(scratch, b_.getInt64(offset));
    };
    uint64_t slots = regions_.size() > 1 ? options_.batch / layout_.joined * layout_.most_gangs() : 1;
    keys_ = allot(slots * sizeof(uint32_t));
    tallies_ = allot(options_.batch * sizeof(uint32_t));
    saved_ = allot(slots * saved_bytes_);
    frames_ = allot(slots * frame_bytes());

    gangs_ = b_.getInt32(layout_.gangs());
    if (layout_.threads() == 0) {
      Value* threads = b_.getInt32(1);
      for (unsigned axis = 0; axis < 3; axis++)
        threads = b_.CreateMul(threads, launch_word(offsetof(abi::Launch, block), axis));
      gangs_ = b_.CreateUDiv(b_.CreateAdd(threads, b_.getInt32(layout_.width - 1)), b_.getInt32(layout_.width));
    }
    Value* rest = function_.getArg(1);
    for (unsigned axis = 0; axis < 3; axis++) {
      unsigned in_launch = axis == 0 ? options_.grid_axis : axis == options_.grid_axis ? 0 : axis;
      grid_[axis] = launch_word(offsetof(abi::Launch, grid), in_launch);
      block_[axis] =
          variable(b_.CreateTrunc(axis < 2 ? b_.CreateURem(rest, wide(grid_[axis])) : rest, b_.getInt32Ty()));
      rest = b_.CreateUDiv(rest, wide(grid_[axis]));
    }
    blocks_left_ = variable(function_.getArg(2));
    lowest_key_ = b_.variable(b_.getInt32Ty());
    kept_flags_ = b_.variable(b_.getInt32Ty());
  }

  uint64_t frame_bytes() const { return options_.frame.bytes * layout_.width; }

  /// A batch stays within a row of the grid.
  void size_batch() {
    batch_ = b_.getInt32(1);
    if (options_.batch == 1) return;
    Value* fitting = b_.CreateUDiv(b_.getInt32(kBatchSharedBytes), b_.CreateOr(shared_stride_, 1));
    Value* most = least(b_.getInt32(options_.batch), b_.CreateAdd(fitting, b_.getInt32(1)));
    most = least(most, b_.CreateSub(grid_[0], read(block_[0])));
    batch_ = b_.CreateTrunc(least(wide(most), read(blocks_left_)), b_.getInt32Ty());
  }

  /// Moves past the batch, and says whether any blocks are left.
  Value* advance() {
    Value* carry = batch_;
    for (unsigned axis = 0; axis < 3; axis++) {
      Value* sum = b_.CreateAdd(read(block_[axis]), carry);
      Value* wraps = b_.CreateICmpEQ(sum, grid_[axis]);
      b_.CreateStore(b_.CreateSelect(wraps, b_.getInt32(0), sum), block_[axis]);
      carry = b_.CreateZExt(wraps, b_.getInt32Ty());
    }
    Value* left = b_.CreateSub(read(blocks_left_), wide(batch_));
    b_.CreateStore(left, blocks_left_);
    return b_.CreateIsNotNull(left);
  }

  void fetch_a_share() {
    unsigned shares = std::min<size_t>(regions_.size() - 1, kMostShares);
    Value* share = read(shares_fetched_);
    b_.when(b_.CreateICmpULT(share, b_.getInt64(shares)), [&] { prefetch_share(b_, gang_, share, shares); });
    b_.CreateStore(b_.CreateAdd(share, b_.getInt64(1)), shares_fetched_);
  }

  void sweep(unsigned index) {
    b_.SetInsertPoint(sweeps_[index]);
    if (index > 0 && index <= 2 * kMostShares && !gang_.streams.empty()) fetch_a_share();
    b_.CreateStore(b_.getInt32(kLeft), lowest_key_);
    unsigned visited = columns(layout_);
    if (!uses_keys_ && layout_.is_1d()) visited = count_busy_gangs(gang_, regions_[index], visited);
    Value* across = visited == 0 ? gangs_ : b_.getInt32(visited);
    Value* down = layout_.is_1d() ? b_.getInt32(1) : b_.CreateUDiv(gangs_, across);
    Value* groups = layout_.joined == 1
                        ? batch_
                        : b_.CreateLShr(b_.CreateAdd(batch_, b_.getInt32(layout_.joined - 1)), Log2_32(layout_.joined));
    size_t size = 0;
    for (BasicBlock* block : regions_[index].blocks) size += block->size() * visited;
    SmallSetVector<unsigned, 4> targets;
    Instruction* inner = nullptr;
    b_.repeat(down, [&](Value* line) {
      b_.repeat(groups, [&](Value* block) {
        inner = b_.repeat(across, [&](Value* column) {
          Value* slot = b_.CreateAdd(b_.CreateMul(block, gangs_), b_.CreateAdd(b_.CreateMul(line, across), column));
          place_gang(block, line, column, regions_.size() > 1 ? slot : b_.getInt32(0));
          run_gang(index, element(keys_, slot, sizeof(uint32_t)), targets);
        });
      });
    });
    // In a short sweep, such as a step of a reduction, tests of the thread index then fold away.
    bool unrolls =
        !uses_keys_ && index > 0 && size > 0 && size <= kLargestUnrolledSweep && unrolled_ < kMostUnrolledInAll;
    if (inner) set_loop_hint(inner, unrolls ? "llvm.loop.unroll.full" : "llvm.loop.unroll.disable");
    if (unrolls) unrolled_ += size;

    if (uses_keys_) return (void)b_.CreateBr(dispatch_);
    SwitchInst* next = b_.CreateSwitch(read(lowest_key_), batch_end_);
    for (unsigned target : targets) next->addCase(b_.getInt32(target), sweeps_[target]);
  }

  void place_gang(Value* block, Value* line, Value* column, Value* slot) {
    argument(GangArgument::Shared) = b_.CreatePtrAdd(shared_, wide(b_.CreateMul(block, shared_stride_)));
    argument(GangArgument::Frames) = element(frames_, slot, frame_bytes());
    argument(GangArgument::Saved) = element(saved_, slot, saved_bytes_);
    argument(GangArgument::Tally) = element(tallies_, block, sizeof(uint32_t));
    Value* first = b_.CreateMul(block, b_.getInt32(layout_.joined));
    argument(GangArgument::BlockX) = b_.CreateAdd(read(block_[0]), first);
    argument(GangArgument::ThreadsLeft) =
        b_.CreateMul(b_.CreateSub(batch_, first), b_.getInt32(layout_.width / layout_.joined));
    argument(GangArgument::BlockY) = read(block_[1]);
    argument(GangArgument::BlockZ) = read(block_[2]);
    argument(GangArgument::Line) = line;
    argument(GangArgument::Column) = column;
  }

  uint32_t key_for(unsigned region) const {
    if (!uses_keys_ || regions_[region].after == Suspension::Yield) return region;
    return region | (regions_[region].after == Suspension::Poll ? kPolling : kAtBarrier);
  }

  void run_gang(unsigned index, Value* key_slot, SmallSetVector<unsigned, 4>& targets) {
    BasicBlock *body = b_.new_block(), *end = b_.new_block("gang_end");
    auto stop_with = [&](Value* key) {
      if (uses_keys_) tag(b_.CreateStore(key, key_slot), Memory::Saved);
      b_.CreateStore(uses_keys_ ? least(read(lowest_key_), key) : key, lowest_key_);
      b_.CreateBr(end);
    };
    if (uses_keys_ && index != 0) {
      Value* key = b_.CreateAnd(tag(b_.CreateLoad(b_.getInt32Ty(), key_slot), Memory::Saved), read(kept_flags_));
      BasicBlock* skip = b_.new_block();
      b_.CreateCondBr(b_.CreateICmpEQ(key, b_.getInt32(index)), body, skip);
      b_.SetInsertPoint(skip);
      stop_with(key);
    } else {
      b_.CreateBr(body);
    }

    SmallVector<BasicBlock*> blocks = take_region(regions_[index]);
    b_.SetInsertPoint(body);
    b_.CreateBr(blocks[0]);
    for (BasicBlock* block : blocks) {
      Instruction* last = block->getTerminator();
      auto target = last->getNumSuccessors() == 1 ? region_at_.find(last->getSuccessor(0)) : region_at_.end();
      if (target == region_at_.end() && !isa<ReturnInst>(last)) continue;
      last->eraseFromParent();
      b_.SetInsertPoint(block);
      if (target != region_at_.end()) targets.insert(target->second);
      stop_with(b_.getInt32(target != region_at_.end() ? key_for(target->second) : kLeft));
    }
    b_.SetInsertPoint(end);
  }

  /// Moves the blocks that are the region's alone, as its first is, and copies the others.
  SmallVector<BasicBlock*> take_region(const Region& region) {
    DenseMap<Value*, Value*> copies;
    for (auto [formal, actual] : zip_equal(gang_.function->args(), arguments_)) copies[&formal] = actual;
    SmallVector<BasicBlock*> taken;
    for (BasicBlock* block : region.blocks) {
      if (regions_with_.at(block) == 1) {
        function_.splice(function_.end(), gang_.function, block->getIterator());
        copies[block] = taken.emplace_back(block);
        continue;
      }
      copies[block] = taken.emplace_back(b_.new_block(block->getName()));
      for (Instruction& instruction : *block)
        copies[&instruction] = &*instruction.clone()->insertInto(taken.back(), taken.back()->end());
    }
    for (BasicBlock* block : taken) {
      for (PHINode& phi : block->phis()) {
        phi.removeIncomingValueIf([&](unsigned i) { return !copies.contains(phi.getIncomingBlock(i)); }, false);
        for (auto [i, source] : enumerate(phi.blocks())) phi.setIncomingBlock(i, cast<BasicBlock>(copies.at(source)));
      }
      for (Instruction& instruction : *block)
        for (Use& operand : instruction.operands())
          if (Value* copy = copies.lookup(operand)) operand.set(copy);
    }
    return taken;
  }

  void dispatch() {
    b_.SetInsertPoint(dispatch_);
    Value* lowest = read(lowest_key_);
    Value* kept = b_.CreateNot(b_.CreateAnd(lowest, kPolling | kAtBarrier));
    b_.CreateStore(kept, kept_flags_);
    SwitchInst* next = b_.CreateSwitch(b_.CreateAnd(lowest, kept), batch_end_);
    for (unsigned index = 1; index < regions_.size(); index++) next->addCase(b_.getInt32(index), sweeps_[index]);
  }

  Gang& gang_;
  const std::vector<Region>& regions_;
  const uint64_t saved_bytes_;
  const SweepOptions& options_;
  const Layout& layout_;
  Function& function_;
  LaneBuilder b_;
  bool uses_keys_;
  DenseMap<BasicBlock*, unsigned> region_at_, regions_with_;

  std::vector<BasicBlock*> sweeps_;
  BasicBlock *dispatch_ = nullptr, *batch_end_ = nullptr;
  std::array<Value*, static_cast<unsigned>(GangArgument::Count)> arguments_{};
  uint64_t scratch_bytes_ = kMargin;
  size_t unrolled_ = 0;
  Value *shared_{}, *shared_stride_{}, *keys_{}, *tallies_{}, *saved_{}, *frames_{}, *gangs_{}, *batch_{};
  std::array<Value*, 3> grid_{};
  std::array<AllocaInst*, 3> block_{};
  AllocaInst *blocks_left_{}, *lowest_key_{}, *kept_flags_{}, *shares_fetched_{};
};

}  // namespace

EntryPoint build_sweeps(Gang& gang, const Regions& regions, const SweepOptions& options) {
  LLVMContext& context = gang.function->getContext();
  Type* i64 = Type::getInt64Ty(context);
  auto* type = FunctionType::get(Type::getVoidTy(context), {PointerType::get(context, 0), i64, i64}, false);
  Function* function =
      Function::Create(type, Function::ExternalLinkage, abi::kRunBlocksSymbol, gang.function->getParent());
  function->addDereferenceableParamAttr(0, sizeof(abi::Worker));
  uint64_t scratch_bytes = SweepBuilder(gang, regions, options, *function).build();
  gang.function->eraseFromParent();
  return {function, scratch_bytes};
}

}  // namespace heddle::compiler::simd
