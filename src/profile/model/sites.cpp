#include "profile/model/sites.h"

#include <algorithm>
#include <set>

#include "profile/model/machine_accesses.h"
#include "profile/model/matrices.h"

namespace heddle::profile {
namespace {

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
  work.per_warp.barriers +=
      step.does(ptx::Action::Barrier) || (step.does(ptx::Action::ClusterBarrier) && step.form.has("arrive"));
  work.per_warp.texture_requests += step.does(ptx::Action::Image);
  work.per_warp.wmma_requests += std::ranges::count(step.form.effects, ptx::Extent::Matrix, &ptx::Effect::extent);
  if (ptx::is_float(step.form.types[0])) work.per_warp.flops_tensor += matrix_product(step.form).operations;
}

void add_blocks(ProfileSites& sites, const Code& code, const std::vector<SourceLine>& lines) {
  for (const CodeBlock& block : code.blocks) {
    const Step& last = code.steps[block.end - 1];
    bool chooses = last.ends_block() && (last.instruction->guard || last.is("brx"));
    ptx::Probe probe{uint32_t(chooses ? Event::Branch : Event::Block), uint32_t(sites.blocks.size())};
    probe.time = ptx::Probe::Time::Arrival;
    if (chooses) probe.readings = {ptx::Reading::Choice};
    for (uint32_t index = block.begin; index < block.end; ++index) {
      if (!reads_clock(code.steps[index])) continue;
      sites.probes[code.steps[index].instruction].push_back({uint32_t(Event::Clock), uint32_t(sites.clocks.size())});
      sites.clocks.push_back({uint32_t(sites.blocks.size()), code.steps[index].instruction});
    }
    sites.probes[last.instruction].push_back(probe);
    BlockSite& site = sites.blocks.emplace_back(BlockSite{.last_line = lines[block.end - 1]});
    for (uint32_t index = block.begin; index < block.end; ++index)
      add_work(code.steps[index], site.lines[lines[index]]);
    site.lines[site.last_line].per_warp.branches += chooses;
  }
}

void add_access(ProfileSites& sites, const Step& step, const MachineAccess& access, SourceLine line,
                const std::vector<bool>& varies) {
  bool is_generic = access.type.memory == Memory::Generic;
  ptx::Probe probe{.kind = uint32_t(is_generic ? Event::GenericAccess : Event::Access),
                   .site = uint32_t(sites.accesses.size()),
                   .readings = {ptx::Reading::Address},
                   .effect = access.effect,
                   .offset = access.offset};
  if (is_generic) probe.readings.push_back(ptx::Reading::Space);
  sites.probes[step.instruction].push_back(probe);
  const ptx::Effect& effect = step.form.effects[access.effect];
  AccessSite site{access.type, line, ~0U >> (kLanes - effect.lanes), step.instruction};
  site.skips_l1 = step.form.has("cg") || (effect.is_strong() && !effect.is_block_scoped);
  site.adds_floats = access.type.is_atomic() && ptx::is_float(step.form.types[0]);
  site.adds_one = step.form.has("add") && effect.value && !site.adds_floats &&
                  step.operand(*effect.value).kind != ptx::Operand::Kind::Register &&
                  step.operand(*effect.value).value == 1;
  site.is_uniform =
      std::ranges::none_of(registers_of(step.operand(*effect.subject)), [&](uint32_t read) { return varies[read]; });
  site.is_operand = access.type.memory == Memory::Constant && step.reads.empty();
  site.instructions = access.effect == 0;
  if (!is_generic) return sites.accesses.push_back(site);
  for (Memory memory : {Memory::Global, Memory::Shared, Memory::Local}) {
    site.type.memory = memory;
    sites.accesses.push_back(site);
  }
}

void add_matrix(ProfileSites& sites, const Step& step, SourceLine line) {
  MatrixLayout layout = matrix_layout(step.form);
  bool has_stride = step.instruction->operands.size() > 2;
  ptx::Probe probe{
      uint32_t(Event::Matrix), uint32_t(sites.matrices.size()), {ptx::Reading::Address, ptx::Reading::Space}};
  if (has_stride) probe.readings.push_back(ptx::Reading::Operand);
  probe.operand = 2;
  sites.probes[step.instruction].push_back(probe);
  sites.matrices.push_back(
      {uint32_t(sites.accesses.size()), layout.rows, layout.row_bytes, layout.element_bits, has_stride});
  Operation operation = step.does(ptx::Action::Read) ? Operation::Load : Operation::Store;
  for (Memory memory : {Memory::Global, Memory::Shared}) {
    sites.accesses.push_back({{memory, operation, layout.lane_bytes}, line, ~0U, step.instruction});
    // `ldmatrix` makes four at once.
    if (memory == Memory::Shared && layout.lane_bytes == 4) sites.accesses.back().instructions = 0.25;
  }
}

void add_bulk_copy(ProfileSites& sites, const Step& step, SourceLine line) {
  sites.probes[step.instruction].push_back({uint32_t(Event::Bulk), uint32_t(sites.accesses.size())});
  // Only a copy to global memory ends with its group. Of any other, the last space in the opcode is the source's.
  bool stores = step.form.effects[0].group == ptx::Group::Bulk;
  bool is_global = stores || ptx::space_named_by(step.form) == ptx::StateSpace::Global;
  RequestType type{is_global ? Memory::Global : Memory::Shared, stores ? Operation::Store : Operation::Load, 16};
  sites.accesses.push_back({.type = type, .line = line, .instruction = step.instruction, .is_bulk = true});
}

bool is_python_package(const std::string& path) {
  return path.ends_with(".py") &&
         (path.find("/site-packages/") != path.npos || path.find("/dist-packages/") != path.npos);
}

}  // namespace

// The optimiser leaves no line on what it merged or moved, so that takes the line of the code before it. So does what
// Triton and Numba inline from their own files, unless the kernel itself is a package's.
std::vector<SourceLine> lines_of(const Code& code, const ptx::Module& module) {
  std::set<uint32_t> packages;
  for (const auto& [file, path] : module.files)
    if (is_python_package(path)) packages.insert(file);
  std::vector<SourceLine> lines;
  SourceLine current;
  for (const Step& step : code.steps) {
    const ptx::SourcePosition& at = step.instruction->position;
    if (at.line && (!current.line || !packages.contains(at.file) || packages.contains(current.file)))
      current = {at.file, at.line};
    lines.push_back(current);
  }
  return lines;
}

std::vector<const ptx::Function*> profiled_functions(const ptx::Module& module, const ptx::Function& kernel) {
  std::vector<const ptx::Function*> functions;
  for (uint32_t index : ptx::reachable_functions(module, kernel))
    if (const ptx::Function& function = module.functions[index]; !function.is_kernel || &function == &kernel)
      functions.push_back(&function);
  return functions;
}

ProfileSites::ProfileSites(const ptx::Module& module, const ptx::Function& kernel) {
  std::vector<std::pair<Step, SourceLine>> later;  // So that the others keep the numbers of release 0.1.0.
  for (const ptx::Function* function : profiled_functions(module, kernel)) {
    Code code(*function);
    std::vector<SourceLine> lines = lines_of(code, module);
    add_blocks(*this, code, lines);
    std::vector<bool> varies = varying_registers(code);
    for (const MachineAccess& access : machine_accesses(code, kernel))
      add_access(*this, code.steps[access.step], access, lines[access.step], varies);
    for (size_t index = 0; index < lines.size(); ++index)
      if (is_bulk_copy(code.steps[index]) ||
          std::ranges::count(code.steps[index].form.effects, ptx::Extent::Matrix, &ptx::Effect::extent))
        later.emplace_back(code.steps[index], lines[index]);
  }
  for (const auto& [step, line] : later) (is_bulk_copy(step) ? add_bulk_copy : add_matrix)(*this, step, line);
}

}  // namespace heddle::profile
