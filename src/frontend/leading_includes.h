#pragma once

#include <string>
#include <vector>

namespace heddle::frontend {

/// `#include <...>` lines with nothing but comments before or between them. They mean the same in any file.
struct LeadingIncludes {
  std::string text;    ///< A line for each header.
  unsigned bytes = 0;  ///< How much of the source that stands for.
};

/// Those of `source`, up to the last of a header that is `wanted`. A wanted folder, such as `ATen/`, counts only
/// where there is none, since files that agree as far as a named header can share its copy.
LeadingIncludes leading_includes(const std::string& source, const std::vector<std::string>& wanted);

}  // namespace heddle::frontend
