// A program that sets a handler saves ours, and may later call it, or put it back:
//
//     handler in place   the program does       so a fault of the host's goes to
//     layer 0                                   the default action
//     F                  sets F, saves layer 0
//     layer 1                                   F, which may chain to layer 0, and so to the default action
//     layer 0            restores layer 0       the default action
//
// With one function for both layers, F would be called after it was taken out, and chaining would never end. So each
// layer is a function of its own, with its own record of what lies under it.
#include "os/signals.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <mutex>
#include <utility>

namespace heddle::os {
namespace {

using Action = struct sigaction;
using SignalFunction = void (*)(int, siginfo_t*, void*);

/// A layer serves again for the same handler, so this bounds only the distinct handlers that are remembered.
constexpr size_t kLayers = 16;

std::atomic<FaultHandler> fault_handler;
Action under_segv[kLayers], under_bus[kLayers];

Action* actions_under(int signal) { return signal == SIGSEGV ? under_segv : under_bus; }

bool is_sent_by_a_process(const siginfo_t& info) { return info.si_code <= 0; }

void pass_on(const Action& earlier, int signal, siginfo_t* info, void* context) {
  if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN) {
    sigaction(signal, &earlier, nullptr);
    if (is_sent_by_a_process(*info)) raise(signal);  // A real fault happens again on return.
    return;
  }
  if (earlier.sa_flags & SA_RESETHAND) std::signal(signal, SIG_DFL);
  if (earlier.sa_flags & SA_SIGINFO) return earlier.sa_sigaction(signal, info, context);
  earlier.sa_handler(signal);
}

template <size_t Layer>
void on_fault(int signal, siginfo_t* info, void* context) {
  MemoryFault fault{.context = context};
  if (info->si_code != SI_KERNEL) fault.address = reinterpret_cast<uintptr_t>(info->si_addr);
  if (is_sent_by_a_process(*info) || !fault_handler.load()(fault))
    pass_on(actions_under(signal)[Layer], signal, info, context);
}

constexpr auto kLayerFunctions = []<size_t... Layer>(std::index_sequence<Layer...>) {
  return std::array<SignalFunction, kLayers>{on_fault<Layer>...};
}(std::make_index_sequence<kLayers>());

size_t layer_of(const Action& action) {
  return std::ranges::find(kLayerFunctions, action.sa_sigaction) - kLayerFunctions.begin();
}

/// A program that saved a layer through `signal` puts it back without SA_SIGINFO.
bool is_in_place(int signal, Action& current) {
  sigaction(signal, nullptr, &current);
  return layer_of(current) < kLayers && current.sa_flags & SA_SIGINFO;
}

void add_layer(int signal, size_t& layers_made) {
  Action current{};
  if (is_in_place(signal, current)) return;
  size_t layer = layer_of(current);
  if (layer == kLayers) {
    Action* under = actions_under(signal);
    size_t in_use = std::min(layers_made, kLayers);
    layer =
        std::find_if(under, under + in_use, [&](auto& one) { return one.sa_handler == current.sa_handler; }) - under;
    if (layer == in_use) layer = layers_made++ % kLayers;
    under[layer] = current;
  }
  Action ours{};
  ours.sa_sigaction = kLayerFunctions[layer];
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(signal, &ours, nullptr);
}

/// Servers block every signal and take them on one thread. A fault that is blocked ends the process, handler or not.
bool unblock_faults() {
  sigset_t faults;
  sigemptyset(&faults);
  for (int signal : {SIGSEGV, SIGBUS}) sigaddset(&faults, signal);
  return pthread_sigmask(SIG_UNBLOCK, &faults, nullptr) == 0;
}

void (*crash_function)(uintptr_t) = nullptr;

void on_crash(int signal, siginfo_t* info, void*) {
  std::signal(signal, SIG_DFL);
  crash_function(signal == SIGSEGV ? reinterpret_cast<uintptr_t>(info->si_addr) : 0);
  raise(signal);
}

}  // namespace

void MemoryFault::unblock_signals() const {
  pthread_sigmask(SIG_SETMASK, &static_cast<ucontext_t*>(context)->uc_sigmask, nullptr);
}

void handle_faults_first(FaultHandler handler) {
  [[maybe_unused]] static thread_local const bool is_unblocked = unblock_faults();
  if (Action current{}; is_in_place(SIGSEGV, current)) return;
  static std::mutex mutex;
  static size_t segv_layers = 0, bus_layers = 0;
  std::lock_guard lock(mutex);
  fault_handler = handler;
  add_layer(SIGBUS, bus_layers);
  add_layer(SIGSEGV, segv_layers);
}

void before_crash(void (*last_words)(uintptr_t)) {
  crash_function = last_words;
  Action action{};
  action.sa_sigaction = on_crash;
  action.sa_flags = SA_SIGINFO;
  for (int signal : {SIGSEGV, SIGABRT})
    if (Action earlier{}; sigaction(signal, nullptr, &earlier) == 0 && earlier.sa_handler == SIG_DFL)
      sigaction(signal, &action, nullptr);
}

}  // namespace heddle::os
