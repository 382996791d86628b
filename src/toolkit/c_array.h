#pragma once

#include <string>
#include <string_view>

namespace heddle::toolkit {

/// The elements of a C array that holds the bytes, in lines. Zeros fill up the last.
std::string c_elements(std::string_view bytes, size_t element_bytes);

/// Gives declarations C linkage, in C and in C++.
std::string with_c_linkage(const std::string& declarations);

}  // namespace heddle::toolkit
