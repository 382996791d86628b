#include "profile/model/sites.h"

#include <algorithm>
#include <sstream>

#include "profile/model/machine_accesses.h"

namespace heddle::profile {
namespace {

/// The optimiser leaves no line on what it merged or moved, so that takes the line of the code before it.
std::vector<SourceLine> lines_of(const Code& code) {
  std::vector<SourceLine> lines;
  SourceLine current;
  for (const Step& step : code.steps) {
    if (const ptx::SourcePosition& at = step.instruction->position; at.line) current = {at.file, at.line};
    lines.push_back(current);
  }
  return lines;
}

uint64_t matrix_flops(const ptx::Form& form) {
  if (!ptx::is_float(form.types[0])) return 0;
  // In this one shape, each quarter of the warp has matrices of its own.
  uint64_t products = form.has("m8n8k4") && form.types[0] != ptx::Type::F64 ? 4 : 1;
  for (std::string_view modifier : form.modifiers) {
    std::istringstream shape{std::string(modifier)};  // Such as m16n8k16.
    uint64_t m = 0, n = 0, k = 0;
    if (char letter = 0; shape >> letter >> m >> letter >> n >> letter >> k) return 2 * products * m * n * k;
  }
  return 0;
}

void add_flops(const Step& step, Counters& per_lane) {
  constexpr std::string_view kOneFlop[] = {"add",   "sub", "mul", "div", "rcp", "sqrt",
                                           "rsqrt", "sin", "cos", "lg2", "ex2", "tanh"};
  ptx::Type type = step.form.types[0];
  if (!ptx::is_float(type)) return;
  uint64_t flops = step.is("fma") || step.is("mad") ? 2 : std::ranges::count(kOneFlop, step.form.mnemonic);
  if (type == ptx::Type::F64)
    per_lane.flops_fp64 += flops;
  else if (type == ptx::Type::F32)
    per_lane.flops_fp32 += flops;
  else
    per_lane.flops_fp16 += flops * (ptx::is_pair(type) ? 2 : 1);
}

void add_work(const Step& step, BlockSite::Work& work) {
  ++work.per_warp.warp_instructions;
  ++work.per_lane.thread_instructions;
  add_flops(step, work.per_lane);
  work.per_warp.barriers += step.does(ptx::Action::Barrier);
  work.per_warp.texture_requests += step.does(ptx::Action::Image);
  work.per_warp.wmma_requests += std::ranges::count(step.form.effects, ptx::Extent::Matrix, &ptx::Effect::extent);
  if (step.is("mma") || step.form.has("mma")) work.per_warp.flops_tensor += matrix_flops(step.form);
}

void add_blocks(ProfileSites& sites, const Code& code, const std::vector<SourceLine>& lines) {
  for (const CodeBlock& block : code.blocks) {
    const Step& last = code.steps[block.end - 1];
    bool chooses = last.ends_block() && (last.instruction->guard || last.is("brx"));
    ptx::Probe probe{uint32_t(chooses ? Event::Branch : Event::Block), uint32_t(sites.blocks.size())};
    probe.time = ptx::Probe::Time::Arrival;
    if (chooses) probe.readings = {ptx::Reading::Choice};
    sites.probes[last.instruction].push_back(probe);
    BlockSite& site = sites.blocks.emplace_back(BlockSite{.last_line = lines[block.end - 1]});
    for (uint32_t index = block.begin; index < block.end; ++index)
      add_work(code.steps[index], site.lines[lines[index]]);
    site.lines[site.last_line].per_warp.branches += chooses;
  }
}

void add_access(ProfileSites& sites, const Step& step, const MachineAccess& access, SourceLine line) {
  bool is_generic = access.type.memory == Memory::Generic;
  ptx::Probe probe{.kind = uint32_t(is_generic ? Event::GenericAccess : Event::Access),
                   .site = uint32_t(sites.accesses.size()),
                   .readings = {ptx::Reading::Address},
                   .effect = access.effect,
                   .offset = access.offset};
  if (is_generic) probe.readings.push_back(ptx::Reading::Space);
  sites.probes[step.instruction].push_back(probe);
  AccessSite site{access.type, line, ~0U >> (kLanes - step.form.effects[access.effect].lanes)};
  if (!is_generic) return sites.accesses.push_back(site);
  for (Memory memory : {Memory::Global, Memory::Shared, Memory::Local}) {
    site.type.memory = memory;
    sites.accesses.push_back(site);
  }
}

}  // namespace

ProfileSites::ProfileSites(const ptx::Module& module, const ptx::Function& kernel) {
  for (uint32_t index : ptx::reachable_functions(module, kernel)) {
    const ptx::Function& function = module.functions[index];
    if (function.is_kernel && &function != &kernel) continue;
    Code code(function);
    std::vector<SourceLine> lines = lines_of(code);
    add_blocks(*this, code, lines);
    for (const MachineAccess& access : machine_accesses(code, kernel))
      add_access(*this, code.steps[access.step], access, lines[access.step]);
  }
}

}  // namespace heddle::profile
