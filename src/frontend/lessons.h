// What a failed parse teaches the next one.
//
// Some of nvcc's leniency cannot be seen in the tokens: `(int)p` is at fault only if `p` is a pointer. clang's error
// says exactly where such a place is, so the file is parsed again with it put right. A program that clang accepts pays
// nothing. Places are raw source locations, which are the same in each parse.
#pragma once

#include <cstdint>
#include <map>

namespace heddle::frontend {

enum class Lesson : uint8_t {
  /// A declaration that only a later one makes `__host__ __device__`.
  HostAndDevice,
  /// `(int)p` in device code becomes `(int)(unsigned long)p`.
  TruncatedPointer,
  /// `p > 0` becomes `p > (const volatile void*)0`.
  PointerAgainstZero,
  /// `int x = 1;`, which a later `case` jumps over in device code, becomes `int x; x = 1;`.
  BypassedInitializer,
  /// `int a[n] = {0}` becomes `int a[n]; memset(a, 0, sizeof a)`.
  ZeroedVariableArray,
  /// `T::f<3>(x)` becomes `T::template f<3>(x)`, and likewise after `.` and `->`.
  DependentTemplate,
};

using Lessons = std::map<uint64_t, Lesson>;

}  // namespace heddle::frontend
