// What a thin library's trampolines and wrappers call. These are hidden, so each program and plugin has its own.
#pragma once

extern "C" {

/// Chooses the runtime, the first time. `wrapper` is the `image::Wrapper` of some device code, or null.
[[gnu::visibility("hidden")]] void heddle_thin_connect(const void* wrapper);
/// That runtime's function of this name.
[[gnu::visibility("hidden")]] void* heddle_thin_find(const char* name);

}  // extern "C"

namespace heddle::linkage {

/// Why no libheddle.so.1 is in use, and what to do about it. Only the fallback may ask.
const char* reason_for_fallback();

template <class Function>
Function* find_entry(const char* name) {
  return reinterpret_cast<Function*>(heddle_thin_find(name));
}

}  // namespace heddle::linkage
