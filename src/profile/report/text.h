// Numbers and names as the reports write them.
#pragma once

#include <string>
#include <vector>

#include "profile/recording.h"

namespace heddle::profile {

/// 0 if `whole` is.
inline double ratio(uint64_t part, uint64_t whole) { return whole ? double(part) / double(whole) : 0; }

/// To one decimal place, and with none if that is 0.
std::string decimal(double number);
std::string percent(double fraction);
/// `12.3 us`, `4.5 ms`
std::string duration(double microseconds);
/// `512 B`, `33.6 MB`
std::string byte_size(double bytes);
/// For programs to read: `1234` or `1234.57`.
std::string plain_number(double number);
/// `1,234,567`
std::string grouped(uint64_t number);
/// `1 block`, `2 blocks`, `2 launches`
std::string counted(uint64_t number, const std::string& noun);
/// `256` or `16x16`
std::string shape_text(const RecordedExtent& shape);
/// With a blank for each control character, and cut to about `most_bytes`.
std::string printable(std::string_view text, size_t most_bytes);

/// A text file's lines, or none if it cannot be read or is too large to be source.
std::vector<std::string> read_source(const std::string& path);

}  // namespace heddle::profile
