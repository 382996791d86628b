// A framework's header can take a minute to parse, in each pass of each file. Where HEDDLE_PRECOMPILE names one, the
// `#include` lines at the top of a file are parsed once, as nvcc's dialect and on top of the prelude, and kept.
//
// Assumes: no header has since been hidden by a new one earlier on the search path. Warnings in the headers are not
// given, and their inline functions are not searched for calls to the wrong side.
#pragma once

#include <optional>
#include <string>

#include "frontend/clang_flags.h"

namespace heddle::frontend {

struct PrecompiledHeaders {
  Arguments flags;  ///< In place of all that `ClangFlags` and the prelude would give.
  unsigned bytes;   ///< How much of the source is to be skipped.
};

/// Finds or makes them. Nothing, if the file begins with no such header, or its headers must be read as text.
std::optional<PrecompiledHeaders> precompiled_headers(const Options& options, const ClangFlags& flags,
                                                      const Arguments& prelude, const std::string& source);

}  // namespace heddle::frontend
