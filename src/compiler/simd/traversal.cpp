// A GPU runs thousands of threads at once, so its kernels give each thread a column of memory. A CPU that finished
// one gang before the next would jump a long way on each trip, and its prefetchers would not follow.
#include "compiler/simd/traversal.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>

#include "compiler/simd/addresses.h"
#include "compiler/simd/widen_accesses.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

/// The threads that take a trip of a grid-stride loop together: enough for runs of a few pages, and few enough to be
/// saved in L1. It shapes `particles` in bench/workloads. The limit on blocks matters only below 128 threads.
constexpr unsigned kStridingThreads = 4096, kMostStridingBlocks = 32;
/// The threads of one row of a batch of tiles, for runs as long. It shapes `convolution` and `gray_image`.
constexpr unsigned kRowThreads = 4096;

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

/// As where each warp sums a row.
bool is_gang_stride(const Loop& loop, const Layout& layout) {
  return has_step(loop, [&](Value* step) {
    return isa<ConstantInt>(step) && cast<ConstantInt>(step)->getValue() == layout.segment;
  });
}

/// Whether each trip stores to a new plane of an array, as in a stencil that marches along its third axis. A loop that
/// only loads is left alone: it is as a rule a product, whose short trips would not pay for taking turns.
bool is_marching(const Plan& plan, const Loop& loop) {
  auto is_far_step = [&](Value* term) {
    auto* product = dyn_cast<Instruction>(term);
    if (!product || !loop.contains(product)) return false;
    if (product->getOpcode() == Instruction::Mul) return !isa<Constant>(product->getOperand(1));
    auto* counter = dyn_cast<PHINode>(term);
    Value* next = counter && counter->getParent() == loop.getHeader()
                      ? counter->getIncomingValueForBlock(loop.getLoopLatch())
                      : nullptr;
    return next && is_addition(next) &&
           none_of(cast<User>(next)->operands(), [](Value* each) { return isa<Constant>(each); });
  };
  auto stores_far = [&](Instruction& instruction) {
    auto access = ThreadAccess::of(instruction);
    return access && access->is_store() && access->space() == Space::Global &&
           plan.pattern(access->address()).stride == access->bytes() && any_source(access->address(), is_far_step);
  };
  unsigned header = plan.order.position(loop.getHeader());
  return loop.isInnermost() && loop.isOutermost() && plan.at(header).mask_source != header &&
         any_instruction(loop.getBlocks(), stores_far);
}

}  // namespace

bool depends_on(Value* value, Special wanted) {
  return any_source(value, [&](Value* source) { return is_special(source, wanted); });
}

bool is_grid_stride(const Loop& loop) {
  return has_step(loop, [](Value* step) { return depends_on(step, Special::GridDimX); });
}

Traversal choose_traversal(const Plan& plan) {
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
  if (calls(Primitive::Service) || calls(Primitive::Event) || layout.width == 1) return traversal;
  // Memory stands idle while a block works on what it has loaded into shared memory. The distances are two blocks of
  // 256 threads, and two tiles of 32 columns.
  if (any_instruction(blocks, is_barrier)) traversal.prefetched_elements = layout.is_1d() ? 512 : 64;
  unsigned threads = layout.threads() ? layout.threads() : 256;
  for (const Loop* loop : plan.order.loops.getLoopsInPreorder()) {
    bool by_grid = is_grid_stride(*loop);
    bool by_block = is_block_stride(*loop, layout), marches = !by_grid && !by_block && is_marching(plan, *loop);
    if (marches || (is_gang_stride(*loop, layout) && !by_grid && !by_block)) traversal.streaming_loops.insert(loop);
    if (!(by_grid || by_block || marches) || any_instruction(loop->getBlocks(), is_barrier) ||
        !any_instruction(loop->getBlocks(), [&](Instruction& i) { return is_global(i, true); }))
      continue;
    traversal.yielding_loops.insert(loop);
    if ((by_grid || marches) && !traversal.may_wait && plan.context.frame_bytes == 0 && loop->isInnermost())
      traversal.batch = std::clamp(kStridingThreads / threads, 1U, kMostStridingBlocks);
  }

  // A small tile touches a cache line or two of each of many rows. With no loop, there is no reuse to be lost.
  if ((layout.row != 0 || layout.joined > 1) && plan.order.loops.empty() && !any_instruction(blocks, is_barrier) &&
      !any_instruction(blocks, [&](Instruction& i) { return is_global(i, false) && !isa<LoadInst>(i); }))
    traversal.batch = std::max(kRowThreads / std::max(layout.row, layout.block[0]), 1U);
  traversal.batch *= layout.joined;
  return traversal;
}

}  // namespace heddle::compiler::simd
