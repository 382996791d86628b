// What all parts of the checker share. Apart from `quarantine`, it belongs to the thread that has the turn.
#pragma once

#include "check/objects.h"
#include "check/reporter.h"
#include "check/sites.h"
#include "check/stream_order.h"
#include "check/turn.h"
#include "check/unset_on_host.h"

namespace heddle::check {

struct Checker {
  /// Made on first use, and never destroyed.
  static Checker& get();

  /// For what leaves nothing to check.
  [[noreturn]] static void give_up(const std::string& reason);

  Turn turn;
  Reporter reporter;
  ObjectTable objects;
  Quarantine quarantine;
  CheckedModules sites;
  StreamOrder streams{turn, reporter};
  Stamp clock = 0;
  unsigned running_grids = 0;
  UnsetOnHost unset_on_host;
  /// A kernel has stopped at a fault that has a finding, so that the errors which follow need none.
  bool has_explained_fault = false;
};

}  // namespace heddle::check
