// Decides, for one layout, the pattern of every value and the path of a gang through the kernel.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <memory>

#include "compiler/simd/block_order.h"
#include "compiler/simd/lane_pattern.h"

namespace heddle::compiler::simd {

class OffsetAnalysis;

/// Positions in the `BlockOrder`, ascending.
using Positions = llvm::SmallVector<unsigned, 4>;

Positions with(Positions positions, unsigned position);

struct BlockPlan {
  /// The other blocks at which lanes may be waiting while this one runs.
  Positions waiting;
  /// The block whose mask this one has too. Only a block that is its own source has a mask variable.
  unsigned mask_source = 0;
  bool diverges = false;    ///< Its branch can send lanes both ways.
  bool skippable = false;   ///< The gang tests for an empty mask, and then goes on to the first waiting block.
  bool speculated = false;  ///< So cheap that it runs even with an empty mask.
};

/// Requires: `normalize`. A value is uniform or affine only among the lanes that are active where it is computed, which
/// is why one that leaves a loop must pass through a phi.
class Plan {
 public:
  Plan(const BlockOrder& order, const PatternContext& context);
  ~Plan();

  LanePattern pattern(const llvm::Value* value) const;
  const BlockPlan& at(unsigned position) const { return blocks_[position]; }
  /// Whether all the lanes that started the kernel are active in the block.
  bool has_all_lanes(unsigned position) const { return at(position).mask_source == 0; }
  /// Made at its first use, after which the kernel must not change.
  OffsetAnalysis& offsets() const;

  const BlockOrder& order;
  const PatternContext context;

 private:
  bool sweep();
  void choose_mask(unsigned position);
  void infer_patterns(unsigned position);
  void leave(unsigned position);
  void flow_into(llvm::BasicBlock* from, llvm::BasicBlock* to);
  void go_to_first(const Positions& waiting, std::optional<unsigned> mask_source);

  std::vector<BlockPlan> blocks_;
  llvm::DenseMap<const llvm::Value*, LanePattern> patterns_;
  /// For each block, the mask source that all ways into it have agreed on so far.
  std::vector<std::optional<unsigned>> arriving_masks_;
  /// For each loop header, what its back edge has brought in the sweeps so far.
  std::vector<Positions> carried_waiting_;
  std::vector<bool> loses_lanes_;
  bool changed_ = false;
  mutable std::unique_ptr<OffsetAnalysis> offsets_;
};

}  // namespace heddle::compiler::simd
