// Messages that show the line of source which they are about.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace heddle {

struct SourcePlace {
  std::string_view file;
  uint32_t line = 0;    ///< From 1. It is 0 for no place.
  uint32_t column = 0;  ///< In bytes, from 1. It is 0 if unknown.

  explicit operator bool() const { return line != 0; }
  bool is_on_line_of(const SourcePlace& other) const { return line == other.line && file == other.file; }
};

struct Remark {
  std::string message;
  SourcePlace place;
  std::string label;  ///< Stands beside a caret under the column.
};

/// The text of a line, without its ending.
std::optional<std::string> source_line(const SourcePlace& place);

///   error: kernel `fill` wrote past the end of an allocation
///     --> fill.cu:5:3
///      |
///    5 |   out[i] = value;
///      |   ^ thread (232,0,0) wrote element 1000
///      |
/// A file under the working directory is named from there. One that cannot be read leaves out the line.
std::string render_remark(std::string_view level, const Remark& remark);

}  // namespace heddle
