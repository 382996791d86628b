#include "support/json.h"

#include <charconv>
#include <cmath>
#include <cstdio>

namespace heddle {
namespace {

/// The length of the character that starts `bytes`, or 0 if it is cut short, overlong, a surrogate or past U+10FFFF.
size_t character_length(std::string_view bytes) {
  auto byte = [&](size_t index) -> unsigned { return index < bytes.size() ? bytes[index] & 0xff : 0; };
  unsigned first = byte(0);
  if (first < 0x80) return 1;
  if (first < 0xc2 || first > 0xf4) return 0;
  unsigned lowest = first == 0xe0 ? 0xa0 : first == 0xf0 ? 0x90 : 0x80;
  unsigned highest = first == 0xed ? 0x9f : first == 0xf4 ? 0x8f : 0xbf;
  if (byte(1) < lowest || byte(1) > highest) return 0;
  size_t length = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
  for (size_t index = 2; index < length; ++index)
    if ((byte(index) & 0xc0) != 0x80) return 0;
  return length;
}

}  // namespace

std::string valid_utf8(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size());
  while (!bytes.empty()) {
    size_t length = character_length(bytes);
    text += length ? bytes.substr(0, length) : "\xef\xbf\xbd";
    bytes.remove_prefix(length ? length : 1);
  }
  return text;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  text_ += indented_levels_ ? ": " : ":";
  follows_key_ = true;
  return *this;
}

JsonWriter& JsonWriter::value(std::string_view bytes) {
  raw("\"");
  for (char c : valid_utf8(bytes)) {
    if (c == '"' || c == '\\' || c == '\n') {
      text_ += {'\\', c == '\n' ? 'n' : c};
    } else if (static_cast<unsigned char>(c) < 0x20 || c == '<' || c == 0x7f) {
      char escape[8];
      std::snprintf(escape, sizeof escape, "\\u%04x", static_cast<unsigned char>(c));
      text_ += escape;
    } else {
      text_ += c;
    }
  }
  text_ += '"';
  return *this;
}

JsonWriter& JsonWriter::value(double number) {
  if (!std::isfinite(number)) return raw("null");
  char digits[32];
  return raw({digits, std::to_chars(digits, digits + sizeof digits, number).ptr});
}

JsonWriter& JsonWriter::raw(std::string_view json) {
  if (!follows_key_ && depth_ > 0) separate();
  follows_key_ = is_first_ = false;
  text_ += json;
  return *this;
}

void JsonWriter::open(char bracket) {
  raw({&bracket, 1});
  ++depth_;
  is_first_ = true;
}

JsonWriter& JsonWriter::close(char bracket) {
  if (!is_first_ && depth_ <= indented_levels_) text_.append("\n").append(2 * size_t(depth_ - 1), ' ');
  text_ += bracket;
  is_first_ = false;
  if (--depth_ == 0 && indented_levels_) text_ += '\n';
  return *this;
}

void JsonWriter::separate() {
  if (!is_first_) text_ += ',';
  if (depth_ <= indented_levels_)
    text_.append("\n").append(2 * size_t(depth_), ' ');
  else if (indented_levels_ && !is_first_)
    text_ += ' ';
}

}  // namespace heddle
