// Anything may write the word, the host and other processes included, so a wait can only poll it.
#include "backend/cpu/stream_values.h"

#include <thread>

namespace heddle::cpu {
namespace {

using namespace std::chrono_literals;

/// The pause doubles up to this, the timeline's tick: a short wait ends soon, and a long one costs little.
constexpr auto kLongestPause = 100us;

template <class Word>
void run_on(CpuContext& context, const backend::ValueStep& step) {
  std::atomic_ref word(*reinterpret_cast<Word*>(AddressSpace::get().bytes_at(step.address)));
  if (!step.is_wait()) return word.store(Word(step.value));
  for (auto pause = 1us; !step.is_met_by(word.load()) && context.health().ok();
       pause = std::min(2 * pause, kLongestPause))
    std::this_thread::sleep_for(pause);
}

}  // namespace

void run_value_step(CpuContext& context, const backend::ValueStep& step) {
  step.bytes == sizeof(uint64_t) ? run_on<uint64_t>(context, step) : run_on<uint32_t>(context, step);
}

}  // namespace heddle::cpu
