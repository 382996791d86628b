// The estimated times of a profile's launches, and what a change would save.
#pragma once

#include <functional>

#include "profile/report/profile.h"

namespace heddle::profile {

/// The launch must have been modelled.
Workload workload_of(const Profile& profile, const Launch& launch);

/// Sets the launch's `estimate`, and shares its time out among its lines.
void estimate_launch(const Profile& profile, Launch& launch);

/// Edits one launch's workload, as a change to the program would.
using Remedy = std::function<void(const Launch&, Workload&)>;

/// Leaves `kept` of what the line asks of these parts. Line 0 stands for the whole launch.
Remedy reduce(SourceLine line, std::vector<Part> parts, double kept);

/// Over all of the kernel's launches.
double microseconds_saved(const Profile& profile, const Kernel& kernel, const Remedy& remedy);

/// How far to trust an estimate for this GPU, as a sentence.
std::string accuracy_note(const Gpu& gpu);

/// The geometric mean of the factor by which the estimate missed, on each of these: see docs/estimates.md.
inline constexpr double kMeanError = 1.15;
inline constexpr std::array<std::string_view, 2> kCheckedGpus = {"H100", "H200"};

}  // namespace heddle::profile
