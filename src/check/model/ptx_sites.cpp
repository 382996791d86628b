#include "check/model/ptx_sites.h"

#include <algorithm>

#include "check/model/effect_sites.h"
#include "ptx/instructions.h"

namespace heddle::check {
namespace {

using namespace abi;
using ptx::Probe;
using ptx::Reading;

constexpr uint32_t kDigestBytes = 8;
/// Stands for the PTX itself, where that names no source.
constexpr char kPtxFile[] = "<ptx>";

class Planner {
 public:
  Planner(const ptx::Module& module, SiteTable& table) : module_(module), table_(table) {}

  void visit(const ptx::Instruction& instruction) {
    if (table_.is_from_front_end && instruction.mark.value_or(UINT32_MAX) >= table_.sites.size()) return;
    if (instruction.position.line) position_ = instruction.position;
    const Result<ptx::Form>& form = forms_.of(instruction.opcode);
    if (!form.ok()) return;  // The kernel compiler refuses it.
    instruction_ = &instruction;
    for (effect_ = 0; effect_ < form->effects.size(); ++effect_) {
      const ptx::Effect& effect = form->effects[effect_];
      if (effect.action == ptx::Action::Call) add_call();
      std::optional<size_t> size = form->position_of(effect.size, instruction.operands.size());
      uint32_t bytes = size ? instruction.operands[*size].value : effect.bytes;
      for (SiteInfo site : sites_of(effect, bytes, size.has_value())) add_event(site, effect);
    }
  }

  /// A line holds until the next, since the optimiser leaves none on what it has merged or moved.
  void begin_function() { position_ = {}; }

  ptx::Probes probes;

 private:
  void add_event(SiteInfo site, const ptx::Effect& effect) {
    switch (site.event) {
      case CheckEvent::Fence: add(site, {}); break;
      case CheckEvent::Barrier:
        // Code whose warps have roles of their own meets at `bar.sync` from different branches, on purpose.
        if (table_.is_from_front_end) site.flags &= ~kSiteAligned;
        add(site, {});
        break;
      case CheckEvent::NamedBarrier:
      case CheckEvent::Collective: add(site, {Reading::Subject}); break;
      case CheckEvent::UnseenStore: add(site, {Reading::GenericAddress}); break;
      default: add_access(site, effect);
    }
  }

  void add_access(SiteInfo site, const ptx::Effect& effect) {
    // Nothing tells any longer whether a volatile access watches a flag, or a plain one peeks ahead of an atomic one.
    if (site.flags & kSiteVolatile) site.flags ^= kSiteVolatile | kSiteAtomic;
    if (site.event == CheckEvent::Load) site.flags |= kSiteMayPeek;
    site.flags |= kSiteUniformOrigin;  // It is null.
    bool has_digest = site.event == CheckEvent::Store && effect.value;
    if (site.event == CheckEvent::Store && !has_digest) site.flags |= kSiteNoValue;

    uint32_t bytes = site.bytes;
    if (has_digest) site.bytes = std::min(bytes, kDigestBytes);
    for (uint32_t offset = 0; offset < bytes; offset += site.bytes, site.alignment = site.bytes) {
      Probe& probe = add(site, {Reading::GenericAddress, Reading::Zero, has_digest ? Reading::Digest : Reading::Zero});
      probe.offset = int32_t(offset);
      probe.skips_idle_lanes = true;
      if (site.event == CheckEvent::Store || !(site.flags & kSiteAtomic)) continue;
      Probe observation = probe;
      observation.kind = uint32_t(CheckEvent::Observe);
      observation.time = Probe::Time::After;
      probes[instruction_].push_back(observation);
    }
  }

  void add_call() {
    auto callee = std::ranges::find(instruction_->operands, ptx::Operand::Kind::Function, &ptx::Operand::kind);
    if (callee == instruction_->operands.end() || module_.functions[callee->index].is_defined) return;
    const std::string& name = module_.functions[callee->index].name;
    if (name == "malloc" && callee != instruction_->operands.begin())
      add({.event = CheckEvent::Allocate}, {Reading::Result, Reading::Argument}).time = Probe::Time::After;
    if (name == "free") add({.event = CheckEvent::Free}, {Reading::Argument});
  }

  Probe& add(SiteInfo site, std::vector<Reading> readings) {
    place(site);
    Probe probe{uint32_t(site.event), uint32_t(table_.sites.size()), std::move(readings)};
    probe.effect = effect_;
    table_.sites.push_back(site);
    return probes[instruction_].emplace_back(std::move(probe));
  }

  void place(SiteInfo& site) {
    if (table_.is_from_front_end) {
      const SiteInfo& marked = table_.sites[*instruction_->mark];
      site.flags |= marked.flags & kSiteInLibrary;
      std::tie(site.file, site.line, site.column) = std::tie(marked.file, marked.line, marked.column);
      return;
    }
    auto source = module_.files.find(position_.file);
    bool has_source = position_.line && source != module_.files.end();
    std::string_view path = has_source ? std::string_view(source->second) : kPtxFile;
    site.file = std::ranges::find(table_.files, path) - table_.files.begin();
    if (site.file == table_.files.size()) table_.files.emplace_back(path);
    site.line = has_source ? position_.line : instruction_->line;
    site.column = has_source ? position_.column : 0;
  }

  const ptx::Module& module_;
  SiteTable& table_;
  ptx::FormCache forms_;
  ptx::SourcePosition position_;
  const ptx::Instruction* instruction_ = nullptr;
  size_t effect_ = 0;
};

}  // namespace

ptx::Probes add_ptx_sites(const ptx::Module& module, SiteTable& table) {
  Planner planner(module, table);
  for (const ptx::Function& function : module.functions) {
    planner.begin_function();
    for (const ptx::Instruction& instruction : function.instructions) planner.visit(instruction);
  }
  return std::move(planner.probes);
}

}  // namespace heddle::check
