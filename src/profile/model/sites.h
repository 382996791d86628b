// Where a profiled kernel sends events, and what each stands for. The kernel compiler and the recorder both derive
// this from the PTX, so the events need carry only a number. A program with its own runtime derives it as its release
// did, so a change in the numbering is a change of the kernel ABI.
#pragma once

#include <map>
#include <vector>

#include "profile/model/counters.h"
#include "profile/model/request.h"
#include "ptx/probes.h"

namespace heddle::profile {

/// The kernel compiler's flag. With it, the kernel's `abi::KernelInfo` is followed by a C string, its explanation: see
/// compiler/simd/explain.h.
inline constexpr char kProfileFlag[] = "--profile";

/// `abi::WarpEvent::kind`
enum class Event : uint32_t {
  Block,          ///< The site is a basic block.
  Branch,         ///< The same, for a block that ends in a choice. The operand is each lane's choice.
  Access,         ///< The site is an access. The operand is the address.
  GenericAccess,  ///< The second operand is the `Memory`, from global to local. Adding it to the site gives the access.
};

struct BlockSite {
  struct Work {
    Counters per_warp, per_lane;
  };
  std::map<SourceLine, Work> lines;
  SourceLine last_line;
};

struct AccessSite {
  RequestType type;
  SourceLine line;
  uint32_t lanes = ~0U;  ///< Those whose addresses count.
};

struct ProfileSites {
  ProfileSites(const ptx::Module& module, const ptx::Function& kernel);

  std::vector<BlockSite> blocks;
  std::vector<AccessSite> accesses;
  ptx::Probes probes;
};

}  // namespace heddle::profile
