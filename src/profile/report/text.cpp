#include "profile/report/text.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "support/files.h"
#include "support/json.h"

namespace heddle::profile {

std::string decimal(double number) {
  auto tenths = uint64_t(std::llround(number * 10));
  return grouped(tenths / 10) + (tenths % 10 ? "." + std::to_string(tenths % 10) : "");
}

std::string percent(double fraction) { return std::to_string(std::lround(fraction * 100)) + "%"; }

std::string duration(double microseconds) {
  if (microseconds < 1) return plain_number(microseconds) + " us";
  return microseconds < 1e3   ? decimal(microseconds) + " us"
         : microseconds < 1e6 ? plain_number(microseconds / 1e3) + " ms"
                              : plain_number(microseconds / 1e6) + " s";
}

std::string byte_size(double bytes) {
  for (const char* unit : {" B", " kB", " MB", " GB"})
    if (std::exchange(bytes, bytes / 1000) < 1000) return decimal(bytes * 1000) + unit;
  return decimal(bytes) + " TB";
}

std::string plain_number(double number) {
  char text[320];
  std::snprintf(text, sizeof text, number == std::round(number) ? "%.0f" : "%.2f", number);
  return text;
}

std::string grouped(uint64_t number) {
  std::string digits = std::to_string(number);
  for (size_t at = digits.size(); at > 3;) digits.insert(at -= 3, ",");
  return digits;
}

std::string counted(uint64_t number, const std::string& noun) {
  return grouped(number) + " " + noun + (number == 1 ? "" : noun.ends_with("ch") ? "es" : "s");
}

std::string shape_text(const RecordedExtent& shape) {
  std::string text = std::to_string(shape[0]);
  if (shape[1] > 1 || shape[2] > 1) text += "x" + std::to_string(shape[1]);
  return shape[2] > 1 ? text + "x" + std::to_string(shape[2]) : text;
}

std::string printable(std::string_view text, size_t most_bytes) {
  std::string result = valid_utf8(text.substr(0, most_bytes));
  std::ranges::replace_if(result, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return text.size() > most_bytes ? result + "..." : result;
}

std::vector<std::string> read_source(const std::string& path) {
  constexpr uintmax_t kLargestSource = 64 << 20;
  std::error_code error;
  if (std::filesystem::file_size(path, error) > kLargestSource) return {};
  Result<std::string> bytes = read_file(path);
  if (!bytes.ok()) return {};
  std::string_view rest = *bytes;
  if (rest.starts_with("\xef\xbb\xbf")) rest.remove_prefix(3);
  std::vector<std::string> lines;
  while (!rest.empty()) {
    size_t end = std::min(rest.find_first_of("\r\n"), rest.size());
    lines.emplace_back(rest.substr(0, end));
    rest.remove_prefix(std::min(rest.size(), end + (rest.substr(end, 2) == "\r\n" ? 2 : 1)));
  }
  return lines;
}

}  // namespace heddle::profile
