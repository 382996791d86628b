#include <cstdlib>

#include "runner.h"

namespace heddle::fuzz {

std::vector<std::string> runnable_isas() { return {*cpu::vector_isa_name()}; }

// The engine chooses the shape to specialise on, so `variant.block` has no effect.
Status run_variant(const std::string& ptx, const Variant& variant, cpu::Grid grid) {
  setenv("HEDDLE_CPU_ISA", variant.isa.c_str(), 1);
  setenv("HEDDLE_CPU_SCHEDULER", variant.scheduler.c_str(), 1);
  setenv("HEDDLE_CPU_TIER", variant.tier == "mixed" ? "auto" : variant.tier.c_str(), 1);
  std::shared_ptr<cpu::ModuleCode> module = cpu::load_code(ptx, {}, variant.unoptimised);
  grid.kernel = &cpu::kernel_code(*module, "fuzz", 0);
  return cpu::run_grid(grid);
}

}  // namespace heddle::fuzz
