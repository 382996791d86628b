// Follows unset bytes from the device into the host's memory.
//
// A copy that brings some fills them with `abi::kUnsetWord`. Checked host code compares what it loads with that, so the
// host's writes need no events, and a value that only looks alike is told apart by its address.
#pragma once

#include <map>

#include "check/objects.h"

namespace heddle::check {

class UnsetOnHost {
 public:
  struct Arrival {
    uint64_t end = 0;
    Place copied_at;
    std::shared_ptr<Object> source;
    uint64_t source_offset = 0;
  };

  /// The host has got these bytes of `source` at `address`.
  void receive(uint64_t address, Object& source, uint64_t offset, uint64_t bytes, const Place& copied_at);
  /// By its address, the piece that holds these bytes. Null if there is none.
  const std::pair<const uint64_t, Arrival>* holding(uint64_t address, uint64_t bytes) const;
  /// Needs no turn.
  bool may_have_any() const { return has_any_; }

 private:
  void forget(uint64_t address, uint64_t end);

  std::map<uint64_t, Arrival> arrivals_;
  std::atomic<bool> has_any_ = false;
};

}  // namespace heddle::check
