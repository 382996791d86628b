#include "profile/estimate/observations.h"

#include <utility>

namespace heddle::profile {

void Observations::take(Observations& other) {
  blocks += std::exchange(other.blocks, 0);
  for (size_t site = 0; site < warps.size(); ++site) {
    warps[site] += std::exchange(other.warps[site], 0);
    slowest_warps[site] += std::exchange(other.slowest_warps[site], 0);
  }
  for (size_t site = 0; site < requests.size(); ++site) {
    for (auto count : {&Requests::count, &Requests::units, &Requests::ideal, &Requests::turns, &Requests::to_peers,
                       &Requests::lines, &Requests::delivered_bytes, &Requests::unbuffered})
      requests[site].*count += std::exchange(other.requests[site].*count, 0);
  }
  squared_instructions += std::exchange(other.squared_instructions, 0);
  most_instructions = std::max(most_instructions, std::exchange(other.most_instructions, 0));
  longest_path = std::max(longest_path, std::exchange(other.longest_path, 0));
  traces.merge(other.traces);
  lines.take(other.lines);
  atomics.take(other.atomics);
}

}  // namespace heddle::profile
