// Branches, loops, barriers and collectives.
#include "generator.h"

namespace heddle::fuzz {
namespace {

constexpr int kDeepest = 3;

}  // namespace

void Generator::nest(Context inner, int statements) {
  ++inner.depth;
  current_->bodies.push_back(body(inner, statements ? statements : 1 + below(4)));
  current_->text.emplace_back();
}

Generator::Context Generator::diverged(Context context) {
  context.whole_block = false;
  context.members.clear();
  return context;
}

void Generator::branch(const Context& context) {
  if (context.depth >= kDeepest) return;
  bool uniform = one_in(3);
  Text taken = condition(context, uniform), otherwise = label(), end = label();
  Context then = uniform ? context : diverged(context), other = then;
  if (!uniform && !context.members.empty() && one_in(2)) {
    then.members = compute('r', {"vote.sync.ballot.b32", taken, context.members});
    other.members = compute('r', {"vote.sync.ballot.b32", "!" + taken, context.members});
  } else {
    current_->can_unwrap = true;
  }
  branch_if("!" + taken, otherwise);
  nest(then);
  bool has_else = one_in(2);
  if (has_else) emit({"bra", end});
  place(otherwise);
  if (has_else) nest(other);
  place(end);
}

void Generator::loop(const Context& context) {
  if (context.depth >= kDeepest) return;
  bool uniform = one_in(2), lanes_may_jump = one_in(3);
  Text trips = one_in(4) && uniform
                   ? std::to_string(1 + below(5))
                   : compute('r', {"and.b32", uniform ? uniform_value(context) : value(context), pick({3, 5})});
  Text counter = compute('r', {"mov.u32", 0}), top = label();
  Context inner = uniform && !lanes_may_jump ? context : diverged(context);
  inner.break_label = label();
  inner.continue_label = label();
  inner.lanes_may_jump = lanes_may_jump;
  inner.counters.push_back(counter);
  if (uniform) inner.uniform_counters.push_back(counter);
  bool tracks_members = !uniform && !lanes_may_jump && !context.members.empty() && one_in(2);
  if (tracks_members) inner.members = compute('r', {"mov.b32", context.members});

  bool tests_first = tracks_members || one_in(2);
  place(top);
  if (tests_first) {
    Text more = compute('p', {"setp.lt.u32", counter, trips});
    if (tracks_members) emit({"vote.sync.ballot.b32", inner.members, more, inner.members});
    branch_if("!" + more, inner.break_label);
  }
  nest(inner);
  place(inner.continue_label);
  emit({"add.u32", counter, counter, 1});
  if (tests_first)
    emit({"bra", top});
  else
    branch_if(compute('p', {"setp.lt.u32", counter, trips}), top);
  place(inner.break_label);
  if (one_in(3)) mix_in(counter);
}

void Generator::grid_stride_loop(const Context& context) {
  if (context.depth >= kDeepest - 1) return;
  bool over_block = !ignores_blocks_ && one_in(3), is_signed = one_in(2);
  uint32_t count = below(4 * (over_block ? block_threads_ : grid_threads_) + 1);
  uint32_t results = allocate(false, 4 * (over_block ? count * (grid_threads_ / block_threads_) : count));
  Text limit = compute('r', {"sub.u32", count + program_.scalars[1], compute('r', {"ld.param.u32", "[second]"})});
  Text index = compute('r', {"mov.u32", over_block ? "%thread" : "%id"}), top = label();
  Text comparison = is_signed ? "setp.lt.s32" : "setp.lt.u32";
  Context inner = diverged(context);
  inner.break_label = label();
  inner.continue_label = label();
  inner.lanes_may_jump = true;

  branch_if("!" + compute('p', {comparison, index, limit}), inner.break_label);
  place(top);
  load("global", {"u32", 4}, address("%input", index, 4, kPermutationBytes));
  if (one_in(2)) nest(inner);
  Text slot = over_block ? compute('r', {"mad.lo.u32", "%block", count, index}) : index;
  emit({"st.global.u32", address("%output", slot, 4, results), variable()});
  place(inner.continue_label);
  emit({"add.u32", index, index, over_block ? "%threads" : "%ids"});
  branch_if(compute('p', {comparison, index, limit}), top);
  place(inner.break_label);
}

void Generator::irreducible_loop(const Context& context) {
  if (context.depth >= kDeepest - 1) return;
  Text counter = compute('r', {"and.b32", value(context), 3}), first = label(), second = label();
  current_->can_unwrap = true;
  branch_if(condition(context, one_in(4)), second);
  place(first);
  nest(diverged(context), 1);
  place(second);
  nest(diverged(context), 1);
  emit({"add.u32", counter, counter, 1});
  branch_if(compute('p', {"setp.lt.u32", counter, 4}), first);
}

void Generator::multiway_branch(const Context& context) {
  if (context.depth >= kDeepest - 1) return;
  bool uniform = one_in(3);
  std::vector<Text> cases(2 + below(3));
  for (Text& name : cases) name = label();
  Text table = label(), end = label(), targets = cases[0];
  for (size_t i = 1; i < 8; ++i) targets += ", " + (i < cases.size() ? cases[i] : one_in(3) ? end : pick(cases));
  Text selector = compute('r', {"and.b32", uniform ? uniform_value(context) : value(context), 7});
  current_->can_unwrap = true;
  emit({table + ": .branchtargets", targets});
  emit({"brx.idx", selector, table});
  for (const Text& name : cases) {
    place(name);
    nest(uniform ? context : diverged(context), 1);
    if (!one_in(4)) emit({"bra", end});
  }
  place(end);
}

void Generator::jump(const Context& context) {
  if (may_return_ && one_in(3)) {
    Text rarely = compute('p', {"and.pred", condition(context, false), condition(context, one_in(2))});
    return emit({"@" + rarely + pick({" ret", " exit"})});
  }
  if (context.break_label.empty() || !(context.lanes_may_jump || context.whole_block)) return;
  Text taken = condition(context, !context.lanes_may_jump);
  branch_if(taken, one_in(2) ? context.break_label : context.continue_label);
}

void Generator::barrier(const Context& context) {
  if (!context.whole_block) return;
  switch (below(3)) {
    case 0: return emit({"bar.sync", 0});
    case 1: return emit({"bar.red.popc.u32", pick({"%u0", "%u1", "%v0"}), 0, condition(context, false)});
    default: {
      Text verdict = compute('p', {pick({"bar.red.and.pred", "bar.red.or.pred"}), 0, condition(context, false)});
      emit({"@" + verdict + " add.u32", "%u1", "%u1", 1});
    }
  }
}

void Generator::collective(const Context& context) {
  if (context.members.empty()) return;
  Text members = context.members;
  if (one_in(4)) {  // Disjoint groups in one call.
    Text quarter = compute('r', {"shl.b32", 0xff, compute('r', {"and.b32", "%lane", 24})});
    members = compute('r', {"and.b32", quarter, members});
  }
  switch (below(6)) {
    case 0: return mix_in(compute('r', {"vote.sync.ballot.b32", condition(context, false), members}));
    case 1: {
      Text verdict = compute('p', {pick({"vote.sync.any.pred", "vote.sync.all.pred", "vote.sync.uni.pred"}),
                                   condition(context, false), members});
      return mix_in(compute('r', {"selp.b32", 5, 9, verdict}));
    }
    case 2: return mix_in(compute('r', {"match.any.sync.b32", compute('r', {"and.b32", value(context), 3}), members}));
    case 3:
      return mix_in(compute('r', {pick({"redux.sync.add.u32", "redux.sync.min.s32", "redux.sync.max.u32",
                                        "redux.sync.xor.b32", "redux.sync.and.b32"}),
                                  value(context), members}));
    case 4: return mix_in(compute('r', {"activemask.b32"}));
    default: emit({"bar.warp.sync", members});
  }
}

void Generator::shuffle(const Context& context) {
  if (context.members.empty()) return;
  auto [mode, lane_operation] =
      pick<std::pair<Text, Text>>({{"up", "sub.s32"}, {"down", "add.s32"}, {"bfly", "xor.b32"}, {"idx", ""}});
  Text step = one_in(3) ? compute('r', {"and.b32", value(context), 31}) : std::to_string(pick({0, 1, 2, 3, 8, 16, 31}));
  bool all_there = !may_return_ && context.members == "-1" && block_threads_ % 32 == 0;
  int width = all_there ? pick({32, 32, 16, 4}) : 32;
  Text got = compute('r', {"shfl.sync." + mode + ".b32", value(context), step,
                           (32 - width) << 8 | (mode == "up" ? 0 : 31), context.members});
  if (all_there) return mix_in(got);

  // What comes from a lane that takes no part is not specified, so it is dropped.
  Text there = compute('r', {"vote.sync.ballot.b32", compute('p', {"setp.eq.u32", 0, 0}), context.members});
  Text source = mode == "idx" ? step : compute('r', {lane_operation, "%lane", step});
  Text bit = compute('r', {"and.b32", compute('r', {"shr.u32", there, source}), 1});
  mix_in(compute('r', {"selp.b32", got, 77, compute('p', {"setp.ne.u32", bit, 0})}));
}

}  // namespace heddle::fuzz
