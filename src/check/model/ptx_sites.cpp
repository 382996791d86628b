#include "check/model/ptx_sites.h"

#include <algorithm>

#include "check/model/effect_sites.h"
#include "check/model/library_paths.h"
#include "ptx/instructions.h"

namespace heddle::check {
namespace {

using namespace abi;
using ptx::Probe;
using ptx::Reading;

constexpr uint32_t kDigestBytes = 8, kTransferUnit = 16;
/// Stands for the PTX itself, where that names no source.
constexpr char kPtxFile[] = "<ptx>";

class Planner {
 public:
  Planner(const ptx::Module& module, SiteTable& table, const ptx::InlinedCalls& calls)
      : module_(module), table_(table), calls_(calls) {}

  void visit(const ptx::Instruction& instruction) {
    if (table_.is_from_front_end && instruction.mark.value_or(UINT32_MAX) >= table_.sites.size()) return;
    if (instruction.position.line) located_ = &instruction;
    const Result<ptx::Form>& form = forms_.of(instruction.opcode);
    if (!form.ok()) return;  // The kernel compiler refuses it.
    instruction_ = &instruction;
    for (effect_ = 0; effect_ < form->effects.size(); ++effect_) {
      const ptx::Effect& effect = form->effects[effect_];
      if (effect.action == ptx::Action::Call) add_call();
      std::optional<size_t> size = form->position_of(effect.size, instruction.operands.size());
      uint32_t bytes = size ? instruction.operands[*size].value : effect.bytes;
      for (SiteInfo site : sites_of(*form, effect, bytes, size.has_value())) add_event(site, effect);
    }
  }

  void begin_function(const ptx::Function& function) {
    located_ = nullptr;
    mentions_.assign(function.registers.size(), 0);
    for (const ptx::Instruction& instruction : function.instructions) count_mentions(instruction.operands);
  }

  ptx::Probes probes;

 private:
  void count_mentions(const std::vector<ptx::Operand>& operands) {
    for (const ptx::Operand& operand : operands) {
      if (operand.kind == ptx::Operand::Kind::Register) ++mentions_[operand.index];
      count_mentions(operand.elements);
    }
  }

  /// Compilers write `atom` whether or not they want the old value.
  bool is_result_read() const {
    const ptx::Operand& result = instruction_->operands[0];
    if (result.kind == ptx::Operand::Kind::Address) return false;
    return result.kind != ptx::Operand::Kind::Register || mentions_[result.index] > 1;
  }

  void add_event(SiteInfo site, const ptx::Effect& effect) {
    switch (site.event) {
      case CheckEvent::Commit:
      case CheckEvent::ProxyFence:
      case CheckEvent::ClusterArrive:
      case CheckEvent::Fence: add(site, {}); break;
      case CheckEvent::Barrier:
        // Code whose warps have roles of their own meets at `bar.sync` from different branches, on purpose.
        if (table_.is_from_front_end) site.flags &= ~kSiteAligned;
        add(site, {});
        break;
      case CheckEvent::NamedBarrier: add(site, {Reading::Subject}); break;
      case CheckEvent::Collective: add(site, {effect.is_access() ? Reading::AllLanes : Reading::Subject}); break;
      case CheckEvent::ClusterWait: add(site, {}).time = Probe::Time::After; break;
      case CheckEvent::Await:
        add(site, {effect.subject ? Reading::Subject : Reading::Zero}).time = Probe::Time::After;
        break;
      case CheckEvent::Transfer: add_transfer(site, effect); break;
      case CheckEvent::PhaseStart:
      case CheckEvent::PhaseArrive: add(site, {Reading::GenericAddress}); break;
      case CheckEvent::PhaseWait:
        add(site, {Reading::GenericAddress, Reading::Output}).time = Probe::Time::After;
        break;
      default: add_access(site, effect);
    }
  }

  void add_access(SiteInfo site, const ptx::Effect& effect) {
    // Nothing tells any longer whether a volatile access watches a flag, or a plain one peeks ahead of an atomic one.
    if (site.flags & kSiteVolatile) site.flags ^= kSiteVolatile | kSiteAtomic;
    if (site.event == CheckEvent::Load && !(site.flags & kSiteAtomic)) site.flags |= kSiteMayPeek;
    site.flags |= kSiteUniformOrigin;  // It is null.
    bool has_digest = site.event == CheckEvent::Store && effect.value;
    if (site.event == CheckEvent::Store && !has_digest) site.flags |= kSiteNoValue;

    Reading address = effect.extent == ptx::Extent::Matrix ? Reading::MatrixPart : Reading::GenericAddress;
    uint32_t bytes = site.bytes;
    if (has_digest) site.bytes = std::min(bytes, kDigestBytes);
    for (uint32_t offset = 0; offset < bytes; offset += site.bytes, site.alignment = site.bytes) {
      Probe& probe = add(site, {address, Reading::Zero, has_digest ? Reading::Digest : Reading::Zero});
      probe.offset = int32_t(offset);
      probe.skips_idle_lanes = true;
      if (site.event == CheckEvent::Store || !(site.flags & kSiteAtomic) ||
          effect.extent == ptx::Extent::BarrierObject || !is_result_read())
        continue;
      Probe observation = probe;
      observation.kind = uint32_t(CheckEvent::Observe);
      observation.time = Probe::Time::After;
      probes[instruction_].push_back(observation);
    }
  }

  void add_transfer(const SiteInfo& site, const ptx::Effect& effect) {
    add(site, {effect.subject ? Reading::GenericAddress : Reading::Zero});
    SiteInfo read{CheckEvent::Load, kSiteAsynchronous, kTransferUnit, 1, site.detail}, write = read;
    bool reduces = site.flags & kSiteAtomic;
    write.event = reduces ? CheckEvent::Update : CheckEvent::Store;
    write.flags = kSiteWrites | kSiteNoValue | (reduces ? kSiteAtomic : kSiteAsynchronous);
    for (SiteInfo each : {read, write}) {
      place(each);
      table_.sites.push_back(each);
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
      std::tie(site.file, site.line, site.column, site.call) =
          std::tie(marked.file, marked.line, marked.column, marked.call);
      return;
    }
    std::vector<ptx::SourcePosition> positions = user_positions();
    InlinedCall place{positions.empty() ? table_.add_file(kPtxFile) : 0, instruction_->line};
    for (auto each = positions.rbegin(); each != positions.rend(); ++each) {
      uint32_t around = each == positions.rbegin() ? 0 : table_.add_call(place);
      place = {table_.add_file(module_.files.at(each->file)), each->line, each->column, around};
    }
    std::tie(site.file, site.line, site.column, site.call) = std::tie(place.file, place.line, place.column, place.call);
  }

  /// Of the instruction and the calls around it. Those in libraries are left out, if any other is known.
  std::vector<ptx::SourcePosition> user_positions() const {
    if (!located_) return {};
    auto next = calls_.upper_bound(located_->line);
    std::vector positions = next == calls_.begin() ? std::vector{located_->position} : std::prev(next)->second;
    std::erase_if(positions, [&](auto each) { return !each.line || !module_.files.contains(each.file); });
    auto is_library = [&](auto each) { return is_library_path(module_.files.at(each.file)); };
    if (!std::ranges::all_of(positions, is_library)) std::erase_if(positions, is_library);
    return positions;
  }

  const ptx::Module& module_;
  SiteTable& table_;
  const ptx::InlinedCalls& calls_;
  ptx::FormCache forms_;
  /// The latest with a line. That holds until the next, since an optimiser leaves none on what it has merged or moved.
  const ptx::Instruction* located_ = nullptr;
  std::vector<uint32_t> mentions_;  ///< By register.
  const ptx::Instruction* instruction_ = nullptr;
  size_t effect_ = 0;
};

}  // namespace

ptx::Probes add_ptx_sites(const ptx::Module& module, SiteTable& table, const ptx::InlinedCalls& calls) {
  Planner planner(module, table, calls);
  std::vector<bool> has_fences;
  for (const ptx::Function& function : module.functions) {
    size_t first = table.sites.size();
    planner.begin_function(function);
    for (const ptx::Instruction& instruction : function.instructions) planner.visit(instruction);
    has_fences.push_back(
        std::ranges::any_of(std::span(table.sites).subspan(first), orders_some_threads, &SiteInfo::event));
  }
  for (const ptx::Function& kernel : module.functions) {
    if (!kernel.is_kernel || table.is_from_front_end) continue;
    bool orders = std::ranges::any_of(ptx::reachable_functions(module, kernel), [&](auto i) { return has_fences[i]; });
    table.kernels.push_back({.symbol = kernel.name, .has_fences = orders, .writes_anywhere = true});
  }
  return std::move(planner.probes);
}

}  // namespace heddle::check
