// Shorter segments turn `threadIdx.x / 8` and `threadIdx.x % 8` from gathers into a few short vector accesses. A gang
// of one lane is plain scalar code, which wins where a kernel is little but gathers in uneven loops. The costs are
// rough cycle counts, and only their order matters.
#include "compiler/simd/choose_layout.h"

#include <cmath>

#include "abi/kernel_abi.h"
#include "compiler/simd/access_groups.h"
#include "compiler/simd/join_blocks.h"
#include "compiler/simd/lockstep.h"
#include "compiler/simd/places.h"
#include "compiler/simd/register_pressure.h"
#include "compiler/simd/row_walks.h"
#include "compiler/simd/swizzles.h"
#include "compiler/simd/traversal.h"
#include "compiler/simd/widen_accesses.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

// Each of these was halved and doubled in turn, and the AVX2 code compared for bench/workloads and for the textbook
// kernels of docs/performance.md. The kernels named are those that changed, and so those to time when tuning.

/// Four words fill the narrowest register. No kernel changed.
constexpr unsigned kShortestSegment = 4;
/// In instructions. It bounds the time to compile, not to run. No kernel changed.
constexpr unsigned kLongKernel = 3000;
/// Any weight that lets a loop outweigh the code around it will do. No kernel changed.
constexpr double kTripsOfALoop = 8;
/// These keep `breadth_first` and a sparse product, which gather in uneven loops, at one lane. Both change if
/// `kScalar` is doubled, or if `kLaneOfAGather` or `kIdleLanesInAnUnevenLoop` is halved.
constexpr double kScalar = 0.3, kVector = 0.4, kLaneOfAGather = 2, kIdleLanesInAnUnevenLoop = 1.6;
/// A search of a tree with two or three moves and a depth of five keeps two lanes in five busy.
constexpr double kCallsInARecursion = 64, kIdleLanesInARecursion = 2.5;
/// A later candidate must beat the earlier ones by this much. At half, those two and a Mandelbrot set change.
constexpr double kClearGain = 0.9;

void add_candidates(std::vector<Layout>& layouts, unsigned width, bool whole_warps, std::array<uint32_t, 3> block) {
  Layout flat{width, width, block};
  size_t before = layouts.size();
  for (unsigned segment = width; segment >= std::min(width, kShortestSegment) && segment > 0; segment /= 2) {
    Layout layout{width, segment, block};
    if (!flat.is_1d()) layout.row = flat.threads() ? alignTo(block[0], segment) : 0;
    bool padding_is_fine = layout.row == block[0] || (!whole_warps && layout.row < 2 * block[0]);
    if (flat.is_1d() || (layout.row != 0 && padding_is_fine)) layouts.push_back(layout);
  }
  if (layouts.size() == before) layouts.push_back(flat);
}

/// Several registers for each value hide latency and share the scalar work, until they no longer fit.
unsigned registers_per_value(const BlockOrder& order, Isa isa) {
  // A long kernel has work enough to overlap, and compiles in a time that grows with the registers.
  if (order.block(0)->getParent()->getInstructionCount() > kLongKernel) return 1;
  unsigned available = isa == Isa::Avx512 || isa == Isa::Neon ? 32 : 16, words = varying_words_in_use(Plan(order, {}));
  return 4 * words <= available + 4 ? 4 : words <= available ? 2 : 1;
}

std::vector<Layout> candidates(const BlockOrder& order, const Options& options) {
  std::vector<Layout> layouts;
  if (needs_whole_warps(*order.block(0)->getParent())) {
    add_candidates(layouts, abi::kWarpSize, true, options.block);
    return layouts;
  }
  unsigned lanes = register_bits(options.isa) / 32, threads = Layout{.block = options.block}.threads();
  unsigned widest = std::min(lanes * registers_per_value(order, options.isa), abi::kWarpSize), row = options.block[0];
  // A loop may reuse what the rows of a tile share, and a grid of a few narrow blocks would leave most lanes idle.
  bool suits_joining = row < widest && (order.loops.empty() || (row >= kShortestSegment && row < lanes));
  if (suits_joining && can_join_blocks(*order.block(0)->getParent(), options.block)) {
    Layout joined{widest, widest, {widest, options.block[1], options.block[2]}, 0, widest / row};
    joined.row = joined.is_1d() ? 0 : widest;
    layouts.push_back(joined);
  }
  unsigned width = std::min(widest, threads ? bit_ceil(threads) : abi::kWarpSize);
  if (width > 2 * lanes && options.block[0] % width != 0) add_candidates(layouts, width / 2, false, options.block);
  if (width > 1) add_candidates(layouts, width, false, options.block);
  if (width == 1 || none_of(order.loops.getLoopsInPreorder(), [](Loop* loop) { return is_grid_stride(*loop); }))
    add_candidates(layouts, 1, false, options.block);
  return layouts;
}

double registers(const Layout& layout, Isa isa, Type* type) {
  return std::ceil(static_cast<double>(layout.width * type->getScalarSizeInBits()) / register_bits(isa));
}

double access_cost(const Plan& plan, const ThreadAccess& access, Isa isa) {
  const Layout& layout = plan.context.layout;
  LanePattern address = plan.pattern(access.address());
  double vectors = registers(layout, isa, access.type);
  if (access.is_update() && !address.is_uniform()) return kLaneOfAGather * layout.width;
  if (address.is_uniform() && access.space() != Space::Local) return 2 * kScalar;
  if (is_dense(address, access)) return 2 * kVector * std::max<double>(vectors, layout.segments());
  if (may_be_swizzled(plan, access, isa)) return 6 * kVector * vectors;
  return kLaneOfAGather * layout.width * (address.is_varying() && may_be_consecutive(plan, access.address()) ? 0.7 : 1);
}

double arithmetic_cost(const Plan& plan, Instruction& instruction, Isa isa) {
  const Layout& layout = plan.context.layout;
  if (llvm::isa<PHINode, IntToPtrInst, BitCastInst>(instruction) || instruction.getType()->isVoidTy()) return 0;
  if (auto* call = dyn_cast<CallInst>(&instruction); call && call->getIntrinsicID() == Intrinsic::canonicalize)
    return 0;
  double slowness = instruction.isIntDivRem() || instruction.getOpcode() == Instruction::FDiv ? 8 : 1;
  LanePattern pattern = plan.pattern(&instruction);
  if (pattern.is_varying()) return slowness * kVector * registers(layout, isa, instruction.getType());
  return slowness * kScalar * (pattern.is_uniform() ? 1 : layout.segments());
}

double block_cost(const Plan& plan, BasicBlock& block, Isa isa) {
  double cost = 0;
  SmallPtrSet<Instruction*, 8> grouped;
  for (Instruction& instruction : block) {
    auto access = ThreadAccess::of(instruction);
    if (!access || access->is_update() || is_dense(plan.pattern(access->address()), *access)) {
      cost += access ? access_cost(plan, *access, isa) : arithmetic_cost(plan, instruction, isa);
    } else if (!grouped.erase(&instruction)) {
      AccessGroup group = find_group(plan, isa, *access, grouped);
      for (const ThreadAccess& field : drop_begin(group.fields)) grouped.insert(field.instruction);
      // A record costs about what a gather of one of its fields does.
      cost += group.cover ? kVector * group.cover->cost * static_cast<double>(group.fields.size())
                          : access_cost(plan, *access, isa);
    }
  }
  return cost;
}

double cost_per_thread(const Plan& plan, Isa isa) {
  const Layout& layout = plan.context.layout;
  double total = 0;
  for (unsigned position = 0; position < plan.order.end(); position++) {
    if (plan.order.loop(position) && is_rare(*plan.order.loop(position))) continue;
    double weight = 1, cost = plan.at(position).diverges ? 3 : kScalar;
    for (Loop* loop = plan.order.loop(position); loop; loop = loop->getParentLoop()) {
      unsigned header = plan.order.position(loop->getHeader());
      weight *= kTripsOfALoop * (plan.at(header).mask_source == header ? kIdleLanesInAnUnevenLoop : 1);
    }
    total += weight * (cost + block_cost(plan, *plan.order.block(position), isa));
  }
  return layout.threads() ? total * layout.gangs() / layout.threads() : total / layout.width;
}

}  // namespace

double estimate_cost(const BlockOrder& order, const Options& options) {
  double least = HUGE_VAL;
  for (const Layout& layout : candidates(order, options))
    least = std::min(least, cost_per_thread(Plan(order, {layout}), options.isa));
  return least;
}

Result<std::unique_ptr<Plan>> plan_best_layout(const BlockOrder& order, Callees& callees, const Frame& frame,
                                               const Options& options) {
  std::unique_ptr<Plan> best;
  double least = 0;
  Status refusal;
  for (const Layout& layout : candidates(order, options)) {
    auto plan = std::make_unique<Plan>(order, PatternContext{layout, frame.bytes});
    if (Status fit = check_lockstep(*plan); !fit.ok()) {
      if (refusal.ok()) refusal = fit;
      continue;
    }
    double cost = cost_per_thread(*plan, options.isa);
    callees.plan_under(*plan);
    for (const auto& [original, callee] : callees.by_original())
      cost += kCallsInARecursion * (layout.width > 1 ? kIdleLanesInARecursion : 1) *
              cost_per_thread(*callee.plan, options.isa);
    if (best && cost >= kClearGain * least) continue;
    best = std::move(plan);
    least = cost;
  }
  if (!best) return refusal;
  callees.plan_under(*best);
  return best;
}

}  // namespace heddle::compiler::simd
