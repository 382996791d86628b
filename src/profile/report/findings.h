// What is worth fixing, and how.
#pragma once

#include "profile/report/profile.h"

namespace heddle::profile {

struct Finding {
  std::string_view kind;  ///< Listed in docs/profiling.md.
  uint32_t kernel;
  SourceLine line;  ///< Line 0 if it is about the launch.
  std::string what, help;
  double waste;  ///< In `Demand`'s seconds.
  double gain;   ///< The estimated microseconds that the remedy would save, over all of the kernel's launches.
};

/// The greatest gain first.
std::vector<Finding> find_waste(const Profile& profile);

/// The part of that which follows from the kernel's bound. It adds to the findings about single requests.
void find_bottlenecks(const Profile& profile, uint32_t kernel, std::vector<Finding>& findings);

}  // namespace heddle::profile
