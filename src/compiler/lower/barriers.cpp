// A block's numbered barriers, and `mbarrier` objects.
//
// An mbarrier is one 64-bit word: the arrivals still pending in its low half, and above them the arrivals that each
// phase expects and the phase's parity. The state that an arrival returns is the word as it was before.
#include "compiler/lower/site.h"

namespace heddle::compiler::lower {
namespace {

constexpr uint64_t kCountMask = (1 << 20) - 1;
constexpr unsigned kExpectedShift = 32;
constexpr uint64_t kParityBit = uint64_t{1} << 63;

/// Returns the old word. The arrival that ends a phase must start the next in the same step, hence the loop.
Val arrive(LoweringSite& site, Val count, bool drops) {
  Emitter& emitter = site.emitter;
  MemoryRef word = site.access();
  word.order = Order::Relaxed;
  count = count.resize(64);
  Block again = emitter.new_block(), done = emitter.new_block();
  emitter.continue_in(again);
  Val old = emitter.load(word, 64);
  Val counted = old - (drops ? count | count << kExpectedShift : count);
  Val restarted = (counted ^ kParityBit) | ((counted >> kExpectedShift) & kCountMask);
  word.order = site.effect().order;
  Val seen = emitter.compare_and_swap(word, old, select(equal(counted & kCountMask, 0), restarted, counted));
  emitter.branch(equal(seen, old), done, again);
  emitter.continue_in(done);
  return old;
}

}  // namespace

void barrier(LoweringSite& site) {
  bool only_arrives = site.effect().only_arrives;
  Val number = site.in(0), threads = site.count() > 1 || only_arrives ? site.in(1) : site.emitter.word(0);
  site.emitter.primitive(only_arrives ? Primitive::BarrierArrive : Primitive::Barrier, {number, threads});
}

void barrier_reduce(LoweringSite& site) {
  Val number = site.in(1), threads = site.count() > 3 ? site.in(2) : site.emitter.word(0);
  Val predicate = site.read(site.operand(site.count() - 1), Type::Pred);
  Val count =
      site.emitter.primitive(Primitive::BarrierCount, {number, threads, site.has("and") ? ~predicate : predicate});
  site.out(site.has("popc") ? count : site.has("and") ? equal(count, 0) : unequal(count, 0));
}

void mbarrier_init(LoweringSite& site) {
  Val count = site.in(1);
  site.emitter.store(site.access(), concatenate(count, count));
}

void mbarrier_arrive(LoweringSite& site) {
  site.out(arrive(site, site.count() > 2 ? site.in(2) : site.emitter.word(1), site.has("arrive_drop")));
}

void mbarrier_test(LoweringSite& site) {
  Val parity = site.has("parity") ? site.in(2).resize(1) : sign_bit(site.in(2));
  site.out(parity ^ sign_bit(site.emitter.load(site.access(), 64)));
}

void mbarrier_pending(LoweringSite& site) { site.out((site.in(1) & kCountMask).resize(32)); }

/// The copies are done, so the arrival is now. Without `.noinc` it only undoes its own rise in the pending count.
void mbarrier_after_copies(LoweringSite& site) {
  if (site.has("noinc")) arrive(site, site.emitter.word(1), false);
}

}  // namespace heddle::compiler::lower
