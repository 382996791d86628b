// The program that `heddle run`, `heddle check` or `heddle profile` is given: built unless the cache has it, then run.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "nvcc/options.h"
#include "os/filter.h"
#include "support/files.h"

namespace heddle::cli {

using nvcc::Arguments;

/// Removes each `NAME VALUE` and `NAME=VALUE` that comes before `--`, and gives the values in order.
Result<Arguments> take_option(Arguments& arguments, const std::string& name);

class Program {
 public:
  /// `arguments` are `[nvcc flags] FILE... [-- arguments]`. `command` names the subcommand in messages.
  static Result<Program> build(const std::string& command, const Arguments& arguments,
                               const Arguments& more_flags = {});

  /// Nothing unless `arguments` are `EXECUTABLE [-- arguments]`, by its path or on PATH.
  static std::optional<Program> prebuilt(const Arguments& arguments);

  /// Runs it to its end, as `nvcc::run_process` does. Ctrl-C ends the program but not the caller, which can report.
  Status run() const;
  /// Replaces this process with it, unless there is a temporary folder to remove afterwards.
  Status become() const;

  const std::string& name() const { return command_[0]; }
  const nvcc::Options& options() const { return options_; }

 private:
  nvcc::Options options_;
  std::filesystem::path path_;
  Arguments command_;
  std::optional<TemporaryDirectory> folder_;
  std::optional<MemoryFile> copy_;
};

}  // namespace heddle::cli
