// An intrinsic of NVVM becomes one PTX instruction, and does what that instruction's row of the table says.
#include <llvm/IR/Function.h>
#include <llvm/Support/GlobPattern.h>

#include "check/model/effect_sites.h"
#include "frontend/check/operations.h"
#include "ptx/instructions.h"

namespace heddle::frontend::check {
namespace {

using namespace llvm;

struct Spelling {
  StringRef intrinsics;     ///< A pattern, after `llvm.nvvm.`. The first that matches is taken.
  std::string_view opcode;  ///< One with the effects that they all have.
  unsigned subject = 0;     ///< The argument that is its address, number or mask.
};

constexpr Spelling kSpellings[] = {
    {"barrier.cta.arrive.*", "barrier.arrive"},
    {"barrier.cta.*.aligned.*", "bar.sync"},
    {"barrier.cta.*", "barrier.sync"},
    {"membar.cta", "membar.cta"},
    {"membar.*", "membar.gl"},
    {"bar.warp.sync", "bar.warp.sync"},
    {"shfl.sync.*", "shfl.sync.idx.b32"},
    {"vote.*.sync", "vote.sync.any.pred"},
    {"match.*", "match.sync.any.b32"},
    {"redux.sync.*", "redux.sync.add.u32", 1},
    {"cp.async.c?.shared.global.*", "cp.async.ca.shared.global"},
    {"mbarrier.init*", "mbarrier.init.b64"},
    {"*mbarrier.arrive*", "mbarrier.arrive.b64"},
    {"mbarrier.*wait*", "mbarrier.test_wait.b64"},
    {"atomic.*.cta*", "atom.cta.add.u32"},
    {"atomic.*", "atom.add.u32"},
    {"wmma.*.store.*", "wmma.store.d.sync.aligned.row.m16n16k16.f32"},
};

const Spelling* spelling_of(StringRef name) {
  const auto* found = find_if(
      kSpellings, [&](const Spelling& each) { return cantFail(GlobPattern::create(each.intrinsics)).match(name); });
  return found == std::end(kSpellings) ? nullptr : found;
}

uint32_t bytes_of(const ptx::Effect& effect, const CallInst& call, StringRef name) {
  if (effect.size) return name.contains(".16") ? 16 : name.contains(".8") ? 8 : 4;
  return effect.value ? call.getType()->getPrimitiveSizeInBits() / 8 : effect.bytes;
}

}  // namespace

Operations operations_of_intrinsic(CallInst& call) {
  StringRef name = call.getCalledFunction()->getName();
  const Spelling* spelling =
      name.consume_front("llvm.nvvm.") && !call.doesNotAccessMemory() ? spelling_of(name) : nullptr;
  if (!spelling) return {};
  ptx::Form form = *ptx::decode(spelling->opcode);
  Operations operations;
  for (const ptx::Effect& effect : form.effects) {
    uint32_t bytes = bytes_of(effect, call, name);
    auto* present = effect.limit && call.arg_size() > 2 ? dyn_cast<ConstantInt>(call.getArgOperand(2)) : nullptr;
    if (effect.limit && call.arg_size() > 2 && !(present && present->equalsInt(bytes))) continue;
    for (const heddle::check::SiteInfo& site : heddle::check::sites_of(effect, bytes, name.contains(".count"))) {
      Operation& operation = operations.emplace_back(Operation{site});
      if (site.event == CheckEvent::Fence || site.event == CheckEvent::Barrier) continue;
      Value* subject = call.getArgOperand(form.effects.size() > 1 ? *effect.subject : spelling->subject);
      (effect.is_access() ? operation.pointer : operation.operand) = subject;
      operation.gives_value = effect.is_access() && effect.action != ptx::Action::Write && !call.use_empty();
    }
  }
  return operations;
}

}  // namespace heddle::frontend::check
