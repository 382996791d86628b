// What a thread has learnt of other threads' work, through fences, atomics and barriers that only some take part in.
//
// A *fact* says that all that some *agent* did before some time is over. A release leaves facts at an address, and an
// acquire takes them from there.
#pragma once

#include <deque>
#include <queue>
#include <unordered_map>
#include <unordered_set>

#include "check/shadow.h"

namespace heddle::check {

/// Names an agent within a grid.
enum class Agent : uint64_t { None = UINT64_MAX };

/// A block has a hundred: each warp, each warp's `cp.async`, each warp's products, and the block as a whole.
inline Agent warp_agent(uint64_t block, unsigned warp) { return Agent(block * 100 + warp); }
inline Agent copies_agent(uint64_t block, unsigned warp) { return warp_agent(block, 32 + warp); }
inline Agent products_agent(uint64_t block, unsigned warp) { return warp_agent(block, 64 + warp); }
inline Agent block_agent(uint64_t block) { return warp_agent(block, 99); }
/// An operation that ends at an `mbarrier` is an agent of its own, and has a time to itself.
inline Agent operation_agent(Stamp access) { return Agent(uint64_t(time_of(access)) | uint64_t{1} << 63); }

/// A set of facts, as a graph that shares its parts: a lock that passes through n blocks costs O(n), not O(n²).
struct Knowledge {
  Stamp time = 0;  ///< That of its own fact. No other in it is later.
  const Knowledge *left = nullptr, *right = nullptr;
  Agent agent = Agent::None;
  /// A warp's fact also covers its whole block, up to the last barrier.
  Agent block = Agent::None;
  Stamp barrier_time = 0;
};

class KnowledgeGraph {
 public:
  const Knowledge* add(const Knowledge& knowledge) { return &nodes_.emplace_back(knowledge); }
  const Knowledge* join(const Knowledge* a, const Knowledge* b);
  void clear() { nodes_.clear(); }

 private:
  std::deque<Knowledge> nodes_;
};

/// What a warp or a block has acquired. The graph is searched from its newest facts, and only as far as questions need.
class Acquired {
 public:
  void add(const Knowledge* knowledge, KnowledgeGraph& graph);
  void clear() {
    if (all_) *this = {};
  }

  /// Whether it has a fact of either agent that is later than the access.
  bool covers(Stamp access, Agent agent, Agent other) { return all_ && search(access, agent, other); }
  const Knowledge* all() const { return all_; }

 private:
  bool search(Stamp access, Agent agent, Agent other);
  void discover(const Knowledge* knowledge);

  const Knowledge* all_ = nullptr;
  std::unordered_set<const Knowledge*> seen_;
  std::priority_queue<std::pair<Stamp, const Knowledge*>> unread_;
  std::unordered_map<Agent, Stamp> known_until_;
};

}  // namespace heddle::check
