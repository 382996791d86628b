// An intrinsic of NVVM becomes one PTX instruction, and does what that instruction's row of the table says.
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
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
    {"barrier.cluster.arrive*", "barrier.cluster.arrive"},
    {"barrier.cluster.wait*", "barrier.cluster.wait"},
    {"fence.proxy.async*", "fence.proxy.async"},
    {"fence.sc.cluster", "membar.gl"},
    {"membar.cta", "membar.cta"},
    {"membar.*", "membar.gl"},
    {"bar.warp.sync", "bar.warp.sync"},
    {"shfl.sync.*", "shfl.sync.idx.b32"},
    {"vote.*.sync", "vote.sync.any.pred"},
    {"match.*", "match.sync.any.b32"},
    {"redux.sync.*", "redux.sync.add.u32", 1},
    {"cp.async.c?.shared.global.*", "cp.async.ca.shared.global"},
    {"cp.async.commit.group", "cp.async.commit_group"},
    {"cp.async.wait.group", "cp.async.wait_group"},
    {"cp.async.wait.all", "cp.async.wait_all"},
    {"cp.async.mbarrier.arrive*", "cp.async.mbarrier.arrive.b64"},
    {"mbarrier.init*", "mbarrier.init.b64"},
    {"mbarrier.arrive*", "mbarrier.arrive.b64"},
    {"mbarrier.*wait*", "mbarrier.test_wait.b64"},
    {"atomic.cas.*.cta*", "atom.cta.cas.b32"},
    {"atomic.cas.*", "atom.cas.b32"},
    {"atomic.exch.*.cta*", "atom.cta.exch.b32"},
    {"atomic.exch.*", "atom.exch.b32"},
    {"atomic.*.cta*", "atom.cta.add.u32"},
    {"atomic.*", "atom.add.u32"},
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

/// The name is `wmma.SHAPE.load|store.MATRIX.LAYOUT[.stride].TYPE.SPACE`.
Operations matrix_operations(CallInst& call, StringRef name) {
  SmallVector<StringRef> words;
  name.split(words, '.');
  if (words.size() < 7) return {};
  bool has_pitch = words[5] == "stride";
  std::string opcode =
      join_items(".", "wmma", words[2], words[3], "sync.aligned", words[4], words[1], words[5 + has_pitch]);
  Result<ptx::Form> form = ptx::decode(opcode);
  if (!form.ok() || form->effects.empty()) return {};
  auto number = [&](uint32_t value) { return ConstantInt::get(Type::getInt32Ty(call.getContext()), value); };
  ptx::MatrixLines lines = ptx::matrix_lines(*form);
  Value* pitch = has_pitch ? call.getArgOperand(call.arg_size() - 1) : number(lines.elements);
  Operations operations;
  for (const heddle::check::SiteInfo& site : heddle::check::sites_of(*form, form->effects[0], 0, false)) {
    operations.push_back(
        site.event == CheckEvent::Collective
            ? Operation{.site = site, .operand = number(~0U)}
            : Operation{.site = site, .pointer = call.getArgOperand(0), .pitch = pitch, .lines = lines});
  }
  return operations;
}

}  // namespace

Operations operations_of_intrinsic(CallInst& call) {
  StringRef name = call.getCalledFunction()->getName();
  if (!name.consume_front("llvm.nvvm.") || call.doesNotAccessMemory()) return {};
  if (name.starts_with("wmma.")) return matrix_operations(call, name);
  const Spelling* spelling = spelling_of(name);
  if (!spelling) return {};
  ptx::Form form = *ptx::decode(spelling->opcode);
  Operations operations;
  for (const ptx::Effect& effect : form.effects) {
    uint32_t bytes = bytes_of(effect, call, name);
    auto* present = effect.limit && call.arg_size() > 2 ? dyn_cast<ConstantInt>(call.getArgOperand(2)) : nullptr;
    if (effect.limit && call.arg_size() > 2 && !(present && present->equalsInt(bytes))) continue;
    for (const heddle::check::SiteInfo& site : heddle::check::sites_of(form, effect, bytes, name.contains(".count"))) {
      Operation& operation = operations.emplace_back(Operation{site});
      if (site.event == CheckEvent::Await && !effect.subject)
        operation.operand = ConstantInt::getFalse(call.getContext());
      if (site.event == CheckEvent::Fence || site.event == CheckEvent::Barrier || !effect.subject) continue;
      Value* subject = call.getArgOperand(form.effects.size() > 1 ? *effect.subject : spelling->subject);
      (site.event <= CheckEvent::Update ? operation.pointer : operation.operand) = subject;
      if (site.event == CheckEvent::Update && effect.value) operation.operand = call.getArgOperand(call.arg_size() - 1);
      if (effect.compares) operation.expected = call.getArgOperand(1);
      operation.gives_value = effect.is_access() && effect.extent == ptx::Extent::Value &&
                              effect.action != ptx::Action::Write && !call.use_empty();
    }
  }
  return operations;
}

}  // namespace heddle::frontend::check
