// The flags that heddle-kernelc and heddle-opt share.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/options.h"
#include "support/status.h"

namespace heddle::compiler {

/// What follows `prefix` in `argument`, if it starts so.
std::optional<std::string_view> flag_value(std::string_view argument, std::string_view prefix);

/// Applies one flag that sets a field of `options`. `heddle-opt --help` describes them.
Status apply_flag(std::string_view argument, Options& options);

}  // namespace heddle::compiler
