// Records of the files that something was built from, to tell later whether it is still current.
#pragma once

#include <filesystem>
#include <string>

#include "support/status.h"

namespace heddle::nvcc {

/// A record of the file's size and time. Quick, and right for files that only a package manager changes.
std::string stamp_by_time(const std::string& path);

/// A record of the file's bytes.
std::string stamp_by_content(const std::string& path);

/// A record of whether there is a file, a folder or nothing.
std::string stamp_by_presence(const std::string& path);

/// Keeps the concatenated records beside `product`. If its folder then holds over `max_products`, removes the oldest.
Status record_sources(const std::filesystem::path& product, const std::string& stamps, size_t max_products);

/// Whether `product` and all that it was built from are as recorded. Damaged or missing records mean no.
bool is_current(const std::filesystem::path& product);

}  // namespace heddle::nvcc
