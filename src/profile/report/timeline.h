// When each stream's work could run on a GPU, and when it ran on this CPU.
#pragma once

#include "profile/estimate/stream_clocks.h"
#include "profile/report/profile.h"

namespace heddle::profile {

struct Span {
  Call call;
  std::string name;
  uint32_t track;
  uint64_t bytes;
  Interval modelled, on_cpu;
  const Launch* launch = nullptr;
};

struct Timeline {
  std::vector<std::string> tracks;  ///< A name for each stream that had work.
  std::vector<Span> spans;
  bool is_cut_short = false;
};

/// Replays the program's calls against CUDA's ordering rules and the GPU's engines.
Timeline lay_out_timeline(const Profile& profile);

}  // namespace heddle::profile
