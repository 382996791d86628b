// Memory and events that processes share. Each is a file in memory, which another process of the same user opens
// through /proc for as long as its owner keeps it.
#pragma once

#include <atomic>
#include <memory>

#include "backend/backend.h"

namespace heddle::cpu {

/// Where the exporter has the file, and what of it is meant.
struct SharedPlace {
  uint64_t offset = 0, bytes = 0;
  uint64_t file_bytes = 0;
  int file = -1;
};

backend::SharingHandle make_handle(const SharedPlace& place);
/// Gives the place in this process, whose `file` the caller must close.
Result<SharedPlace> open_handle(const backend::SharingHandle& handle);

/// Counts an event's records, in all processes.
class SharedEvent : public std::enable_shared_from_this<SharedEvent> {
 public:
  static Result<std::shared_ptr<SharedEvent>> create();
  static Result<std::shared_ptr<SharedEvent>> open(const backend::SharingHandle& handle);
  SharedEvent(const SharedEvent&) = delete;
  ~SharedEvent();

  backend::SharingHandle handle() const;
  bool is_complete() const { return counts_->completed >= counts_->recorded; }
  void synchronize() const { await(counts_->recorded); }
  /// Counts a record, and gives the command that completes it.
  backend::HostCall record();
  /// The command that waits for the records so far.
  backend::HostCall wait();

 private:
  struct Counts {
    std::atomic<uint64_t> recorded, completed;
  };

  SharedEvent(int file, Counts* counts) : file_(file), counts_(counts) {}
  static Result<std::shared_ptr<SharedEvent>> map(int file);
  void await(uint64_t count) const;

  int file_;
  Counts* counts_;
};

}  // namespace heddle::cpu
