// Turns a tool's probes (ptx/probes.h) into events, for the checker and the profiler alike. This is done as the PTX is
// lowered, since thread IR has lost what a GPU's instructions are: vector accesses are cut up, and cleaning merges and
// removes loads.
#pragma once

#include "compiler/lower/site.h"
#include "ptx/probes.h"

namespace heddle::compiler::lower {

/// Of one instruction. Its three steps are taken in order, around the instruction's own lowering.
class Instrumenter {
 public:
  Instrumenter(LoweringSite& site, const ptx::Probes& probes);

  void on_arrival() { send_all(ptx::Probe::Time::Arrival); }
  void before();
  void after();

 private:
  void send_all(ptx::Probe::Time time);
  void send(const ptx::Probe& probe, const std::vector<Val>& values);
  std::vector<Val> read_all(const ptx::Probe& probe);
  Val read(const ptx::Probe& probe, ptx::Reading reading);
  Val read_address(const ptx::Probe& probe, ptx::Reading reading);
  Val matrix_part(const ptx::Probe& probe);
  Val digest(const ptx::Probe& probe);
  Val first_of_list(const Operand& list);
  std::optional<Val> takes_part(const ptx::Effect& effect);

  LoweringSite& site_;
  Emitter& emitter_;
  std::span<const ptx::Probe> probes_;
  /// The operands of the events that follow the instruction, which may overwrite its own address.
  std::vector<std::pair<const ptx::Probe*, std::vector<Val>>> pending_;
};

}  // namespace heddle::compiler::lower
