// C++ symbols as users wrote them.
#pragma once

#include <string>

namespace heddle {

/// `_Z4fillIfEvPT_` gives `fill<float>`: no result type and no parameters. Any other symbol is returned as it is.
std::string short_function_name(const std::string& symbol);

}  // namespace heddle
