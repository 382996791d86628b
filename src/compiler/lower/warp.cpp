// Instructions that a warp's lanes take together.
#include "compiler/lower/site.h"

namespace heddle::compiler::lower {
namespace {

/// The forms from before `.sync` mean the lanes that are here.
Val members_of(LoweringSite& site) {
  return site.has("sync") ? site.in(site.count() - 1) : site.emitter.primitive(Primitive::ActiveMask);
}

}  // namespace

void sync_warp(LoweringSite& site) { site.emitter.primitive(Primitive::SyncWarp, {site.in(0)}); }
void active_mask(LoweringSite& site) { site.out(site.emitter.primitive(Primitive::ActiveMask)); }

void shuffle(LoweringSite& site) {
  Val value = site.in(1), b = site.in(2) & 31, c = site.in(3), lane = site.emitter.special(Special::Lane);
  Val segment = (c >> 8) & 31, first = lane & segment, limit = first | (c & 31 & ~segment);
  Val source = site.has("up")     ? lane - b
               : site.has("down") ? lane + b
               : site.has("bfly") ? lane ^ b
                                  : first | (b & ~segment);
  Val is_outside = site.has("up") ? less(source, limit, true) : source > limit;
  Val members = members_of(site);
  site.out(site.emitter.primitive(Primitive::Shuffle, {value, select(is_outside, lane, source), members}), ~is_outside);
}

/// Lanes that have exited are in no ballot, so "all" asks whether any lane disagrees.
void vote(LoweringSite& site) {
  Val predicate = site.in(1), members = members_of(site);
  auto ballot = [&](Val truth) { return site.emitter.primitive(Primitive::Ballot, {truth, members}); };
  if (site.has("ballot")) return site.out(ballot(predicate));
  if (site.has("any")) return site.out(unequal(ballot(predicate), 0));
  Val all = equal(ballot(~predicate), 0);
  site.out(site.has("all") ? all : all | equal(ballot(predicate), 0));
}

/// An H100 elects the lowest lane.
void elect(LoweringSite& site) {
  Val present = site.emitter.primitive(Primitive::Ballot, {site.emitter.integer(1, 1), members_of(site)});
  Val leader = count_ones(~present & (present - 1));
  if (site.operand(0).kind != Operand::Kind::Pair) return site.fail("the result must be `d|p` or `_|p`");
  site.out(leader, equal(leader, site.emitter.special(Special::Lane)));
}

void set_register_count(LoweringSite& site) {
  uint64_t count = site.immediate(0);
  if (count < 24 || count > 256 || count % 8) site.fail("the count must be a multiple of 8, from 24 to 256");
}

void match(LoweringSite& site) {
  Val members = members_of(site), same = site.emitter.primitive(Primitive::Match, {site.in(1).resize(64), members});
  if (site.has("any")) return site.out(same);
  Val all = equal(same, site.emitter.primitive(Primitive::Ballot, {site.emitter.integer(1, 1), members}));
  site.out(select(all, same, 0), all);
}

void reduce(LoweringSite& site) {
  using enum Reduction;
  Reduction kinds[] = {
      Add, site.is_signed() ? SignedMin : UnsignedMin, site.is_signed() ? SignedMax : UnsignedMax, And, Or, Xor};
  Reduction kind = kinds[site.form.choice({"add", "min", "max", "and", "or", "xor"})];
  site.out(
      site.emitter.primitive(Primitive::Reduce, {site.emitter.word(uint32_t(kind)), site.in(1), members_of(site)}));
}

}  // namespace heddle::compiler::lower
