// The profiled PTX has its loops rolled, since that suits a CPU. A GPU runs them unrolled, which decides how many loads
// a warp has in flight, so the estimate has to foresee it. The rule is what nvcc 13 is seen to do with bench/gpu_model.
#include "profile/estimate/loops.h"

#include <algorithm>
#include <map>

namespace heddle::profile {
namespace {

/// The most steps that a loop may have to be unrolled 16 times, and 4 times.
constexpr size_t kTinyLoop = 16, kSmallLoop = 64;

std::vector<uint32_t> reverse_postorder(const Code& code) {
  std::vector<uint32_t> order;
  std::vector<bool> is_seen(code.blocks.size());
  std::vector<std::pair<uint32_t, size_t>> stack;
  auto enter = [&](uint32_t block) {
    is_seen[block] = true;
    stack.emplace_back(block, 0);
  };
  for (enter(0); !stack.empty();) {
    auto& [block, next] = stack.back();
    if (next == code.blocks[block].successors.size()) {
      order.push_back(block);
      stack.pop_back();
    } else if (uint32_t successor = code.blocks[block].successors[next++]; !is_seen[successor]) {
      enter(successor);
    }
  }
  std::ranges::reverse(order);
  return order;
}

class Unroller {
 public:
  Unroller(const Code& code, Loop& loop) : code_(code), loop_(loop) {
    for (uint32_t block : loop.blocks)
      for (uint32_t index = code.blocks[block].begin; index < code.blocks[block].end; ++index) {
        steps_.push_back(index);
        for (uint32_t written : code.steps[index].writes) writers_[written].push_back(index);
      }
  }

  void decide(const std::set<uint32_t>& rolled) {
    std::vector<uint32_t> exits, choices;
    for (uint32_t block : loop_.blocks) {
      const CodeBlock& own = code_.blocks[block];
      auto is_outside = [&](uint32_t next) { return std::ranges::count(loop_.blocks, next) == 0; };
      if (own.successors.size() > 1)
        (std::ranges::any_of(own.successors, is_outside) ? exits : choices).push_back(own.end - 1);
    }
    loop_.is_straight = choices.empty();
    auto forbids = [&](uint32_t index) {
      const Step& step = code_.steps[index];
      return rolled.contains(step.instruction->line) || step.does(ptx::Action::Barrier) || step.does(ptx::Action::Call);
    };
    if (exits.size() != 1 || steps_.size() > kSmallLoop || std::ranges::any_of(steps_, forbids) ||
        !only_counts(exits[0]))
      return;
    loop_.unrolling = steps_.size() <= kTinyLoop && loop_.is_straight && !stores() && has_constant_step() ? 16 : 4;
    for (uint32_t index : steps_) {
      const Step& step = code_.steps[index];
      bool is_increment = step.is("add") && step.reads.size() == 1 && !ptx::is_float(step.form.types[0]);
      if (index == exits[0] || is_increment || (counting_.contains(index) && step.is("setp")))
        loop_.overhead.insert(index);
    }
  }

 private:
  /// Whether the step depends only on sums of values that the loop does not change.
  bool only_counts(uint32_t index) {
    if (!counting_.insert(index).second) return true;
    const Step& step = code_.steps[index];
    bool is_linear = step.ends_block() || step.is("setp") || step.is("add") || step.is("sub") || step.is("mov") ||
                     step.is("cvt") || step.is("not");
    if (!is_linear || ptx::is_float(step.form.types[0])) return false;
    return std::ranges::all_of(step.reads, [&](uint32_t read) {
      return std::ranges::all_of(writers_[read], [&](uint32_t writer) { return only_counts(writer); });
    });
  }

  bool has_constant_step() const {
    return std::ranges::none_of(counting_, [&](uint32_t index) {
      const Step& step = code_.steps[index];
      return step.is("add") && step.reads.size() > 1;
    });
  }

  bool stores() const {
    return std::ranges::any_of(steps_, [&](uint32_t index) {
      return std::ranges::any_of(code_.steps[index].form.effects, &ptx::Effect::writes);
    });
  }

  const Code& code_;
  Loop& loop_;
  std::vector<uint32_t> steps_;
  std::map<uint32_t, std::vector<uint32_t>> writers_;  ///< By register.
  std::set<uint32_t> counting_;
};

}  // namespace

Loops::Loops(const Code& code, const std::set<uint32_t>& rolled) : loop_of(code.blocks.size(), -1) {
  if (code.blocks.empty()) return;
  order = reverse_postorder(code);
  std::vector<uint32_t> place(code.blocks.size());
  std::vector<std::vector<uint32_t>> predecessors(code.blocks.size());
  for (uint32_t at = 0; at < order.size(); ++at) {
    place[order[at]] = at;
    for (uint32_t successor : code.blocks[order[at]].successors) predecessors[successor].push_back(order[at]);
  }

  for (uint32_t header : order) {
    // Keeping to the enclosing loop makes loops nest even where control flow is irreducible.
    std::set<uint32_t> places;
    for (std::vector<uint32_t> open = predecessors[header]; !open.empty();) {
      uint32_t block = open.back();
      open.pop_back();
      if (place[block] >= place[header] && loop_of[block] == loop_of[header] && places.insert(place[block]).second)
        open.insert(open.end(), predecessors[block].begin(), predecessors[block].end());
    }
    if (!places.contains(place[header])) continue;
    Loop& loop = loops.emplace_back(Loop{.parent = loop_of[header]});
    for (uint32_t at : places) loop_of[loop.blocks.emplace_back(order[at])] = int(loops.size() - 1);
  }

  for (int index = 0; index < std::ssize(loops); ++index)
    if (std::ranges::all_of(loops[index].blocks, [&](uint32_t block) { return loop_of[block] == index; }))
      Unroller(code, loops[index]).decide(rolled);
}

std::set<uint32_t> find_rolled_loops(std::string_view ptx) {
  std::set<uint32_t> lines;
  bool follows_pragma = false;
  for (uint32_t number = 1; !ptx.empty(); ++number) {
    std::string_view line = ptx.substr(0, ptx.find('\n'));
    ptx.remove_prefix(std::min(line.size() + 1, ptx.size()));
    if (line.find("\"nounroll\"") != line.npos)
      follows_pragma = true;
    else if (line.find(';') != line.npos && std::exchange(follows_pragma, false))
      lines.insert(number);
  }
  return lines;
}

}  // namespace heddle::profile
