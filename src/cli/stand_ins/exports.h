// The files that the stand-ins write where NVIDIA's profilers write a report in a format of their own.
#pragma once

#include "cli/profiled_run.h"

namespace heddle::cli {

class Exports {
 public:
  /// `name` may have the extension of NVIDIA's report. If it is empty, nothing is written.
  static Result<Exports> plan(const std::string& name, bool may_overwrite);

  /// Says on standard error what it has written.
  Status write(const profile::Profile& profile) const;

  /// Where the tables of times are that `nsys stats` prints.
  static std::string tables_of(const std::string& name);

 private:
  std::string stem_;
};

}  // namespace heddle::cli
