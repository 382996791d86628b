// What a kernel compiled for the coroutine scheduler and the engine that runs its threads agree on.
//
// Each thread runs `heddle_run_thread` on a stack of its own. Whenever it needs other threads or the runtime, it
// writes a request into its `Thread` and switches to the next lane that is due. The last one switches to the
// engine, all of whose code runs on the worker's own stack.
#pragma once

#include <cstddef>
#include <cstdint>

#include "abi/kernel_abi.h"

namespace heddle::abi {

/// Why a thread stopped. The fields of `Thread` that a request uses follow it; a result comes back in `value`.
enum class Request : uint32_t {
  Converge,  ///< Only to let the lanes that are behind catch up.
  Poll,
  Exit,
  StackOverflow,
  ActiveMask,
  Service,  ///< selector: the `Service`; value: the host address of a `ServiceCall`
  Event,    ///< value: the host address of a `ThreadEvent`

  SyncWarp,   ///< members
  Shuffle,    ///< members, value; selector: the source lane
  Ballot,     ///< members, value
  Match,      ///< members, value
  ReduceAdd,  ///< members, value, like the other reductions
  ReduceSignedMin,
  ReduceSignedMax,
  ReduceUnsignedMin,
  ReduceUnsignedMax,
  ReduceAnd,
  ReduceOr,
  ReduceXor,

  Barrier,        ///< selector: the barrier; members: the threads it waits for; value: a predicate to count
  BarrierArrive,  ///< selector, members

  // Version 1 lacks these.
  Await,     ///< selector: whether this is the loop's first trip; value: the mbarrier
  Multiply,  ///< members. The operands are in the warp's `Product`.
};

/// One lane's part of a `WarpEvent`.
struct ThreadEvent {
  uint64_t operands[kEventOperands];
  uint32_t kind;
  uint32_t site;
};

/// A place in the program. Within a function, control moves to a lower index only by going round a loop.
struct Position {
  const Position* caller;  ///< The call that this function was entered by, or null in the kernel.
  uint32_t index;
  uint32_t depth;  ///< The length of the chain of callers.
};

/// What the threads of a running block share.
struct Block {
  const Worker* worker;
  uint32_t index[3];
  /// Saves the running context in `*save`, and resumes the one that was saved as `resume`.
  void (*switch_stack)(void** save, void* resume);
  Product* products;  ///< By warp.
};

struct Thread {
  Position position;
  Request request;
  uint32_t members;
  uint32_t selector;
  uint32_t linear_index;
  uint64_t value;
  void* saved_stack;
  void* const* successor;  ///< The saved stack to switch to on stopping: the next lane's, or the engine's.
  const Block* block;
  std::byte* stack_limit;  ///< A function that starts below this asks for `Request::StackOverflow`.
  std::byte* stack_top;
  uint32_t index[3];
};

/// The coroutine scheduler's entry point, which ends by asking for `Request::Exit`. `KernelInfo::scratch_bytes` is
/// the stack that it needs if no function recurses.
using RunThread = void (*)(Thread*);

}  // namespace heddle::abi
