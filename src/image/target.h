// What a piece of device code was compiled for, and which piece a device takes.
#pragma once

#include <compare>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "support/status.h"

namespace heddle::image {

/// The values are kept in images.
enum class Features : char {
  Common = 0,     ///< `sm_90`: those that every later GPU has.
  Family = 'f',   ///< `sm_100f`: also those of later GPUs with the same major number.
  Specific = 'a'  ///< `sm_90a`: also those of this capability alone.
};

struct Target {
  int capability = 0;  ///< 86 for `compute_86`.
  Features features = Features::Common;

  // Heddle keeps only PTX. What nvcc would have kept decides which target a GPU takes.
  bool keeps_ptx = true;      ///< `code=compute_NN`
  std::vector<int> machines;  ///< Each `code=sm_NN`.

  /// Nobody named it. It is there so that the CPU, which runs none of the named targets, has code.
  bool is_stand_in = false;

  std::string name() const;  ///< Such as `sm_90a`.
  bool runs_on(int device_capability) const;
  /// Tells targets apart. One with more features comes later.
  std::pair<int, int> order() const;
};

/// Reads `sm_90a`, `compute_80` or `lto_80`. The number need not be that of a known GPU.
std::optional<Target> parse_target(std::string_view name);

/// What the `.target` directive says, or capability 0.
Target target_of_ptx(std::string_view ptx);

/// A device takes the target for which this is greatest.
using Preference = std::tuple<int, int, std::pair<int, int>>;

/// As NVIDIA's loader does: machine code for the GPU, and then the newest PTX. Where that loader would find nothing,
/// any target that runs there. Requires that the target runs on the GPU.
Preference gpu_preference(const Target& target, int device_capability);

/// For a CPU of that capability: the newest target that is no newer, or else the oldest. The CPU has the instructions
/// of every capability that it can take on, whichever it reports, so code for a newer one still runs.
Preference cpu_preference(const Target& target, int device_capability);

/// The capability that the CPU takes on for a program with code for these targets.
int cpu_capability_for(std::span<const Target> targets);

/// What `HEDDLE_CPU_ARCH` says, or 0 if it is not set.
Result<int> chosen_cpu_capability();

}  // namespace heddle::image
