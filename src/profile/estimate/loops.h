// A function's loops, and which of them NVIDIA's compilers would unroll.
#pragma once

#include <set>

#include "profile/model/code.h"

namespace heddle::profile {

struct Loop {
  std::vector<uint32_t> blocks;  ///< In `Loops::order`, so the header is first. Those of inner loops too.
  int parent = -1;
  /// Trips that become one. Over 1 only for an innermost loop whose count is known as it starts.
  uint32_t unrolling = 1;
  bool is_straight = false;     ///< Every trip runs all of its blocks.
  std::set<uint32_t> overhead;  ///< The steps that an unrolled loop has once: the test, and constant increments.
};

struct Loops {
  /// `rolled` has the PTX lines of the instructions that follow `.pragma "nounroll"`.
  Loops(const Code& code, const std::set<uint32_t>& rolled);

  std::vector<uint32_t> order;  ///< The reachable blocks. Only the back edge of a loop points backward.
  std::vector<Loop> loops;      ///< Outer ones first.
  std::vector<int> loop_of;     ///< By block: the innermost, or -1.
};

/// What `Loops` takes as `rolled`.
std::set<uint32_t> find_rolled_loops(std::string_view ptx);

}  // namespace heddle::profile
