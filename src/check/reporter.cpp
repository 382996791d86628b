#include "check/reporter.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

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
  return start != std::string::npos && above[start] == '/' && names_kind(above, kind);
}

}  // namespace

Status Reporter::start() {
  if (const char* list = std::getenv(kDisableVariable)) {
    Result<Kinds> kinds = parse_kinds(list);
    if (!kinds.ok()) return Status::error(std::string(kDisableVariable) + ": " + kinds.status().message());
    disabled_ = *kinds;
  }
  const char* folder = std::getenv(kResultsVariable);
  if (!folder || !*folder) return {};
  results_path_ = std::string(folder) + "/XXXXXX";
  int file = mkostemp(results_path_.data(), O_CLOEXEC);
  if (file < 0) return Status::error("cannot write in `" + std::string(folder) + "`: " + std::strerror(errno));
  close(file);
  return {};
}

void Reporter::report(const Finding& finding) {
  if (!is_on(finding.kind)) return;
  const SourcePlace &place = finding.what.place, &other = finding.other_side;
  std::tuple key(finding.kind, place ? std::string(place.file) : finding.what.message, place.line);
  std::tuple other_key(finding.kind, std::string(other.file), other.line);
  if (seen_lines_.contains(key) || seen_lines_.contains(other_key)) return;
  bool is_suppressed_here = is_suppressed_at(place, finding.kind);
  if (is_suppressed_here || is_suppressed_at(other, finding.kind)) {
    // The line without the comment may still be in another race.
    seen_lines_.insert(is_suppressed_here ? key : other_key);
    ++suppressed_;
    return;
  }
  seen_lines_.insert(key);
  if (other) seen_lines_.insert(other_key);
  ++count_;
  std::fputs((to_text(finding) + "\n").c_str(), stderr);
  if (FILE* results = results_path_.empty() ? nullptr : std::fopen(results_path_.c_str(), "ae")) {
    std::fputs((to_sarif_result(finding) + "\n").c_str(), results);
    std::fclose(results);
  }
}

void Reporter::print_summary() const {
  if (count_ == 0) return;
  std::string suppressed = suppressed_ ? ", and " + std::to_string(suppressed_) + " suppressed" : "";
  std::fprintf(stderr, "heddle check: %s%s\n", counted(count_, "finding").c_str(), suppressed.c_str());
}

}  // namespace heddle::check
