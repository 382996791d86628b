// Running a program under the profiler, for `heddle profile` and for the stand-ins for NVIDIA's profilers.
#pragma once

#include "nvcc/options.h"
#include "profile/report/profile.h"

namespace heddle::cli {

struct ProfileSettings {
  profile::Gpu gpu;
  uint64_t sampled_blocks = 0;  ///< 0 for all.
  bool follows_gpu_time = false;
};

struct ProfiledRun {
  profile::Profile profile;  ///< Not yet summed up.
  Status ending;
};

/// The one that HEDDLE_PROFILE_GPU names, or else the H100.
Result<profile::Gpu> default_gpu();

/// `arguments` are source files and nvcc's flags, or a command, and then the program's own after `--`.
Result<ProfiledRun> run_profiled(const nvcc::Arguments& arguments, const ProfileSettings& settings);

/// A long run should not end in finding that its report has nowhere to go.
Status check_report_file(const std::string& path);
/// A `path` of `-` is standard output.
Status write_report(const std::string& path, const std::string& text);

}  // namespace heddle::cli
