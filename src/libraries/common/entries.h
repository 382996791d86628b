// Defines a library's functions from the table that declares them. A row has a name, a routine and the parameters.
//
// On a CPU the routine is called. On a GPU the arguments go to NVIDIA's function of the same name as they are, but for
// the handle and the stream; so descriptors are NVIDIA's there, and Heddle's on a CPU.
#pragma once

#include "libraries/common/call.h"
#include "support/each_parameter.h"

namespace heddle::libraries {

using Routine = void(Call&);

enum class Role {
  Work,  ///< Takes a turn in a stream.
  Host,  ///< Only touches the host's memory.
  Own    ///< The routine serves both kinds of device.
};

int enter(const Library& library, const char* name, Role role, Routine* routine,
          std::initializer_list<Word> words) noexcept;

// Routines that the libraries share.

Routine create_handle, destroy_handle, set_stream, get_stream, set_setting, get_setting, get_property;
/// A CPU finds its own working memory, but programs expect to allocate some. Sets each `int*` or `size_t*` at the end.
Routine workspace_size;
inline constexpr int kTokenWorkspaceSize = 256;
/// For a hint about speed or about logging, which changes no result.
Routine ignored;
Routine unsupported;

/// Whether the current device is a GPU. Throws a refusal if there is no device.
bool is_on_gpu(const Library& library);

}  // namespace heddle::libraries

/// For use where `library()` gives the `Library`, and the routine can be named.
#define HEDDLE_ENTRY(...) HEDDLE_ENTRY_THROUGH(enter, __VA_ARGS__)
#define HEDDLE_ENTRY_THROUGH(enter, Status, function, role, routine, ...) \
  HEDDLE_COUNTED_ENTRY(enter, Status, function, role, routine, HEDDLE_COUNT(__VA_ARGS__), __VA_ARGS__)
#define HEDDLE_COUNTED_ENTRY(enter, Status, function, role, routine, count, ...)                \
  using Signature_##function = void (*)(__VA_ARGS__);                                           \
  extern "C" Status function(HEDDLE_PARAMETERS(Signature_##function(), count)) {                \
    return Status(enter(library(), #function, Role::role, routine, {HEDDLE_ARGUMENTS(count)})); \
  }
