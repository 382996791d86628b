#include "compiler/group_products.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "abi/cooperation_abi.h"
#include "compiler/run_passes.h"
#include "compiler/simd/warp_functions.h"
#include "compiler/thread_ir.h"
#include "compiler/warp_function.h"

namespace heddle::compiler {
namespace {

using namespace llvm;
using abi::Product;

constexpr unsigned kARegisters = 4, kMostTiles = (Product::kRegisters - Product::kB) / 2;
constexpr unsigned kMostBands = (Product::kMetadata - Product::kA) / kARegisters;
/// The operands of all that are put off stay live, and should fit in the L1 cache.
constexpr size_t kMostPutOff = 64;

bool is_engine_product(const Function* function) { return function && function->hasFnAttribute(kProductAttribute); }

abi::ProductForm form_of(const CallInst& call) {
  return std::bit_cast<abi::ProductForm>(call.getCalledFunction()->getFnAttributeAsParsedInteger(kProductAttribute));
}

unsigned b_registers(const CallInst& call) { return 2 * form_of(call).tiles; }
unsigned sum_registers(const CallInst& call) { return call.arg_size() - kARegisters - b_registers(call); }

bool share_operands(CallInst* one, CallInst* other, unsigned first, unsigned count) {
  return one->getCalledFunction() == other->getCalledFunction() &&
         std::equal(one->value_op_begin() + first, one->value_op_begin() + first + count,
                    other->value_op_begin() + first);
}

/// Calls that share their A.
using Band = SmallVector<CallInst*>;
/// Bands whose calls have the same Bs, in the same order.
using Grid = SmallVector<Band>;

/// Puts `band` in the order of `model`, if they have the same Bs.
bool align_with(const Band& model, Band& band) {
  if (band.size() != model.size()) return false;
  for (auto [index, wanted] : enumerate(model)) {
    auto* found = std::find_if(band.begin() + index, band.end(), [&, wanted = wanted](CallInst* call) {
      return share_operands(call, wanted, kARegisters, b_registers(*call));
    });
    if (found == band.end()) return false;
    std::rotate(band.begin() + index, found, found + 1);
  }
  return true;
}

SmallVector<Grid> arrange(ArrayRef<CallInst*> independent) {
  SmallVector<Band> bands;
  for (CallInst* call : independent) {
    auto* found = find_if(bands, [&](const Band& band) {
      return share_operands(call, band[0], 0, kARegisters) && (band.size() + 1) * form_of(*call).tiles <= kMostTiles;
    });
    (found == bands.end() ? bands.emplace_back() : *found).push_back(call);
  }
  SmallVector<Grid> grids;
  for (Band& band : bands) {
    auto* found = find_if(grids, [&](const Grid& grid) {
      return grid.size() < kMostBands && (grid.size() + 1) * band.size() * sum_registers(*band[0]) <= Product::kA &&
             align_with(grid[0], band);
    });
    (found == grids.end() ? grids.emplace_back() : *found).push_back(band);
  }
  return grids;
}

void emit(IRBuilder<>& b, const Grid& grid) {
  CallInst& first = *grid[0][0];
  unsigned b_count = b_registers(first), sum_count = sum_registers(first);
  auto put = [&](uint32_t to, CallInst* call, unsigned from, unsigned count) {
    for (unsigned i = 0; i < count; ++i)
      call_primitive(b, Primitive::PutRegister, {b.getInt32(to + i), call->getArgOperand(from + i)});
  };
  SmallVector<CallInst*> calls;
  for (auto [index, band] : enumerate(grid)) {
    put(Product::kA + index * kARegisters, band[0], 0, kARegisters);
    calls.append(band);
  }
  for (auto [index, call] : enumerate(grid[0])) put(Product::kB + index * b_count, call, kARegisters, b_count);
  for (auto [index, call] : enumerate(calls))
    put(Product::kSums + index * sum_count, call, kARegisters + b_count, sum_count);
  abi::ProductForm form = form_of(first);
  form.tiles *= grid[0].size();
  form.more_bands = grid.size() - 1;
  call_primitive(b, Primitive::Multiply,
                 {b.getInt64(std::bit_cast<uint64_t>(form)), b.getInt64(0), b.getInt64(0), b.getInt64(1)});
  for (auto [index, call] : enumerate(calls)) {
    for (User* user : make_early_inc_range(call->users())) {
      auto* result = cast<ExtractValueInst>(user);
      uint32_t from = Product::kSums + index * sum_count + result->getIndices()[0];
      result->replaceAllUsesWith(call_primitive(b, Primitive::GetRegister, {b.getInt32(from)}));
      result->eraseFromParent();
    }
    call->eraseFromParent();
  }
}

/// The products of a block that have been put off. Those of one *round* need only the results of earlier rounds.
class Backlog {
 public:
  void visit(Instruction& instruction) {
    size_t needed = 0;
    for (Value* operand : instruction.operand_values()) needed = std::max(needed, rounds_needed_.lookup(operand));
    auto* call = dyn_cast<CallInst>(&instruction);
    if (call && is_engine_product(call->getCalledFunction())) {
      if (calls_ == kMostPutOff) needed = 0, clear_before(instruction);
      if (needed == rounds_.size()) rounds_.emplace_back();
      rounds_[needed].calls.push_back(call);
      rounds_needed_[call] = needed + 1;
      ++calls_;
    } else if (needed > 0 && isa<ExtractValueInst, BitCastInst>(instruction)) {
      if (isa<BitCastInst>(instruction)) rounds_[needed - 1].casts.push_back(&instruction);
      rounds_needed_[&instruction] = needed;
    } else if (needed > 0 || instruction.isTerminator() || primitive_of(&instruction) == Primitive::Barrier) {
      clear_before(instruction);
    }
  }

 private:
  struct Round {
    SmallVector<CallInst*> calls;
    SmallVector<Instruction*> casts;  ///< Of their results.
  };

  void clear_before(Instruction& place) {
    IRBuilder<> b(&place);
    for (const Round& round : rounds_) {
      for (const Grid& grid : arrange(round.calls)) emit(b, grid);
      for (Instruction* cast : round.casts) cast->moveBefore(place.getIterator());
    }
    *this = {};
  }

  std::vector<Round> rounds_;
  DenseMap<Value*, size_t> rounds_needed_;
  size_t calls_ = 0;
};

void group_in(BasicBlock& block) {
  Backlog backlog;
  for (Instruction& instruction : block) backlog.visit(instruction);
}

}  // namespace

void group_products(Module& module, const Options&) {
  if (none_of(module, [](Function& function) { return is_engine_product(&function); })) return;
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    simd::split_call_results(function);
    run_passes(function, "adce");
    for (BasicBlock& block : function) group_in(block);
  }
  for (Function& function : make_early_inc_range(module))
    if (is_engine_product(&function)) function.eraseFromParent();
}

}  // namespace heddle::compiler
