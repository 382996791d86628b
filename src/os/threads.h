// Threads of Heddle's own, inside someone else's program.
#pragma once

#include <atomic>
#include <cstdint>

namespace heddle::os {

/// Starts a detached thread that takes none of the signals that are sent to the process. False if none can be had.
bool start_thread(const char* name, void (*main)(void*), void* argument);

/// Calls `(owner->*Main)()` on such a thread.
template <auto Main, class Owner>
bool start_thread(const char* name, Owner* owner) {
  return start_thread(name, [](void* given) { (static_cast<Owner*>(given)->*Main)(); }, owner);
}

/// Sleeps if the word has this value. It may return for no reason.
void sleep_while(std::atomic<uint32_t>& word, uint32_t value);
/// Unlike `notify_one`, this may be given a word whose life has just ended.
void wake_sleepers(std::atomic<uint32_t>* word, unsigned count);

/// The number by which the system and debuggers know the calling thread.
int thread_id();

/// Whether an address is in the calling thread's stack.
bool is_on_own_stack(const void* address);

}  // namespace heddle::os
