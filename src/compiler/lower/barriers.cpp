// A block's numbered barriers, and `mbarrier` objects, whose fields abi/cooperation_abi.h gives.
#include "compiler/lower/site.h"

namespace heddle::compiler::lower {
namespace {

using namespace abi::mbarrier;

Val pending_in(Val word) { return (word >> kPending & kFieldMask).resize(32); }

/// Returns the old word.
Val update(LoweringSite& site, const MemoryRef& mbarrier, Val arrivals, Val bytes) {
  Val offset = site.in_shared(mbarrier).address.resize(32);
  site.fault_if(unequal(offset & 7, 0), abi::Violation::MisalignedAddress, sizeof(uint64_t));
  Val drops = site.emitter.integer(1, site.has("arrive_drop"));
  Val old = site.emitter.primitive(Primitive::UpdateMbarrier, {offset, arrivals, drops, bytes});
  if (arrivals.known() != 0) site.fault_if(arrivals > pending_in(old), abi::Violation::ExcessArrival);
  return old;
}

Val barrier_number(LoweringSite& site, size_t index) { return site.in(index) & (abi::kNamedBarriers - 1); }

}  // namespace

void barrier(LoweringSite& site) {
  bool only_arrives = site.effect().only_arrives;
  Val number = barrier_number(site, 0), threads = site.count() > 1 || only_arrives ? site.in(1) : site.emitter.word(0);
  site.emitter.primitive(only_arrives ? Primitive::BarrierArrive : Primitive::Barrier, {number, threads});
}

void barrier_reduce(LoweringSite& site) {
  Val number = barrier_number(site, 1), threads = site.count() > 3 ? site.in(2) : site.emitter.word(0);
  Val predicate = site.read(site.operand(site.count() - 1), Type::Pred);
  Val count =
      site.emitter.primitive(Primitive::BarrierCount, {number, threads, site.has("and") ? ~predicate : predicate});
  site.out(site.has("popc") ? count : site.has("and") ? equal(count, 0) : unequal(count, 0));
}

void mbarrier_init(LoweringSite& site) {
  Val count = site.in(1).resize(64) & kFieldMask;
  site.emitter.store(site.access(), count << kPending | count << kExpected);
}

void mbarrier_arrive(LoweringSite& site) {
  Val one = site.emitter.word(1), given = site.count() > 2 ? site.in(2) : one;
  bool gives_bytes = site.has("expect_tx");
  MemoryRef mbarrier = site.access();
  auto arrive = [&] {
    return update(site, mbarrier, gives_bytes ? one : given, gives_bytes ? given : one.constant(0));
  };
  if (!site.has("shared::cluster") || !site.frame.program.has_cluster_addresses) return site.out(arrive());

  // This form gives no state.
  Emitter& emitter = site.emitter;
  Block reached = emitter.new_block(), done = emitter.new_block();
  emitter.branch(unequal(emitter.service(abi::Service::ReachPeer, {mbarrier.address}), 0), reached, done);
  emitter.continue_in(reached);
  arrive();
  emitter.jump(done);
  emitter.continue_in(done);
}

void complete_bytes(LoweringSite& site, const MemoryRef& mbarrier, Val bytes) {
  update(site, mbarrier, bytes.constant(0), -bytes);
}

void mbarrier_count_bytes(LoweringSite& site) {
  complete_bytes(site, site.access(), site.has("expect_tx") ? -site.in(1) : site.in(1));
}

/// `try_wait` may give up after any time, so here it takes none.
void mbarrier_test(LoweringSite& site) {
  static_assert(kParity == 63);
  MemoryRef word = site.in_shared(site.access());
  word.is_mbarrier = true;
  Val parity = site.has("parity") ? site.in(2).resize(1) : sign_bit(site.in(2));
  site.out(parity ^ sign_bit(site.emitter.load(word, 64)));
}

void mbarrier_pending(LoweringSite& site) { site.out(pending_in(site.in(1))); }

/// The copies are done, so the arrival is now. Without `.noinc` it only undoes its own rise in the pending count.
void mbarrier_after_copies(LoweringSite& site) {
  if (site.has("noinc")) update(site, site.access(), site.emitter.word(1), site.emitter.word(0));
}

}  // namespace heddle::compiler::lower
