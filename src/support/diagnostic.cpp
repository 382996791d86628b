#include "support/diagnostic.h"

#include <algorithm>

#include "support/files.h"
#include "support/json.h"

namespace heddle {
namespace {

namespace fs = std::filesystem;

std::string shown_path(std::string_view file) {
  std::error_code error;
  fs::path relative = fs::path(file).lexically_relative(fs::current_path(error));
  return relative.empty() || *relative.begin() == ".." ? std::string(file) : relative.string();
}

/// Source text must not drive the terminal.
std::string printable(std::string_view bytes) {
  std::string text = valid_utf8(bytes);
  std::ranges::replace_if(text, [](unsigned char c) { return (c < ' ' && c != '\t') || c == 0x7f; }, ' ');
  return text;
}

/// Blanks as wide as `text`.
std::string blanks_under(std::string_view text) {
  std::string blanks;
  for (unsigned char c : text)
    if ((c & 0xc0) != 0x80) blanks += c == '\t' ? '\t' : ' ';
  return blanks;
}

}  // namespace

std::optional<std::string> source_line(const SourcePlace& place) {
  Result<std::string> content = place ? read_file(place.file) : Status::error({});
  if (!content.ok()) return std::nullopt;
  std::string_view rest = *content;
  for (uint32_t line = 1; line < place.line; ++line) {
    size_t end = rest.find('\n');
    if (end == std::string_view::npos) return std::nullopt;
    rest.remove_prefix(end + 1);
  }
  return std::string(rest.substr(0, rest.find_first_of("\r\n")));
}

std::string render_remark(std::string_view level, const Remark& remark) {
  std::string text = std::string(level) + ": ";
  for (char c : remark.message) text += c == '\n' ? '\n' + std::string(level.size() + 2, ' ') : std::string(1, c);
  text += '\n';
  const SourcePlace& place = remark.place;
  std::string number = std::to_string(place.line);
  if (number.size() < 2) number.insert(0, " ");
  std::string margin(number.size(), ' ');
  if (place) {
    text += margin + "--> " + printable(shown_path(place.file)) + ":" + std::to_string(place.line) +
            (place.column ? ":" + std::to_string(place.column) : "") + "\n";
  }
  std::optional<std::string> line = source_line(place);
  if (!line) return remark.label.empty() ? text : text + margin + " = " + remark.label + "\n";
  text += margin + " |\n" + number + " | " + printable(*line) + "\n";
  if (!remark.label.empty()) {
    size_t before = place.column ? place.column - 1 : line->find_first_not_of(" \t");
    text += margin + " | " + blanks_under(printable(line->substr(0, before))) + "^ " + remark.label + "\n";
  }
  return text + margin + " |\n";
}

}  // namespace heddle
