// Instruments a kernel for the profiler. This is done on the PTX, since thread IR has lost what a GPU's instructions
// are: vector accesses are cut up, and cleaning merges and removes loads.
#pragma once

#include "compiler/lower/site.h"
#include "profile/model/sites.h"

namespace heddle::compiler::lower {

/// Does nothing unless `Options::profile` is set.
class ProfileEvents {
 public:
  explicit ProfileEvents(const Program& program);

  /// For every thread that reaches the instruction.
  void report_block(LoweringSite& site) const;
  /// For the threads that pass its guard.
  void report_accesses(LoweringSite& site) const;

 private:
  std::span<const profile::Probe> probes_at(const LoweringSite& site) const;

  std::optional<profile::Sites> sites_;
};

}  // namespace heddle::compiler::lower
