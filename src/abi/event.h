// What an instrumented kernel tells the checker and the profiler, which share this one interface.
#pragma once

#include <cstdint>

namespace heddle::abi {

inline constexpr unsigned kEventOperands = 3;

/// Something that the active lanes of a warp do together. An instrumenting pass puts `Primitive::Event` there, and
/// chooses what the kinds, sites and operands mean.
struct WarpEvent {
  uint64_t operands[kEventOperands][32];  ///< By lane. Only active lanes, and operands that the call has, are set.
  uint32_t kind;
  uint32_t site;  ///< Stands for a place in the source.
  uint32_t mask;
  uint32_t warp;  ///< Within its block.
  uint32_t block[3];
};

}  // namespace heddle::abi
