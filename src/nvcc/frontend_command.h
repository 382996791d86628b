// How the front end is run.
//
//   heddle-frontend -D__NVCC__ --action=ACTION --nvcc=FLAG... -c INPUT... -o OUTPUT
//
// It has the shape of a C compiler's command for the sake of sccache, which runs the steps that `--dryrun` lists. That
// takes a step with this macro for a compilation, and keys its cache by what the same command prints with `-E`.
#pragma once

#include <filesystem>
#include <string>

#include "nvcc/options.h"

namespace heddle::nvcc {

struct FrontendCommand {
  std::string action;
  Arguments inputs;
  std::string output;
  Arguments flags;  ///< nvcc's.
  bool wants_cache_key = false;

  Arguments words(const std::filesystem::path& home) const;
  /// Passes over the flags that a cache adds for a C compiler.
  static FrontendCommand parse(const Arguments& arguments);
};

}  // namespace heddle::nvcc
