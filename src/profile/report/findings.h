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
};

/// The most wasteful first.
std::vector<Finding> find_waste(const Profile& profile);

}  // namespace heddle::profile
