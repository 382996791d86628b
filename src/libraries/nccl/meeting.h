// Where the ranks of a communicator meet, be they threads or processes: shared memory with a ring of bytes from each
// rank to each.
#pragma once

#include <nccl.h>

#include <atomic>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace heddle::nccl {

/// Collectives and point-to-point calls are matched apart, so each has its own rings.
enum class Traffic { Collective, PointToPoint };

class Meeting {
 public:
  /// Joins, without waiting for the others. Throws a refusal.
  Meeting(std::string name, int ranks, int rank, int device);
  Meeting(const Meeting&) = delete;
  ~Meeting();

  bool have_all_joined();
  /// Whether a rank has given up, or `peer` has ended or destroyed its communicator.
  bool has_lost(int peer) const;
  void give_up();

  /// Each moves what it can without waiting, and says how many bytes that was.
  size_t send(int peer, Traffic traffic, std::span<const char> bytes);
  size_t receive(int peer, Traffic traffic, std::span<char> bytes);

  /// For a split. The ranks' votes of this round, once all have voted.
  using Vote = std::pair<int, int>;
  int vote(Vote vote);
  std::optional<std::vector<Vote>> votes(int round) const;

  const std::string name;
  const int ranks, rank, device;
  /// What went wrong in a stream's turn.
  std::atomic<ncclResult_t> failure = ncclSuccess;

 private:
  struct Seat;
  struct Ring;
  Seat& seat(int of) const;
  Ring& ring(int from, int to, Traffic traffic) const;
  size_t bytes() const;
  void leave();

  int file_ = -1;
  char* memory_ = nullptr;
};

/// Calls `step` until it says that all is done. It is told whether it has long been idle, and so should look for a
/// loss.
enum class Progress { None, Some, Done };
void wait_for(const std::function<Progress(bool is_stalled)>& step);

}  // namespace heddle::nccl
