// Checks a grid's blocks in parallel, and yet gives the same report on every run.
//
// Most launches have nothing to report. So a large one is first run as a *trial*, in which each worker checks its own
// blocks as if there were no others, and notes the cells that it touches. The trial stands if no worker found anything
// and no cell that one wrote was touched by another. Otherwise its writes are undone, and the grid is run again one
// block at a time. Every finding thus comes from a run in order.
//
// Most kernels touch a cell that they write only once, or read it just before in the same thread. The notes alone show
// that, at one bit for a cell where a stamp takes 64. So a kernel's trials keep no stamps for global memory until one
// has seen it do more. That one is repeated with them.
//
// Workers share the objects' rows of stamps with no lock. They can mislead each other only about a cell that both
// touch, where either all of them only read or only update, or the trial fails anyway.
//
// Assumes: the order of atomic updates whose results are unused decides no later finding. A trial fails at anything
// else that depends on the order of blocks, or that cannot be undone.
#pragma once

#include <list>

#include "check/objects.h"
#include "check/stream_order.h"

namespace heddle::check {

class Trial {
 public:
  /// Consecutive threads, from `thread`, with consecutive cells.
  struct Run {
    uint64_t block = 0, first = 0, cells = 0;
    uint32_t thread = 0, threads = 0;

    bool operator==(const Run&) const = default;
  };

  /// The cells of one object that one worker has touched.
  struct Touches {
    Footprint read, written, updated;
    Run sole_read;  ///< The latest read, unless other threads have read any of its cells too.
  };

  explicit Trial(bool keeps_stamps) : keeps_stamps(keeps_stamps) {}

  /// One worker's part.
  struct Share {
    explicit Share(const std::shared_ptr<Work>& work) : submission(work) {}

    std::unordered_map<Object*, Touches> touches;
    Submission submission;  ///< Its part of the grid's own.
    Stamp clock = 0;
  };

  /// Safe to call from many threads, as the next five are.
  Share& join(const std::shared_ptr<Work>& work);
  /// The object's cells keep their size from now on. `prepare` is called before any worker has touched it.
  Touches& admit(Share& share, Object& object, uint64_t access_bytes, const std::function<void()>& prepare);
  /// Comes before the first write to each chunk of a worker's footprint.
  void save(Object& object, uint64_t first_cell, uint64_t cells);
  /// Leaves the kernel.
  [[noreturn]] void fail();
  /// The same, at an access that needs smaller cells. Another trial may then succeed.
  [[noreturn]] void fail_to_fit(Object& object, uint64_t offset, uint64_t bytes);

  /// The same, at an access that only stamps can judge.
  [[noreturn]] void fail_for_stamps();

  const bool keeps_stamps;
  bool wants_stamps() const { return wants_stamps_; }
  bool has_failed() const { return has_failed_.load(std::memory_order_relaxed); }
  bool is_worth_repeating() const { return misfit_ || wants_stamps_; }

  /// Once the workers have left: keeps the trial's results and gives true, or undoes them. Moves `clock` past theirs.
  bool conclude(bool has_run_to_end, Submission& submission, Stamp& clock);

 private:
  enum class Saving : uint8_t { NotYet, UnderWay, Done };

  bool have_workers_met(Object& object);
  void for_each_written(const std::function<void(Object&, uint64_t offset, uint64_t bytes)>& visit, bool only_unset);

  std::mutex mutex_;
  std::list<Share> shares_;
  std::unordered_map<Object*, std::vector<std::atomic<Saving>>> savings_;  ///< For each chunk.
  std::atomic<bool> has_failed_ = false, wants_stamps_ = false;
  Object* misfit_ = nullptr;
  uint64_t misfit_bits_ = 0;
};

}  // namespace heddle::check
