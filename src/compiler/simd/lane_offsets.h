// Which lanes of an address lie at fixed distances from each other, where no one stride describes them.
#pragma once

#include <array>
#include <memory>

#include "abi/kernel_abi.h"
#include "compiler/simd/plan.h"

namespace heddle::compiler::simd {

/// For each lane, the first lane of its class.
using Leaders = std::array<uint8_t, abi::kWarpSize>;

/// In every gang, lane `i` has the value of lane `leaders[i]` plus `distances[i]`.
struct LaneOffsets {
  Leaders leaders{};
  std::array<int64_t, abi::kWarpSize> distances{};
  /// If so, that is sure to hold while all lanes are active. Otherwise it is only likely, and needs a test.
  bool is_proved = false;
};

class OffsetAnalysis {
 public:
  explicit OffsetAnalysis(const Plan& plan);

  /// Requires: an integer of at most 64 bits.
  LaneOffsets of(llvm::Value* address);
  /// Takes out of `threads`, a mask for each gang, those whose index alone rules out `condition == truth`.
  void narrow(llvm::MutableArrayRef<uint32_t> threads, llvm::Value* condition, bool truth);

 private:
  /// An entry for each lane of each gang of the block.
  using Table = std::vector<uint64_t>;

  /// The value is `table[thread] + constant + rest`, where `rest` is unknown but the same throughout each class.
  struct Form {
    std::shared_ptr<const Table> table;  ///< Null for zeros.
    uint64_t constant = 0;
    Leaders leaders{};
    bool has_rest = true;
    bool is_proved = true;

    uint64_t at(size_t thread) const { return constant + (table ? (*table)[thread] : 0); }
  };

  Form form(llvm::Value* value, unsigned depth);
  std::optional<Form> derive(llvm::Instruction& instruction, unsigned depth);
  std::optional<Form> special(const llvm::CallInst& call) const;
  std::optional<Form> shuffled(const Form& value, const Form& source) const;
  Form from_pattern(LanePattern pattern) const;
  Form sum(const Form& a, const Form& b, uint64_t factor) const;
  std::shared_ptr<const Table> tabulate(llvm::function_ref<uint64_t(size_t thread)> entry) const;
  /// Splits the classes until `same(lane, leader)` holds in each.
  Leaders refine(const Leaders& leaders, llvm::function_ref<bool(unsigned, unsigned)> same) const;
  bool in_each_gang(llvm::function_ref<bool(size_t first_thread)> test) const;

  const Plan& plan_;
  const Layout& layout_;
  const size_t threads_;
  llvm::DenseMap<llvm::Value*, Form> forms_;
};

}  // namespace heddle::compiler::simd
