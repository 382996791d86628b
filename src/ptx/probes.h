// What a tool wants to hear of a module's instructions.
//
// The checker and the profiler each make their probes from the instructions' effects, once in the kernel compiler and
// once in the program, so an event need carry only a number. compiler/lower/instrumenter.h turns probes into events.
#pragma once

#include <unordered_map>
#include <vector>

#include "ptx/effects.h"
#include "ptx/module.h"

namespace heddle::ptx {

/// An operand of an event.
enum class Reading : uint8_t {
  Zero,
  Choice,          ///< What decides a branch.
  Subject,         ///< Of an effect that is no access.
  Address,         ///< In its own space, which a generic address is taken to.
  GenericAddress,  ///<
  Space,           ///< Where the address lies: 0 for global, 1 for shared and 2 for local memory.
  Digest,          ///< Of up to 8 bytes of the value that is written: `abi::digest`.
  Argument,        ///< The first of a call.
  Result,          ///< The first of a call, once it has returned.
  Output,          ///< The predicate that the instruction has set.
  AllLanes,        ///< The mask of a whole warp.
  Operand,         ///< The instruction's, at `Probe::operand`.
  MatrixPart,      ///< The generic address of the lane's part of a matrix: see `MatrixLines`.
};

struct Probe {
  enum class Time : uint8_t {
    Arrival,  ///< For every thread that reaches the instruction. The others are for those that pass its guard.
    Before,
    After,
  };

  uint32_t kind;  ///< `abi::WarpEvent::kind`
  uint32_t site;
  std::vector<Reading> readings;
  Time time = Time::Before;
  uint8_t effect = 0;  ///< Which of the instruction's effects is read.
  int32_t offset = 0;  ///< Into its address and its value.
  /// Leaves out the lanes whose address is not used, or not for all its bytes.
  bool skips_idle_lanes = false;
  uint8_t operand = 0;
};

using Probes = std::unordered_map<const Instruction*, std::vector<Probe>>;

}  // namespace heddle::ptx
