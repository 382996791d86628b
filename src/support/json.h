// Writes JSON that is valid whatever bytes its strings hold, and that can stand inside an HTML `<script>`.
#pragma once

#include <concepts>
#include <ranges>
#include <string>
#include <string_view>

namespace heddle {

/// The text with U+FFFD for each byte that is not part of a UTF-8 character.
std::string valid_utf8(std::string_view bytes);

///   JsonWriter json;
///   json.object([&] {
///     json.field("version", 1).field("block", std::array{32, 8, 1});
///     json.key("runs").array([&] { for (const Run& run : runs) json.value(run.name); });
///   });
class JsonWriter {
 public:
  /// Objects and arrays nested no deeper than `indented_levels` have a line for each member.
  explicit JsonWriter(int indented_levels = 0) : indented_levels_(indented_levels) {}

  JsonWriter& object(std::invocable auto&& write_members) { return nest('{', write_members, '}'); }
  JsonWriter& array(std::invocable auto&& write_elements) { return nest('[', write_elements, ']'); }
  JsonWriter& key(std::string_view name);
  JsonWriter& field(std::string_view name, const auto& content) { return key(name).value(content); }

  JsonWriter& value(std::string_view bytes);
  JsonWriter& value(const char* bytes) { return value(std::string_view(bytes)); }
  JsonWriter& value(bool truth) { return raw(truth ? "true" : "false"); }
  JsonWriter& value(std::integral auto number) { return raw(std::to_string(number)); }
  /// NaN and the infinities become `null`.
  JsonWriter& value(double number);
  template <std::ranges::range Range>
    requires(!std::convertible_to<Range, std::string_view>)
  JsonWriter& value(const Range& elements) {
    return array([&] {
      for (const auto& element : elements) value(element);
    });
  }
  /// A value that is JSON already.
  JsonWriter& raw(std::string_view json);

  const std::string& text() const { return text_; }

 private:
  JsonWriter& nest(char opening, auto& write_contents, char closing) {
    open(opening);
    write_contents();
    return close(closing);
  }
  void open(char bracket);
  JsonWriter& close(char bracket);
  void separate();

  std::string text_;
  int indented_levels_;
  int depth_ = 0;
  bool is_first_ = true;
  bool follows_key_ = false;
};

}  // namespace heddle
