#include "check/finding.h"

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "support/json.h"

namespace heddle::check {
namespace {

std::string render(std::string_view level, const Note& note) {
  constexpr size_t kMostCallers = 8;
  std::string text = render_remark(level, {note.message, note.place, note.label});
  std::error_code error;
  std::string here = std::filesystem::current_path(error) / "";
  for (const SourcePlace& caller : std::span(note.callers).first(std::min(note.callers.size(), kMostCallers))) {
    std::string file = valid_utf8(caller.file.substr(caller.file.starts_with(here) ? here.size() : 0));
    text += "   = called from " + file + ":" + std::to_string(caller.line) + "\n";
  }
  return text;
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

const char* name_of(Level level) {
  return level == Level::Error ? "error" : level == Level::Warning ? "warning" : "note";
}

std::string to_text(const Finding& finding) {
  Note what = finding.what;
  what.message += std::string(" [") + name_of(finding.kind) + "]";
  std::string text = render(name_of(finding.level), what);
  for (const Note& note : finding.notes) text += render("note", note);
  if (!finding.help.empty()) text += render("help", {finding.help});
  return text;
}

}  // namespace heddle::check
