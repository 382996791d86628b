// Loads, stores and atomics, each within the rule of its region.
#include <bit>
#include <utility>

#include "generator.h"

namespace heddle::fuzz {
namespace {

constexpr uint32_t kRows = 2;
constexpr uint32_t kCounters = 64;

}  // namespace

uint32_t Generator::allocate(bool shared, uint32_t bytes) {
  uint32_t& used = shared ? program_.shared_bytes : program_.output_bytes;
  return std::exchange(used, used + (bytes + 15) / 16 * 16);
}

void Generator::lay_out_memory() {
  for (uint32_t count = 1 + below(3); count > 0; --count) owned_.push_back(owned_region(uses_shared_ && one_in(2)));
  global_word_offset_ = allocate(false, 4 * grid_threads_);
  if (uses_local_) {
    emit({"mov.u64", "%local", "local_memory"});
    for (uint32_t word = 0; word < kLocalWords; ++word)
      emit({"st.local.u32", "[%local+" + std::to_string(4 * word) + "]", variable()});
  }
  if (!uses_shared_) return;
  shared_word_offset_ = allocate(true, 4 * block_threads_);
  exchange_offset_ = allocate(true, 4 * std::bit_ceil(block_threads_));
  warp_offset_ = allocate(true, 4 * (block_threads_ + 32));
  relay_offset_ = allocate(true, 4 * 33);
  shared_counters_offset_ = allocate(true, 4 * kCounters);

  emit({"mov.u32", "%shared", "shared_memory"});
  Text word = compute('r', {"mov.u32", "%thread"}), top = label();
  place(top);
  emit({"st.shared.u32", shared_address(word, 4, 0), compute('r', {"mad.lo.u32", word, 2654435761U, "%block"})});
  emit({"add.u32", word, word, "%threads"});
  branch_if(compute('p', {"setp.lt.u32", word, program_.shared_bytes / 4}), top);
  emit({"bar.sync", 0});
}

Generator::Access Generator::any_access() {
  return pick<Access>({{"u32", 4},
                       {"u32", 4},
                       {"f32", 4},
                       {"u8", 1},
                       {"s8", 1},
                       {"u16", 2},
                       {"s16", 2},
                       {"u64", 8},
                       {"v2.u32", 8, 2},
                       {"v4.u32", 16, 4},
                       {"v4.u8", 4, 4},
                       {"v2.u16", 4, 2}});
}

Generator::Region Generator::owned_region(bool shared) {
  Text id = shared ? "%thread" : "%id", column = shared ? "%x" : "%column";
  Text row = shared ? compute('r', {"mad.lo.u32", "%z", program_.block[1], "%y"}) : "%row";
  uint32_t count = shared ? block_threads_ : grid_threads_;
  uint32_t columns = program_.block[0] * (shared ? 1 : program_.grid[0]), rows = count / columns;
  uint32_t padding = below(4), power = std::bit_ceil(count);
  Region region{.shared = shared, .access = any_access(), .row_elements = count, .element = id};
  auto map = [&](uint32_t elements, std::initializer_list<Operand> instruction) {
    region.row_elements = elements;
    region.element = compute('r', instruction);
  };
  switch (below(10)) {
    case 0: map(count, {"sub.s32", count - 1, id}); break;
    case 1: map((2 + padding) * count, {"mad.lo.s32", id, 2 + padding, 1}); break;
    case 2:
    case 3: map((columns + padding) * rows, {"mad.lo.s32", row, columns + padding, column}); break;
    case 4: map((rows + padding) * columns, {"mad.lo.s32", column, rows + padding, row}); break;
    case 5: map(power, {"xor.b32", id, below(power)}); break;
    case 8: map(power, {"xor.b32", id, compute('r', {"and.b32", "%u0", power - 1})}); break;
    case 6: map(power, {"and.b32", compute('r', {"add.u32", id, "%u0"}), power - 1}); break;
    case 7:
      if (!shared) map(kMaxThreads, {"ld.global.u32", address("%input", id, 4, 0)});
      break;
    default: break;
  }
  region.offset = allocate(shared, kRows * region.row_elements * region.access.bytes);
  return region;
}

Generator::Text Generator::address(const Text& base, const Text& index, uint32_t scale, uint32_t offset) {
  Text bytes = one_in(4) ? compute('l', {"mul.lo.s64", compute('l', {"cvt.s64.s32", index}), scale})
                         : compute('l', {pick({"mul.wide.s32", "mul.wide.u32"}), index, scale});
  return "[" + compute('l', {"add.s64", base, bytes}) + "+" + std::to_string(offset) + "]";
}

Generator::Text Generator::shared_address(const Text& index, uint32_t scale, uint32_t offset) {
  return "[" + compute('r', {"mad.lo.s32", index, scale, "%shared"}) + "+" + std::to_string(offset) + "]";
}

Generator::Text Generator::own_address(const Context& context, const Region& region) {
  Text index = region.element;
  if (one_in(2)) {
    Text row = compute('r', {"and.b32", one_in(2) ? uniform_value(context) : value(context), kRows - 1});
    index = compute('r', {"mad.lo.s32", row, region.row_elements, index});
  }
  return region.shared ? shared_address(index, region.access.bytes, region.offset)
                       : address("%output", index, region.access.bytes, region.offset);
}

void Generator::load(const Text& space, const Access& access, const Text& where, const Text& guard) {
  Text opcode = guard + "ld" + (space.empty() ? "." : "." + space + ".") + access.type;
  if (access.type == "u64") return emit({opcode, "%w", where});
  std::vector<Text> parts(access.parts);
  Text list;
  for (Text& part : parts) list += (list.empty() ? "" : ", ") + (part = compute('r', {"mov.u32", 0}));
  emit({opcode, access.parts > 1 ? "{" + list + "}" : list, where});
  for (const Text& part : parts) mix_in(part);
}

void Generator::store(const Context& context, const Text& space, const Access& access, const Text& where) {
  Text list = access.type == "u64" ? "%w" : value(context);
  for (int part = 1; part < access.parts; ++part) list += ", " + value(context);
  Text guard = one_in(4) ? "@" + condition(context, false) + " " : "";
  emit({guard + "st" + (space.empty() ? "." : "." + space + ".") + access.type, where,
        access.parts > 1 ? "{" + list + "}" : list});
}

void Generator::load_or_store(const Context& context, const Text& space, const Access& access, const Text& where) {
  uint32_t choice = below(4);
  if (choice < 2) load(space, access, where);
  if (choice > 0) store(context, space, access, where);
}

/// Below 16,384.
Generator::Text Generator::input_index(const Context& context) {
  Text counter = context.counters.empty() ? "3" : pick(context.counters);
  Text position = pick({"%id", "%id", "%x", "%thread", "%column", "%row"});
  switch (below(13)) {
    case 11:
    case 12: {
      Text row = compute('r', {"and.b32", uniform_value(context), 1023});
      if (one_in(3)) return compute('r', {"xor.b32", position, row});
      row = compute('r', {"add.u32", row, 1});
      Text line = compute('r', {pick({"div.u32", "div.s32"}), position, row});
      return one_in(2) ? line
                       : compute('r', {"add.u32", line, compute('r', {pick({"rem.u32", "rem.s32"}), position, row})});
    }
    case 8:
    case 9:
    case 10: return compute('r', {"and.b32", patterned_value(context), pick({255, 16383, 16383})});
    case 0: return compute('r', {"and.b32", value(context), pick({1, 63, 4095})});
    case 1: return compute('r', {"and.b32", uniform_value(context), 4095});
    case 2: return compute('r', {"mad.lo.s32", position, pick({2, 3, 4, 7}), counter});
    case 3: return compute('r', {"mad.lo.s32", counter, pick({1, 32, 1000}), position});
    case 4: return compute('r', {"mad.lo.s32", "%y", pick({16, 17, 100}), "%column"});
    case 5: return compute('r', {"sub.s32", kMaxThreads, position});
    case 6:
      return compute('r', {pick({"shr.u32", "div.u32", "rem.u32", "min.s32", "max.s32"}), position, 1 + below(9)});
    default: return position;
  }
}

void Generator::read_input(const Context& context) {
  Access access = any_access();
  Text index = input_index(context), guard;
  if (one_in(4)) {  // The lanes that are masked off must touch nothing.
    Text wanted = condition(context, false);
    guard = "@" + wanted + " ";
    if (one_in(2)) index = compute('r', {"selp.b32", index, 0x7000'0000, wanted});
  }
  Text space = pick({"global", "global.nc", ""});
  load(space, access, address("%input", index, access.bytes, access.bytes * below(5)), guard);
}

// Consecutive lanes whose indices wrap around are far apart in memory.
void Generator::read_far(const Context&) {
  Text near_edge = compute('r', {"add.u32", compute('r', {"ld.param.u32", "[second]"}),
                                 pick<int64_t>({0x7fffffff, 0xffffffff}) - below(70)});
  Text index = compute('r', {pick({"add.s32", "add.s32", "sub.s32"}), near_edge, pick({"%id", "%x"})});
  if (one_in(3)) index = compute('r', {pick({"cvt.s32.s8", "cvt.u32.u8"}), index});
  Access access = one_in(2) ? Access{"u32", 4} : Access{"u8", 1};
  load("global", access, address("%far", index, access.bytes, 0));
}

void Generator::access_owned(const Context& context) {
  const Region& region = pick(owned_);
  load_or_store(context, region.shared ? "shared" : "global", region.access, own_address(context, region));
}

void Generator::access_local(const Context& context) {
  if (!uses_local_) return;
  Access access = any_access();
  Text index = one_in(3) ? uniform_value(context) : value(context);
  index = compute('r', {"and.b32", index, 4 * kLocalWords / access.bytes - 1});
  load_or_store(context, "local", access, address("%local", index, access.bytes, 0));
}

void Generator::access_generic(const Context& context) {
  Text pointer = compute('l', {"mad.wide.u32", "%id", 4, compute('l', {"add.s64", "%output", global_word_offset_})});
  auto or_else = [&](const Text& other) {
    pointer = compute('l', {"selp.b64", other, pointer, condition(context, one_in(3))});
  };
  if (uses_local_) or_else(compute('l', {"cvta.local.u64", "%local"}));
  if (uses_shared_) {
    Text offset = compute('r', {"mad.lo.u32", "%thread", 4, compute('r', {"add.u32", "%shared", shared_word_offset_})});
    or_else(compute('l', {"cvta.shared.u64", compute('l', {"cvt.u64.u32", offset})}));
  }
  load_or_store(context, "", {"u32", 4}, "[" + pointer + "]");
  if (one_in(3))
    mix_in(compute('r', {"selp.b32", 1, 2, compute('p', {pick({"isspacep.shared", "isspacep.local"}), pointer})}));
}

void Generator::exchange(const Context& context) {
  if (!uses_shared_) return;
  if (context.whole_block && !one_in(4)) {
    emit({"bar.sync", 0});
    store(context, "shared", {"u32", 4}, shared_address("%thread", 4, exchange_offset_));
    if (one_in(3))
      load("shared", {"u32", 4},
           shared_address(compute('r', {"and.b32", value(context), kCounters - 1}), 4, shared_counters_offset_));
    emit({"bar.sync", 0});
  }
  Text index = compute('r', {"and.b32", input_index(context), std::bit_ceil(block_threads_) - 1});
  load("shared", {"u32", 4}, shared_address(index, 4, exchange_offset_));
}

void Generator::tree_sum(const Context& context) {
  if (!uses_shared_ || !context.whole_block || block_threads_ == 1) return;
  Text own = shared_address("%thread", 4, exchange_offset_);
  emit({"bar.sync", 0});
  emit({"st.shared.u32", own, value(context)});
  Text step = compute('r', {"mov.u32", std::bit_ceil(block_threads_) / 2}), top = label(), idle = label();
  place(top);
  emit({"bar.sync", 0});
  branch_if(compute('p', {"setp.ge.u32", "%thread", step}), idle);
  Text partner = shared_address(compute('r', {"add.u32", "%thread", step}), 4, exchange_offset_);
  emit({"st.shared.u32", own,
        compute('r', {"add.u32", compute('r', {"ld.shared.u32", own}), compute('r', {"ld.shared.u32", partner})})});
  place(idle);
  emit({"shr.u32", step, step, 1});
  branch_if(compute('p', {"setp.ne.u32", step, 0}), top);
  emit({"bar.sync", 0});
  Text total = compute('r', {"ld.shared.u32", shared_address("0", 4, exchange_offset_)});
  one_in(2) ? mix_in(total) : emit({"and.b32", "%u1", total, 255});
}

// An update that is put off, to be combined with others, must still be seen after a barrier.
void Generator::count_then_read(const Context& context) {
  if (!context.whole_block) return;
  Text counter = address("%output", "%block", 4, allocate(false, 4 * (grid_threads_ / block_threads_)));
  emit({"@" + condition(context, false) + pick({" red.global.add.u32", " red.global.max.s32"}), counter,
        value(context)});
  emit({"bar.sync", 0});
  load("global", {"u32", 4}, counter);
  emit({"bar.sync", 0});
}

// Each warp polls for a word from the next, so they must run in the reverse of their usual order.
void Generator::relay_between_warps(const Context& context) {
  if (!uses_shared_ || !context.whole_block || may_return_) return;
  Text warp = compute('r', {"shr.u32", "%thread", 5}), top = label(), last = label();
  Text own = shared_address(warp, 4, relay_offset_), leads = "@" + compute('p', {"setp.eq.u32", "%lane", 0});
  emit({"bar.sync", 0});
  emit({leads + " st.shared.u32", own, 0});
  emit({"bar.sync", 0});
  Text word = compute('r', {"mov.u32", 1});
  branch_if(compute('p', {"setp.eq.u32", warp, (block_threads_ - 1) / 32}), last);
  place(top);
  emit({"ld.volatile.shared.u32", word, shared_address(warp, 4, relay_offset_ + 4)});
  branch_if(compute('p', {"setp.eq.u32", word, 0}), top);
  place(last);
  mix_in(word);
  emit({leads + " st.volatile.shared.u32", own, compute('r', {"or.b32", value(context), 1})});
}

void Generator::walk_pointer(const Context& context) {
  Text start = compute('l', {"mad.wide.s32", input_index(context), 4, "%input"});
  Text step = compute(
      'l', {"mul.wide.u32", compute('r', {"and.b32", one_in(4) ? value(context) : uniform_value(context), 255}), 4});
  Text left = compute('r', {"and.b32", one_in(2) ? value(context) : uniform_value(context), 7}), top = label();
  place(top);
  load("global", {"u32", 4}, "[" + start + "]");
  emit({"add.s64", start, start, step});
  emit({"sub.s32", left, left, 1});
  branch_if(compute('p', {"setp.gt.s32", left, 0}), top);
  if (one_in(2)) load("global", {"u32", 4}, "[" + start + "]");
}

void Generator::warp_synchronous(const Context& context) {
  if (!uses_shared_ || !context.whole_block) return;
  bool with_barriers = one_in(2);
  Text space = with_barriers ? "shared" : "volatile.shared";
  store(context, space, {"u32", 4}, shared_address("%thread", 4, warp_offset_));
  if (with_barriers) emit({"bar.warp.sync", -1});
  load(space, {"u32", 4}, shared_address(compute('r', {"xor.b32", "%thread", 1 + below(31)}), 4, warp_offset_));
  if (with_barriers) emit({"bar.warp.sync", -1});
}

void Generator::atomic(const Context& context) {
  Text index = compute(
      'r', {"and.b32", one_in(3) ? uniform_value(context) : value(context), pick<uint32_t>({0, 3, kCounters - 1})});
  uint32_t counters = allocate(false, 8 * kCounters);
  switch (below(6)) {
    case 0: {
      if (one_in(2)) {  // A histogram.
        Text byte = compute('r', {"ld.global.u8", address("%input", input_index(context), 1, kPermutationBytes)});
        index = compute('r', {"and.b32", byte, kCounters - 1});
      }
      Text amount = one_in(2) ? uniform_value(context) : value(context);
      if (uses_shared_) emit({"red.shared.add.u32", shared_address(index, 4, shared_counters_offset_), amount});
      return;
    }
    case 1: {  // Who gets which ticket is open, but not which tickets there are.
      Text ticket = compute('r', {"atom.global.add.u32", address("%output", index, 4, counters), pick({1, 3})});
      Text tally = address("%output", compute('r', {"and.b32", ticket, 255}), 4, allocate(false, 4 * 256));
      return emit({"red.global.add.u32", tally, ticket});
    }
    case 2: {
      Text own = address("%output", "%id", 4, global_word_offset_);
      if (one_in(3)) return mix_in(compute('r', {"atom.global.cas.b32", own, value(context), value(context)}));
      return mix_in(compute(
          'r', {pick({"atom.global.exch.b32", "atom.global.add.u32", "atom.global.inc.u32"}), own, value(context)}));
    }
    case 3: {
      Text where = address("%output", index, 4, counters), amount = value(context), retry = label();
      Text expected = compute('r', {"ld.volatile.global.u32", where});
      place(retry);
      Text seen = compute('r', {"atom.global.cas.b32", where, expected, compute('r', {"add.u32", expected, amount})});
      Text failed = compute('p', {"setp.ne.u32", seen, expected});
      emit({"mov.u32", expected, seen});
      return branch_if(failed, retry);
    }
    case 4:
      return emit({pick({"red.global.add.u64", "red.global.max.s64"}), address("%output", index, 8, counters), "%w"});
    default:
      compute('r', {pick({"atom.global.add.u32", "atom.global.min.s32", "atom.global.max.u32", "atom.global.xor.b32",
                          "atom.global.and.b32", "atom.global.or.b32"}),
                    address("%output", index, 4, counters), value(context)});
  }
}

}  // namespace heddle::fuzz
