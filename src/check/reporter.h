#pragma once

#include <set>
#include <tuple>

#include "check/finding.h"

namespace heddle::check {

/// Decides which findings the user sees, and shows each at once, so that a crash loses none.
class Reporter {
 public:
  /// Reads the environment.
  Status start();

  bool is_on(Kind kind) const { return !disabled_[size_t(kind)]; }

  /// Drops a finding whose kind is off, or that shares a line with an earlier one. One that a comment suppresses goes
  /// only into the results.
  void report(Finding finding);
  /// A line for the summary.
  void note_unchecked(const std::string& what) { unchecked_.insert(what); }

  size_t errors() const { return errors_; }
  void print_summary() const;

 private:
  void record(const Finding& finding);

  Kinds disabled_;
  bool is_strict_ = false;
  std::string results_path_;
  std::set<std::tuple<Kind, Level, std::string, uint32_t>> seen_lines_;
  std::set<std::string> unchecked_;
  size_t errors_ = 0, warnings_ = 0, suppressed_ = 0;
};

}  // namespace heddle::check
