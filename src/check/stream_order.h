// Finds work that touches the same bytes as other work, when no stream, event or wait orders the two.
//
// The order is worked out as the program submits, with a vector clock for each stream. Commands are then run in that
// same order, one at a time, and each is compared with the earlier ones when it has ended and its bytes are known.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <set>
#include <thread>
#include <unordered_map>

#include "backend/graph.h"
#include "check/footprint.h"
#include "check/objects.h"
#include "check/reporter.h"
#include "check/turn.h"

namespace heddle::check {

/// By stream, the tick of its latest work that is known to come before.
using Clock = std::map<uint32_t, uint64_t>;

/// What streams hold, or a stretch of the host's own accesses.
struct Work {
  enum class Type : uint8_t { Kernel, Copy, Fill, Callback, Library, Free, Host };

  std::string noun() const;

  Type type{};
  std::string kernel_symbol;
  Place place;
  uint32_t stream = 0;
  uint64_t tick = 0;
  uint64_t known_at = 0;  ///< When the host learnt that it had ended.
  Clock clock;
  bool may_overlap = true;  ///< Otherwise only the host can race with it.
  bool may_wait = false;    ///< For work that is submitted later.
  bool is_branch = false;   ///< A node of a graph that has several.
  bool has_fences = false;
  bool is_announced = false;   ///< A stream writes a value after it, which the host or a kernel may be polling.
  uint64_t released_at = 0;    ///< When a wait before it ended, if the host may have ended that.
  bool was_signalled = false;  ///< The host has used a flag that it may have raised.
  bool has_started = false, has_ended = false, is_overtaken = false;
};

void merge(Clock& into, const Clock& from);
bool includes(const Clock& clock, const Work& work);

enum class FootprintKind : uint8_t { Read, Write, Atomic };

/// The bytes of one object that one line of some work has accessed.
struct Use {
  std::shared_ptr<Work> work;
  Place place;
  FootprintKind type{};
  Footprint bytes;
};

/// Work that has not yet been compared with the earlier work.
class Submission {
 public:
  explicit Submission(Work work) : work(std::make_shared<Work>(std::move(work))) {}
  explicit Submission(std::shared_ptr<Work> work) : work(std::move(work)) {}

  Footprint& footprint(Object& object, const Place& place, FootprintKind type);

  const std::shared_ptr<Work> work;
  std::vector<std::pair<std::shared_ptr<Object>, std::shared_ptr<Use>>> uses;

 private:
  std::map<std::tuple<const Object*, const char*, uint32_t, FootprintKind>, Use*> index_;
};

/// Every call but `has_unknown_work` needs the turn.
class StreamOrder {
 public:
  StreamOrder(Turn& turn, Reporter& reporter) : turn_(turn), reporter_(reporter) {}

  void add_stream(const backend::Queue& queue, backend::QueueKind kind, const backend::Context& context);
  void expect_non_blocking_streams() { all_wait_for_legacy_ = false; }

  std::shared_ptr<Submission> submit(const backend::Queue& queue, Work work);
  /// The calling thread is about to submit the plan's commands, which only its edges order.
  void begin_graph(const backend::GraphPlan& plan, const backend::Queue& queue);
  void end_graph() { launched_graphs_.erase(std::this_thread::get_id()); }
  /// A host function may tell the program's threads that its turn has come, so it counts once one of them has waited.
  void start_callback(const Work& callback);
  bool has_started_callbacks() const { return has_started_callbacks_; }
  void learn_from_callbacks();
  /// Where the host's accesses go, until it next submits or waits.
  Submission& host_accesses();
  void note_host_signal();
  uint64_t tick() { return ++ticks_; }

  void record(const backend::Queue& queue, const backend::Marker& marker);
  void await(const backend::Queue& queue, const backend::Marker& marker);
  /// For a write of a value, when it is submitted and when it starts.
  void announce(const Work& write);
  void write_value(const Work& write, const backend::ValueStep& step);
  /// A wait for a value has ended, so what follows it also follows whatever wrote the value.
  void release(const Work& wait, const backend::ValueStep& step);
  void learn(const backend::Queue& queue);
  void learn(const backend::Marker& marker);
  void learn(const backend::Context& context);
  void learn(const Clock& clock);

  /// Whether there is work that the host does not know to have ended.
  bool has_unknown_work() const { return unknown_count_ != 0; }

  /// Waits for the work that was submitted before, unless that may itself be waiting.
  void start(Work& work);
  void end(Work& work);
  /// At the program's end.
  void finish();

 private:
  struct Stream {
    uint32_t id;
    backend::QueueKind kind;
    const backend::Context* context;
    Clock clock;
    std::deque<std::shared_ptr<Work>> unknown;
    std::vector<Stream*>
        branches;  ///< Made-up streams, one for each chain of the graphs that are launched in this one.
  };

  struct LaunchedGraph {
    struct Node {
      size_t branch = 0;
      std::vector<size_t> dependencies;
      bool is_command = false;
      Clock clock;
    };

    Stream* stream = nullptr;
    Clock before;
    std::vector<Node> nodes;
    size_t next = 0;
  };

  /// If the work is a node of a graph with branches, gives it its branch and its clock.
  Stream* place_in_graph(Stream& stream, Work& work);

  Stream& follow_implicit_order(const backend::Queue& queue);
  void close_host_accesses();
  void compare_ended_work();
  void compare(Submission& later);
  void report(const Object& object, const Use& earlier, const Use& later, uint64_t offset);

  Turn& turn_;
  Reporter& reporter_;
  uint64_t ticks_ = 1;
  bool all_wait_for_legacy_ = true;
  std::vector<std::unique_ptr<Stream>> streams_;
  std::set<uint32_t> busy_;  ///< The streams whose clocks are not empty.
  std::unordered_map<const backend::Queue*, Stream*> by_queue_;
  std::unordered_map<const backend::Marker*, Clock> markers_;
  std::unordered_map<backend::Address, std::pair<uint64_t, Clock>>
      written_values_;  ///< The latest, and what came before.
  std::atomic<size_t> unknown_count_ = 0;
  std::deque<std::shared_ptr<Submission>> submissions_;
  std::shared_ptr<Submission> host_;
  std::map<std::thread::id, LaunchedGraph> launched_graphs_;
  Clock before_callbacks_;
  std::atomic<bool> has_started_callbacks_ = false;
  std::condition_variable_any ended_;
};

}  // namespace heddle::check
