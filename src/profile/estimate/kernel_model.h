// A kernel as a GPU would run it: the machine's operations for each of the profiler's sites.
#pragma once

#include <memory>

#include "profile/estimate/operations.h"
#include "profile/model/sites.h"

namespace heddle::profile {

struct FunctionModel {
  Code code;
  Loops loops;
  uint32_t first_site;  ///< That of its first block.
  // By step.
  std::vector<MachineOperation> operations;
  std::vector<SourceLine> lines;
  std::vector<std::vector<uint32_t>> accesses;  ///< Sites. A merged load has that of the load that it joined.
  std::vector<bool> is_merged;
};

struct KernelModel {
  /// The module and the sites must outlive it.
  KernelModel(const ptx::Module& module, const ptx::Function& kernel, const ProfileSites& sites,
              const std::set<uint32_t>& rolled_loops, const Rates& rates);

  const ProfileSites& sites;
  Rates rates;
  std::vector<std::unique_ptr<FunctionModel>> functions;
  // By block site, for one warp.
  std::vector<std::map<SourceLine, Usage>> block_usage, idle_usage;  ///< The second is with no lane active.
  std::vector<float> instructions;
  /// The short sides of branches that the assembler turns into predicates, each with the site that chooses.
  std::vector<std::pair<uint32_t, uint32_t>> predicated;
};

}  // namespace heddle::profile
