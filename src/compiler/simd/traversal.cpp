// A GPU runs thousands of threads at once, so its kernels give each thread a column of memory. A CPU that finished
// one gang before the next would jump a long way on each trip, and its prefetchers would not follow.
#include "compiler/simd/traversal.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>

#include "compiler/simd/addresses.h"
#include "compiler/simd/widen_accesses.h"
#include "compiler/warp_function.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

/// The threads that take a trip of a grid-stride loop together: enough for runs of a few pages, and few enough to be
/// saved in L1. It shapes `particles` in bench/workloads. The limit on blocks matters only below 128 threads.
constexpr unsigned kStridingThreads = 4096, kMostStridingBlocks = 32;
/// A gang takes several trips in each turn, so that it saves its values less often. Each trip's accesses are then
/// streams of their own, of which a CPU follows only so many. It shapes a sum by shuffles and `particles`.
constexpr unsigned kStreamsInATurn = 8;
/// The threads of one row of a batch of tiles, for runs as long. It shapes `convolution` and `gray_image`.
constexpr unsigned kRowThreads = 4096;
/// A step this long leaves a page, whether it counts elements or bytes.
constexpr int64_t kFarStep = 4096;
/// How far ahead a loop prefetches. With the first, a product of a 64 MB matrix of 4-bit numbers and a vector ran three
/// times as fast on Zen 5. The second fetches for the next gangs, and shapes `springs`. Neither is tuned.
constexpr unsigned kStreamBytes = 2048, kColumnBytes = 256;
/// A CPU's own prefetchers stop at each page. `gray_image` ran 1.6 times as fast on Zen 5 with a page ahead, and 1.4
/// times with a quarter. More loads than these are a filter's taps, which mostly share their lines.
constexpr unsigned kPageAhead = 4096, kMostStreams = 8;
/// With fewer, there are too few steps to spread prefetches over.
constexpr unsigned kManyBarriers = 4;

/// Whether `test` holds for something from which a few steps of arithmetic lead to `value`.
bool any_source(Value* value, function_ref<bool(Value*)> test) {
  constexpr size_t kMostVisited = 32;
  SmallSetVector<Value*, 16> sources;
  sources.insert(value);
  for (size_t next = 0; next < sources.size() && next < kMostVisited; next++) {
    if (test(sources[next])) return true;
    if (isa<BinaryOperator, CastInst>(sources[next])) sources.insert_range(cast<User>(sources[next])->operand_values());
  }
  return false;
}

/// Whether `test` holds for something that each trip adds to a counter.
bool has_step(const Loop& loop, function_ref<bool(Value*)> test) {
  for (PHINode& phi : loop.getHeader()->phis())
    for (Value* sum = phi.getIncomingValueForBlock(loop.getLoopLatch()); is_addition(sum);) {
      Value *rest = cast<User>(sum)->getOperand(0), *step = cast<User>(sum)->getOperand(1);
      if (!loop.isLoopInvariant(step)) std::swap(rest, step);
      if (!loop.isLoopInvariant(step)) break;
      if (test(step)) return true;
      sum = rest;
    }
  return false;
}

bool is_block_stride(const Loop& loop, const Layout& layout) {
  return layout.is_1d() && has_step(loop, [&](Value* step) {
           auto* constant = dyn_cast<ConstantInt>(step);
           if (!constant) return depends_on(step, Special::BlockDimX);
           return layout.gangs() > 2 && constant->getValue().urem(layout.threads()) == 0;
         });
}

bool any_instruction(ArrayRef<BasicBlock*> blocks, function_ref<bool(Instruction&)> test) {
  return any_of(blocks, [&](BasicBlock* block) { return any_of(*block, test); });
}

unsigned count_instructions(ArrayRef<BasicBlock*> blocks, function_ref<bool(Instruction&)> test) {
  unsigned count = 0;
  for (BasicBlock* block : blocks) count += count_if(*block, test);
  return count;
}

/// Whether it calls out for something that shows the order of threads, or needs a block to itself.
bool minds_order(Instruction& instruction) {
  using enum abi::Service;
  if (primitive_of(&instruction) != Primitive::Service) return is_thread_call(&instruction);
  return !is_service(instruction, {AssertFail, Trap, BadCall, TextureFetch, TextureQuery, SurfaceQuery, SurfaceLoad});
}

/// As where each warp sums a row.
bool is_gang_stride(const Loop& loop, const Layout& layout) {
  return has_step(loop, [&](Value* step) {
    return isa<ConstantInt>(step) && cast<ConstantInt>(step)->getValue() == layout.segment;
  });
}

/// Whether a gang's consecutive access, of the kind `opcode`, moves on by a row or a plane on each trip.
bool walks_a_column(const Plan& plan, const Loop& loop, unsigned opcode) {
  auto is_far = [](Value* step) {
    return !isa<ConstantInt>(step) || cast<ConstantInt>(step)->getValue().sge(kFarStep);
  };
  auto is_far_step = [&](Value* term) {
    auto* source = dyn_cast<Instruction>(term);
    if (!source || !loop.contains(source)) return false;
    if (source->getOpcode() == Instruction::Mul) return is_far(source->getOperand(1));
    if (!isa<PHINode>(source) || source->getParent() != loop.getHeader()) return false;
    Value* next = cast<PHINode>(source)->getIncomingValueForBlock(loop.getLoopLatch());
    return is_addition(next) && all_of(cast<User>(next)->operand_values(), is_far);
  };
  return loop.isInnermost() && any_instruction(loop.getBlocks(), [&](Instruction& instruction) {
           auto access = ThreadAccess::of(instruction);
           return instruction.getOpcode() == opcode && access->space() == Space::Global &&
                  plan.pattern(access->address()).stride == access->bytes() &&
                  any_source(access->address(), is_far_step);
         });
}

/// Whether each trip stores to a new plane of an array, as in a stencil that marches along its third axis. A loop that
/// only loads is as a rule a product, whose short trips would not pay for taking turns.
bool is_marching(const Plan& plan, const Loop& loop) {
  unsigned header = plan.order.position(loop.getHeader());
  return loop.isOutermost() && plan.at(header).mask_source != header && walks_a_column(plan, loop, Instruction::Store);
}

}  // namespace

bool depends_on(Value* value, Special wanted) {
  return any_source(value, [&](Value* source) { return is_special(source, wanted); });
}

bool is_grid_stride(const Loop& loop) {
  return has_step(loop, [](Value* step) { return depends_on(step, Special::GridDimX); });
}

Traversal choose_traversal(const Plan& plan, bool is_profiled) {
  const Layout& layout = plan.context.layout;
  SmallVector<BasicBlock*> blocks;
  for (unsigned position = 0; position < plan.order.end(); position++) blocks.push_back(plan.order.block(position));
  auto calls = [&](Primitive primitive) {
    return any_instruction(blocks, [&](Instruction& i) { return primitive_of(&i) == primitive; });
  };
  auto is_global = [&](Instruction& instruction, bool dense) {
    auto access = ThreadAccess::of(instruction);
    if (!access || access->is_private()) return false;
    LanePattern address = plan.pattern(access->address());
    return !address.is_flat() && is_dense(address, *access) == dense;
  };

  Traversal traversal;
  traversal.may_wait = calls(Primitive::Poll) || calls(Primitive::Pause);
  if ((calls(Primitive::Event) && !is_profiled) || layout.width == 1) return traversal;
  bool may_reorder = !any_instruction(blocks, minds_order);
  // Memory stands idle while a block works on what it has loaded into shared memory. With the first distance, a sum
  // by a tree took 0.8 of the time that it took with a quarter. The second is two tiles of 32 columns.
  if (any_instruction(blocks, is_barrier)) traversal.prefetched_elements = layout.is_1d() ? 2048 : 64;
  traversal.prefetches_in_sweeps =
      layout.is_1d() && layout.threads() != 0 && count_instructions(blocks, is_barrier) >= kManyBarriers;
  unsigned threads = layout.threads() ? layout.threads() : 256;
  for (const Loop* loop : plan.order.loops.getLoopsInPreorder()) {
    bool by_grid = is_grid_stride(*loop);
    bool by_block = is_block_stride(*loop, layout), marches = !by_grid && !by_block && is_marching(plan, *loop);
    if (!by_grid && !by_block && (marches || is_gang_stride(*loop, layout))) {
      traversal.prefetched_bytes[loop] = kStreamBytes;
    } else if (!by_grid && !by_block && layout.is_1d() && walks_a_column(plan, *loop, Instruction::Load)) {
      traversal.prefetched_bytes[loop] = kColumnBytes;
    }
    unsigned streams = count_instructions(loop->getBlocks(), [&](Instruction& i) { return is_global(i, true); });
    if (!(by_grid || by_block || marches) || any_instruction(loop->getBlocks(), is_barrier) || streams == 0 ||
        !may_reorder)
      continue;
    unsigned trips = marches || is_profiled || !loop->isInnermost() ? 1 : std::max(kStreamsInATurn / streams, 1U);
    traversal.yielding_loops[loop] = trips;
    if (by_grid && trips > 1) traversal.prefetched_bytes[loop] = kStreamBytes;
    if ((by_grid || marches) && !traversal.may_wait && plan.context.frame_bytes == 0 && loop->isInnermost())
      traversal.batch = std::clamp(kStridingThreads / threads, 1U, kMostStridingBlocks);
  }

  unsigned streams = count_instructions(blocks, [&](Instruction& i) { return isa<LoadInst>(i) && is_global(i, true); });
  if (plan.order.loops.empty() && traversal.prefetched_elements == 0 && streams <= kMostStreams)
    traversal.prefetched_bytes[nullptr] = kPageAhead;
  if (is_profiled || !may_reorder) {
    traversal.batch = 1;
    return traversal;
  }

  // A small tile touches a cache line or two of each of many rows. With no loop, there is no reuse to be lost.
  if ((layout.row != 0 || layout.joined > 1) && plan.order.loops.empty() && !any_instruction(blocks, is_barrier) &&
      !any_instruction(blocks, [&](Instruction& i) { return is_global(i, false) && !isa<LoadInst>(i); }))
    traversal.batch = std::max(kRowThreads / std::max(layout.row, layout.block[0]), 1U);
  traversal.batch *= layout.joined;
  return traversal;
}

}  // namespace heddle::compiler::simd
