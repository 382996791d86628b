#include "check/knowledge.h"

namespace heddle::check {

const Knowledge* KnowledgeGraph::join(const Knowledge* a, const Knowledge* b) {
  auto includes = [](const Knowledge* whole, const Knowledge* part) {
    return !part || whole == part || (whole && (whole->left == part || whole->right == part));
  };
  if (includes(a, b)) return a;
  return includes(b, a) ? b : add({std::max(a->time, b->time), a, b});
}

void Acquired::add(const Knowledge* knowledge, KnowledgeGraph& graph) {
  if (!knowledge || seen_.contains(knowledge)) return;
  discover(knowledge);
  all_ = graph.join(all_, knowledge);
}

void Acquired::discover(const Knowledge* knowledge) {
  if (knowledge && seen_.insert(knowledge).second) unread_.emplace(knowledge->time, knowledge);
}

bool Acquired::search(Stamp access, Agent agent, Agent other) {
  auto is_known = [&](Agent each) {
    auto entry = known_until_.find(each);
    return entry != known_until_.end() && access < entry->second;
  };
  auto extend = [&](Agent each, Stamp time) {
    if (each == Agent::None) return false;
    Stamp& until = known_until_[each];
    until = std::max(until, time);
    return (each == agent || each == other) && access < time;
  };
  for (bool is_found = is_known(agent) || is_known(other); !is_found;) {
    if (unread_.empty() || unread_.top().first <= access) return false;
    const Knowledge& next = *unread_.top().second;
    unread_.pop();
    discover(next.left);
    discover(next.right);
    is_found = extend(next.agent, next.time);
    is_found |= extend(next.block, next.barrier_time);
  }
  return true;
}

}  // namespace heddle::check
