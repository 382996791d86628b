#pragma once

namespace heddle::nvml {

/// Whether NVIDIA's driver has a GPU, and `HEDDLE_DEVICE` does not choose the CPU.
bool is_nvidias();

}  // namespace heddle::nvml
