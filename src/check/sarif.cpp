#include "check/sarif.h"

#include <algorithm>
#include <cctype>

#include "support/json.h"

namespace heddle::check {
namespace {

std::string file_uri(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (unsigned char c : path) {
    bool is_plain = (c < 0x80 && std::isalnum(c)) || std::string_view("/-._~").find(char(c)) != std::string_view::npos;
    if (is_plain) {
      uri += char(c);
    } else {
      uri += {'%', "0123456789ABCDEF"[c >> 4], "0123456789ABCDEF"[c & 15]};
    }
  }
  return uri;
}

void write_message(JsonWriter& json, std::string_view key, std::string_view text) {
  // In SARIF, braces stand for arguments and square brackets for links.
  std::string escaped;
  for (char c : text) {
    if (c == '{' || c == '}') escaped += c;
    if (c == '[' || c == ']') escaped += '\\';
    escaped += c;
  }
  json.key(key).object([&] { json.field("text", escaped); });
}

/// SARIF counts characters where a compiler counts bytes.
uint32_t character_column(const SourcePlace& place) {
  std::string before = source_line(place).value_or("").substr(0, place.column - 1);
  return place.column - std::ranges::count_if(before, [](unsigned char c) { return (c & 0xc0) == 0x80; });
}

void write_place(JsonWriter& json, const SourcePlace& place) {
  json.key("physicalLocation").object([&] {
    json.key("artifactLocation").object([&] { json.field("uri", file_uri(place.file)); });
    json.key("region").object([&] {
      json.field("startLine", place.line);
      if (place.column) json.field("startColumn", character_column(place));
    });
  });
}

std::string in_one_line(const Note& note) {
  return note.label.empty() ? note.message : note.message + ": " + note.label;
}

void write_stack(JsonWriter& json, const Note& note) {
  auto write_frame = [&](const SourcePlace& place) {
    json.object([&] { json.key("location").object([&] { write_place(json, place); }); });
  };
  if (note.callers.empty()) return;
  json.object([&] {
    write_message(json, "message", in_one_line(note));
    json.key("frames").array([&] {
      write_frame(note.place);
      std::ranges::for_each(note.callers, write_frame);
    });
  });
}

}  // namespace

std::string to_sarif_result(const Finding& finding, std::string_view program) {
  std::string message = in_one_line(finding.what);
  for (const Note& note : finding.notes) message += "\nnote: " + in_one_line(note);
  if (!finding.help.empty()) message += "\nhelp: " + finding.help;
  JsonWriter json;
  json.object([&] {
    json.field("ruleId", name_of(finding.kind))
        .field("ruleIndex", int(finding.kind))
        .field("level", name_of(finding.level));
    if (finding.is_suppressed)
      json.key("suppressions").array([&] { json.object([&] { json.field("kind", "inSource"); }); });
    write_message(json, "message", message);
    json.key("locations").array([&] {
      json.object([&] { write_place(json, finding.what.place ? finding.what.place : Place{{program, 1}}); });
    });
    json.key("relatedLocations").array([&] {
      int id = 0;
      for (const Note& note : finding.notes) {
        if (!note.place) continue;
        json.object([&] {
          json.field("id", id++);
          write_place(json, note.place);
          write_message(json, "message", in_one_line(note));
        });
      }
    });
    json.key("stacks").array([&] {
      write_stack(json, finding.what);
      for (const Note& note : finding.notes) write_stack(json, note);
    });
  });
  return json.text();
}

// A quote inside a string is escaped, so these texts can only be keys.
std::optional<Level> level_of_result(std::string_view result) {
  auto holds = [&](const std::string& text) { return result.find(text) != std::string_view::npos; };
  if (holds(R"("suppressions":)")) return std::nullopt;
  for (Level level : {Level::Warning, Level::Note})
    if (holds(std::string(R"("level":")") + name_of(level))) return level;
  return Level::Error;
}

std::string sarif_log(const std::vector<std::string>& results, const std::string& heddle_version, bool ran_to_end) {
  constexpr int kIndentedLevels = 4;
  JsonWriter json(kIndentedLevels);
  auto write_driver = [&] {
    json.field("name", "heddle check").field("version", heddle_version);
    json.key("rules").array([&] {
      for (const KindInfo& kind : kKinds) {
        json.object([&] {
          json.field("id", kind.name);
          write_message(json, "shortDescription", kind.summary);
        });
      }
    });
  };
  auto write_run = [&] {
    json.key("tool").object([&] { json.key("driver").object(write_driver); });
    json.key("invocations").array([&] { json.object([&] { json.field("executionSuccessful", ran_to_end); }); });
    json.field("columnKind", "unicodeCodePoints");
    json.key("results").array([&] {
      for (const std::string& result : results) json.raw(result);
    });
  };
  json.object([&] {
    json.field("$schema", "https://json.schemastore.org/sarif-2.1.0.json").field("version", "2.1.0");
    json.key("runs").array([&] { json.object(write_run); });
  });
  return json.text() + "\n";
}

}  // namespace heddle::check
