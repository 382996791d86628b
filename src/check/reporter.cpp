#include "check/reporter.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "check/call_stacks.h"
#include "check/sarif.h"
#include "os/process.h"

namespace heddle::check {
namespace {

constexpr std::string_view kSuppression = "heddle-check: ignore";

bool names_kind(const std::string& line, Kind kind) {
  size_t start = line.find(kSuppression);
  if (start == std::string::npos) return false;
  // The list ends at the first word that is no kind, and a reason may follow.
  for (std::string_view rest = std::string_view(line).substr(start + kSuppression.size());;) {
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t,"), rest.size()));
    std::string_view word = rest.substr(0, rest.find_first_not_of("abcdefghijklmnopqrstuvwxyz-"));
    if (word == name_of(kind)) return true;
    if (word.empty() || !parse_kinds(word).ok()) return false;
    rest.remove_prefix(word.size());
  }
}

/// The comment is on the line, or alone on the line above.
bool is_suppressed_at(const SourcePlace& place, Kind kind) {
  if (!place) return false;
  if (names_kind(source_line(place).value_or(""), kind)) return true;
  std::string above = source_line({place.file, place.line - 1}).value_or("");
  size_t start = above.find_first_not_of(" \t");
  return start != std::string::npos && (above[start] == '/' || above[start] == '#') && names_kind(above, kind);
}

void find_lines(Note& note) {
  note.callers = lines_of(note.place);
  note.place = {note.callers.empty() ? SourcePlace() : note.callers.front()};
  if (note.place) note.callers.erase(note.callers.begin());
}

bool is_suppressed(const Note& note, Kind kind) {
  return is_suppressed_at(note.place, kind) ||
         std::ranges::any_of(note.callers, [&](const SourcePlace& caller) { return is_suppressed_at(caller, kind); });
}

}  // namespace

Status Reporter::start() {
  if (const char* list = std::getenv(kDisableVariable)) {
    Result<Kinds> kinds = parse_kinds(list);
    if (!kinds.ok()) return Status::error(std::string(kDisableVariable) + ": " + kinds.status().message());
    disabled_ = *kinds;
  }
  const char* strictness = std::getenv(kStrictVariable);
  is_strict_ = strictness && *strictness && std::string_view(strictness) != "0";
  const char* folder = std::getenv(kResultsVariable);
  if (!folder || !*folder) return {};
  results_path_ = std::string(folder) + "/XXXXXX";
  int file = mkostemp(results_path_.data(), O_CLOEXEC);
  if (file < 0) return Status::error("cannot write in `" + std::string(folder) + "`: " + std::strerror(errno));
  close(file);
  return {};
}

void Reporter::report(Finding finding) {
  if (!is_on(finding.kind)) return;
  if (is_strict_ && finding.level == Level::Warning) finding.level = Level::Error;
  Note other{.place = finding.other_side};
  find_lines(finding.what);
  find_lines(other);
  const Place& place = finding.what.place;
  std::tuple key(finding.kind, finding.level, place ? std::string(place.file) : finding.what.message, place.line);
  std::tuple other_key(finding.kind, finding.level, std::string(other.place.file), other.place.line);
  if (seen_lines_.contains(key) || seen_lines_.contains(other_key)) return;
  for (Note& note : finding.notes) find_lines(note);

  bool is_suppressed_here = is_suppressed(finding.what, finding.kind);
  finding.is_suppressed = is_suppressed_here || is_suppressed(other, finding.kind);
  // A line without the comment may still be in another race.
  if (!finding.is_suppressed || is_suppressed_here) seen_lines_.insert(key);
  if (other.place && !is_suppressed_here) seen_lines_.insert(other_key);
  if (finding.level != Level::Note)
    ++(finding.is_suppressed ? suppressed_ : finding.level == Level::Error ? errors_ : warnings_);
  if (!finding.is_suppressed) std::fputs((to_text(finding) + "\n").c_str(), stderr);
  record(finding);
}

void Reporter::record(const Finding& finding) {
  if (results_path_.empty()) return;
  FILE* results = std::fopen(results_path_.c_str(), "ae");
  std::string line = to_sarif_result(finding, os::own_program().string()) + "\n";
  bool is_written = results && std::fputs(line.c_str(), results) >= 0;
  if (results) is_written &= std::fclose(results) == 0;
  if (is_written) return;
  std::fprintf(stderr, "heddle check: error: cannot record that in `%s`: %s\n", results_path_.c_str(),
               std::strerror(errno));
  std::rename(results_path_.c_str(), (results_path_ + kIncompleteSuffix).c_str());
  results_path_.clear();
}

void Reporter::print_summary() const {
  for (const std::string& what : unchecked_) std::fprintf(stderr, "heddle check: note: %s\n", what.c_str());
  if (errors_ + warnings_ == 0) return;
  std::string text = errors_ ? counted(errors_, "finding") : "";
  if (warnings_) text += (errors_ ? " and " : "") + counted(warnings_, "warning");
  if (suppressed_) text += ", and " + std::to_string(suppressed_) + " suppressed";
  std::fprintf(stderr, "heddle check: %s%s\n", text.c_str(), warnings_ ? "; `--strict` makes warnings errors" : "");
}

}  // namespace heddle::check
