// The command lines of NVIDIA's tools, which all have one shape.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "nvcc/options.h"

namespace heddle::toolkit {

using nvcc::Arguments;

class CommandLine {
 public:
  /// `flags` are words such as `verbose|v`, or with a value `output-file|o=`. Either name takes one dash or two.
  static Result<CommandLine> parse(const Arguments& arguments, std::string_view flags);

  /// These take a flag's first name.
  bool has(const std::string& flag) const { return values_.contains(flag); }
  Arguments values(const std::string& flag) const { return has(flag) ? values_.at(flag) : Arguments(); }
  std::string value(const std::string& flag, const std::string& otherwise = {}) const {
    return has(flag) ? values_.at(flag).back() : otherwise;
  }

  Arguments inputs;

 private:
  std::map<std::string, Arguments> values_;
};

}  // namespace heddle::toolkit
