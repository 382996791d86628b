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

  /// Drops a finding whose kind is off, that a comment suppresses, or that shares a line with an earlier one.
  void report(const Finding& finding);

  size_t count() const { return count_; }
  void print_summary() const;

 private:
  Kinds disabled_;
  std::string results_path_;
  std::set<std::tuple<Kind, std::string, uint32_t>> seen_lines_;
  size_t count_ = 0;
  size_t suppressed_ = 0;
};

}  // namespace heddle::check
