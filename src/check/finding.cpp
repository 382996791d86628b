#include "check/finding.h"

#include <algorithm>
#include <cctype>
#include <charconv>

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

std::string in_one_line(const Remark& remark) {
  return remark.label.empty() ? remark.message : remark.message + ": " + remark.label;
}

}  // namespace

Result<Kinds> parse_kinds(std::string_view list) {
  Kinds kinds;
  while (!list.empty()) {
    std::string_view name = list.substr(0, list.find(','));
    list.remove_prefix(std::min(name.size() + 1, list.size()));
    const KindInfo* kind = std::ranges::find(kKinds, name, &KindInfo::name);
    if (kind != std::end(kKinds)) {
      kinds.set(kind - kKinds);
    } else if (!name.empty()) {
      std::string names;
      for (const KindInfo& each : kKinds) names += (names.empty() ? "" : ", ") + std::string(each.name);
      return Status::error("`" + std::string(name) + "` is no kind of finding; the kinds are " + names);
    }
  }
  return kinds;
}

std::string to_text(const Finding& finding) {
  Remark what = finding.what;
  what.message += std::string(" [") + name_of(finding.kind) + "]";
  std::string text = render_remark("error", what);
  for (const Remark& note : finding.notes) text += render_remark("note", note);
  if (!finding.help.empty()) text += render_remark("help", {finding.help});
  return text;
}

std::string to_sarif_result(const Finding& finding) {
  std::string message = in_one_line(finding.what);
  for (const Remark& note : finding.notes) message += "\nnote: " + in_one_line(note);
  if (!finding.help.empty()) message += "\nhelp: " + finding.help;
  JsonWriter json;
  json.object([&] {
    json.field("ruleId", name_of(finding.kind)).field("ruleIndex", int(finding.kind)).field("level", "error");
    write_message(json, "message", message);
    json.key("locations").array([&] {
      if (finding.what.place) json.object([&] { write_place(json, finding.what.place); });
    });
    json.key("relatedLocations").array([&] {
      int id = 0;
      for (const Remark& note : finding.notes) {
        if (!note.place) continue;
        json.object([&] {
          json.field("id", id++);
          write_place(json, note.place);
          write_message(json, "message", in_one_line(note));
        });
      }
    });
  });
  return json.text();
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

std::string counted(uint64_t count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::string hexadecimal(uint64_t value) {
  char digits[16];
  return "0x" + std::string(digits, std::to_chars(digits, std::end(digits), value, 16).ptr);
}

}  // namespace heddle::check
