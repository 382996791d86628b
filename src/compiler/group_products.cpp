#include "compiler/group_products.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <list>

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

bool is_engine_product(const Function* function) { return function && function->hasFnAttribute(kProductAttribute); }

abi::ProductForm form_of(const CallInst& call) {
  return std::bit_cast<abi::ProductForm>(call.getCalledFunction()->getFnAttributeAsParsedInteger(kProductAttribute));
}

struct Group {
  SmallVector<CallInst*> calls;
  SmallVector<Instruction*> followers;  ///< What only takes the results apart, and so can be put off with them.

  bool has_room_for(const CallInst& call) const {
    return call.getCalledFunction() == calls[0]->getCalledFunction() &&
           (calls.size() + 1) * form_of(call).tiles <= kMostTiles &&
           std::equal(call.value_op_begin(), call.value_op_begin() + kARegisters, calls[0]->value_op_begin());
  }

  /// In place of the last call.
  void emit() const {
    IRBuilder<> b(calls.back());
    abi::ProductForm form = form_of(*calls[0]);
    unsigned b_count = 2 * form.tiles, sum_count = calls[0]->arg_size() - kARegisters - b_count;
    auto put = [&](uint32_t to, CallInst* call, unsigned from, unsigned count) {
      for (unsigned i = 0; i < count; ++i)
        call_primitive(b, Primitive::PutRegister, {b.getInt32(to + i), call->getArgOperand(from + i)});
    };
    put(Product::kA, calls[0], 0, kARegisters);
    for (auto [index, call] : enumerate(calls)) {
      put(Product::kB + index * b_count, call, kARegisters, b_count);
      put(Product::kSums + index * sum_count, call, kARegisters + b_count, sum_count);
    }
    form.tiles *= calls.size();
    call_primitive(b, Primitive::Multiply,
                   {b.getInt64(std::bit_cast<uint64_t>(form)), b.getInt64(0), b.getInt64(0), b.getInt64(1)});
    for (auto [index, call] : enumerate(calls))
      for (User* user : call->users())
        user->replaceAllUsesWith(call_primitive(
            b, Primitive::GetRegister,
            {b.getInt32(Product::kSums + index * sum_count + cast<ExtractValueInst>(user)->getIndices()[0])}));
    for (Instruction* follower : followers) {
      if (isa<ExtractValueInst>(follower))
        follower->eraseFromParent();
      else if (follower->comesBefore(calls.back()))
        follower->moveBefore(calls.back()->getIterator());
    }
    for (CallInst* call : calls) call->eraseFromParent();
  }
};

void group_in(BasicBlock& block) {
  std::list<Group> open;
  DenseMap<Value*, Group*> put_off;
  auto close = [&](Group* group) {
    for (Instruction* follower : group->followers) put_off.erase(follower);
    for (CallInst* call : group->calls) put_off.erase(call);
    group->emit();
    open.remove_if([&](const Group& each) { return &each == group; });
  };
  for (Instruction& instruction : block) {
    if (Group* group =
            isa<ExtractValueInst, BitCastInst>(instruction) ? put_off.lookup(instruction.getOperand(0)) : nullptr) {
      put_off[group->followers.emplace_back(&instruction)] = group;
      continue;
    }
    for (Value* operand : instruction.operand_values())
      if (Group* group = put_off.lookup(operand)) close(group);
    auto* call = dyn_cast<CallInst>(&instruction);
    while (instruction.isTerminator() && !open.empty()) close(&open.front());
    if (!call || !is_engine_product(call->getCalledFunction())) continue;
    auto found = find_if(open, [&](const Group& each) { return each.has_room_for(*call); });
    Group& group = found == open.end() ? open.emplace_back() : *found;
    put_off[group.calls.emplace_back(call)] = &group;
  }
}

}  // namespace

void group_products(Module& module, const Options&) {
  if (none_of(module, [](Function& function) { return is_engine_product(&function); })) return;
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    simd::split_warp_results(function);
    run_passes(function, "adce");
    for (BasicBlock& block : function) group_in(block);
  }
  for (Function& function : make_early_inc_range(module))
    if (is_engine_product(&function)) function.eraseFromParent();
}

}  // namespace heddle::compiler
