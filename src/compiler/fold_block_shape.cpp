#include "compiler/fold_block_shape.h"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "abi/kernel_abi.h"
#include "compiler/thread_ir.h"

namespace heddle::compiler {
namespace {

struct Bounds {
  uint32_t least;
  uint32_t most;
};

Bounds bounds_of(Special special, const std::array<uint32_t, 3>& block) {
  constexpr uint32_t kMaxGrid[] = {0x7fffffff, 65535, 65535};
  auto axis = [&](Special x) { return static_cast<uint32_t>(special) - static_cast<uint32_t>(x); };
  auto size = [&](uint32_t index) { return block[index] ? block[index] : abi::kMaxBlockThreads; };
  uint32_t threads = std::min(size(0) * size(1) * size(2), abi::kMaxBlockThreads);
  switch (special) {
    case Special::ThreadX:
    case Special::ThreadY:
    case Special::ThreadZ: return {0, size(axis(Special::ThreadX)) - 1};
    case Special::BlockDimX:
    case Special::BlockDimY:
    case Special::BlockDimZ: return {std::max(block[axis(Special::BlockDimX)], 1U), size(axis(Special::BlockDimX))};
    case Special::BlockX:
    case Special::BlockY:
    case Special::BlockZ: return {0, kMaxGrid[axis(Special::BlockX)] - 1};
    case Special::GridDimX:
    case Special::GridDimY:
    case Special::GridDimZ: return {1, kMaxGrid[axis(Special::GridDimX)]};
    case Special::Lane: return {0, std::min(threads, abi::kWarpSize) - 1};
    case Special::Warp: return {0, (threads - 1) / abi::kWarpSize};
    default: return {0, 0x7fffffff};
  }
}

}  // namespace

void fold_block_shape(llvm::Module& module, const Options& options) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
      if (primitive_of(&instruction) != Primitive::Special) continue;
      auto& call = llvm::cast<llvm::CallInst>(instruction);
      auto [least, most] = bounds_of(static_cast<Special>(constant_operand(call, 0)), options.block);
      if (least == most) {
        call.replaceAllUsesWith(llvm::ConstantInt::get(call.getType(), least));
        call.eraseFromParent();
      } else {
        call.addRangeRetAttr({llvm::APInt(32, least), llvm::APInt(32, most + 1)});
      }
    }
  }
}

}  // namespace heddle::compiler
