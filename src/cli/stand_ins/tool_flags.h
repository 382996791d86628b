// The command line of one of NVIDIA's tools: flags, and then the program with its own arguments.
#pragma once

#include <map>
#include <span>

#include "nvcc/options.h"

namespace heddle::cli {

using nvcc::Arguments;

struct ToolFlag {
  enum Treatment : uint8_t { kRead, kNoEffect, kRefused };

  std::string_view name, short_name;
  std::string_view value;  ///< What it takes. Empty for a switch.
  Treatment treatment;
  std::string_view note;  ///< What it does, or why it is refused.
};

class ToolFlags {
 public:
  /// Prints the help or the version if that is what is asked for, and then `command` is empty. Otherwise a command is
  /// required.
  static Result<ToolFlags> parse(const std::string& tool, std::string_view about, std::span<const ToolFlag> known,
                                 const Arguments& arguments);

  bool has(std::string_view name) const { return values_.contains(name); }
  /// The last that was given.
  std::string value(std::string_view name, const std::string& otherwise = "") const;
  /// All that were given, split at commas.
  Arguments list(std::string_view name) const;
  Result<uint64_t> number(std::string_view name, uint64_t otherwise) const;
  /// Fails unless the value is one of `choices`, the first of which is the default.
  Result<std::string> choice(std::string_view name, const Arguments& choices) const;

  /// `PROGRAM -- arguments`, as `heddle` takes it.
  Arguments command;

 private:
  std::map<std::string_view, Arguments> values_;
};

}  // namespace heddle::cli
