// Records of the files that something was built from, to tell later whether it is still current.
#pragma once

#include <string>
#include <string_view>

namespace heddle::driver {

/// A record of the file's size and time. Quick, and right for files that only a package manager changes.
std::string stamp_by_time(const std::string& path);

/// A record of the file's bytes.
std::string stamp_by_content(const std::string& path);

/// Whether each of the concatenated records is still true. A damaged or empty text is not.
bool stamps_hold(std::string_view stamps);

}  // namespace heddle::driver
