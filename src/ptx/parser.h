// Reads PTX text. Any input ends in a module or in an error that starts `line N: `.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "ptx/module.h"
#include "support/status.h"

namespace heddle::ptx {

inline constexpr size_t kMaxTextBytes = size_t{1} << 30;
inline constexpr unsigned kMaxNesting = 200;  ///< Of scopes, initialisers, operands and expressions.
inline constexpr uint64_t kMaxVariableBytes = uint64_t{1} << 40;
inline constexpr uint64_t kMaxInitialBytes = uint64_t{1} << 30;  ///< Over all of a module's initialisers.
inline constexpr uint64_t kMaxParameterBytes = 512 * 1024;
/// Of one variable. As with nvcc, a kernel with far less compiles and is refused when it is launched.
inline constexpr uint64_t kMaxLocalBytes = uint64_t{1} << 24;

/// Checks syntax and names. Whether an instruction's modifiers are supported is left to the kernel that uses it.
Result<Module> parse(std::string_view text);

/// Like `parse`, with the same indices, but only skims function bodies and leaves them out. Several times as fast.
Result<Module> parse_declarations(std::string_view text);

}  // namespace heddle::ptx
