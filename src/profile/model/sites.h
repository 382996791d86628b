// Where a profiled kernel sends events, and what each stands for. The kernel compiler and the recorder both derive
// this from the PTX, so the events need carry only a number. A program with its own runtime derives it as its release
// did, so a change in the numbering is a change of the kernel ABI.
#pragma once

#include <map>
#include <vector>

#include "profile/model/code.h"
#include "profile/model/counters.h"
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
  // Release 0.1.0 ignores these.
  Matrix,  ///< The site is a matrix. The operands are its address, its `Memory`, and its stride if it has one.
  Clock,   ///< The site is a read of the clock, which follows.
  Bulk,    ///< The site is an access. The engine then tells of the bytes that each lane copies.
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
  const ptx::Instruction* instruction = nullptr;
  bool is_bulk = false;  ///< A bulk copy. Its type is that of its end in global memory, if it has one.
  bool skips_l1 = false;
  bool adds_floats = false;  ///< Of an atomic.
  bool adds_one = false;     ///< Of an atomic too.
  bool is_uniform = false;   ///< The assembler can see that all lanes have one address.
  bool is_operand = false;   ///< A constant at a known address, which an instruction reads by itself.
  float instructions = 1;    ///< The machine's, for each request.
};

/// A load or a store of WMMA. PTX leaves its layout open, so it is taken as requests of eight rows and four lanes each.
struct MatrixSite {
  uint32_t access;  ///< For global memory. The next is for shared memory.
  uint32_t rows, row_bytes, element_bits;
  bool has_stride;
};

struct ClockSite {
  uint32_t block;
  const ptx::Instruction* instruction;
};

struct ProfileSites {
  ProfileSites(const ptx::Module& module, const ptx::Function& kernel);

  std::vector<BlockSite> blocks;
  std::vector<AccessSite> accesses;
  std::vector<MatrixSite> matrices;
  std::vector<ClockSite> clocks;
  ptx::Probes probes;
};

/// In the order of their sites.
std::vector<const ptx::Function*> profiled_functions(const ptx::Module& module, const ptx::Function& kernel);

/// By step.
std::vector<SourceLine> lines_of(const Code& code, const ptx::Module& module);

}  // namespace heddle::profile
