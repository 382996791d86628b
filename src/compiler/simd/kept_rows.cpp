//   for (k = 0; k < n; k++)         for (k = 0; k < n; k++) {
//     sum += f(row[k]);               if (k % kRoom == 0 && the copy is not of row + k)
//                                       copy up to kRoom elements from there, four at a time;
//                                     sum += f(copy[k % kRoom]);
//                                   }
//
// The loop has no effects and only one way out, so it would load each element that is copied early.
#include "compiler/simd/kept_rows.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/run_passes.h"
#include "compiler/simd/row_walks.h"
#include "compiler/simd/widen_accesses.h"
#include "compiler/warp_function.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

/// In elements. A longer row is copied again on each walk. A gang's copies then fit in the L2 cache.
constexpr uint64_t kRoom = 1024;
/// A copy costs a little more than one walk. A loop around a walk counts for this many.
constexpr unsigned kFewestWalks = 3;
constexpr size_t kMostRows = 2;

bool may_show_others_writes(Instruction& instruction) {
  if (auto access = ThreadAccess::of(instruction)) return access->is_ordered();
  auto* call = dyn_cast<CallInst>(&instruction);
  return isa<FenceInst>(instruction) || is_thread_call(&instruction) || (call && call->isConvergent());
}

class KeptRow {
 public:
  KeptRow(Function& kernel, Type* element) : b_(&kernel.getEntryBlock().front()), element_(element) {
    room_ = call_primitive(b_, Primitive::LocalAddress, b_.CreateAlloca(ArrayType::get(element, kRoom)));
    start_ = b_.CreateAlloca(b_.getInt64Ty());
    bytes_ = b_.CreateAlloca(b_.getInt32Ty());
    b_.CreateStore(b_.getInt64(0), start_);
    b_.CreateStore(b_.getInt32(0), bytes_);
  }

  /// `instruction` is one of the kernel's own.
  void drop_if_changed_by(Instruction& instruction) {
    b_.SetInsertPoint(&instruction);
    if (may_show_others_writes(instruction)) return (void)b_.CreateStore(b_.getInt32(0), bytes_);
    auto store = ThreadAccess::of(instruction);
    if (!store || !store->is_store() || store->is_private()) return;
    // The low words are enough, since a false alarm costs only a copy.
    Value *offset = narrow(b_.CreateSub(store->address(), read(start_))), *bytes = read(bytes_);
    Value* reach = b_.getInt32(store->bytes() - 1);
    Value* hits = b_.CreateICmpULT(b_.CreateAdd(offset, reach), b_.CreateAdd(bytes, reach));
    b_.CreateStore(b_.CreateSelect(hits, b_.getInt32(0), bytes), bytes_);
  }

  /// `trip` counts from 0 to `last_trip`, and `load` takes that element of the row at `start`.
  void serve(const ThreadAccess& load, Value* start, Value* trip, Value* last_trip) {
    b_.SetInsertPoint(load.instruction);
    Value* index = b_.CreateAnd(trip, kRoom - 1);
    when(b_.CreateIsNull(index), [&] {
      Value* later = b_.CreateBinaryIntrinsic(Intrinsic::umin, b_.CreateSub(last_trip, trip), b_.getInt64(kRoom - 1));
      Value *count = b_.CreateAdd(later, b_.getInt64(1)), *from = b_.CreateAdd(start, scaled(trip));
      Value* bytes = narrow(scaled(count));
      Value* is_elsewhere = b_.CreateICmpNE(from, read(start_));
      when(b_.CreateOr(is_elsewhere, b_.CreateICmpUGT(bytes, read(bytes_))), [&] {
        b_.CreateStore(from, start_);
        b_.CreateStore(bytes, bytes_);
        Value* in_records = b_.CreateAnd(count, ~uint64_t{kMostFields - 1});
        copy(from, b_.getInt64(0), b_.CreateUDiv(count, b_.getInt64(kMostFields)), kMostFields);
        copy(from, in_records, b_.CreateSub(count, in_records), 1);
      });
    });
    load.redirect(b_.CreateAdd(room_, scaled(index)), Space::Local);
    load.instruction->setMetadata(LLVMContext::MD_invariant_load, nullptr);
  }

 private:
  Value* read(AllocaInst* variable) { return b_.CreateLoad(variable->getAllocatedType(), variable); }
  Value* narrow(Value* wide) { return b_.CreateTrunc(wide, b_.getInt32Ty()); }
  Value* scaled(Value* count) { return b_.CreateShl(count, Log2_64(element_->getPrimitiveSizeInBits() / 8)); }
  Value* pointer(Value* address, Space space) {
    return b_.CreateIntToPtr(address, b_.getPtrTy(static_cast<unsigned>(space)));
  }

  void when(Value* condition, function_ref<void()> body) {
    Instruction* after = &*b_.GetInsertPoint();
    b_.SetInsertPoint(SplitBlockAndInsertIfThen(condition, after->getIterator(), false));
    body();
    b_.SetInsertPoint(after);
  }

  void copy(Value* from, Value* first, Value* records, int64_t fields) {
    when(b_.CreateIsNotNull(records), [&] {
      auto [body, record] = SplitBlockAndInsertSimpleForLoop(records, b_.GetInsertPoint());
      mark_as_rare(*body->getParent());
      b_.SetInsertPoint(body);
      Value* offset = scaled(b_.CreateAdd(first, b_.CreateMul(record, b_.getInt64(fields))));
      Value *source = b_.CreateAdd(from, offset), *target = b_.CreateAdd(room_, offset);
      SmallVector<Value*> loaded;
      for (int64_t field = 0; field < fields; field++)
        loaded.push_back(
            b_.CreateLoad(element_, pointer(b_.CreateAdd(source, scaled(b_.getInt64(field))), Space::Global)));
      for (auto [field, value] : enumerate(loaded))
        b_.CreateStore(value, pointer(b_.CreateAdd(target, scaled(b_.getInt64(field))), Space::Local));
    });
  }

  IRBuilder<> b_;
  Type* element_;
  Value* room_;
  AllocaInst *start_, *bytes_;  ///< Of what the copy holds.
};

using RowKey = std::pair<const SCEV*, Type*>;
RowKey key_of(const Walk& walk) { return {walk.start, walk.load.type}; }

/// Leaves the loops in which every walk is of a row that is worth keeping.
void choose_loops(SmallVector<WalkingLoop>& loops, ScalarEvolution& scalars) {
  MapVector<RowKey, unsigned> times;
  for (auto& [loop, walks] : loops) {
    Loop* around = loop->getParentLoop();
    bool is_calm =
        around && none_of(around->blocks(), [](BasicBlock* in) { return any_of(*in, may_show_others_writes); });
    for (const Walk& walk : walks)
      if (walk.load.space() == Space::Global && walk.load.bytes() >= 4)
        times[key_of(walk)] += is_calm && scalars.isLoopInvariant(walk.start, around) ? kFewestWalks : 1;
  }
  times.remove_if([](const auto& entry) { return entry.second < kFewestWalks; });
  SCEVExpander expander(scalars, "row");
  erase_if(loops, [&](const WalkingLoop& each) {
    Instruction* before = each.loop->getLoopPreheader()->getTerminator();
    const SCEV* last_trip = scalars.getBackedgeTakenCount(each.loop);
    return times.size() > kMostRows || isa<SCEVCouldNotCompute>(last_trip) ||
           last_trip->getType()->getIntegerBitWidth() > 64 || !expander.isSafeToExpandAt(last_trip, before) ||
           any_of(each.walks, [&](const Walk& walk) {
             return !times.contains(key_of(walk)) || !walk.provided.empty() ||
                    !expander.isSafeToExpandAt(walk.start, before);
           });
  });
}

struct Service {
  Walk walk;
  Value *start, *trip, *last_trip;
};

SmallVector<Service> prepare_services(Function& kernel, const Layout& layout) {
  Evolution evolution(kernel);
  SmallVector<WalkingLoop> loops = find_row_walks(kernel, evolution, layout);
  choose_loops(loops, evolution.scalars);
  SCEVExpander expander(evolution.scalars, "row");
  SmallVector<Service> services;
  for (auto& [loop, walks] : loops) {
    Instruction* before = loop->getLoopPreheader()->getTerminator();
    IRBuilder<> b(&loop->getHeader()->front());
    const SCEV* count = evolution.scalars.getBackedgeTakenCount(loop);
    Value* last_trip =
        expander.expandCodeFor(evolution.scalars.getNoopOrZeroExtend(count, b.getInt64Ty()), b.getInt64Ty(), before);
    PHINode* trip = b.CreatePHI(b.getInt64Ty(), 2);
    trip->addIncoming(b.getInt64(0), before->getParent());
    b.SetInsertPoint(loop->getHeader()->getTerminator());
    trip->addIncoming(b.CreateAdd(trip, b.getInt64(1)), loop->getHeader());
    for (const Walk& walk : walks)
      services.push_back({walk, expander.expandCodeFor(walk.start, b.getInt64Ty(), before), trip, last_trip});
  }
  return services;
}

}  // namespace

bool keep_rows(Function& kernel, const Layout& layout) {
  // Other local memory might keep the frame from being interleaved.
  if (any_of(instructions(kernel), IsaPred<AllocaInst>)) return false;
  SmallVector<Service> services = prepare_services(kernel, layout);
  if (services.empty()) return false;
  SmallVector<Instruction*> own(make_pointer_range(instructions(kernel)));
  std::map<RowKey, KeptRow> rows;
  for (const Service& service : services) {
    auto [row, is_new] = rows.try_emplace(key_of(service.walk), kernel, service.walk.load.type);
    if (is_new)
      for (Instruction* instruction : own) row->second.drop_if_changed_by(*instruction);
    row->second.serve(service.walk.load, service.start, service.trip, service.last_trip);
  }
  run_passes(kernel, "mem2reg,instsimplify,adce");
  return true;
}

}  // namespace heddle::compiler::simd
