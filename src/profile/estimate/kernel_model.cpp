#include "profile/estimate/kernel_model.h"

#include <algorithm>
#include <unordered_map>

namespace heddle::profile {
namespace {

using SitesByInstruction = std::unordered_map<const ptx::Instruction*, std::vector<uint32_t>>;

void find_accesses(FunctionModel& function, const SitesByInstruction& sites) {
  std::vector<uint32_t> latest_shared_load;
  for (const Step& step : function.code.steps) {
    bool is_shared_load = step.does(ptx::Action::Read) && step.form.effects[0].space == ptx::StateSpace::Shared;
    auto own = sites.find(step.instruction);
    function.is_merged.push_back(own == sites.end());
    if (own != sites.end() && is_shared_load) latest_shared_load = own->second;
    function.accesses.push_back(own != sites.end() ? own->second
                                : is_shared_load   ? latest_shared_load
                                                   : std::vector<uint32_t>());
  }
}

/// A warp issues a predicated instruction even if no lane wants it, and then needs no branch.
void predicate_short_sides(FunctionModel& function, std::vector<std::pair<uint32_t, uint32_t>>& predicated) {
  constexpr float kMostPredicated = 7;
  const std::vector<CodeBlock>& blocks = function.code.blocks;
  std::vector<uint32_t> entries(blocks.size());
  for (const CodeBlock& block : blocks)
    for (uint32_t next : block.successors) ++entries[next];
  auto past_jump = [&](uint32_t index) {
    const CodeBlock& block = blocks[index];
    bool only_jumps =
        block.end == block.begin + 1 && block.successors.size() == 1 && function.code.steps[block.begin].is("bra");
    return only_jumps ? block.successors[0] : index;
  };
  auto is_short = [&](const CodeBlock& block) {
    float count = 0;
    for (uint32_t index = block.begin; index < block.end; ++index) {
      if (function.operations[index].barrier > 0 || function.code.steps[index].does(ptx::Action::Call)) return false;
      if (!function.code.steps[index].ends_block())
        count += function.operations[index].instructions + float(!function.is_merged[index]);
    }
    return count <= kMostPredicated;
  };
  for (uint32_t chooser = 0; chooser < blocks.size(); ++chooser) {
    const std::vector<uint32_t>& ways = blocks[chooser].successors;
    for (size_t way = 0; ways.size() == 2 && way < 2; ++way) {
      uint32_t side = past_jump(ways[way]);
      if (entries[side] != 1 || blocks[side].successors.size() != 1 ||
          past_jump(blocks[side].successors[0]) != past_jump(ways[1 - way]) || !is_short(blocks[side]))
        continue;
      predicated.emplace_back(function.first_site + side, function.first_site + chooser);
      for (uint32_t last : {blocks[chooser].end - 1, blocks[side].end - 1})
        if (function.code.steps[last].is("bra")) function.operations[last] = {};
    }
  }
}

}  // namespace

KernelModel::KernelModel(const ptx::Module& module, const ptx::Function& kernel, const ProfileSites& sites,
                         const std::set<uint32_t>& rolled_loops, const Rates& rates)
    : sites(sites), rates(rates) {
  SitesByInstruction accesses;
  for (uint32_t site = 0; site < sites.accesses.size(); ++site)
    accesses[sites.accesses[site].instruction].push_back(site);

  for (const ptx::Function* source : profiled_functions(module, kernel)) {
    Code code(*source);
    Loops loops(code, rolled_loops);
    FunctionModel& function = *functions.emplace_back(std::make_unique<FunctionModel>(
        FunctionModel{std::move(code), std::move(loops), uint32_t(block_usage.size())}));
    function.operations = machine_operations(function.code, function.loops, rates);
    function.lines = lines_of(function.code, module);
    find_accesses(function, accesses);
    predicate_short_sides(function, predicated);
    for (const CodeBlock& block : function.code.blocks) {
      std::map<SourceLine, Usage>& usage = block_usage.emplace_back();
      std::map<SourceLine, Usage>& idle = idle_usage.emplace_back();
      float& count = instructions.emplace_back();
      for (uint32_t index = block.begin; index < block.end; ++index) {
        function.operations[index].add_to(usage[function.lines[index]], 1);
        count += function.operations[index].instructions + float(!function.is_merged[index]);
        Usage& own = idle[function.lines[index]];
        own[Part::Issue] +=
            (function.operations[index].instructions + float(!function.is_merged[index])) / models::kSchedulersPerSm;
        const Step& step = function.code.steps[index];
        own[Part::Shared] += !function.is_merged[index] && step.form.effects[0].space == ptx::StateSpace::Shared;
      }
    }
  }
}

}  // namespace heddle::profile
