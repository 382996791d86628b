// How a thin library, which programs link, reaches the runtime in libheddle.so.1.
//
// Programs are kept by users, so a later table has every name of an earlier one, with the same parameters. Those
// include the types of library_work.h and check_abi.h.
#pragma once

#include <cstdint>

namespace heddle::abi {

inline constexpr uint32_t kEntryTableVersion = 1;
inline constexpr char kRuntimeLibrary[] = "libheddle.so.1";
/// Its one symbol, a function that gives its `const EntryTable*`.
inline constexpr char kOpenFunction[] = "heddle_open";

struct EntryTable {
  uint32_t version;
  uint32_t count;
  const char* names;  ///< Each ends in a NUL. They are in the order of `strcmp`.
  void (*const* functions)();
};

}  // namespace heddle::abi
