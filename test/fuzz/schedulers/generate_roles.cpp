// Statements in which parts of a block wait for each other, at named barriers and at mbarriers.
#include "generator.h"

namespace heddle::fuzz {

bool Generator::may_split_block(const Context& context) const {
  return uses_shared_ && context.whole_block && !may_return_ && block_threads_ > 1;
}

/// Each group of warps has a barrier of its own, and passes it as often as it likes.
void Generator::exchange_in_groups(const Context& context) {
  uint32_t size = pick<uint32_t>({32, 64, 128});
  if (!may_split_block(context) || block_threads_ % size != 0 || block_threads_ / size > 12) return;
  uint32_t cells = allocate(true, 4 * block_threads_);
  Text group = compute('r', {"div.u32", "%thread", size}), number = compute('r', {"add.u32", group, 3});
  Text turn = compute('r', {"and.b32", group, 3}), top = label();
  place(top);
  emit({"st.shared.u32", shared_address("%thread", 4, cells), value(context)});
  emit({"bar.sync", number, size});
  mix_in(compute('r', {"ld.shared.u32", shared_address(compute('r', {"xor.b32", "%thread", below(size)}), 4, cells)}));
  mix_in(compute('r', {"bar.red.popc.u32", number, size, condition(context, false)}));
  emit({"sub.u32", turn, turn, 1});
  branch_if(compute('p', {"setp.ge.s32", turn, 0}), top);
}

/// The first threads fill a buffer a few times, and the others read it. With mbarriers, a warp may have both roles.
void Generator::pipeline(const Context& context) {
  if (!may_split_block(context)) return;
  const bool splits_warps = block_threads_ <= 32 || one_in(4);
  const bool is_named = !splits_warps && block_threads_ % 32 == 0 && one_in(3);
  const uint32_t split = splits_warps ? 1 + below(block_threads_ - 1) : 32 * (1 + below((block_threads_ - 1) / 32));
  const uint32_t producers = is_named || one_in(2) ? split : 1, steps = 1 + below(4);
  const uint32_t cells = allocate(true, 4 * producers), barriers = allocate(true, 16);
  auto mbarrier = [&](bool is_full) { return "[%shared+" + std::to_string(barriers + 8 * is_full) + "]"; };

  Text step;
  auto wait = [&](bool is_full) {
    if (is_named) {
      Text must = compute('p', {"setp.ge.u32", step, is_full ? 0 : 1});
      return emit({"@" + must + " bar.sync", 1 + is_full, block_threads_});
    }
    Text parity = compute('r', {"and.b32", compute('r', {"add.u32", step, is_full ? 0 : 1}), 1}), again = label();
    place(again);
    branch_if("!" + compute('p', {"mbarrier.test_wait.parity.shared.b64", mbarrier(is_full), parity}), again);
  };
  auto signal = [&](bool is_full) {
    if (!is_named) return emit({"mbarrier.arrive.shared.b64", "_", mbarrier(is_full)});
    Text is_awaited = compute('p', {"setp.lt.u32", step, is_full ? steps : steps - 1});
    emit({"@" + is_awaited + " bar.arrive", 1 + is_full, block_threads_});
  };
  auto play = [&](bool produces) {
    Context inner{.depth = context.depth, .whole_block = false};
    if (splits_warps || (produces && producers == 1)) inner = diverged(inner);
    Text top = label();
    step = compute('r', {"mov.u32", 0});
    inner.counters.push_back(step);
    place(top);
    wait(!produces);
    if (produces) {
      emit({"st.shared.u32", shared_address("%thread", 4, cells), value(inner)});
    } else {
      mix_in(compute('r',
                     {"ld.shared.u32", shared_address(compute('r', {"rem.u32", value(inner), producers}), 4, cells)}));
    }
    nest(inner);
    signal(produces);
    emit({"add.u32", step, step, 1});
    branch_if(compute('p', {"setp.lt.u32", step, steps}), top);
  };

  Text leads = "@" + compute('p', {"setp.eq.u32", "%thread", 0}), consume = label(), done = label();
  emit({leads + " mbarrier.init.shared.b64", mbarrier(true), producers});
  emit({leads + " mbarrier.init.shared.b64", mbarrier(false), block_threads_ - split});
  emit({"bar.sync", 0});
  branch_if(compute('p', {"setp.ge.u32", "%thread", split}), consume);
  branch_if(compute('p', {"setp.ge.u32", "%thread", producers}), done);
  play(true);
  emit({"bra", done});
  place(consume);
  play(false);
  place(done);
  emit({"bar.sync", 0});
}

}  // namespace heddle::fuzz
