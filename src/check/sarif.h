// Findings in SARIF 2.1.0.
#pragma once

#include "check/finding.h"

namespace heddle::check {

/// One line of JSON. A finding with no line is put in `program`, since GitHub refuses a result with no location.
std::string to_sarif_result(const Finding& finding, std::string_view program);
/// Of such a line. A suppressed finding has none.
std::optional<Level> level_of_result(std::string_view result);

std::string sarif_log(const std::vector<std::string>& results, const std::string& heddle_version, bool ran_to_end);

}  // namespace heddle::check
