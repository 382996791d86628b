#include "backend/cpu/engine/atomics_turn.h"

#include <mutex>
#include <shared_mutex>

#include "backend/cpu/engine.h"

namespace heddle::cpu {
namespace {

std::shared_mutex& turns() {
  static auto* mutex = new std::shared_mutex;  // Kernels may still run at exit.
  return *mutex;
}

}  // namespace

AtomicsTurn::AtomicsTurn(const abi::KernelInfo& kernel, bool wants_to_be_alone) {
  if (kernel.atomics == abi::Atomics::None) return;
  bool is_alone = wants_to_be_alone && kernel.atomics == abi::Atomics::PlainIfAlone && turns().try_lock();
  if (!is_alone) turns().lock_shared();
  state_ = is_alone ? State::Alone : State::AmongOthers;
}

AtomicsTurn::~AtomicsTurn() {
  if (state_ == State::Alone) turns().unlock();
  if (state_ == State::AmongOthers) turns().unlock_shared();
}

void AtomicsTurn::admit_others() {
  if (state_ != State::Alone) return;
  turns().unlock();
  turns().lock_shared();
  state_ = State::AmongOthers;
}

void expect_atomics_of_other_processes() {
  static std::once_flag once;
  std::call_once(once, [] { turns().lock_shared(); });
}

}  // namespace heddle::cpu
